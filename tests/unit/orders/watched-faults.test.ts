import { describe, expect, test } from "vitest";
import { DAY_MS as DAY, HOUR_MS as HOUR, MINUTE_MS as MINUTE } from "../../../lib/orders/durations";
import { judge } from "../../../lib/orders/watch/faults";
import { watchedStanding } from "../../../lib/orders/watch/standing";
import type { Evidence, ShopOrder, WatchedBooking, WatchedPayment } from "../../../lib/orders/watch/watch";

/**
 * The rules for watched orders. Unless a row says otherwise, a room costs 80 and sells for 100, the order is ten days
 * old, and the last month's payments and bookings have been read. A fault is written as its kind and the sum at risk,
 * and a question the same way with a question mark.
 */

const NOW = Date.parse("2031-03-15T12:00Z");
const MADE = NOW - 10 * DAY;
const MONTH = { from: NOW - 30 * DAY, until: NOW };
const STAY = { hotel: "Hotel Miradouro", checkIn: "2031-04-20", checkOut: "2031-04-22" };

type Part = (evidence: Evidence) => void;
type Row = [name: string, parts: Part[], ...faults: string[]];

const money = (major: number, currency = "EUR") => ({ amount: Math.round(major * 100), currency });
const made = (madeAt: number) => ({ madeAt, madeBy: madeAt });
const later = (ms: number) => made(MADE + ms);
const record = { ...made(MADE), at: NOW, linkedBy: "number" } as const;

const pay =
  (major = 100, more: Partial<WatchedPayment> = {}): Part =>
  ({ payments }) => {
    const nothingMore = { holdExpiresAt: null, refunds: [], disputes: [], refundsUntil: NOW };
    const id = `pi_${payments.length + 1}`;
    payments.push({
      ...record,
      ...nothingMore,
      provider: "cards",
      id,
      status: "captured",
      amount: money(major),
      ...more,
    });
  };
const hold = (leftMs: number, major = 100) => pay(major, { status: "held", holdExpiresAt: NOW + leftMs });
const francs = (major: number) => pay(0, { amount: money(major, "CHF") });
const refund = (major: number, status: "succeeded" | "pending" | "failed" = "succeeded") => ({
  refunds: [{ id: "re_1", operation: null, amount: money(major), status }],
});
const dispute = (status: "open" | "won" | "lost") => ({
  disputes: [{ id: "du_1", amount: money(100), status, openedAt: NOW, evidenceDueAt: null }],
});
const book =
  (major = 80, more: Partial<WatchedBooking> = {}): Part =>
  ({ bookings }) => {
    const id = `B${bookings.length + 1}`;
    bookings.push({ ...record, provider: "beds", id, status: "confirmed", cost: money(major), stay: STAY, ...more });
  };
const elsewhere = { stay: { ...STAY, hotel: "Pension Notenblatt" } };
const cancelled = (fee = 0, more: Partial<WatchedBooking> = {}) => book(fee, { status: "cancelled", ...more });
const given =
  (more: Partial<Evidence>): Part =>
  (evidence) =>
    void Object.assign(evidence, more);
const read =
  (more: Partial<Evidence["coverage"]>): Part =>
  ({ coverage }) =>
    void Object.assign(coverage, more);
const order = (major = 100, more: Partial<ShopOrder> = {}) => {
  const unsaid = {
    paymentId: null,
    supplier: null,
    supplierReference: null,
    checkIn: null,
    checkOut: null,
    cost: null,
  };
  return given({ shop: { ...unsaid, createdAt: MADE, updatedAt: NOW, status: "paid", amount: money(major), ...more } });
};
const [CONFIRMED, CANCELLED] = [{ status: "confirmed" }, { status: "cancelled" }] as const;
const [paymentsAlone, bookingsAlone] = [read({ bookings: null }), read({ payments: null })];
const candidate = (kind: "payment" | "booking", isSuggested = true) =>
  given({
    hasSuggestion: isSuggested || undefined,
    candidates: [{ kind, provider: "cards", id: "X1", amount: money(100), isSuggested }],
  });
const usually = (perCost: number, currency = "EUR") => given({ usualPrice: { currency, perCost } });
const exported = read({ orders: MONTH });
const exportedUntil = (ms: number) => read({ orders: { ...MONTH, until: MADE + ms } });

function evidenceOf(parts: Part[]) {
  const coverage = { payments: MONTH, bookings: MONTH, orders: null };
  const evidence: Evidence = { number: "1042", shop: null, payments: [], bookings: [], coverage };
  for (const part of parts) part(evidence);
  return evidence;
}

// biome-ignore format: a row a line
const RULES: Record<string, Row[]> = {
  "several charges": [
    ["an ordinary sale", [pay(), book()]],
    ["a second click", [pay(), pay(), book()], "charged_twice 100"],
    ["a third", [pay(), pay(), pay(), book(), order()], "charged_twice 200"],
    ["a job that was retried the next day", [pay(), pay(100, later(30 * HOUR)), book()], "charged_twice 100"],
    ["the whole price again, a week later", [pay(), pay(100, later(7 * DAY)), book(), order()], "charged_twice 100"],
    ["the same with no order", [pay(), pay(100, later(7 * DAY)), book()], "charged_twice 100?"],
    ["a retry at a new price", [pay(98), pay(), book(), order()], "charged_twice 98"],
    ["the same, with no order", [pay(98), pay(), book()], "charged_twice 100"],
    ["a twin in the guest's currency", [francs(94), francs(94), book()], "charged_twice 94"],
    ["a decline, then a payment", [pay(100, { status: "declined" }), pay(), book()]],
    ["a twin that was refunded", [pay(100, refund(100)), pay(), book()]],
    ["a twin whose refund is on its way", [pay(100, refund(100, "pending")), pay(), book()]],
    ["a twin whose refund failed", [pay(100, refund(100, "failed")), pay(), book()], "charged_twice 100"],
    ["a twin that was partly refunded", [pay(100, refund(40)), pay(), book()], "charged_twice 60"],
    ["a twin that a chargeback took", [pay(100, dispute("lost")), pay(), book()]],
    ["a twin whose chargeback is open", [pay(100, dispute("open")), pay(), book()], "charged_twice 100"],
    ["twins whose refunds have not been read", [pay(100, { refundsUntil: null }), pay(100, { refundsUntil: null }), book()]],
  ],
  "a price in parts": [
    ["a deposit and its balance", [pay(30), pay(70), book(), order()]],
    ["an equal deposit and balance", [pay(50), pay(50, later(2 * DAY)), book()]],
    ["the same minutes apart, which could be the deposit twice", [pay(50), pay(50), book()], "charged_twice 50?"],
    ["the same, with the shop's order", [pay(50), pay(50), book(), order()]],
    ["four friends who each pay a share", [pay(25), pay(25), pay(25), pay(25), book(70)], "charged_twice 75?"],
    ["two of three friends so far", [pay(33.33), pay(33.33, later(HOUR)), book(), order(100, CONFIRMED)]],
    ["the same minutes apart", [pay(33.33), pay(33.33), book(), order(100, CONFIRMED)], "charged_twice 33.33?"],
    ["thirds that were rounded up", [pay(33.34), pay(33.34), pay(33.34), book(), order()]],
    ["a package in halves, weeks apart", [pay(150), pay(150, later(9 * DAY)), book()]],
    ["a deposit for each of two rooms", [pay(30), pay(30), book(), book(), order(200, CONFIRMED)]],
    ["a balance that was charged twice", [pay(30), pay(70), pay(70), book()], "charged_twice 70"],
    ["a deposit that was charged twice", [pay(30), pay(30), book(), order(100, CONFIRMED)], "charged_twice 30"],
    ["a deposit whose balance is not due", [pay(30), book(), order(100, CONFIRMED)]],
    ["a balance still unpaid after check-in", [pay(30), book(), order(100, { ...CONFIRMED, checkIn: "2031-03-10" })], "amount_differs 70"],
    ["a deposit alone, on an order marked paid", [pay(30), book(), order()], "amount_differs 70"],
  ],
  "several bookings": [
    ["a booking that was sent again", [pay(), book(), book()], "booked_twice 80"],
    ["the same, by hand at another rate", [pay(), book(), book(95)], "booked_twice 95"],
    ["the same, at a high margin that the shop's cost shows", [pay(150), book(), book(), order(150, { cost: money(80) })], "booked_twice 80"],
    ["one of two stays booked twice", [pay(400), book(240, elsewhere), book(), book(), order(400, { cost: money(320) })], "booked_twice 80"],
    ["a cheap stay twice beside a dear one, with no order", [pay(400), book(240, elsewhere), book(), book()], "booked_twice 80?"],
    ["two rooms in the guest's currency, at the shop's usual price", [francs(188), book(), book(), usually(1.2, "CHF")]],
    ["one room's usual price in that currency", [francs(94), book(), book(), usually(1.2, "CHF")], "booked_twice 80"],
    ["two rooms in a currency with no usual price", [francs(188), book(), book()], "booked_twice 80"],
    ["a twin that was cancelled", [pay(), cancelled(), book()]],
    ["two stays under one order", [pay(200), book(), book(80, elsewhere)]],
    ["two stays at one price, paid apart", [pay(), pay(), book(), book(80, elsewhere)]],
    ["two rooms on one payment", [pay(200), book(), book()]],
    ["two rooms with a coupon", [pay(150), book(), book()]],
    ["two rooms on one hold", [hold(5 * DAY, 200), book(), book()]],
    ["two rooms, where the shop gives the cost of one", [pay(200), book(), book(), order(200, { cost: money(80) })]],
    ["two rooms for two guests, paid apart", [pay(), pay(), book(80, { holder: "a" }), book(80, { holder: "b" })]],
    ["two rooms that were booked before the payments that were read", [book(80, made(NOW - 60 * DAY)), book(80, made(NOW - 60 * DAY))], "booked_twice 80?"],
    ["a second room added days later", [pay(), book(), pay(100, later(2 * DAY)), book()]],
    ["two rooms paid apart, as the shop's order shows", [pay(), pay(), book(), book(), order(200)]],
    ["a checkout that ran twice", [pay(), pay(), book(), book(), order()], "charged_twice 100", "booked_twice 80"],
    ["the same with no order, though it could be two rooms", [pay(), pay(), book(), book()], "charged_twice 100", "booked_twice 80"],
  ],
  "a rebooking": [
    ["on the same payment", [pay(), cancelled(), book()]],
    ["refunded and paid afresh", [pay(100, refund(100)), cancelled(), pay(), book(), order()]],
    ["paid afresh and never refunded", [pay(), cancelled(), pay(), book(), order()], "charged_twice 100"],
    ["with a fee paid on top", [pay(), cancelled(24), pay(30), book(), order()]],
    ["refunded less a fee, and paid afresh", [pay(100, refund(70)), cancelled(24), pay(), book(), order()]],
    ["of a non-refundable stay", [pay(), cancelled(80), pay(), book()]],
    ["cheaper, and refunded", [pay(100, refund(25)), cancelled(), book(60), order(75)]],
    ["cheaper, and not refunded", [pay(), cancelled(), book(60), order(75)], "amount_differs 25"],
  ],
  "a cancellation": [
    ["refunded", [pay(100, refund(100)), cancelled()]],
    ["refunded in part", [pay(100, refund(60)), cancelled()]],
    ["never refunded", [pay(), cancelled()], "cancelled_unrefunded 100"],
    ["whose refund failed", [pay(100, refund(100, "failed")), cancelled()], "cancelled_unrefunded 100"],
    ["that the guest charged back", [pay(100, dispute("lost")), cancelled()]],
    ["of a non-refundable stay", [pay(), cancelled(80), order(100, CANCELLED)]],
    ["whose fee is in another currency", [francs(94), cancelled(20)]],
    ["that cost one night of four", [pay(), cancelled(20)], "cancelled_unrefunded 80"],
    ["the same, where the whole cost is known", [pay(), cancelled(20, { costWhenLive: money(80) })], "cancelled_unrefunded 75"],
    ["that keeps the deposit", [pay(30), cancelled(), order(100, CANCELLED)]],
    ["that keeps the deposit and refunds the balance", [pay(30), pay(70, refund(70)), cancelled()]],
    ["after a twin charge, of which only the twin went back", [pay(), pay(100, refund(100)), cancelled()], "cancelled_unrefunded 100"],
    ["since the refunds were last read", [pay(100, { refundsUntil: NOW - HOUR }), cancelled(0, { cancelledAt: NOW })]],
    ["first seen minutes ago", [pay(), cancelled(0, { cancelledAt: NOW - 29 * MINUTE })], "cancelled_unrefunded 100?"],
    ["first seen by a scan that somebody asked for", [pay(100, { refundsUntil: NOW - MINUTE, scannedAt: NOW }), cancelled(0, { cancelledAt: NOW })], "cancelled_unrefunded 100"],
    ["first seen after such a scan", [pay(100, { refundsUntil: NOW - HOUR, scannedAt: NOW - HOUR }), cancelled(0, { cancelledAt: NOW })]],
    ["first seen half an hour ago", [pay(), cancelled(0, { cancelledAt: NOW - 30 * MINUTE })], "cancelled_unrefunded 100"],
    ["of a room that cost far more than was paid", [pay(30), cancelled(0, { costWhenLive: money(80) })], "cancelled_unrefunded 30?"],
    ["of a room that was paid in full", [pay(), cancelled(0, { costWhenLive: money(80) })], "cancelled_unrefunded 100"],
    ["in the shop alone", [pay(), book(), order(100, CANCELLED)], "cancelled_unrefunded 100"],
    ["refunded, with the room still booked", [pay(100, refund(100)), book(), order(100, CANCELLED)], "booked_unpaid 80"],
    ["refunded less a fee, with the room still booked", [pay(100, refund(80)), book(), order(100, CANCELLED)], "booked_unpaid 80"],
  ],
  "a side that is missing": [
    ["a charge and no booking", [pay()], "paid_unbooked 100"],
    ["the same, refunded", [pay(100, refund(100))]],
    ["the same, inside the grace period", [pay(100, made(NOW - 29 * MINUTE))]],
    ["the same, on the list's first day", [pay(100, made(MONTH.from + HOUR))]],
    ["the same, for an order older than the list", [pay(), order(100, { createdAt: NOW - 60 * DAY })]],
    ["the same, marked as a balance", [pay(70, { instalment: true }), exported]],
    ["the same, booked where nothing is read", [pay(), order(100, { supplierReference: "HOTEL-7" })]],
    ["the same, while a link is suggested", [pay(), candidate("booking")], "paid_unbooked 100?"],
    ["the same, beside a booking in that name with no number", [pay(), candidate("booking", false)], "paid_unbooked 100?"],
    ["the same, while a payment is suggested", [pay(), candidate("payment")], "paid_unbooked 100", "no_order 100?"],
    ["a booking and a decline, while a payment is suggested", [pay(100, { status: "declined" }), book(), order(), candidate("payment")], "booked_unpaid 80?"],
    ["an order with nothing but a suggested payment", [order(), candidate("payment")], "no_order 100?"],
    ["far less booked than the shop's cost", [pay(200), book(), order(200, { cost: money(160) })], "paid_unbooked 100?"],
    ["far more paid than the shop usually charges", [pay(200), book(), usually(1.25)], "paid_unbooked 100?"],
    ["the same, at a shop that sells packages", [pay(200), book(), usually(3)]],
    ["a booking and no payment", [book()], "booked_unpaid 80"],
    ["a booking and a decline", [pay(100, { status: "declined" }), book()], "booked_unpaid 80"],
    ["a booking whose hold lapsed", [pay(100, { status: "released" }), book()], "booked_unpaid 80"],
    ["a booking whose charge was lost to a chargeback", [pay(100, dispute("lost")), book()], "booked_unpaid 80"],
    ["a chargeback that is open or won", [pay(100, dispute("open")), pay(10, dispute("won")), book()]],
    ["a payment that is being processed", [pay(100, { status: "processing" }), book()]],
    ["pay later", [book(), order(100, { status: "pending" })]],
    ["a free stay", [book(), order(0)]],
    ["a bank transfer, or another order's payment", [book(), order(100, { paymentId: "TRANSFER-7" })]],
    ["one payment for two orders", [pay(200, { linkedBy: "shared" }), book(), order()]],
    ["a sale that the shop's orders lack", [pay(), book(), exported], "no_order 100"],
    ["the same, outside their period", [pay(), book(), read({ orders: { from: NOW - DAY, until: NOW } })]],
    ["a booking known only by a date, on their last day", [book(80, { madeBy: MADE + DAY }), bookingsAlone, exportedUntil(HOUR)]],
    ["the same, with a payment that dates it", [book(80, { madeBy: MADE + DAY }), pay(), exportedUntil(HOUR)], "no_order 100"],
    ["the same, with a payment from after the export", [book(80, { madeBy: MADE + DAY }), pay(100, later(2 * HOUR)), exportedUntil(HOUR)]],
    ["a charge with no number and no order", [pay(), given({ number: null }), exported], "no_order 100"],
  ],
  "an order that is minutes old": [
    ["cancelled, with its refund still to come", [pay(100, made(NOW - 5 * MINUTE)), order(100, CANCELLED)]],
  ],
  "a hold": [
    ["with days to run", [hold(49 * HOUR), book()]],
    ["about to lapse", [hold(47 * HOUR), book()], "hold_lapsing 100"],
    ["twice over, which risks the price once", [hold(HOUR), hold(2 * HOUR), book()], "hold_lapsing 100"],
    ["for the second of two rooms", [pay(), hold(HOUR), book(), book(), order(200)], "hold_lapsing 100"],
    ["on an order that another attempt paid", [hold(HOUR), pay(), book()]],
    ["that has been renewed", [hold(HOUR), hold(6 * DAY), book()]],
    ["for a cancelled booking", [hold(HOUR), cancelled()]],
  ],
  "the shop's figures": [
    ["more was charged", [pay(105), book(), order()], "amount_differs 5"],
    ["less was charged", [pay(90), book(), order(100, CONFIRMED)], "amount_differs 10"],
    ["the difference was refunded", [pay(105, refund(5)), book(), order()]],
    ["a refund for a noisy room", [pay(100, refund(20)), book(), order()]],
    ["the price was converted", [francs(94), book(), order()]],
    ["its figure was charged in another currency", [francs(100), book(), order()], "amount_differs 100"],
    ["the supplier bills more", [pay(), book(84), order(100, { cost: money(80) })], "amount_differs 4"],
    ["the supplier bills less", [pay(), book(76), order(100, { cost: money(80) })]],
  ],
  "one provider alone": [
    ["a charge", [pay(), paymentsAlone]],
    ["equal charges on one day", [pay(), pay(100, later(HOUR)), paymentsAlone], "charged_twice 100"],
    ["equal charges days apart", [pay(), pay(100, later(2 * DAY)), paymentsAlone]],
    ["equal charges that are marked as parts", [pay(50, { instalment: true }), pay(50, later(HOUR)), paymentsAlone]],
    ["a booking", [book(), bookingsAlone]],
    ["the same room twice", [book(), book(), bookingsAlone], "booked_twice 80"],
    ["a double and a single", [book(), book(55), bookingsAlone]],
    ["the same stay twice in a statement with no dates", [book(80, { madeAt: 0 }), book(80, { madeAt: 0 })], "booked_twice 80?"],
  ],
};

describe.each(Object.entries(RULES))("%s", (_topic, rows) => {
  test.each(rows)("%s", (_name, parts, ...expected) => {
    const { faults, questions = [] } = judge(evidenceOf(parts));
    const written = [...faults, ...questions].map(
      (one) => `${one.kind} ${one.atRisk.amount / 100}${"settledBy" in one ? "?" : ""}`,
    );
    expect(written).toEqual(expected);
  });
});

test("twins that only their timing bears out are reported with that doubt", () => {
  const textOf = (...parts: Part[]) => judge(evidenceOf([pay(), pay(), ...parts])).faults[0]?.text;
  expect(textOf(paymentsAlone)).toMatch(/twice\. Check .* equal parts/);
  expect([textOf(book()), textOf(order())]).toEqual(["€100.00 was charged twice.", "€100.00 was charged twice."]);
});

test.each<[Part[], RegExp]>([
  [[pay(), pay(), book(), book()], /charged twice\. Check .* several rooms/],
  [[book()], /Check that it is not paid later, another way or with another order\.$/],
  [[pay(100, { status: "declined" }), book()], /went through\.$/],
  [[pay(), cancelled()], /Check that no refund is about to be made, and that this is not a deposit/],
  [[pay(100, refund(100, "failed")), cancelled()], /A refund has failed\.$/],
])("a fault that a sound order could pass for says what to check, %#", (parts, words) => {
  expect(judge(evidenceOf(parts)).faults[0]?.text).toMatch(words);
});

test("of twins, the one that the shop names is kept", () => {
  const { faults } = judge(evidenceOf([pay(), pay(100, { linkedBy: "id" }), book(), book(80, { linkedBy: "id" })]));
  expect(faults.map(({ records }) => records)).toEqual([["pi_1"], ["B1"]]);
});

// biome-ignore format: a row a line
test.each<[Part[], string]>([
  [[pay(), book()], "one booking and €100.00 charged. No fault was found."],
  [[pay(100, refund(100)), cancelled()], "no booking that still stands and €100.00 charged, of which €100.00 has gone back. No fault was found."],
  [[pay(100, made(NOW - MINUTE))], "no booking and €100.00 charged. It is too early to tell whether more will follow."],
  [[pay(), paymentsAlone], "no booking and €100.00 charged. Whether it has a booking is not known."],
  [[book(), bookingsAlone], "one booking and no charge. Whether it has been paid is not known."],
  [[pay(100, { status: "declined" })], "no booking and no charge. No fault was found."],
  [[order(), paymentsAlone], "no booking and no charge. The shop says that it is paid, and nothing that was read bears that out."],
  [[order(100, { status: "confirmed", createdAt: NOW - 90 * DAY })], "no booking and no charge. There is nothing to check the order against."],
  [[francs(94), pay(5, refund(5)), book()], "one booking and charges in several currencies. No fault was found."],
  [[order(), candidate("payment")], "no booking and no charge. A payment of €100.00 has no order. The payment X1 may belong to this order. Accept or reject the suggested link."],
])("an order with no fault claims no more than was read, %#", (parts, text) => {
  const evidence = evidenceOf(parts);
  expect(watchedStanding({ ...evidence, ...judge(evidence) }, [])).toBe(`The records that were read show ${text}`);
});
