import { watchedReference } from "../../engine/keys";
import type { Installation } from "../../engine/store/installation";
import type { Order } from "../../orders/order";
import { orderKey } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import type { Prisma, WatchedOrder } from "../../platform/database/generated/client";
import type { EngineContext } from "../context";
import { STRAY } from "./links";

/** Keeps an erased guest out of what is stored beside watched orders, though the shop and the providers still know them. */

/** The key of an order whose number was erased. The reference is a digest of that number, so a repeat still finds it. */
function erasedKeyOf(reference: string): string {
  return `erased ${reference}`;
}

const SHOP_COLUMNS = `updated_at, created_at, status, amount, currency, payment_id, supplier, supplier_reference, check_in,
  check_out, cost, cost_currency, other_records, partner_id`;

/** Moves all that is under one key to another, keeping the shop's later word. */
async function moveKey({ prisma }: Database, from: string, to: string): Promise<void> {
  const run = (text: string): ReturnType<typeof prisma.$executeRawUnsafe> => prisma.$executeRawUnsafe(text, from, to);
  await prisma.$transaction([
    run(`
      WITH gone AS (DELETE FROM watched_orders WHERE key = $1 RETURNING *)
      INSERT INTO watched_orders AS o (key, order_id, due, erased, ${SHOP_COLUMNS})
      SELECT $2, order_id, due, true, ${SHOP_COLUMNS} FROM gone
      ON CONFLICT (key) DO UPDATE SET due = 'changed', changes = o.changes + 1, (${SHOP_COLUMNS}) = (
        SELECT ${SHOP_COLUMNS} FROM (SELECT o.* UNION ALL SELECT excluded.*) AS said ORDER BY updated_at DESC NULLS LAST LIMIT 1)`),
    // Two keys named the same record, and they were one order all along.
    run(
      `UPDATE watched_records SET key = $2, linked_by = CASE linked_by WHEN 'shared' THEN 'id' ELSE linked_by END WHERE key IN ($1, $2)`,
    ),
    run("UPDATE watched_records SET suggested_key = $2 WHERE suggested_key = $1"),
  ]);
}

/** A record can bear another number than its order's, and that has left a row with no order. */
export async function forgetGuests({ prisma }: Database, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  const records = await prisma.watchedRecord.findMany({ where: { key: { in: keys } }, select: { number: true } });
  const borne = records.flatMap(({ number }) => (number ? orderKey(number) : []));
  await prisma.$transaction([
    prisma.watchedOrder.updateMany({ where: { key: { in: keys } }, data: { email: null, name: null, erased: true } }),
    prisma.$executeRaw`UPDATE watched_records SET number = NULL, guest = NULL WHERE key = ANY(${keys})`,
    prisma.$executeRaw`
      DELETE FROM watched_orders o WHERE key = ANY(${borne}) AND order_id IS NULL AND updated_at IS NULL
        AND NOT EXISTS (SELECT FROM watched_records r WHERE r.key = o.key)`,
  ]);
}

/** For a watched order that the engine has erased. */
export async function eraseWatched(db: Database, { id, reference, watch }: Order): Promise<void> {
  const rows = await db.prisma.watchedOrder.findMany({ where: { orderId: id }, select: { key: true } });
  const erasedKey = erasedKeyOf(reference);
  await forgetGuests(
    db,
    rows.map(({ key }) => key),
  );
  for (const { key } of rows) {
    if (watch?.number !== null || key === erasedKey || key.startsWith(STRAY)) continue;
    await db.prisma.$executeRaw`
      UPDATE watched_records SET rejected_keys = array_replace(rejected_keys, ${key}, ${erasedKey}) WHERE ${key} = ANY(rejected_keys)`;
    await moveKey(db, key, erasedKey);
  }
}

/** Anything that is about to be stored under an order's key. */
type Keyed = Partial<Record<"key" | "number" | "email" | "name", string | null>> & { guest?: object };

export async function isAnyErased(client: Prisma.TransactionClient): Promise<boolean> {
  return (await client.watchedOrder.findFirst({ where: { erased: true }, select: { key: true } })) !== null;
}

/** Takes erased guests, and the numbers that named them, out of rows before any is stored. */
export async function removeErased(client: Prisma.TransactionClient, rows: Keyed[]): Promise<void> {
  if (!(await isAnyErased(client))) return;
  const installation = (await client.installation.findFirstOrThrow()) as Installation;
  const keyed = rows.filter(({ key }) => key);
  const keys = keyed.flatMap(({ key }) => [String(key), erasedKeyOf(watchedReference(installation, String(key)))]);
  const found = await client.$queryRaw<{ key: string }[]>`
    SELECT key FROM watched_orders WHERE erased AND key = ANY(${keys}::text[])`;
  const erased = new Set(found.map(({ key }) => key));
  for (const [index, row] of keyed.entries()) {
    const key = keys[2 * index + 1] as string;
    if (erased.has(key)) Object.assign(row, { key, number: null });
    if (erased.has(String(row.key))) Object.assign(row, { email: null, name: null, guest: undefined });
  }
}

/** The rows in the same order, but that one which has brought back an erased number gives way to the erased order's. */
export async function withoutErasedNumbers(
  { db, engine }: EngineContext,
  rows: WatchedOrder[],
): Promise<WatchedOrder[]> {
  const unlisted = rows.filter(({ orderId }) => !orderId);
  const keys = new Map(unlisted.map(({ key }) => [erasedKeyOf(watchedReference(engine.installation, key)), key]));
  if (keys.size === 0) return rows;
  const erased = await db.prisma.watchedOrder.findMany({
    where: { key: { in: [...keys.keys()] } },
    select: { key: true },
  });
  const moved = new Map<string, WatchedOrder>();
  for (const { key } of erased) {
    const number = keys.get(key) as string;
    await moveKey(db, number, key);
    moved.set(number, await db.prisma.watchedOrder.findUniqueOrThrow({ where: { key } }));
  }
  const fresh = new Map([...moved.values()].map((row) => [row.key, row]));
  return rows.map((row) => moved.get(row.key) ?? fresh.get(row.key) ?? row);
}
