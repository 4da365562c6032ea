import { setTimeout as sleep } from "node:timers/promises";

/** The providers that every contender gets. They answer in the same process, after the delay asked for. */

const DELAY_MS = Number(process.env.PROVIDER_DELAY_MS);
const stay = { hotel: "Casa do Miradouro Azul", checkIn: "2030-06-01", checkOut: "2030-06-03" };
const cost = { amount: 15_200, currency: "EUR" };
const price = { amount: 18_400, currency: "EUR" };
let bookings = 0;

async function answer<const Value>(value: Value) {
  if (DELAY_MS > 0) await sleep(DELAY_MS);
  return value;
}

export const providers = {
  price: (rateId: string) => answer({ cost, stay, rateIds: [rateId] as string[], freeCancellationUntil: null }),
  createPayment: (reference: string) =>
    answer({ id: `pi_${reference}`, status: "new", amount: price, holdExpiresAt: null }),
  authorise: (id: string) => answer({ id, status: "held", amount: price, holdExpiresAt: Date.now() + 604_800_000 }),
  book: (reference: string) =>
    answer({ supplierReference: `${process.pid}-${++bookings}`, reference, status: "confirmed", cost, stay }),
  capture: (id: string) => answer({ id, status: "captured", amount: price, holdExpiresAt: null }),
};

export interface Checkout {
  rateId: string;
  guest: object;
}

/** The peers' four calls. Onceover makes a fifth, since it creates the payment before it authorises it. */
export async function fourCalls(
  key: string,
  checkout: Checkout,
  step: <Value>(name: string, call: () => Promise<Value>) => Promise<Value>,
) {
  const quote = await step("price", () => providers.price(checkout.rateId));
  const hold = await step("authorise", () => providers.authorise(`pi_${key}`));
  const booking = await step("book", () => providers.book(key));
  const payment = await step("capture", () => providers.capture(hold.id));
  return { id: key, state: "confirmed", guest: checkout.guest, quote, booking, payment };
}
