/** @import { ModuleContext, SupplierModule } from "onceover/supplier" */

/** @type {(path: string, body: object, context: ModuleContext) => Promise<any>} */
async function post(path, body, { signal, apiKey }) {
  const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(`${process.env.INN_URL}${path}`, request);
  // This supplier documents 410 as "no room, and nothing was booked". Any other failure is unknown, so it throws.
  if (response.status === 410) return null;
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

/** @type {SupplierModule["price"]} */
export async function price({ rooms }, context) {
  const quote = await post("/quotes", { rates: rooms.map((room) => room.rateId) }, context);
  if (!quote) return { refused: "sold_out" };
  return {
    cost: { amount: quote.cents, currency: "EUR" },
    stay: { hotel: quote.inn, checkIn: quote.arrival, checkOut: quote.departure },
  };
}

/** @type {SupplierModule["book"]} */
export async function book({ reference, guest, rooms, cost }, context) {
  const order = { rates: rooms.map((room) => room.rateId), name: guest.lastName, cents: cost.amount, note: reference };
  const reservation = await post("/reservations", order, context);
  return reservation ? { supplierReference: reservation.number } : { refused: "sold_out" };
}
