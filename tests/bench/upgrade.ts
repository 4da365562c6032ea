import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type pg from "pg";
import { ROOT } from "../../lib/cli/bootstrap/build.js";
import { markOldOrders } from "../../lib/features/casework/duplicates";
import { catchUp } from "../../lib/features/finance/ledger/catch-up";
import { openSession } from "../../lib/platform/database/database";
import { migrate, readMigrations } from "../../lib/platform/database/migrate";
import { MIGRATIONS_FOLDER } from "../../lib/server/paths";
import type { Saved } from "../integration/saved/saved";
import { createDatabase } from "../support/database";
import { countOldScores } from "./support/populate";
import { timed, withCluster } from "./wide/site";

/** The tables that grow with orders, and the column of each that names its order. */
const TABLES = {
  orders: "id",
  order_search: "order_id",
  idempotency_keys: "order_id",
  calls: "order_id",
  history: "stream",
  seals: "stream",
  booking_figures: "order_id",
};

/** Of 100 copies, 85 are confirmed. They are spread over the past year, so some stays still lie ahead. */
const COPIES = `
  CREATE TEMP TABLE copies AS
  WITH mix AS (
    SELECT row_number() OVER (ORDER BY md5(id || n)) - 1 AS slot, id, created_at, reference FROM (
      SELECT DISTINCT ON (state) * FROM orders WHERE due_at IS NULL ORDER BY state, history_seq, id
    ) AS originals
    JOIN (VALUES ('confirmed', 85), ('payment_failed', 6), ('cancelled', 4), ('price_failed', 3), ('voided', 2))
      AS shares (state, share) USING (state), generate_series(1, share) AS n
  )
  SELECT n, mix.id AS original, '01m0' || lpad(to_hex(n), 8, '0') || left(md5(n::text), 12) AS own,
    upper(left(md5('r' || n), 20)) AS new_reference, reference AS old_reference,
    now() - created_at - interval '365 days' * (1 - n / $1::float8) AS shift
  FROM generate_series(1, $1::int) AS n JOIN mix ON slot = n % 100 ORDER BY n`;

const STAY = ["2020-03-27", "2020-03-29"];
const PROGRESS = STAY.reduce(
  (text, day) => `replace(${text}, '${day}', to_char(date '${day}' + shift, 'YYYY-MM-DD'))`,
  "replace(progress::text, old_reference, new_reference)",
);

/** What a copy has in place of its original's value. Hashes stay as they are, since no migration reads them. */
function copied(table: string, column: string, type: string): string {
  const special: Record<string, string> = {
    [TABLES[table as keyof typeof TABLES]]: "'ord_' || own",
    [table === "idempotency_keys" ? "id" : "key_id"]:
      `'key_' || own || right(${table === "idempotency_keys" ? "id" : "key_id"}, 2)`,
    reference: "new_reference",
    key: "md5(own || key)",
    payment_id: "left(payment_id, 3) || md5(own)",
    supplier_reference: "left(supplier_reference, 4) || n",
    their_id: "left(their_id, 4) || n",
    progress: `${PROGRESS}::json`,
    terms: `replace(terms::text, '"email":"',
      CASE WHEN n % 2 = 0 THEN '"phone":"+44 7700 ' || 100000 + n || '",' ELSE '' END || '"email":"' || n)::json`,
    position: "n * 20 + 1000 + seq",
    ...(table === "order_search" ? { text: "left(md5(own), 8) || ' ' || text" } : null),
  };
  return special[column] ?? (type === "timestamptz" ? `t.${column} + shift` : `t.${column}`);
}

/** Indexes are built afterwards, which is far quicker than keeping them up. */
async function multiply(session: pg.Client, orders: number) {
  await session.query(
    "SET search_path = public; SET maintenance_work_mem = '256MB'; SET work_mem = '256MB'; SET jit = off",
  );
  // What the triggers keep is about cases and unusual orders, and no migration passes over it.
  await session.query(`SET session_replication_role = replica; ${COPIES.replaceAll("$1", String(orders))}; ANALYZE`);
  for (const [table, owner] of Object.entries(TABLES)) {
    const { rows: columns } = await session.query(
      `SELECT column_name AS name, udt_name AS type FROM information_schema.columns
       WHERE (table_schema, table_name) = ('public', $1) ORDER BY ordinal_position`,
      [table],
    );
    const { rows: indexes } = await session.query(
      `SELECT indexrelid::regclass AS name, pg_get_indexdef(indexrelid) AS sql FROM pg_index
       WHERE indrelid = $1::regclass AND NOT indisprimary`,
      [table],
    );
    await session.query(
      [
        ...indexes.map(({ name }) => `DROP INDEX ${name}`),
        `CREATE TEMP TABLE originals ON COMMIT DROP AS SELECT * FROM ${table}`,
        `INSERT INTO ${table} OVERRIDING SYSTEM VALUE SELECT ${columns.map(({ name, type }) => copied(table, name, type))}
         FROM copies, LATERAL (SELECT * FROM originals WHERE ${owner} = original OFFSET 0) AS t`,
        ...indexes.map(({ sql }) => sql),
      ].join(";"),
    );
  }
  await session.query("SELECT setval(pg_get_serial_sequence('history', 'position'), max(position)) FROM history");
  await session.query("VACUUM ANALYZE");
  await session.query("CHECKPOINT");
}

const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;

export function run({ orders }: { orders: number }) {
  return withCluster(async () => {
    const file = join(ROOT, "tests/integration/saved/releases/0.1.0.json.gz");
    const saved: Saved = JSON.parse(gunzipSync(readFileSync(file)).toString());
    const db = await createDatabase({ empty: true });
    const session = await openSession(db.url);
    const one = async (sql: string) => Object.values((await session.query(`SELECT ${sql}`)).rows[0])[0];
    const size = () => one("pg_size_pretty(pg_database_size(current_database()))");
    const migrations = readMigrations(MIGRATIONS_FOLDER);
    await session.query(saved.sql);
    // The database was saved just before the release's last migration.
    await migrate(
      db.url,
      migrations.filter(({ name }) => name < "20270103"),
    );
    const madeMs = await timed(() => multiply(session, orders));
    console.log(`${await one("count(*) FROM orders")} orders of 0.1.0, ${await size()}, made in ${seconds(madeMs)}`);

    const statements: { label: string; ms: number }[] = [];
    const totalMs = await timed(() =>
      migrate(db.url, migrations, {
        say: (line) => line.includes("so far") && console.error(`  ${line}`),
        timed: ({ name }, { outline }, ms) =>
          statements.push({ label: `${name.slice(15)}: ${outline.slice(0, 70)}`, ms }),
      }),
    );
    console.log(`Migration: ${seconds(totalMs)}, leaving ${await size()}`);
    const slowest = statements.filter(({ ms }) => ms >= totalMs / 100).sort((left, right) => right.ms - left.ms);
    const rest = { label: "everything else", ms: slowest.reduce((left, { ms }) => left - ms, totalMs) };
    for (const { label, ms } of [...slowest, rest])
      console.log(`${seconds(ms).padStart(10)} ${((100 * ms) / totalMs).toFixed(0).padStart(3)}%  ${label}`);

    console.log("Then, by a worker while checkouts go on, here with no pause between its turns:");
    console.log(`  posting the orders to the ledger: ${seconds(await timed(() => catchUp(db)))}`);
    const markedMs = await timed(async () => {
      while (await markOldOrders(db));
    });
    console.log(
      `  marking them for lists and the search for duplicates: ${seconds(markedMs)}, paced at 1,000 a second`,
    );
    console.log(`  counting them for the scorecard: ${seconds(await timed(() => countOldScores(db)))}`);
    const [woken, last] = [await one("count(*) FROM orders WHERE due_at IS NOT NULL"), "max(due_at) - now()"];
    const left = await one(`greatest(0, extract(epoch FROM ${last}))::int FROM orders`);
    console.log(`  looking once at each live order: ${woken} orders, paced at 100 a second, the last due in ${left} s`);
    await session.end();
    await db.drop();
  });
}
