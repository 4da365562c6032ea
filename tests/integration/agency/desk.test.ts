import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { replyTo } from "../../../components/support/reply";
import { approve } from "../../../lib/features/approvals/actions";
import { waitingRequests } from "../../../lib/features/approvals/cards";
import { groupOf } from "../../../lib/features/batches/items";
import { act } from "../../../lib/features/casework/act";
import { quoteChange } from "../../../lib/features/casework/change";
import { positionOf } from "../../../lib/features/orders/money-position";
import { order as orderView } from "../../../lib/features/orders/order-view";
import { sumHeld } from "../../../lib/features/orders/totals";
import { runErasure } from "../../../lib/features/privacy/erasure";
import { findIncidents } from "../../../lib/features/queue/queries";
import { cardRecordOf } from "../../../lib/features/support/card-record";
import { judgeCharges } from "../../../lib/features/support/charges";
import { related } from "../../../lib/features/support/views";
import type { Role } from "../../../lib/orders/roles";
import { RAPID_RATES } from "../../../lib/sandbox/rapid/rates";
import { roomsAt, WHEREABOUTS } from "../../../lib/sandbox/samples/guests";
import { HOUR, MINUTE, type RigOptions } from "../../support/rig";
import { attemptAs, readAs } from "../support/desk";
import { CARDS, DAY, euros, type Provider, sell } from "./support";

const withDeposit =
  (card = {}) =>
  (now: number) => ({ ...card, deposit: euros(60), balanceDueAt: new Date(now + HOUR).toISOString() });

const later = (date: string | null, days: number) =>
  new Date(Date.parse(String(date)) + days * DAY).toISOString().slice(0, 10);

async function atDesk(body?: (now: number) => object, provider: Provider = "stripe", options?: RigOptions) {
  const sale = await sell(provider, body, options);
  const { rig } = sale;
  const { id } = sale.order;
  const data = ["ops", "admin"].map((role) => ({ id: `usr_${role}`, name: role, role, email: role }));
  await rig.db.prisma.user.createMany({ data });
  return {
    ...sale,
    page: (role: Role = "ops") => readAs(rig, role, orderView, { id }),
    quote: (values: object) => attemptAs(rig, "ops", quoteChange, { orderId: id, ...values }),
    async send(values: object) {
      const form = { orderId: id, key: randomUUID(), reason: "Testing", seenVersion: (await rig.order(id)).version };
      const outcome = await attemptAs(rig, "ops", act, { ...form, ...values });
      await sale.quiet();
      return outcome.ok ? outcome.data : outcome;
    },
    async support() {
      const found = await readAs(rig, "support", related, { id });
      return { verdict: found?.verdict, reply: found && replyTo(found) };
    },
    async group() {
      const order = await rig.order(id);
      return groupOf(order, rig.engine.contextOf(order));
    },
  };
}

test("a deposit and its balance read as parts of one price, on the page and to the guest", async () => {
  const desk = await atDesk(withDeposit());
  expect(await desk.page()).toMatchObject({
    money: { word: "€60.00 charged", note: "€150.00 still to pay" },
    margin: euros(58),
  });
  expect((await desk.support()).reply).toMatch(/Deposit: €60.00 charged. A balance of €150.00 is still to come/);

  await desk.pass(HOUR);
  await desk.send({ action: "refund", amount: "160" });
  const page = await desk.page();
  expect(page.money).toMatchObject({ word: "€210.00 charged", note: "In 2 payments · €160.00 has been refunded" });
  expect(page.payments).toMatchObject([
    { name: "Deposit", word: "Captured", refunded: euros(10) },
    { name: "Balance", word: "Captured", refunded: euros(150) },
  ]);
  expect(page.timeline.items).toContainEqual({
    call: expect.objectContaining({ step: "capture", payment: "Balance of €150.00" }),
  });
  expect(positionOf(await desk.rig.order(desk.order.id))).toMatchObject({ captured: euros(210), refunded: euros(160) });
  expect(await desk.support()).toEqual({
    verdict: "in_parts",
    reply: expect.stringContaining("Deposit: €60.00 charged. Balance: €150.00 charged."),
  });
});

test.each(["stripe", "adyen"] as const)(
  "at %s, staff collect an unpaid balance by a card's id, never its number",
  async (provider) => {
    const cards = CARDS[provider];
    const desk = await atDesk(withDeposit(cards.declinesLater), provider);
    await desk.pass(HOUR);
    expect((await desk.page()).recommendations).toMatchObject([{ action: null, until: expect.any(Number) }]);
    await desk.pass(6 * DAY, 3);
    expect((await desk.page()).recommendations).toMatchObject([{ cause: "balance_unpaid", action: "collect" }]);
    expect(await desk.group()).toBe("person");
    expect((await desk.support()).reply).not.toContain("held and released");

    for (const paymentMethod of ["4111111111111111", "visa 4111 1111 1111 1111"])
      expect(await desk.send({ action: "collect", paymentMethod })).toMatchObject({
        message: expect.stringContaining("never a card's number"),
      });
    expect(await desk.send({ action: "collect", paymentMethod: "?" })).toMatchObject({
      message: expect.stringMatching(/^“Card” must be/),
    });
    expect(await desk.send({ action: "collect" })).toMatchObject({ code: "failed" });
    expect(await desk.send({ action: "collect", ...cards.good })).toMatchObject({ ok: true });
    await desk.shows({ charged: 210, charges: 2 });
  },
);

test("a new payment after a lapsed hold is not a double, and no side disagrees", async () => {
  const desk = await atDesk(() => ({ paymentMethod: "pm_sandbox_captureRefused" }));
  await desk.rig.control.expireHold(desk.order.reference);
  await desk.send({ action: "check", reason: undefined, seenVersion: undefined });
  expect((await desk.page()).recommendations).toMatchObject([{ cause: "booked_unpaid", action: "collect" }]);
  await desk.send({ action: "collect", ...CARDS.stripe.good });

  await desk.shows({ state: "confirmed", charged: 210, charges: 1 });
  const { money, views } = await desk.page();
  expect(money.word).toBe("€210.00 charged");
  expect(views?.flatMap(({ lines }) => lines.filter(({ conflict }) => conflict))).toEqual([]);
  expect(await desk.support()).toEqual({
    verdict: "replaced_card",
    reply: expect.stringContaining(
      "€210.00 held and released, never charged. New payment in place of the first: €210.00 charged.",
    ),
  });

  // Had the first card been charged after all, it would be one.
  const order = await desk.rig.order(desk.order.id);
  order.seen.payment &&= { ...order.seen.payment, status: "captured" };
  expect(judgeCharges([{ order, card: cardRecordOf(order, true, desk.rig.engine.now()) }])).toBe("extra_payment");
});

test("a batch leaves a stuck balance to a person, who can give it up and write it off", async () => {
  const desk = await atDesk(withDeposit());
  await desk.rig.control.setFault({ provider: "stripe", operation: "capture", kind: "throttle" });
  await desk.pass(HOUR);
  await desk.pass(2 * HOUR, 6);
  const { recommendations, hasRoom } = await desk.page();
  expect(recommendations).toMatchObject([
    { action: "retry", why: expect.stringMatching(/balance of €150.00.*Void gives this payment up/) },
  ]);
  expect([await desk.group(), hasRoom]).toEqual(["person", false]);

  await desk.send({ action: "void" });
  expect(await desk.support()).toMatchObject({ verdict: "own_released_hold" });
  await desk.send({ action: "resolve", cause: "balance_unpaid", resolution: "written_off" });
  await desk.shows({ state: "confirmed", rooms: 1, charged: 60 });
  expect((await desk.page()).margin).toEqual(euros(-92));
});

test("a change is made for no more than the cost that was shown, and leaves the partner's limit following the price", async () => {
  const desk = await atDesk();
  const { checkIn, checkOut } = (await desk.page()).booking;
  const change = { checkOut: later(checkOut, 1), price: "300" };
  expect(await desk.quote({ checkOut: checkIn })).toMatchObject({
    message: "“Check-out” must be after the day of check-in.",
  });
  expect(await desk.quote({ price: "300" })).toMatchObject({ problem: "invalid" });
  expect(await desk.quote(change)).toMatchObject({
    data: { cost: euros(228), maxCost: euros(228), charge: euros(90), margin: euros(72) },
  });

  expect(await desk.send({ action: "modify", ...change, maxCost: euros(227) })).toMatchObject({ ok: false });
  await desk.shows({ charged: 210 });
  expect((await desk.support()).reply).toContain("Extra for your change: €90.00 held and released, never charged.");
  expect(await desk.send({ action: "modify", ...change, maxCost: euros(228) })).toMatchObject({ ok: true });
  await desk.shows({ charged: 300, charges: 2 });
  expect(await desk.page()).toMatchObject({ margin: euros(72), booking: { checkOut: change.checkOut } });
  expect((await desk.rig.order(desk.order.id)).terms.costLimit).toEqual(euros(300));
});

test("a supplier that takes no other change lets staff give up one room", async () => {
  const guest = { firstName: "Ada", lastName: "Marlowe" };
  const desk = await atDesk(() => ({
    supplier: "rapid",
    rateId: undefined,
    ...roomsAt(RAPID_RATES.find(({ rooms }) => rooms === 2)?.id ?? "", 2, guest),
    guest: { ...guest, ...WHEREABOUTS, email: "ada@example.com" },
    price: euros(400),
  }));
  expect((await desk.page()).changeable).toEqual({ detailsProblem: expect.any(String), rooms: [0, 1] });
  expect(await desk.quote({ guest })).toMatchObject({ message: expect.stringContaining("takes no changes") });
  const change = { dropRoom: 1, price: "200" };
  expect(await desk.quote(change)).toMatchObject({ data: { cost: euros(152), refund: euros(200), margin: euros(48) } });

  expect(await desk.send({ action: "modify", ...change, maxCost: euros(152) })).toMatchObject({ ok: true });
  await desk.shows({ rooms: 1, charged: 400, refunded: 200 });
  expect(await desk.page()).toMatchObject({ margin: euros(48), offers: { modify: { available: false } } });
});

test("the money held counts a top-up for as long as its change waits", async () => {
  const desk = await atDesk();
  const { control, db } = desk.rig;
  const checkOut = later((await desk.page()).booking.checkOut, 1);
  await control.setFault({ operation: "modify", kind: "throttle" });
  await desk.modify({ checkOut, price: euros(300) }, { headers: { prefer: "wait=0" } });
  expect(await sumHeld(db)).toEqual([{ ...euros(90), orders: 1 }]);
  expect((await desk.page()).money).toMatchObject({ word: "€210.00 charged", note: "Top-up: €90.00 held" });
  expect((await desk.support()).verdict).toBe("own_open_hold");

  await control.clearFaults();
  await desk.pass(MINUTE);
  await desk.shows({ charged: 300 });
  expect(await sumHeld(db)).toEqual([]);
});

test("a lower price or a cost over the limit waits for a second person, and its names are masked and erased", async () => {
  const desk = await atDesk(withDeposit());
  const { db, engine } = desk.rig;
  const { id } = desk.order;
  await db.prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 1000 } });
  const { checkOut } = (await desk.page()).booking;
  expect(await desk.quote({ checkOut: later(checkOut, 1) })).toMatchObject({
    data: { margin: euros(-18), needsApproval: true },
  });
  const change = { guest: { firstName: "Zenobia", lastName: "Quill" }, checkOut: later(checkOut, -1), price: "50" };
  expect(await desk.quote(change)).toMatchObject({
    data: { offBalance: euros(150), refund: euros(10), margin: euros(-26), needsApproval: true },
  });

  expect(await desk.send({ action: "modify", ...change, maxCost: euros(76) })).toMatchObject({
    code: "awaiting_approval",
  });
  const [card] = (await desk.page("admin")).approvals;
  expect(card?.text).toMatch(
    /lead guest Zenobia Quill\) at a cost of up to €76.00, and its price from €210.00 to €50.00$/,
  );
  const support = { type: "staff", id: "usr_support", name: "Sam", role: "support" } as const;
  expect(JSON.stringify([await desk.page("support"), await waitingRequests(db, support)])).not.toMatch(/Zenobia|Quill/);

  await readAs(desk.rig, "admin", approve, { orderId: id, approvalId: card?.id });
  await desk.shows({ charged: 60, refunded: 10 });
  await desk.pass(60 * DAY, 4);
  expect(
    await runErasure(db, engine, { orderIds: [id], entry: { actor: support }, receipt: null }, () => {}),
  ).toMatchObject({ erased: [id] });
  const keys = await db.prisma.idempotencyKey.findMany();
  const stored = [
    await db.prisma.approval.findMany(),
    keys.map((key) =>
      Object.values(key).map((value) => (value instanceof Uint8Array ? Buffer.from(value).toString() : String(value))),
    ),
  ];
  expect(JSON.stringify(stored, (_, value) => (typeof value === "bigint" ? 0 : value))).not.toMatch(/Zenobia|Quill/);
});

test("a booking on request is calm, and five that are overdue are no incident", async () => {
  const desk = await atDesk(() => ({ rateId: "sandbox-on-request-unanswered" }));
  const page = await desk.page();
  expect(page).toMatchObject({ room: { word: "On request", certain: true }, recommendations: [] });
  expect(page.views?.flatMap(({ lines }) => lines.filter(({ conflict }) => conflict))).toEqual([]);

  const others = await Promise.all([1, 2, 3, 4].map(() => desk.rig.place({ rateId: "sandbox-on-request-unanswered" })));
  await desk.pass(6.9 * DAY);
  for (const order of others) await desk.rig.pass(order, MINUTE);
  expect(await desk.rig.db.prisma.case.count({ where: { cause: "request_overdue" } })).toBe(5);
  expect(await findIncidents(desk.rig.db)).toEqual([]);
});

test("where the supplier has no look-up, staff confirm a request", async () => {
  const supplier: RigOptions["supplier"] = (same) => ({ ...same, operations: { ...same.operations, find: undefined } });
  const desk = await atDesk(() => ({ rateId: "sandbox-on-request-unanswered" }), "stripe", { supplier });
  const { supplierReference } = (await desk.page()).booking;
  expect(await desk.send({ action: "confirm", supplierReference })).toMatchObject({ ok: true });
  await desk.shows({ state: "confirmed", charged: 210 });
});

test("a stay that is paid at the hotel is never said to be on account", async () => {
  const desk = await atDesk(() => ({ rateId: "sandbox-pay-at-hotel", settlement: "hotel", paymentMethod: undefined }));
  const { money, views, verdict, offers, payments, margin } = await desk.page();
  expect([money.word, payments, margin]).toEqual(["Payable at the hotel", [], null]);
  expect(JSON.stringify([money, views, verdict, offers])).not.toMatch(/account/i);
});
