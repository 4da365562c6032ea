import { expect, test } from "vitest";
import { newOrder } from "../../../lib/orders/new-order";
import type { Order, SeenBooking } from "../../../lib/orders/order";
import { postingsOf } from "../../../lib/orders/postings";

const eur = (amount: number) => ({ amount, currency: "EUR" });

function booking(supplierReference: string, status: SeenBooking["status"], cost: number) {
  return { supplierReference, reference: "R", status, cost: eur(cost), stay: null, at: 0 };
}

type Changes = { [Part in keyof Order]?: Order[Part] extends object ? Partial<Order[Part]> : Order[Part] };

/** Sold for 100 by card, at a cost of 80. */
function sold({ terms, agreed, seen, progress, ...rest }: Changes): Order {
  const card = { provider: "stripe", unit: 1, paymentMethod: "pm" };
  const order = newOrder({
    id: "o",
    partnerId: "p",
    terms: { supplier: "s", price: eur(100), card, ...terms },
  } as never);
  const quote = { cost: eur(80), stay: null, rateIds: [], freeCancellationUntil: null };
  const payment = { id: "pi", status: "captured", amount: eur(100), holdExpiresAt: null, at: 0 } as const;
  return {
    ...order,
    state: "confirmed",
    ...(rest as object),
    agreed: { ...order.agreed, booking: quote, ...agreed },
    seen: { ...order.seen, payment, booking: booking("1", "confirmed", 80), ...seen },
    progress: { ...order.progress, ...progress },
  };
}

const SOLD = { "provider:stripe": 100, sales: -100, cost: 80, "supplier:s": -80 };
const loss = (amount: number, about: object) => ({ kind: "write_off", amount: eur(amount), at: 0, ...about }) as const;
const refund = (amount: number, status: "requested" | "succeeded") => ({
  id: "r",
  amount: eur(amount),
  status,
  at: 0,
  providerId: null,
});

test.for<[string, Changes, object]>([
  ["on a partner's account", { terms: { card: null } }, { "partner:p": 100, sales: -100, cost: 80, "supplier:s": -80 }],
  ["paid at the hotel", { terms: { card: null, atHotel: true }, seen: { payment: null } }, {}],
  [
    "booked, and not yet charged",
    { state: "supplier_booked", seen: { payment: null } },
    { cost: 80, "supplier:s": -80 },
  ],
  [
    "on request",
    {
      state: "supplier_pending",
      seen: { payment: null, booking: { ...booking("1", "pending", 80), onRequest: true } },
    },
    {},
  ],
  ["with a higher bill that nobody has accepted", { seen: { booking: booking("1", "confirmed", 95) } }, SOLD],
  [
    "with a refund that is not sent yet",
    { agreed: { keep: 70 }, progress: { refunds: [refund(30, "requested")] } },
    SOLD,
  ],
  [
    "whose price rose, before its top-up",
    { terms: { price: eur(130), upFront: eur(100) }, agreed: { keep: 130, later: 30 } },
    { ...SOLD, sales: -130, guests: 30 },
  ],
  [
    "cancelled for a fee",
    {
      state: "cancelled",
      agreed: { keep: 25, fees: { 1: eur(20) } },
      seen: { booking: booking("1", "cancelled", 20) },
      progress: { refunds: [refund(75, "succeeded")] },
    },
    { "provider:stripe": 25, sales: -25, cost: 20, "supplier:s": -20 },
  ],
  [
    "paid another way, and cancelled for a fee",
    {
      state: "cancelled",
      agreed: { settledOutside: "paid_elsewhere", fees: { 1: eur(20) } },
      seen: { payment: null, booking: booking("1", "cancelled", 20) },
    },
    { guests: 25, sales: -25, cost: 20, "supplier:s": -20 },
  ],
  [
    "written off by 0.1.0",
    { agreed: { settledOutside: "written_off" }, seen: { payment: null } },
    { write_offs: 100, sales: -100, cost: 80, "supplier:s": -80 },
  ],
  [
    "with an extra booking's fee",
    { agreed: { fees: { 2: eur(8) } }, seen: { others: [booking("2", "cancelled", 8)] } },
    { ...SOLD, cost: 88, "supplier:s": -88 },
  ],
  [
    "with an extra booking that is written off",
    {
      agreed: { losses: [loss(80, { cause: "duplicate_booking" })] },
      seen: { others: [booking("2", "confirmed", 80)] },
    },
    { ...SOLD, write_offs: 80, "supplier:s": -160 },
  ],
  [
    "with an overcharge on a statement accepted",
    { agreed: { losses: [loss(7, { finding: "f" })] } },
    { ...SOLD, write_offs: 7, "supplier:s": -87 },
  ],
])("an order %s", ([, changes, expected]) => {
  const sums: Record<string, number> = {};
  for (const { account, amount } of postingsOf(undefined, sold(changes)).flatMap(({ lines }) => lines))
    sums[account] = (sums[account] ?? 0) + amount;
  expect(Object.fromEntries(Object.entries(sums).filter(([, amount]) => amount !== 0))).toEqual(expected);
});
