import { expect, test } from "vitest";
import { remedyFor } from "../../../lib/features/orders/advice/remedies";

const eur = (amount: number) => ({ amount, currency: "EUR" });
const charge = (id: string, more = {}) => ({
  id,
  status: "captured",
  amount: eur(18_400),
  refunds: [],
  disputes: [],
  ...more,
});
const room = { id: "B1", status: "confirmed", cost: eur(15_200) };
const disputed = { disputes: [{ status: "open", amount: eur(18_400) }] };
const held = [charge("pi_1", { status: "held" })];
const cancelled = { status: "cancelled" };

test.each([
  ["charged_twice", { payments: [charge("pi_0"), charge("pi_1")] }, /^Refund the extra €50.00.*its twin instead/, true],
  ["charged_twice", { payments: [charge("pi_0"), charge("pi_1")] }, /First make sure .* not equal parts/, true],
  ["charged_twice", { payments: [charge("pi_0"), charge("pi_1")], bookings: [room] }, /€50.00. Refund pi_1/, true],
  ["charged_twice", { payments: [charge("pi_0"), charge("pi_1", disputed)] }, /^Accept the dispute/, false],
  ["charged_twice", { payments: [charge("pi_0"), charge("pi_1", { ownOrderId: "ord_1" })] }, /on that order/, false],
  ["hold_lapsing", { payments: held, bookings: [room] }, /^Capture €50.00 before/, false],
  ["hold_lapsing", { payments: held }, /^Capture or release/, false],
  ["hold_lapsing", { payments: held, bookings: [room], shop: cancelled }, /^Release.*Cancel B1/, true],
  ["booked_unpaid", { bookings: [room], shop: cancelled }, /^Cancel a room/, false],
  ["amount_differs", { payments: [charge("pi_1")], shop: { amount: eur(13_400) } }, /^Refund €50.00/, false],
  ["amount_differs", { payments: [charge("pi_1")], shop: { amount: eur(23_400) } }, /^Collect €50.00/, false],
  ["amount_differs", { bookings: [room], shop: { amount: eur(23_400) } }, /^Query €50.00/, false],
])("%s %#: the remedy fits the evidence, and only a safe one is for Undo", (kind, evidence, words, isForUndo) => {
  const watch = { shop: null, payments: [], bookings: [], ...evidence };
  const records = [watch.payments.length > 0 ? "pi_1" : "B1"];
  const { title, steps, here } = remedyFor(watch, { kind, provider: "some", records, atRisk: eur(5000), text: "" });
  expect([`${title}. ${steps}`, here !== undefined]).toEqual([expect.stringMatching(words), isForUndo]);
});
