import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { callHandler } from "../../../lib/features/feature";
import { importStatements } from "../../../lib/features/finance/bank/import";
import { readBankFile } from "../../../lib/features/finance/bank/read/file";
import { close } from "../../../lib/features/finance/close/command";
import { figuresOf } from "../../../lib/features/finance/close/figures";
import { financeFeature } from "../../../lib/features/finance/feature";
import { insertJournals, postJournals } from "../../../lib/features/finance/ledger/post";
import { readBalances } from "../../../lib/features/finance/ledger/totals";
import { reconcilePayouts } from "../../../lib/features/finance/payouts/list";
import { transfer } from "../../../lib/orders/accounts";
import type { Staff } from "../../../lib/orders/roles";
import { textFile } from "../../../lib/platform/tables/files";
import { createRig, OLIVE } from "../../support/rig";

const FIONA: Staff = { ...OLIVE, id: "usr_fiona", role: "finance" };
const FINN: Staff = { ...OLIVE, id: "usr_finn", role: "finance" };
const HANDLERS = { ...financeFeature.views, ...financeFeature.actions };
const month = "2026-03";
const euros = (amount: number) => ({ amount, currency: "EUR" });

async function setUp() {
  let offset = 0;
  const goTo = (day: string) => (offset = Date.parse(`${day}T12:00Z`) - Date.now());
  goTo("2026-03-02");
  const rig = await createRig({ given: { clock: () => Date.now() + offset } });
  const { prisma } = rig.db;
  const context = { ...rig, settings: { publicUrl: "http://127.0.0.1:3000" } };
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  async function use(name: keyof typeof HANDLERS, input = {}, staff = FIONA) {
    const form = { key: randomUUID(), month, ...input };
    const outcome = await callHandler(context as never, HANDLERS[name] as never, staff, form);
    // biome-ignore lint/suspicious/noExplicitAny: each view has its own shape.
    return (outcome.ok ? outcome.data : outcome.message) as any;
  }
  const journal = (day: string, account = "guests") => ({
    ...{ source: randomUUID(), kind: "sale" as const, at: Date.parse(day), currency: "EUR" },
    lines: transfer(account as never, "sales", 1000),
  });
  return {
    rig,
    prisma,
    goTo,
    use,
    journal,
    post: (day: string, account?: string) =>
      prisma.$transaction((inside) => postJournals(inside, [journal(day, account)])),
    /** All that it prints, and then why it fails. */
    async command(which = month) {
      log.mockClear();
      const terminal = { openContext: async () => context } as never;
      const failure = await close(which, { sandbox: false, json: false }, terminal).catch((error) => error.message);
      return [...log.mock.calls.flat(), ...(failure ? [`Fails: ${failure}`] : [])].join("\n");
    },
    async bring(csv: string) {
      const { statements } = await readBankFile(textFile("bank.csv", csv), { columns: {} });
      await prisma.$transaction((inside) =>
        importStatements(inside, FIONA, { name: "bank", statements }, rig.engine.now()),
      );
    },
  };
}

const APRIL_LINE = "Date,Description,Amount,Currency\n2026-04-02,Rent,-5.00,EUR\n";

test("a month goes from checkouts through payouts and the bank to its close, and late news posts to the next", async () => {
  const { rig, prisma, goTo, use, command, bring } = await setUp();
  const { control, db } = rig;
  const read = (day: string) => reconcilePayouts(rig, "stripe", { since: Date.parse(day) });
  const [refunded, short] = [await rig.place(), await rig.place()];
  await rig.act(refunded, { action: "refund", amount: euros(5000) });
  goTo("2026-03-10");
  const [payout] = await control.payOut({
    provider: "stripe",
    slips: [{ kind: "short", target: short.reference, amount: 1250 }],
  });
  const fees = payout.movements.reduce((sum, { fee }) => sum + fee, 0);
  goTo("2026-03-30");
  await rig.place();
  const waiting = await rig.place({
    paymentMethod: "pm_card_threeDSecure2Required",
    returnUrl: "https://shop.example/back",
  });
  expect(await command()).toBe("Fails: 2026-03 has not ended in UTC, so it cannot be closed.");
  expect(await command("2026-13")).toContain("Fails: Give the month as YYYY-MM");

  goTo("2026-04-03");
  expect(await command()).toMatch(
    new RegExp(
      `not settled.*/orders/${waiting.id}.*Stripe's payouts have not been read.*No bank statement.*Fails`,
      "s",
    ),
  );
  await rig.pass(waiting, 1);
  await read("2026-03-29");
  expect(await command()).toMatch(/^Stripe's payouts have not been read/);
  await read("2026-03-01");
  await bring(await control.bankFile());
  expect(await command()).toMatch(/^A finding is open.*12\.50.*\n.*\nFails: 2026-03 does not tie/);
  const { digest: before } = await use("monthClose");
  expect(await use("closeMonth", { seen: before, asking: false })).toContain("stands in the way");

  const { id } = await prisma.payoutFinding.findFirstOrThrow();
  await use("decidePayoutFindings", { findings: [{ id, amount: -1250 }], status: "explained", reason: "Asked Stripe" });
  const { verdict, figures } = await use("financeMonth", { month: undefined }, { ...FIONA, role: "auditor" });
  const cost = 3 * (short.seen.booking?.cost.amount as number);
  expect(verdict).toBe("ties");
  expect(figures[0].steps.map(({ rows, amount }: never) => [Object.values(rows).join(" "), amount])).toEqual([
    ["sales sale", 55_200],
    ["sales refund", 5000],
    ["fees", fees],
    ["provider:stripe", 18_400 + 1250],
    ["in_transit", 0],
    ["bank", payout.amount.amount],
  ]);
  expect(figures[0].bySupplier).toMatchObject([{ id: "hotelbeds", sales: 50_200, cost, margin: 50_200 - cost }]);
  expect(figures[0].byPartner).toMatchObject([{ id: rig.partner.id, margin: 50_200 - cost }]);

  const balances = await readBalances(db, "2026-03-31");
  expect(await command()).toContain("Closed 2026-03.");
  expect([await command(), await command("2026-01")]).toEqual([
    "2026-03 was already closed.",
    "2026-01 was already closed.",
  ]);
  expect(await prisma.historyEntry.count({ where: { kind: "month_closed" } })).toBe(1);

  await use("decidePayoutFindings", { findings: [{ id, amount: -1250 }], status: "open", reason: "No answer" });
  await use("decidePayoutFindings", { findings: [{ id, amount: -1250 }], status: "accepted", reason: "Lost" });
  await bring("Date,Description,Amount,Currency\n2026-03-20,Hotelbeds,-100.00,EUR\n");
  const line = await prisma.bankLine.findFirstOrThrow({ where: { state: "open" } });
  await use("matchBankLine", { lineId: line.id, turn: 0, to: "supplier:hotelbeds" });
  expect(await prisma.journal.findFirst({ where: { reference: line.id } })).toMatchObject({
    at: new Date("2026-04-01"),
    happenedAt: new Date("2026-03-20"),
  });
  expect(await readBalances(db, "2026-03-31")).toEqual(balances);
  expect(await use("monthClose")).toMatchObject({ verdict: "closed", balances, closed: { by: null } });
  expect((await use("financeMonth", { month: "2026-04" })).figures[0].steps).toEqual(
    expect.arrayContaining([
      { name: "charge", amount: 1250, rows: { account: "write_offs" } },
      { name: "bank", amount: -10_000, rows: { account: "bank" } },
    ]),
  );
});

test("months close in order, by two people where approvals are on, and never past a journal in flight", async () => {
  const { prisma, goTo, use, command, bring, post, journal } = await setUp();
  for (const { id } of [FIONA, FINN])
    await prisma.user.create({ data: { id, name: id, email: `${id}@example.com`, role: "finance" } });
  await post("2026-01-10");
  await post("2026-03-10", "provider:till");
  goTo("2026-04-03");
  await bring(APRIL_LINE);
  expect(await command()).toMatch(/^Months close in order, and 2026-01 is still open/);

  // A checkout's commit takes no lock but the table's.
  let closing = Promise.resolve("");
  await prisma.$transaction(async (inside) => {
    await insertJournals(inside, [journal("2026-01-31")]);
    closing = command("2026-01");
    const waiters =
      () => prisma.$queryRaw`SELECT pid FROM pg_locks WHERE relation = 'closed_months'::regclass AND NOT granted
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
    await expect.poll(waiters, { interval: 10 }).toHaveLength(1);
  });
  expect(await closing).toContain("balances have changed");
  expect(await command("2026-01")).toContain("Closed 2026-01");
  expect((await prisma.closedMonth.findFirstOrThrow()).balances).toContainEqual({ account: "guests", ...euros(2000) });

  await prisma.approvalThreshold.create({ data: euros(1_000_000) });
  expect(await command()).toMatch(/cannot be read for.*start after the month.*Fails: .*Approvals are on/s);
  const send = async (staff: Staff, asking: boolean) =>
    use("closeMonth", { seen: (await use("monthClose")).digest, asking }, staff);
  expect(await send(OLIVE, true)).toMatch(/role/);
  expect(await send(FIONA, false)).toContain("has changed");
  expect(await send(FIONA, true)).toBeNull();
  expect(await send(FIONA, false)).toContain("someone else must approve");
  expect(await command()).toContain("Approvals are on");
  const { digest: seen } = await use("monthClose");
  await post("2026-03-11");
  expect(await use("closeMonth", { seen, asking: false }, FINN)).toContain("balances have changed");
  expect(await use("monthClose")).toMatchObject({ verdict: "unchecked", request: null });
  await send(FINN, true);
  await use("declineClose", { reason: "Not yet" });
  expect(await send(FIONA, false)).toContain("has changed");
  await send(FIONA, true);
  expect(await send(FINN, false)).toBeNull();
  expect(await use("monthClose")).toMatchObject({
    closed: { by: FINN.id, askedBy: FIONA.id, unchecked: { length: 2 } },
  });
  const entries = await prisma.historyEntry.findMany({
    where: { kind: { contains: "close" } },
    orderBy: { seq: "asc" },
  });
  expect(entries.slice(-3).map(({ kind, actor }) => [kind, actor])).toEqual([
    ["close_declined", FIONA.id],
    ["close_requested", FIONA.id],
    ["month_closed", FINN.id],
  ]);
});

test("a case on one of the month's orders stands in its way only if it puts money in doubt", async () => {
  const { rig, goTo, use } = await setUp();
  const [doubtful, disputed] = [await rig.place(), await rig.place()];
  await rig.control.dispute(disputed.reference, 3000);
  goTo("2026-04-02");
  for (const order of [doubtful, await rig.place()]) {
    await rig.control.refundInDashboard(order.reference, 10_000);
    await rig.act(order, { action: "check" });
  }
  await rig.act(disputed, { action: "check" });
  expect(await rig.openCases(disputed)).toMatchObject([{ cause: "disputed" }]);
  const { checks } = await use("monthClose");
  expect(checks[1]).toMatchObject({ name: "orders", obstacles: [{ count: 1, href: `/orders/${doubtful.id}` }] });
});

test("the steps lead from the sales to the bank, whatever was written off or paid", () => {
  const totals = (
    [
      ["sale", "partner:par_1", "sales", 9000],
      ["sale", "guests", "sales", 700],
      ["write_off", "write_offs", "guests", 200],
      ["cost", "cost", "supplier:rapid", 6000],
      ["write_off", "write_offs", "cost", 300],
      ["write_off", "write_offs", "supplier:rapid", 40],
      ["bank", "bank", "partner:par_1", 12_000],
      ["bank", "supplier:rapid", "bank", 5000],
    ] as const
  ).flatMap(([kind, debit, credit, amount]) =>
    transfer(debit, credit, amount).map((line) => ({ ...line, kind, currency: "EUR", supplier: "", partnerId: "" })),
  );
  const balances = [
    { account: "guests", ...euros(500) },
    { account: "partner:par_1", ...euros(0) },
  ] as const;
  const [{ steps, received }] = figuresOf(totals, [...balances]);
  expect(steps.map(({ amount }) => amount)).toEqual([9700, 0, 0, 540, -340, 500, -3000, 12_000, 5000, 7000]);
  expect(received).toBe(12_000);
});
