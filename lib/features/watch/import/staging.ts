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
const MOST_LINES = 200;
const UNIQUE_VIOLATION = "23505";

/** When an order's first payment or booking was made, at the earliest and the latest. */
interface FirstRecords {
  /** Of the order whose records start first. */
  firstBy: Date | null;
  /** Of the order whose records start last. */
  lastAt: Date | null;
}

/** A file's lines, in a table that ends with its own connection. Nothing is stored until all of them have been read. */
export class Staging {
  private constructor(private readonly client: pg.Client) {}

  /** The index is filled while the file is read, when the database has time to spare, and saves sorting afterwards. */
  static async open({ pool }: Database): Promise<Staging> {
    const client = await openSession(pool.options.connectionString ?? "");
    await client.query(`SET timezone = 'UTC'; SET temp_buffers = '320MB'; ${PLANNER_SETTINGS.bulk};
      SET idle_in_transaction_session_timeout = '30s'; CREATE TEMP TABLE lines (${DEFINITION}); CREATE INDEX ON lines (key)`);
    return new Staging(client);
  }

  /** The database takes each batch while the caller reads the next. */
  async load(batches: AsyncIterable<StagedLine[]> | StagedLine[][]): Promise<void> {
    const failures: unknown[] = [];
    // A copy that is broken off has its reason logged by the database, and a refusal can quote a guest's details.
    async function* untilRefused(): AsyncGenerator<StagedLine[]> {
      try {
        yield* batches;
      } catch (error) {
        failures.push(error);
      }
    }
    const copy = copyFrom("COPY lines FROM STDIN (FORMAT binary)", { highWaterMark: BYTES_AHEAD });
    await pipeline(packCopy(COLUMNS, untilRefused()), this.client.query(copy));
    if (failures.length > 0) throw failures[0];
  }

  /** Puts one line in place of all those of each order that has several. */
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
    const { rows } = await this.client.query<FirstRecords>(`
      SELECT min(made_by) AS "firstBy", max(made_at) AS "lastAt" FROM (
        SELECT min(made_at) AS made_at, min(made_by) AS made_by FROM (
          SELECT l.key, made_at, made_by FROM lines l JOIN watched_records r USING (key)
          UNION ALL SELECT l.key, made_at, made_by FROM lines l
          JOIN watched_records r ON r.id = l.payment_id AND r.kind = 'payment' WHERE r.key IS DISTINCT FROM l.key
        ) AS linked GROUP BY key
      ) AS orders`);
    return rows[0] as FirstRecords;
  }

  /** What `store` would give. */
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
