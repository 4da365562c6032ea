import { addPartner } from "../../../lib/features/partners/partners";
import { idFloor } from "../../../lib/orders/ids";
import type { Database } from "../../../lib/platform/database/database";
import { DAY_MS } from "../../../lib/sandbox/catalogue";

export type Samples = Record<string, string>;

const IDLE = "No orders yet";

const SAMPLES = `
  SELECT o.id AS "order", reference, key_id AS "keyId", supplier_reference AS "supplierReference", payment_id AS payment,
    client_reference AS "clientReference", partner_id AS partner, created_at::date::text AS day,
    metadata ->> 'basket' AS basket,
    (SELECT name FROM hotels JOIN order_listings ON hotel_id = hotels.id WHERE order_id = o.id) AS hotel,
    replace(supplier_reference, '-', ' ') AS "spacedReference",
    replace(o.id, 'ord', 'msg') AS delivery, guest ->> 'email' AS email, guest ->> 'lastName' AS "rareSurname",
    concat_ws(' ', guest ->> 'firstName', guest ->> 'lastName') AS "rareName",
    (SELECT key FROM idempotency_keys WHERE id = key_id), stuck.id AS "case", stuck.order_id AS stuck,
    (SELECT id FROM partners WHERE name = '${IDLE}') AS "idlePartner",
    (SELECT id FROM users WHERE role = 'ops') AS ops, (SELECT min(id) FROM batches) AS batch,
    (SELECT min(id) FROM reconciliation_runs) AS run, (SELECT min(id) FROM findings) AS finding,
    (SELECT min(id) FROM audit_runs WHERE kind = 'pack') AS pack,
    (SELECT min(id) FROM audit_runs WHERE kind = 'erasure') AS erasure
  FROM orders o, json_extract_path(terms, 'guest') AS guest,
    (SELECT * FROM cases WHERE closed_at IS NULL AND needs_person AND order_id > $1 ORDER BY order_id LIMIT 1) AS stuck
  WHERE o.id > $1 AND state = 'confirmed' AND payment_id IS NOT NULL AND length(guest ->> 'lastName') BETWEEN 10 AND 11
    AND partner_id = (SELECT min(id) FROM partners)
  ORDER BY o.id LIMIT 1`;

/** Things to ask for, from half a year back. Only the rare surnames have ten or eleven letters. */
export async function samplesIn(db: Database): Promise<Samples> {
  if (!(await db.prisma.partner.count({ where: { name: IDLE } }))) await addPartner(db, { name: IDLE });
  const { rows } = await db.pool.query(SAMPLES, [idFloor("ord", Date.now() - 180 * DAY_MS)]);
  return rows[0];
}
