import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { entryWords } from "../../../components/audit/entry-words";
import { replyTo } from "../../../components/support/reply";
import { asOf, asOfExport } from "../../../lib/features/audit/as-of-view";
import { downloadPack, drawPack, pack } from "../../../lib/features/audit/pack/handlers";
import { verifyPack } from "../../../lib/features/audit/pack/verify";
import { audit, historyExport } from "../../../lib/features/audit/views";
import { markOrders, reviewDuplicate } from "../../../lib/features/casework/duplicates";
import { downloadOf } from "../../../lib/features/export";
import type { Export } from "../../../lib/features/feature";
import { ordersExport } from "../../../lib/features/orders/list-export";
import { orders } from "../../../lib/features/orders/list-view";
import { order as orderPage } from "../../../lib/features/orders/order-view";
import { eraseGuest, erasure } from "../../../lib/features/privacy/erasure-handlers";
import { purgeExpired } from "../../../lib/features/privacy/retention";
import { queue, queueExport } from "../../../lib/features/queue/views";
import { type Related, related } from "../../../lib/features/support/views";
import { importOrders } from "../../../lib/features/watch/import/import";
import { saveShopOrders } from "../../../lib/features/watch/shop-orders";
import type { Role } from "../../../lib/orders/roles";
import { placesHolding } from "../../support/everywhere";
import { temporaryFolder } from "../../support/folders";
import { fileOf } from "../../support/reading";
import { comparer } from "../../support/statements";
import { type AuditRig, createAuditRig, dayOf } from "../audit/support";
import { otherCheckout } from "./other-checkout";
import { coverAndMatch, DAY, eur, watchedCases } from "./support";

const ZOE = { firstName: "Zoë", lastName: "Ortiz", email: "zoe@example.com" };

async function setUp() {
  const rig = await createAuditRig();
  const shop = otherCheckout(rig);
  const say = (key: string, more = {}) => {
    const said = { number: key, updatedAt: new Date(), createdAt: new Date(shop.madeAt), due: "changed", ...more };
    return rig.db.prisma.watchedOrder.upsert({ where: { key }, create: { key, ...said }, update: said });
  };
  return { rig, shop, say };
}

async function download(rig: AuditRig, role: Role, entry: Export<unknown>, params = {}) {
  return new Response((await rig.ask(role, downloadOf("list", entry), params)).body).text();
}

test("lists, exports and search show a watched order by its number, with its real figures", async () => {
  const { rig, shop, say } = await setUp();
  const [first, second] = [await shop.pay("#web-1042", { guest: ZOE }), await shop.pay("#web-1042")];
  const { supplierReference } = await shop.book("web-1042");
  const refund = { id: "re_Ab1", operation: null, status: "succeeded", amount: eur(400) } as const;
  await shop.save("stripe", { kind: "refund", paymentId: second, refund });
  await say("BARE");
  const { id } = await shop.order("web-1042");

  const text = await download(rig, "admin", ordersExport);
  const rows = Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true }).data;
  expect(text).not.toMatch(/XXX|account/);
  expect(rows.find((row) => row.Order === id)).toMatchObject({
    State: "watched",
    Partner: "Another checkout",
    "Client reference": "#web-1042",
    Held: "0.00",
    Captured: "368.00",
    Refunded: "4.00",
  });
  expect(rows.find((row) => row.Order !== id)).toMatchObject({ Price: "", Captured: "", Guest: "" });
  expect((await rig.ask("ops", queue)).rows).toMatchObject([{ order: { state: "watched", number: "#web-1042" } }]);
  expect(await download(rig, "ops", queueExport)).toContain("#web-1042");

  const { latest_charge } = await (
    await fetch(`${rig.sandbox.stripe.baseUrl}/v1/payment_intents/${second}`, {
      headers: { authorization: `Bearer ${rig.sandbox.stripe.secretKey}` },
    })
  ).json();
  const names = [
    "WEB-1042",
    "# web-1042",
    "Order web-1042",
    first,
    second,
    latest_charge,
    refund.id,
    supplierReference,
  ];
  for (const [role, texts] of [
    ["auditor", names],
    ["ops", [ZOE.email, "zoe ortiz"]],
  ] as const)
    for (const q of texts) expect((await rig.ask(role, orders, { q })).rows, q).toMatchObject([{ id, match: "exact" }]);

  await markOrders(rig.db);
  const [{ stay } = {}] = (await rig.ask("ops", orders, {})).rows;
  const filters = { supplier: "hotelbeds", payments: "stripe", hotel: stay?.hotel, checkInFrom: stay?.checkIn };
  expect((await rig.ask("ops", orders, { ...filters, sort: "amount" })).rows).toMatchObject([{ id }]);

  expect((await rig.request("GET", `/v1/bookings/${id}`)).status).toBe(404);
  expect((await rig.request("GET", "/v1/bookings?state=watched")).status).toBe(400);
  expect((await (await rig.request("GET", "/v1/bookings")).json()).data).toEqual([]);
});

test("support's answer covers both checkouts, and claims only what was seen", async () => {
  const { rig, shop } = await setUp();
  const answer = async ({ id }: { id: string }) => (await rig.ask("ops", related, { id })) as Related;
  const review = async () => {
    await markOrders(rig.db);
    for (const { id } of await rig.db.prisma.order.findMany()) await reviewDuplicate(rig, id);
    return (await rig.db.prisma.case.findMany({ where: { cause: "probable_duplicate", closedAt: null } })).map(
      (one) => one.orderId,
    );
  };
  const sell = async (number: string) => {
    await shop.pay(number, { guest: ZOE });
    await shop.book(number);
    return shop.order(number);
  };
  const first = await sell("1001");
  expect((await answer(first)).verdict).toBe("one_seen");
  expect(replyTo(await answer(first))).toMatch(/\(1001\): €184.00 charged\./);
  expect(replyTo(await answer(first))).not.toMatch(/We hold|WO|billed/);
  await sell("1002");
  expect([(await answer(first)).verdict, await review()]).toEqual(["several_seen", []]);
  const own = await rig.place({ guest: ZOE });
  expect([(await answer(own)).verdict, await review()]).toEqual(["charged_twice", [own.id]]);

  // Under one number the other charge has no email, and ours is counted once.
  const ours = await rig.place({ clientReference: "basket-9" });
  await shop.pay("basket-9");
  for (const order of [ours, await shop.order("basket-9")]) {
    const both = await answer(order);
    expect([both.verdict, both.orders.map(({ card }) => card.captured.amount)]).toEqual([
      "extra_charge",
      [18_400, 18_400],
    ]);
  }
});

test("a statement's row for a watched booking matches, unless it bills another amount or twice", async () => {
  const { rig, shop } = await setUp();
  const bookings = [];
  for (const number of ["A", "B", "C", "D"]) {
    await shop.pay(number);
    bookings.push(await shop.book(number));
  }
  await coverAndMatch(rig);
  const [a, b, c, d] = bookings.map(
    ({ supplierReference, cost }) =>
      (extra = 0, status = "") =>
        `${supplierReference},,${(cost.amount + extra) / 100},EUR,${status},,,`,
  );
  const { statement, list } = comparer(rig);
  for (const provider of ["stripe", "hotelbeds"] as const)
    expect((await list(provider)).summary).toMatchObject({ matched: 4, rows: 4 });

  const run = await statement([a(), b(1000), c(), c(), d(-5000, "cancelled"), "999-1,,10.00,EUR,,,,"]);
  expect(run.summary).toMatchObject({ matched: 1, differing: 3, setAside: 1, elsewhere: 1 });
  expect(await watchedCases(rig)).toEqual(["B amount_differs 1000", `C billed_twice ${bookings[2].cost.amount}`]);
  await statement([a(), b(), c(), d()]);
  expect(await watchedCases(rig)).toEqual([]);
});

test("a watched booking on two statements is billed twice, unless one reissues or overlaps the other", async () => {
  const { rig, shop } = await setUp();
  const rows: string[] = [];
  for (const [index, month] of ["03", "03", "04", "04", "04"].entries()) {
    const stay = { hotel: "Hotel Miradouro", checkIn: `2031-${month}-1${index}`, checkOut: `2031-${month}-20` };
    const booking = {
      supplierReference: `B${index}`,
      reference: "",
      status: "confirmed",
      cost: eur(15_200),
      stay,
    } as const;
    await shop.save("hotelbeds", { kind: "booking", number: `N${index}`, madeAt: shop.madeAt, booking });
    await shop.pay(`N${index}`);
    rows.push(`B${index},,152.00,EUR,,${stay.checkIn},${stay.checkOut},`);
  }
  await coverAndMatch(rig);
  const bill = async (lines: string[], from: string, to: string) => {
    await comparer(rig).statement(lines, { period: { from: `2031-${from}`, to: `2031-${to}`, by: "checkIn" } });
    return watchedCases(rig);
  };
  await bill(rows.slice(0, 2), "03-01", "03-31");
  expect(await bill(rows.slice(0, 2), "03-02", "04-01")).toEqual([]);
  expect(await bill(rows, "03-05", "04-30")).toEqual([]);
  await rig.db.prisma.reconciliationRun.deleteMany({ where: { periodTo: { gt: "2031-03-31" } } });
  expect(await bill(rows.slice(1), "04-01", "04-30")).toEqual(["N1 billed_twice 15200"]);
});

test("history, the past and packs hold with orders that are older than their history", async () => {
  const { rig, shop, say } = await setUp();
  await say("BARE");
  await shop.pay("A");
  await shop.book("A");
  const order = await shop.order("A");
  await rig.act(order, { action: "check" });
  const held = await rig.seal();
  expect(await rig.verify(held)).toMatchObject({ ok: true });
  const words = (await rig.ask("auditor", audit, { action: "observed" })).rows.map(entryWords);
  expect(words.join("\n")).toMatch(/Stripe.*pi_.*€184/);
  await rig.pass(order, 1000);
  expect((await rig.ask("auditor", asOf)).open).toMatchObject({ entered: 0, reopened: 0 });
  expect(await download(rig, "auditor", asOfExport)).not.toContain("XXX");

  const draw = { from: dayOf(Date.now() - 2 * DAY), to: dayOf(Date.now()), seed: "a", random: 5, manual: 0 };
  const run = await rig.run("auditor", drawPack, draw);
  expect((await rig.ask("auditor", pack, run)).result?.population).toMatchObject({ orders: 2, totals: [eur(18_400)] });
  const file = join(temporaryFolder(), "pack.zip");
  writeFileSync(file, (await rig.ask("auditor", downloadPack, run)).bytes);
  expect(await verifyPack(file, [held])).toMatchObject({ ok: true });
});

test("a number that names a guest is masked, with or without an email", async () => {
  const { rig, shop, say } = await setUp();
  await say("ORTIZ-1", { name: "Zoë Ortiz" });
  await shop.pay("ortiz-1");
  await shop.pay("quimby-2");
  for (const number of ["ortiz-1", "quimby-2"]) {
    const { id } = await shop.order(number);
    await rig.act({ id }, { action: "check" });
    for (const view of [orderPage, related])
      expect(JSON.stringify(await rig.ask<unknown>("support", view, { id }))).not.toMatch(/ortiz|quimby/i);
  }
  for (const entry of [ordersExport, queueExport, historyExport])
    expect(await download(rig, "auditor", entry)).not.toMatch(/ortiz|quimby/i);
});

test("an erasure reaches orders that are not listed yet, and no later scan or import brings the guest back", async () => {
  const { rig, shop, say } = await setUp();
  const stay = { hotel: "Hotel Miradouro", checkIn: "2020-03-20", checkOut: "2020-03-22" };
  const { madeAt } = shop;
  async function readAll() {
    for (const number of ["ortiz-1", "1002"]) {
      const payment = {
        id: `pi_${number.at(-1)}`,
        status: "captured",
        amount: eur(18_400),
        holdExpiresAt: null,
      } as const;
      const booking = {
        supplierReference: `B${number.at(-1)}`,
        reference: number,
        status: "confirmed",
        cost: eur(15_200),
        stay,
        holder: ZOE,
      } as const;
      await shop.save("stripe", { kind: "payment", number, madeAt, guest: ZOE, ...payment });
      await shop.save("hotelbeds", { kind: "booking", number, madeAt, booking });
      const said = { email: ZOE.email, name: "Zoë Ortiz", paymentId: payment.id, createdAt: madeAt };
      await saveShopOrders(rig.db, [{ number: number.toUpperCase(), ...said }], Date.now());
    }
  }
  async function erase(q: string) {
    const { preview } = await rig.ask("admin", erasure, { q });
    await rig.run("admin", eraseGuest, { orderIds: preview?.orders.map(({ id }) => id) });
  }
  const traces = () => placesHolding(rig.db, ["ortiz", "zoë", "zoe@", "quimby"]);
  await readAll();
  await say("3", { name: "Ann Quimby" });
  await erase(ZOE.email);
  await erase("Ann Quimby");
  expect(await traces()).toEqual([]);

  // An import that is stopped before it matches has stored nothing of them either.
  const lines = ["ORTIZ-1", "1002"].map((number) => `${number},${ZOE.email},Zoë Ortiz,pi_${number.at(-1)}\n`);
  const file = fileOf(`Order number,Email,Name,Payment id\n${lines.join("")}`);
  const stopped = {
    ...rig,
    engine: Object.create(rig.engine, { watch: { value: () => Promise.reject(new Error("Killed")) } }),
  };
  const given = { file, asOf: Date.now(), options: { mapping: { columns: {} } } };
  await expect(importOrders(stopped, { type: "system" }, given)).rejects.toThrow("Killed");
  expect(await traces()).toEqual([]);

  // Nor has a scan or the API, with a record that is known, a new one, or one that bears another number.
  await readAll();
  const decline = { kind: "payment", madeAt, guest: ZOE, amount: eur(18_400), holdExpiresAt: null } as const;
  await shop.save("stripe", { ...decline, id: "pi_9", number: "ortiz-1", status: "declined" });
  await rig.db.prisma.watchedRecord.updateMany({ where: { id: "pi_2" }, data: { linkedBy: "id" } });
  await shop.save("stripe", { ...decline, id: "pi_2", number: "ortiz-2", status: "captured", instalment: true });
  expect(await traces()).toEqual([]);
  await coverAndMatch(rig, { orders: true });
  expect([await traces(), await watchedCases(rig), await rig.db.prisma.order.count()]).toEqual([[], [], 3]);
  expect(await rig.db.prisma.watchedRecord.count({ where: { linkedBy: "shared" } })).toBe(0);
  expect(await rig.verify()).toMatchObject({ ok: true });

  await say("4", { email: "old@example.com" });
  await coverAndMatch(rig);
  await purgeExpired(rig.db, Date.now() + 91 * DAY);
  expect(await rig.db.prisma.watchedOrder.count({ where: { email: { not: null } } })).toBe(0);
});
