import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { readBalances } from "../../../lib/features/finance/ledger/totals";
import { decidePayoutFindings } from "../../../lib/features/finance/payouts/actions";
import { payoutJobs } from "../../../lib/features/finance/payouts/jobs";
import { reconcilePayouts } from "../../../lib/features/finance/payouts/list";
import { obstacles } from "../../../lib/features/finance/payouts/obstacles";
import { resultOf } from "../../../lib/features/finance/payouts/queries";
import { importPayouts } from "../../../lib/features/finance/payouts/report";
import { saveRecords } from "../../../lib/features/watch/records";
import { textFile } from "../../../lib/platform/tables/files";
import { Post } from "../../../lib/sandbox/samples/post";
import { createRig, HOUR } from "../../support/rig";

const DAY = 24 * HOUR;
const FINN = { type: "staff", id: "usr_finn", name: "Finn", role: "finance" } as const;
const ADYEN = { paymentProvider: "adyen", paymentMethod: "adyen_visa", customer: "shopper-1" };
const euros = (amount: number) => ({ amount, currency: "EUR" });

async function setUp() {
  const post = new Post();
  const rig = await createRig({ trustedMaxCost: true, given: { sandbox: { courier: (event) => post.add(event) } } });
  const since = rig.engine.now() - DAY;
  async function hear() {
    do await rig.engine.idle();
    while (await post.deliver(rig));
  }
  return {
    rig,
    control: rig.control,
    hear,
    async sell(body = {}) {
      const order = await rig.place(body);
      await hear();
      return order;
    },
    read: async () => resultOf(rig.db, await reconcilePayouts(rig, "stripe", { since })),
    take: async (provider: string, csv: string) =>
      resultOf(rig.db, await importPayouts(rig, provider, textFile("report.csv", csv))),
    journals: () => rig.db.prisma.journal.count(),
    async balances() {
      const all = (await readBalances(rig.db)).filter(({ amount }) => amount !== 0);
      return Object.fromEntries(all.map(({ account, currency, amount }) => [`${account} ${currency}`, amount]));
    },
    decide(status: "accepted" | "explained" | "open", ...found: { id: string; amount: { amount: number } }[]) {
      const findings = found.map(({ id, amount }) => ({ id, amount: amount.amount }));
      return decidePayoutFindings.handle(rig as never, FINN, { key: randomUUID(), status, findings, reason: "Asked" });
    },
  };
}

const kinds = ({ findings }: { findings: { kind: string }[] }) => findings.map(({ kind }) => kind).sort();

test.each(["stripe", "adyen"] as const)(
  "%s's payout empties its balance, and a second reading posts nothing",
  async (provider) => {
    const { rig, control, sell, hear, read, take, journals, balances } = await setUp();
    const card = provider === "adyen" ? ADYEN : {};
    const [refunded, disputed] = [await sell(card), await sell(card), await sell(card)];
    await rig.act(refunded, { action: "refund", amount: euros(5000) });
    await control.dispute(disputed.reference, 3000);
    await hear();
    await rig.act(disputed, { action: "check" });
    const [payout] = await control.payOut({ slips: [{ kind: "fee", amount: 400 }], provider });
    const fees = payout.movements.reduce((sum, { fee }) => sum + fee, 400);
    const report = await control.payoutReport(provider);

    const expected = {
      payouts: [{ id: payout.id, amount: payout.amount, fees: euros(fees), remainder: euros(0), rows: 6 }],
      findings: [],
    };
    expect(provider === "stripe" ? await read() : await take(provider, report)).toMatchObject(expected);
    expect(await balances()).toMatchObject({ "in_transit EUR": payout.amount.amount, "fees EUR": fees });
    expect(await balances()).not.toHaveProperty([`provider:${provider} EUR`]);
    expect(await rig.db.prisma.payoutRow.count({ where: { tie: "order" } })).toBe(5);

    const posted = await journals();
    expect(await take(provider, report)).toMatchObject({ ...expected, notes: [] });
    await read();
    expect(await journals()).toBe(posted);
  },
);

test("each difference is a finding, which a person settles and evidence closes", async () => {
  const { rig, control, sell, read, balances, decide } = await setUp();
  const [lost, short] = [await sell(), await sell()];
  const slips = [
    { kind: "withheld", target: lost.reference },
    { kind: "short", target: short.reference, amount: 1250 },
    { kind: "stray", amount: 8900 },
  ] as const;
  await control.payOut({ provider: "stripe", slips: [...slips] });
  expect(kinds(await read())).toEqual(["amount_differs", "no_order"]);

  await rig.pass(lost, 15 * DAY);
  expect(kinds(await read())).not.toContain("not_paid_out");
  await sell();
  await control.payOut();
  const { findings } = await read();
  const of = (kind: string) => findings.find((one) => one.kind === kind) as (typeof findings)[0];
  expect(findings).toHaveLength(3);
  expect(of("not_paid_out")).toMatchObject({ orderId: lost.id, payoutId: null, amount: euros(-18_400) });
  expect(of("amount_differs")).toMatchObject({ orderId: short.id, amount: euros(-1250) });
  expect(await obstacles(rig.db, "2099-01")).toHaveLength(3);

  await decide("accepted", ...findings);
  await expect(decide("explained", of("no_order"))).rejects.toThrow("has changed since you saw it");
  expect(kinds(await read())).toEqual([]);
  expect(await obstacles(rig.db, "2099-01")).toEqual([]);
  expect(await balances()).not.toHaveProperty(["provider:stripe EUR"]);

  const id = of("no_order").paymentId as string;
  const record = {
    kind: "payment",
    id,
    number: "1042",
    madeAt: rig.engine.now(),
    status: "captured",
    amount: euros(8900),
    holdExpiresAt: null,
  } as const;
  await saveRecords(rig.db, "stripe", [record], rig.engine.now());
  await payoutJobs(rig).tasks.read_payouts({}, {} as never);
  expect(await rig.db.prisma.payoutRow.findFirst({ where: { paymentId: id } })).toMatchObject({ tie: "watched" });
  expect(await balances()).toMatchObject({ "write_offs EUR": 19_650 });
  await decide("open", of("amount_differs"));
  expect(await balances()).toMatchObject({ "write_offs EUR": 18_400 });
});

test("a write-off over the threshold waits for a second person", async () => {
  const { rig, control, sell, read, balances, decide } = await setUp();
  const { prisma } = rig.db;
  const target = (await sell()).reference;
  const slips = [
    { kind: "short", target, amount: 500 },
    { kind: "stray", amount: 8900 },
  ] as const;
  await control.payOut({ provider: "stripe", slips: [...slips] });
  await prisma.approvalThreshold.create({ data: euros(1000) });
  await prisma.user.create({ data: { id: FINN.id, name: FINN.name, role: FINN.role, email: "finn@example.com" } });

  await decide("accepted", ...(await read()).findings);
  const { findings } = await read();
  expect(findings).toMatchObject([{ kind: "no_order" }]);
  await expect(decide("accepted", ...findings)).rejects.toThrow("someone else must approve");
  expect(await balances()).toMatchObject({ "write_offs EUR": 500 });

  const form = { key: "k", status: "accepted", findings: [{ id: findings[0].id, amount: 8900 }], reason: "Agreed" };
  await decidePayoutFindings.handle(rig as never, { ...FINN, id: "usr_second" }, form as never);
  expect(await balances()).toMatchObject({ "write_offs EUR": -8400 });
});

test.each(["stripe", "adyen"] as const)(
  "at %s, a deposit, its balance and their refunds are tied, and a balance that is not paid out is found",
  async (provider) => {
    const { rig, control, sell, hear, read, take, balances } = await setUp();
    const card = provider === "adyen" ? ADYEN : {};
    const again = async () => (provider === "stripe" ? read() : take(provider, await control.payoutReport(provider)));
    const inParts = { ...card, deposit: euros(6000), balanceDueAt: new Date(rig.engine.now() + HOUR).toISOString() };
    const [refunded, lost] = [await sell(inParts), await sell(inParts)];
    await control.payOut();
    await rig.pass(refunded, HOUR);
    await rig.pass(lost, HOUR);
    await hear();
    await rig.act(refunded, { action: "refund", amount: euros(13_000) });
    await sell(card);
    await control.payOut({ provider, slips: [{ kind: "withheld", target: `${lost.reference}_B1` }] });
    expect(kinds(await again())).toEqual([]);
    expect(await rig.db.prisma.payoutRow.count({ where: { tie: "order", orderId: refunded.id } })).toBe(4);
    expect(await balances()).toMatchObject({ [`provider:${provider} EUR`]: 12_400 });

    await rig.pass(lost, 15 * DAY);
    await sell(card);
    await control.payOut();
    expect((await again()).findings).toMatchObject([
      { kind: "not_paid_out", orderId: lost.id, amount: euros(-12_400) },
    ]);
  },
);

test.each(["stripe", "adyen"] as const)(
  "a payout that fails at %s goes back, and its money is tied in the next",
  async (provider) => {
    const { control, sell, read, take, balances } = await setUp();
    const again = async () => (provider === "stripe" ? read() : take(provider, await control.payoutReport(provider)));
    await sell(provider === "adyen" ? ADYEN : {});
    const [first] = await control.payOut();
    await again();
    await control.failPayout(first.id);
    if (provider === "stripe") {
      expect((await read()).findings[0].detail).toContain("failed after it was paid");
      expect(await balances()).toMatchObject({ "provider:stripe EUR": first.amount.amount });
    }
    await control.payOut();
    expect(await again()).toMatchObject({
      payouts: [{ status: "failed" }, { remainder: euros(0) }],
      findings: [{ kind: "payout_failed", payoutId: first.id }],
    });
    expect(await balances()).toMatchObject({ "in_transit EUR": first.amount.amount });
    expect(await balances()).not.toHaveProperty([`provider:${provider} EUR`]);
  },
);

test("a conversion is posted at the provider's figures, and not at all from a file that lacks them", async () => {
  const { rig, control, sell, read, take, balances } = await setUp();
  await sell({ price: { amount: 21_000, currency: "GBP" }, maxCost: euros(21_000) });
  const [payout] = await control.payOut();
  const report = await control.payoutReport("stripe");
  expect(kinds(await take("stripe", report.replace("customer_facing_amount", "other")))).toEqual(["not_compared"]);
  expect(await balances()).not.toHaveProperty(["exchange EUR"]);

  expect(kinds(await read())).toEqual([]);
  const held = await balances();
  expect(held).toMatchObject({ "exchange GBP": 21_000, "exchange EUR": -payout.movements[0].gross });
  expect(Object.keys(held).filter((name) => name.startsWith("provider"))).toEqual([]);
  expect(await rig.db.prisma.journal.findFirst({ where: { kind: "exchange" } })).toMatchObject({ rate: "1.1725" });
});

test("a restricted key, a filtered file and a manual payout are said, and make no capture missing", async () => {
  const { rig, control, sell, read, take, balances } = await setUp();
  const [order] = [await sell(), await sell()];
  const [payout] = await control.payOut();
  const report = await control.payoutReport("stripe");
  const filtered = report.split("\r\n").slice(0, 2).join("\r\n");

  await control.setFault({ operation: "find_payouts", kind: "refuse" });
  const forbidden = "The list of payouts is incomplete. The Stripe key needs read access to Payouts and Balance.";
  expect(await read()).toMatchObject({ complete: false, payouts: [], notes: [forbidden] });
  expect((await take("stripe", filtered)).notes).toEqual([expect.stringContaining("wrong if the file was filtered")]);
  await control.clearFaults();
  expect(kinds(await take("stripe", filtered))).toEqual(["remainder"]);
  expect(kinds(await take("stripe", report.replace("payment_intent_id,payment_metadata", "a,b")))).toEqual([
    "not_itemised",
  ]);
  expect(kinds(await read())).toEqual([]);
  expect(await balances()).toMatchObject({ "in_transit EUR": payout.amount.amount });

  await sell();
  await control.payOut({ manual: true });
  await rig.pass(order, 15 * DAY);
  await sell();
  await control.payOut();
  await control.setFault({ operation: "find_payout_rows", kind: "refuse" });
  expect((await read()).payouts.map(({ itemised }) => itemised)).toEqual(["complete", "manual", "incomplete"]);
  await control.clearFaults();
  expect((await read()).findings).toMatchObject([{ kind: "not_itemised", detail: expect.stringContaining("by hand") }]);
});

test("Adyen's captures are missing only when no batch is, and a bad file changes nothing", async () => {
  const { rig, control, sell, take, journals } = await setUp();
  const [lost] = [await sell(ADYEN), await sell(ADYEN)];
  const [first] = await control.payOut({ provider: "adyen", slips: [{ kind: "withheld", target: lost.reference }] });
  await rig.pass(lost, 11 * DAY);
  await sell(ADYEN);
  const [second] = await control.payOut();
  const [one, two] = [await control.payoutReport("adyen", first.id), await control.payoutReport("adyen", second.id)];

  const posted = await journals();
  await expect(take("adyen", two + one.replace("184.00", "I84.00"))).rejects.toThrow(
    "Line 5 of report.csv cannot be read",
  );
  await expect(take("adyen", two + two)).rejects.toThrow("is in the file twice");
  expect(await journals()).toBe(posted);

  expect(kinds(await take("adyen", two))).toEqual([]);
  expect(kinds(await take("adyen", one.replace(/.*,Settled,.*\r\n/, "")))).toEqual(["remainder"]);
  expect((await take("adyen", one)).findings).toMatchObject([{ kind: "not_paid_out", orderId: lost.id }]);
});
