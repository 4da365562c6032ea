import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Booking } from "../../lib/orders/booking-view";
import { book, type Stack } from "./stack";

const AT_ONCE = 25;
const DEADLINE = "'{task,unknownOutcome,deadline}'";

/** A supplier that fails many bookings in a row trips. This gets one clear answer from it, and leaves no hold or case. */
export async function hearFromSupplier({ partner }: Stack, server: { url: string }) {
  const request = { key: randomUUID(), body: { rateId: "sandbox-sold-out-at-booking" } };
  while ((await book(server, partner.apiKey, request)).status === 503) await sleep(200);
}

/** Places orders that get stuck. `server` must run no worker, so that they stay as they are. */
export async function placeStuck(stack: Stack, server: { url: string }, count: number, body: object) {
  const orders: Booking[] = [];
  const place = async () =>
    (await book(server, stack.partner.apiKey, { body, headers: { Prefer: "wait=0" } })).json() as Promise<Booking>;
  while (orders.length < count) {
    const wave = await Promise.all(Array.from({ length: Math.min(AT_ONCE, count - orders.length) }, place));
    const where = { id: { in: wave.map(({ id }) => id) }, owner: { not: null } };
    while ((await stack.db.prisma.order.count({ where })) > 0) await sleep(20);
    orders.push(...wave);
    if (count > AT_ONCE) await hearFromSupplier(stack, server);
  }
  return orders;
}

/** After a long outage look-ups are minutes apart. This puts off the next, as that time would have. */
export function spaceOutLookUps({ db }: Stack) {
  return db.pool.query("UPDATE orders SET due_at = now() + interval '30 minutes' WHERE due_at IS NOT NULL");
}

/** Moves each unanswered call's deadline back, as an outage of a quarter of an hour would have. */
function ageUnknownOutcomes({ db }: Stack) {
  return db.pool.query(
    `UPDATE orders SET progress = jsonb_set(progress::jsonb, ${DEADLINE}, to_jsonb((progress #>> ${DEADLINE})::bigint - $1))::json
    WHERE progress #>> ${DEADLINE} IS NOT NULL`,
    [15 * 60_000],
  );
}

/** Ends the time in which the order's unanswered call may still be running. */
export async function outlastCall({ db }: Stack, { id }: Booking): Promise<void> {
  // The new revision stops a worker that has already read the order from writing the old deadline back.
  const update = `UPDATE orders SET revision = gen_random_uuid(),
    progress = jsonb_set(progress::jsonb, ${DEADLINE}, to_jsonb($2::bigint))::json WHERE id = $1 AND owner IS NULL`;
  while ((await db.pool.query(update, [id, Date.now() - 1000])).rowCount === 0) await sleep(20);
}

/** The supplier has just come back. It booked some orders and not others, and cannot yet answer for the rest. */
export async function outage(
  stack: Stack,
  server: { url: string },
  sizes: { booked: number; absent: number; unanswered: number },
) {
  const { control } = stack.sandbox;
  await control.setFault({ operation: "find", kind: "down" });
  const booked = await placeStuck(stack, server, sizes.booked, { rateId: "sandbox-lost-response" });
  const absent = await placeStuck(stack, server, sizes.absent, { rateId: "sandbox-supplier-error" });
  await control.heal();
  const unanswered = await placeStuck(stack, server, sizes.unanswered, { rateId: "sandbox-lookup-down" });
  await ageUnknownOutcomes(stack);
  await spaceOutLookUps(stack);
  await control.clearFaults();
  return { booked, absent, unanswered };
}
