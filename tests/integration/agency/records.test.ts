import { expect, test } from "vitest";
import { ordersAt } from "../../../lib/features/audit/as-of";
import { drawSample } from "../../../lib/features/audit/pack/sample";
import { maskOf } from "../../../lib/features/masking/index";
import { runErasure } from "../../../lib/features/privacy/erasure";
import { compareWithReport } from "../../../lib/features/reconciliation/payment-report";
import { searchFor } from "../../../lib/features/search/index";
import { saveRecords } from "../../../lib/features/watch/records";
import { textFile } from "../../../lib/platform/tables/files";
import { placesHolding } from "../../support/everywhere";
import { createRig, HOUR, MINUTE, OLIVE } from "../../support/rig";
import { comparer, rowOf } from "../../support/statements";
import { coverAndMatch, watchedCases } from "../watch/support";
import { CARDS, DAY, euros, later, PROVIDERS, type Provider, sell } from "./support";

const deposit =
  (more = {}, inMs = HOUR) =>
  (now: number) => ({
    deposit: euros(105),
    balanceDueAt: new Date(now + inMs).toISOString(),
    ...more,
  });

/** A deposit, a declined card, the balance, a top-up, and a refund that draws on two of them. */
async function busySale(provider: Provider, more = {}) {
  const sale = await sell(provider, deposit(more), { mayRefund: true });
  await sale.collect(CARDS[provider].declined);
  await sale.pass(HOUR);
  await sale.modify({ checkOut: later((await sale.booking()).checkOut, 1), price: euros(300) });
  await sale.refund(100);
  await sale.shows({ charged: 300, charges: 3, refunded: 100 });
  return sale;
}

test("Stripe's lists match every payment of an order, and show what differs on a further one", async () => {
  const sale = await busySale("stripe");
  const { rig, order } = sale;
  const { list } = comparer(rig);
  const refused = await rig.place({ rateId: "sandbox-change-refused" });
  const change = { checkOut: later(refused.agreed.booking.stay.checkOut, 1), price: euros(300) };
  await rig.request("POST", `/v1/hotels/bookings/${refused.id}/modify`, { body: change });
  await rig.place({ rateId: "sandbox-pay-at-hotel", settlement: "hotel", paymentMethod: null });
  await sale.pass(2 * MINUTE);
  expect((await list("stripe")).summary).toMatchObject({ rows: 8, matched: 8 });

  const [, , balance, topUp] = (await sale.booking()).payments;
  await rig.control.refundInDashboard(balance.id, 500);
  await rig.control.dispute(balance.id, 1000);
  await rig.db.prisma.$executeRaw`UPDATE orders SET progress =
    jsonb_set(progress::jsonb, '{further,2,seen,payment,amount,amount}', '9100')::json WHERE id = ${order.id}`;
  const { items } = await list("stripe");
  expect(items.map(({ outcome, orderId, detail }) => [outcome, orderId, detail.theirs.amount]).sort()).toEqual([
    ["amount_differs", order.id, topUp.amount.amount],
    ["status_differs", order.id, -500],
  ]);
  expect((await sale.booking()).payment.disputes).toMatchObject([{ amount: euros(10) }]);
});

test("a balance is compared on its own date, long after its order's, and can be extra or missing", async () => {
  const sale = await sell("stripe", deposit({}, 12 * DAY));
  const { rig, order } = sale;
  const { list } = comparer(rig);
  await sale.pass(12 * DAY);
  await sale.pass(2 * MINUTE);
  expect((await list("stripe")).summary).toMatchObject({ rows: 1, matched: 1 });

  await rig.db.prisma.furtherPayment.updateMany({ data: { paymentId: "pi_another" } });
  expect((await list("stripe")).found).toEqual([
    ["duplicate_booking", order.id],
    ["missing_at_supplier", order.id],
  ]);
});

test("Adyen's report matches every payment of an order, and shows a second charge of its balance", async () => {
  const sale = await busySale("adyen");
  const { rig, order } = sale;
  const { seen, progress } = await rig.order(order.id);
  const row = (payment: string, reference: string, type: string, id: string, amounts: string) =>
    `${rig.sandbox.adyen.merchantAccount},${payment},${reference},2027-01-03 11:26:49,${type},${id},EUR,${amounts}`;
  const paid = [{ reference: order.reference, seen }, ...progress.further.filter(({ ending }) => !ending)];
  const rows = [
    "Merchant Account,Psp Reference,Merchant Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC)",
    ...paid.map(({ reference, seen: { payment, operations } }) =>
      row(payment.id, reference, "Settled", operations.at(-1).id, `,${payment.amount.amount / 100}`),
    ),
    ...progress.refunds.map(({ payment: reference, providerId, amount }) => {
      const { id } = paid.find((one) => one.reference === reference).seen.payment;
      return row(id, reference, "Refunded", providerId, `${amount.amount / 100},`);
    }),
    row("SECOND0000000001", `${order.reference}_B1`, "Settled", "", ",105"),
  ];
  const layout = rig.engine.providers.payments.get("adyen").report;
  expect(await compareWithReport(rig, "adyen", textFile("batch.csv", rows.join("\n")), layout)).toEqual({
    rows: 6,
    matched: 5,
    findings: [{ kind: "amount_differs", orderId: order.id, supplierReference: "SECOND0000000001" }],
  });
});

test("a supplier's list and statement agree with each kind of sale, and a stay paid at the hotel is not billed", async () => {
  const rig = await createRig({ visibilityMs: MINUTE });
  const { list, statement } = comparer(rig);
  const post = async ({ id }, action: string, body = {}) => {
    await rig.request("POST", `/v1/hotels/bookings/${id}/${action}`, { body });
    return rig.parked(id);
  };
  const atHotel = { rateId: "sandbox-pay-at-hotel", settlement: "hotel", paymentMethod: null };
  const [hotel, left, repriced, two, withdrawn] = await Promise.all([
    rig.place(atHotel),
    rig.place(atHotel),
    rig.place({ rateId: "sandbox-price-change" }),
    rig.place({ rateId: null, rooms: [{ rateId: "sandbox-ok" }, { rateId: "sandbox-ok" }], price: euros(420) }),
    rig.place({ rateId: "sandbox-on-request-unanswered" }),
    rig.place({ rateId: "sandbox-on-request-unanswered" }),
  ]);
  const dropped = await post(two, "modify", { dropRoom: 1, price: euros(210) });
  await post(withdrawn, "cancel");
  const givenUp = await rig.place({ rateId: "sandbox-lookup-down" });
  await rig.request("POST", `/v1/hotels/bookings/${givenUp.id}/cancel`, { body: {}, headers: { prefer: "wait=0" } });
  await rig.control.heal();
  expect(await rig.pass(givenUp, MINUTE)).toMatchObject({ state: "cancelled" });
  const { checkIn } = left.agreed.booking.stay;
  await rig.pass(hotel, 2 * HOUR);

  for (const run of [await list("hotelbeds"), await list("hotelbeds", { upcoming: true }), await list("stripe")])
    expect([run.found, run.summary.outcomes]).toEqual([[], { in_flight: 1 }]);
  const billed = [rowOf(repriced), rowOf(dropped)];
  expect((await statement(billed)).items.filter(({ outcome }) => outcome !== "in_flight")).toEqual([]);

  await rig.pass(left, Date.parse(checkIn) - DAY - rig.engine.now());
  const cancelled = await post(left, "cancel");
  expect(cancelled.seen.booking.cost).toEqual(euros(76));
  expect((await statement([...billed, rowOf(cancelled), rowOf(hotel)])).found).toEqual([["amount_differs", hotel.id]]);
  expect((await statement([...billed, rowOf(cancelled, euros(0)), rowOf(hotel, euros(0))])).found).toEqual([]);
});

test("a further payment's id, reference and keys find its order, and the past keeps its price", async () => {
  const { rig, order } = await busySale("stripe");
  const { reference, seen } = (await rig.order(order.id)).progress.further.at(-1);
  for (const q of [seen.payment.id, seen.payment.id.toLowerCase(), reference, `${reference}-capture`])
    expect((await searchFor(rig.db, { q, byGuest: false })).ids, q).toEqual([order.id]);

  const pricesAt = async (cutOff: number) => {
    const { population } = await drawSample(rig.db, { from: 0, cutOff, seed: "", random: 1, manual: 0 }, () => {});
    return [...(await ordersAt(rig.db, cutOff, "", 1)), ...population.totals].map(({ amount }) => amount);
  };
  expect(await pricesAt(order.createdAt + MINUTE)).toEqual([21_000, 21_000]);
  expect(await pricesAt(rig.engine.now() + MINUTE)).toEqual([30_000, 30_000]);
});

test("a watched order counts our deposit and balance as its price, and another checkout's charge as a double", async () => {
  const { rig, pass } = await sell("stripe", deposit({ clientReference: "web-1" }));
  const said = { status: "confirmed", amount: euros(210), email: "guest@example.com" };
  const judge = async () => {
    await rig.request("PUT", "/v1/watched-orders/web-1", { body: said });
    await coverAndMatch(rig);
    return watchedCases(rig);
  };
  expect(await judge()).toEqual([]);
  await pass(HOUR);
  said.status = "paid";
  expect(await judge()).toEqual([]);

  const charge = { id: "pi_old", number: "web-1", madeAt: rig.engine.now() - HOUR, amount: euros(210) };
  await saveRecords(
    rig.db,
    "stripe",
    [{ kind: "payment", status: "captured", holdExpiresAt: null, ...charge }],
    rig.engine.now(),
  );
  expect(await judge()).toEqual([expect.stringContaining("charged_twice")]);
});

test.each(PROVIDERS)("at %s, the cards of further payments are masked and erased", async (provider) => {
  const sale = await sell(provider, deposit({ customer: "cus_first" }));
  const { rig, order } = sale;
  const card = (more: object) => ({ customer: "cus_second", returnUrl: "https://shop.example/for-ada", ...more });
  await sale.collect(card(CARDS[provider].declined));
  const waiting = await sale.collect({ ...CARDS[provider].challenged, ...card({}) });
  expect(await sale.modify({ remark: "Late" })).toMatchObject({ status: 200 });
  await sale.post(`/v1/sandbox/bookings/${order.id}/3ds`, { passes: true });
  await sale.pass(MINUTE);
  await sale.shows({ charged: 210 });
  const { terms, progress } = await rig.order(order.id);
  expect(maskOf([terms]).value(waiting.payments.at(-1))).toMatchObject({ purpose: "collection" });
  expect(JSON.stringify(maskOf([terms]).value(waiting))).not.toContain("_secret_");
  expect(await placesHolding(rig.db, ["_secret_"])).toEqual([]);

  const stored = progress.further.flatMap(({ card, seen }) =>
    [card.paymentMethod, seen.payment?.storedMethod ?? []].flat(),
  );
  const details = [...stored, "cus_first", "cus_second", "for-ada", progress.further[0].ending.detail];
  await sale.cancel();
  const erasure = { orderIds: [order.id], entry: { actor: OLIVE }, receipt: null };
  expect(await runErasure(rig.db, rig.engine, erasure, () => {})).toMatchObject({ erased: [order.id] });
  await rig.act(order, { action: "check" });
  expect(await placesHolding(rig.db, details)).toEqual([]);
});
