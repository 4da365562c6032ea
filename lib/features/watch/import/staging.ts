import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import type pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { packCopy } from "../../../platform/database/columns";
import { type Database, openSession } from "../../../platform/database/database";
import { PLANNER_SETTINGS } from "../../../platform/database/planner";
import { ReadingError } from "../../../platform/tables/reading/questions";
import { countSql, mergeSql, SAID_COLUMNS, type Stored, storeSql } from "../shop-orders";
import type { StagedLine } from "./several-lines";

const COLUMNS = { ...SAID_COLUMNS, line: "int8", is_dated: "bool" } as const;
const DEFINITION = Object.entries(COLUMNS).map(([name, type]) => `${name} ${type}`);
const ORDERS_AT_ONCE = 2000;
const BYTES_AHEAD = 4 * 1024 * 1024;
/** Storing takes one core for each connection, so a file this large is shared between two. Each commits by itself. */
export const SHARED_FROM_BYTES = 4 * 1024 * 1024;
const MOST_LINES = 200;
const UNIQUE_VIOLATION = "23505";

/** When an order's first payment or booking was made, at the earliest and the latest. */
interface FirstRecords {
  /** Of the order whose records start first. Infinity if none has any. */
  firstBy: number;
  /** Of the order whose records start last. */
  lastAt: number;
}

/** All the lines of some of a file's orders, in a table that ends with its own connection. */
class Part {
  private constructor(private readonly client: pg.Client) {}

  /** The index is filled while the file is read, when the database has time to spare, and saves sorting afterwards. */
  static async open({ pool }: Database): Promise<Part> {
    const client = await openSession(pool.options.connectionString ?? "");
    await client.query(`SET timezone = 'UTC'; SET temp_buffers = '320MB'; ${PLANNER_SETTINGS.bulk};
      SET idle_in_transaction_session_timeout = '30s'; CREATE TEMP TABLE lines (${DEFINITION}); CREATE INDEX ON lines (key)`);
    return new Part(client);
  }

  load(batches: AsyncIterable<StagedLine[]> | StagedLine[][]): Promise<void> {
    const copy = copyFrom("COPY lines FROM STDIN (FORMAT binary)", { highWaterMark: BYTES_AHEAD });
    return pipeline(packCopy(COLUMNS, batches), this.client.query(copy));
  }

  async join(joined: (lines: StagedLine[]) => StagedLine): Promise<void> {
    const { client } = this;
    await client.query(`BEGIN; ${PLANNER_SETTINGS.inKeyOrder};
      CREATE TEMP TABLE several AS WITH taken AS (
        DELETE FROM lines WHERE key = ANY(ARRAY(SELECT key FROM lines GROUP BY key HAVING count(*) > 1)) RETURNING *
      ) SELECT * FROM taken; COMMIT`);
    const longest = await client.query<{ line: number }>(
      `SELECT min(line)::int AS line FROM several GROUP BY key HAVING count(*) > ${MOST_LINES} LIMIT 1`,
    );
    const line = longest.rows[0]?.line;
    if (line)
      throw new ReadingError(
        `Line ${line}: its order number is on over ${MOST_LINES} lines. Is it the right column?`,
        "columns",
      );
    await client.query(`
      DECLARE orders CURSOR WITH HOLD FOR SELECT jsonb_agg(to_jsonb(s) || jsonb_build_object(
        'created_at', extract(epoch FROM created_at) * 1000, 'updated_at', extract(epoch FROM updated_at) * 1000
      ) ORDER BY line) AS lines FROM several s GROUP BY key ORDER BY min(line)`);
    for (;;) {
      const { rows } = await client.query<{ lines: StagedLine[] }>(`FETCH ${ORDERS_AT_ONCE} FROM orders`);
      if (rows.length === 0) break;
      await this.load([rows.map(({ lines }) => joined(lines))]);
    }
  }

  async firstRecords(): Promise<FirstRecords> {
    await this.client.query("ANALYZE lines (key, payment_id)");
    const { rows } = await this.client.query<Record<keyof FirstRecords, Date | null>>(`
      SELECT min(made_by) AS "firstBy", max(made_at) AS "lastAt" FROM (
        SELECT min(made_at) AS made_at, min(made_by) AS made_by FROM (
          SELECT l.key, made_at, made_by FROM lines l JOIN watched_records r USING (key)
          UNION ALL SELECT l.key, made_at, made_by FROM lines l
          JOIN watched_records r ON r.id = l.payment_id AND r.kind = 'payment' WHERE r.key IS DISTINCT FROM l.key
        ) AS linked GROUP BY key
      ) AS orders`);
    return { firstBy: rows[0]?.firstBy?.getTime() ?? Infinity, lastAt: rows[0]?.lastAt?.getTime() ?? -Infinity };
  }

  async count(): Promise<Stored> {
    return (await this.client.query<Stored>(countSql("lines"), [null])).rows[0] as Stored;
  }

  async store(): Promise<Stored> {
    const { client } = this;
    const counts = await this.count();
    try {
      await client.query(`BEGIN; ${PLANNER_SETTINGS.inKeyOrder}`);
      await client.query(mergeSql("lines"), [null]);
      await client.query("COMMIT");
    } catch (error) {
      if ((error as pg.DatabaseError).code !== UNIQUE_VIOLATION) throw error;
      await client.query("ROLLBACK");
      await client.query(storeSql("lines"), [null]);
    }
    return counts;
  }

  close(): Promise<void> {
    return this.client.end();
  }
}

function total(counts: Stored[]): Stored {
  const sum = (name: keyof Stored): number => counts.reduce((all, one) => all + one[name], 0);
  return { added: sum("added"), updated: sum("updated"), older: sum("older"), others: sum("others") };
}

/** Neighbouring numbers share pages of the table and its index, so they stay together, and the parts seldom wait for each other. */
function partOf({ key }: StagedLine, parts: number): number {
  const text = key ?? "";
  let sum = 0;
  for (let index = 0; index < text.length - 3; index++) sum += text.charCodeAt(index);
  return sum % parts;
}

/** A file's lines. Nothing is stored until all of them have been read. */
export class Staging {
  private readonly parts: Part[] = [];

  /** Closes its connections once the work has ended. */
  static async during<Result>(
    db: Database,
    bytes: number,
    work: (staging: Staging) => Promise<Result>,
  ): Promise<Result> {
    const staging = new Staging();
    try {
      for (let left = bytes < SHARED_FROM_BYTES ? 1 : 2; left > 0; left--) staging.parts.push(await Part.open(db));
      return await work(staging);
    } finally {
      await staging.inEach((part) => part.close());
    }
  }

  /** Waits for every part even if one fails, so that none is cut off in a statement. The database would log its reason. */
  private async inEach<Result>(work: (part: Part, index: number) => Promise<Result>): Promise<Result[]> {
    const results = this.parts.map(work);
    await Promise.allSettled(results);
    return Promise.all(results);
  }

  /** The database takes each batch while the caller reads the next. */
  async load(batches: AsyncIterable<StagedLine[]>): Promise<void> {
    const feeds = this.parts.map(() => new PassThrough({ objectMode: true, highWaterMark: 1 }));
    const loads = this.parts.map((part, index) => part.load(feeds[index] as PassThrough));
    // A feed never answers a write that was waiting when its copy failed.
    const failing = Promise.all(loads);
    failing.catch(() => {});
    try {
      for await (const lines of batches) {
        for (const [index, feed] of feeds.entries()) {
          const own = lines.filter((line) => partOf(line, feeds.length) === index);
          await Promise.race([failing, new Promise((resolve) => feed.write(own, resolve))]);
        }
      }
    } finally {
      // A copy that is broken off has its reason logged by the database, and a refusal can quote a guest's details.
      for (const feed of feeds) feed.end();
      await this.inEach((_, index) => loads[index] as Promise<void>);
    }
  }

  /** Puts one line in place of all those of each order that has several. */
  async join(joined: (lines: StagedLine[]) => StagedLine): Promise<void> {
    await this.inEach((part) => part.join(joined));
  }

  async firstRecords(): Promise<FirstRecords> {
    const all = await this.inEach((part) => part.firstRecords());
    return { firstBy: Math.min(...all.map((one) => one.firstBy)), lastAt: Math.max(...all.map((one) => one.lastAt)) };
  }

  /** What `store` would give. */
  async count(): Promise<Stored> {
    return total(await this.inEach((part) => part.count()));
  }

  /** `record` is told what was stored, even if another part failed. */
  async store(record: (stored: Stored) => Promise<unknown>): Promise<Stored> {
    const stored: Stored[] = [];
    try {
      await this.inEach(async (part) => stored.push(await part.store()));
      return total(stored);
    } finally {
      if (stored.length > 0) await record(total(stored));
    }
  }
}
