import { toOrder } from "../../lib/engine/store/orders";
import type { Database } from "../../lib/platform/database/database";
import { DAY_MS, dateOf } from "../../lib/sandbox/catalogue";

const BATCH = 20_000;

/**
 * Copies the database's one confirmed order `count` times, evenly over some days: by default, 30 that ended last week. Placing
 * so many would take hours. Gives what the supplier would bill for the order with a given number, from 0.
 */
export async function monthOfOrders(
  { pool, prisma }: Database,
  count: number,
  { days = 30, start = (Math.floor(Date.now() / DAY_MS) - 37) * DAY_MS } = {},
) {
  const { id, reference, seen } = toOrder(await prisma.order.findFirstOrThrow({ where: { state: "confirmed" } }));
  const { supplierReference, cost, stay } = seen.booking as NonNullable<typeof seen.booking>;
  const prefix = reference.slice(0, 4);
  for (let first = 0; first < count; first += BATCH) {
    await pool.query(
      `INSERT INTO orders
      SELECT copy.* FROM orders o, generate_series($2::int, $3::int) n,
        LATERAL (SELECT $4 || lpad(n::text, 16, '0') AS reference, '77-' || n + 1000000 AS theirs,
          to_timestamp($5::float8 / 1000) + n::bigint * ${days * 86_400} / $6::int * interval '1 second' AS at) own,
        json_populate_record(o, json_build_object(
          'id', 'ord_' || lpad(n::text, 24, '0'), 'reference', own.reference, 'supplier_reference', own.theirs,
          'payment_id', 'pi_' || n, 'created_at', own.at, 'changed_at', own.at,
          'progress', replace(replace(o.progress::text, o.reference, own.reference), $7, own.theirs)::json)) copy
      WHERE o.id = $1`,
      [id, first, Math.min(count, first + BATCH) - 1, prefix, start, count, supplierReference],
    );
  }
  await pool.query(
    `INSERT INTO booking_figures
    SELECT copy.* FROM booking_figures f, orders o, json_populate_record(f, json_build_object(
      'order_id', o.id, 'reference', o.reference, 'their_id', o.supplier_reference, 'made_at', o.created_at,
      'changed_at', o.changed_at)) copy
    WHERE f.order_id = $1 AND o.id LIKE 'ord\\_0000000000%'`,
    [id],
  );
  return (number: number) => ({
    orderId: `ord_${String(number).padStart(24, "0")}`,
    id: `77-${number + 1_000_000}`,
    reference: prefix + String(number).padStart(16, "0"),
    booked: dateOf(start + Math.floor((number * days) / count) * DAY_MS),
    checkIn: stay?.checkIn ?? "",
    checkOut: stay?.checkOut ?? "",
    ...cost,
  });
}
