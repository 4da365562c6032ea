import { once } from "node:events";
import { finished } from "node:stream/promises";
import type pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { openSession } from "../../../lib/platform/database/database";
import { DAY_MS } from "../../../lib/sandbox/catalogue";
import { pick } from "../../../lib/sandbox/samples/guests";
import { type Cast, type Row, type Rows, type Template, toTemplate } from "./populate-copies";

/** The tables that are copied with an order, and the column that names it. */
const TABLES: Record<string, string> = {
  orders: "id",
  order_search: "order_id",
  unusual_search: "order_id",
  idempotency_keys: "order_id",
  key_attempts: "key_id",
  calls: "order_id",
  history: "stream",
  cases: "order_id",
  booking_figures: "order_id",
  journals: "order_id",
};
const BATCH = 500;
const OPEN_CASE_EVERY = 20;
/** Older calls have no bodies, as after a purge. With them, a million orders would take 7 GB more. */
const CALL_BODIES_MS = 14 * DAY_MS;
const ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Empties a table and starts a COPY into it. Doing both in one transaction spares the log and a vacuum. */
async function rewrite(url: string, table: string) {
  const session = await openSession(url);
  await session.query("SET timezone = 'UTC'; SET session_replication_role = replica; BEGIN");
  const { rows: columns } = await session.query<{ name: string; bytes: boolean }>(
    `SELECT column_name AS name, data_type = 'bytea' AS bytes FROM information_schema.columns
    WHERE table_schema = 'public' AND table_name = $1 AND column_name <> 'position' AND is_generated = 'NEVER'
      AND (table_name, column_name) <> ('journals', 'id')`,
    [table],
  );
  const asText = columns.map(
    ({ name, bytes }) => `${bytes ? `convert_from(${name}, 'UTF8')` : `"${name}"::text`} "${name}"`,
  );
  const inOrder = table === "history" ? "ORDER BY history.at, history.seq" : "";
  const { rows: originals } = await session.query<Row>(`SELECT ${asText} FROM ${table} ${inOrder}`);
  await session.query(`TRUNCATE ${table} RESTART IDENTITY`);
  const stream = session.query(copyFrom(`COPY ${table} (${columns.map(({ name }) => `"${name}"`)}) FROM STDIN FREEZE`));
  const cell = (value: string | null | undefined, bytes: boolean) =>
    (bytes ? value?.replaceAll("\\", "\\\\") : value)?.replace(/[\\\n\r\t]/g, (mark) => ESCAPES[mark] as string) ??
    "\\N";
  const write = async (rows: Row[]) => {
    const lines = rows.map((row) => `${columns.map(({ name, bytes }) => cell(row[name], bytes)).join("\t")}\n`);
    if (rows.length > 0 && !stream.write(lines.join(""))) await once(stream, "drain");
  };
  const end = async () => {
    await write(originals);
    await finished(stream.end());
    await session.query("COMMIT");
    await session.end();
  };
  return { table, originals, write, end };
}

function templatesIn(all: Rows, cast: Cast): Template[] {
  return (all.orders ?? []).map(({ id }) => {
    const keys = all.idempotency_keys?.filter((key) => key.order_id === id).map((key) => key.id) ?? [];
    const own = Object.entries(TABLES).map(([table, column]) => {
      const rows = all[table]?.filter((row) => [id, ...keys].includes(row[column])) ?? [];
      return [table, rows.sort((left, right) => Number(left.seq ?? 0) - Number(right.seq ?? 0))];
    });
    return toTemplate(Object.fromEntries(own), cast);
  });
}

function* batches(templates: Template[], count: number): Generator<Rows> {
  const [calm, stuck] = [0, 1].map((open) => templates.filter(({ openCases }) => openCases === open));
  const now = Date.now();
  const timeOf = (number: number) => Math.floor(now - 600_000 - (365 * DAY_MS * (count - number)) / count);
  let later: { at: number; row: Row }[] = [];
  for (let first = 0; first < count; first += BATCH) {
    const end = Math.min(count, first + BATCH);
    const batch: Rows = Object.fromEntries(Object.keys(TABLES).map((table) => [table, []]));
    for (let number = first; number < end; number++) {
      const at = timeOf(number);
      const choices = (number % OPEN_CASE_EVERY === 0 ? stuck : calm) as Template[];
      let template = pick(choices);
      while (at + template.spanMs > now) template = pick(choices);
      const copy = template.copy(number, at);
      for (const journal of copy.journals ?? []) journal.source &&= `${journal.source}:${number}`;
      if (now - at > CALL_BODIES_MS) {
        for (const call of copy.calls ?? []) call.request = call.answer = call.salt = null;
      }
      for (const [table, rows] of Object.entries(copy)) batch[table]?.push(...rows);
    }
    // History lies in the order in which things happened, so an order's later entries wait for their turn.
    const entries = [...later, ...(batch.history ?? []).map((row) => ({ at: Date.parse(row.at as string), row }))];
    const until = end === count ? Number.POSITIVE_INFINITY : timeOf(end);
    later = entries.filter(({ at }) => at > until);
    const due = entries.filter(({ at }) => at <= until).sort((left, right) => left.at - right.at);
    yield { ...batch, history: due.map(({ row }) => row) };
  }
}

/** Gives the statements that bring them back. */
async function dropIndexes(session: pg.Client) {
  const { rows } = await session.query<{ drop: string; create: string }>(
    `SELECT coalesce('ALTER TABLE ' || indrelid::regclass || ' DROP CONSTRAINT ' || conname,
        'DROP INDEX ' || indexrelid::regclass) AS drop,
      concat(pg_get_indexdef(indexrelid), '; ALTER TABLE ' || indrelid::regclass || ' ADD CONSTRAINT ' || conname
        || CASE contype WHEN 'p' THEN ' PRIMARY KEY' ELSE ' UNIQUE' END || ' USING INDEX ' || conname) AS create
    FROM pg_index LEFT JOIN pg_constraint ON conindid = indexrelid
    WHERE indrelid = ANY($1::regclass[]) ORDER BY indrelid`,
    [Object.keys(TABLES)],
  );
  for (const { drop } of rows) await session.query(drop);
  return rows.map(({ create }) => create);
}

/** Copies the database's orders until it has `total`, evenly over the last year. One copy in 20 has an open case. */
export async function copyOrders(url: string, total: number, cast: Cast): Promise<void> {
  const session = await openSession(url);
  const indexes = await dropIndexes(session);
  const tables = await Promise.all(Object.keys(TABLES).map((table) => rewrite(url, table)));
  const templates = templatesIn(Object.fromEntries(tables.map(({ table, originals }) => [table, originals])), cast);
  for (const batch of batches(templates, total - templates.length)) {
    await Promise.all(tables.map(({ table, write }) => write(batch[table] ?? [])));
  }
  await Promise.all(tables.map(({ end }) => end()));
  console.error("Indexing them…");
  await session.query("SET maintenance_work_mem = '1GB'");
  for (const create of indexes) await session.query(create);
  await session.end();
}
