import { pipeline } from "node:stream/promises";
import type pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { type Database, openSession } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import type { Line, Period, Source } from "../shared";

export const { sql, raw } = Prisma;
export type Sql = Prisma.Sql;

const SET_UP = `
  SET timezone = 'UTC'; SET temp_buffers = '192MB';
  CREATE TEMP TABLE lines (line int, their_id text, reference text, amount bigint, currency text, status text,
    booked text, check_in text, check_out text)`;

const ESCAPED = /[\\\t\n\r]/g;

/** Only `theirId` is text from outside. The rest has been parsed into a known shape. */
function copyText({ line, theirId, reference, amount, currency, status, booked, checkIn, checkOut }: Line): string {
  const id = theirId?.replace(ESCAPED, "\\$&") ?? "";
  return `${line}\t${id}\t${reference ?? ""}\t${amount}\t${currency}\t${status ?? ""}\t${booked ?? ""}\t${checkIn ?? ""}\t${checkOut ?? ""}\n`;
}

/** A run's own connection. Its work tables and locks end with it, and it takes nothing from the checkouts' pool. */
export class Session {
  private constructor(private readonly client: pg.Client) {}

  static async open({ pool }: Database): Promise<Session> {
    const client = await openSession(pool.options.connectionString ?? "");
    await client.query(SET_UP);
    return new Session(client);
  }

  async query<Row extends object>({ text, values }: Sql): Promise<Row[]> {
    return (await this.client.query<Row>(text, values)).rows;
  }

  /** Makes a work table, with the statistics that the next step's plan needs. */
  async keep(table: string, select: Sql): Promise<void> {
    await this.query(sql`CREATE TEMP TABLE ${raw(table)} AS ${select}`);
    await this.query(sql`ANALYZE ${raw(table)}`);
  }

  async load(batches: AsyncIterable<Line[]> | Line[][], onRows: (count: number) => void): Promise<void> {
    async function* texts(): AsyncGenerator<string> {
      for await (const lines of batches) {
        onRows(lines.length);
        if (lines.length > 0) yield lines.map(copyText).join("");
      }
    }
    await pipeline(texts(), this.client.query(copyFrom("COPY lines FROM STDIN (NULL '')")));
    await this.query(sql`ANALYZE lines (line, their_id, reference, currency)`);
  }

  close(): Promise<void> {
    return this.client.end();
  }
}

/** What one run compares, and how far its source can be trusted. */
export interface MatchScope {
  runId: string;
  provider: string;
  source: Source;
  startedAt: Date;
  period: Period | null;
  /** Whether a person gave the period's last day, and so vouches that the source reaches its end. */
  endGiven: boolean;
  /** Whether a person gave either day. */
  periodGiven: boolean;
  /** Whether the source was read to its end. */
  complete: boolean;
  /** An order that changed after this may not be in the source yet. */
  settledBy: Date;
  /** A booking that we changed or cancelled after this may still show as it was. */
  currentAt: Date;
  /** Minor units, by currency. */
  tolerances: Record<string, number>;
}

export function dayOf({ by }: Period): Sql {
  return { booked: sql`o.made_at::date`, checkIn: sql`o.check_in`, checkOut: sql`o.check_out` }[by];
}

/** Whether the source ought to show our row `o`. */
export function isExpected({ period, complete }: MatchScope): Sql {
  if (!period || !complete) return sql`false`;
  return sql`(o.status <> 'cancelled' AND NOT o.unbilled AND ${dayOf(period)} BETWEEN ${period.from} AND ${period.to})`;
}

/** Identifies a row `l` by its content, so that it is recognised in any file and at any line. */
export const ROW_KEY = sql`
  md5(coalesce(upper(l.their_id), l.reference, concat_ws('|', l.amount, l.currency, l.booked, l.check_in, l.check_out,
    row_number() OVER (PARTITION BY l.their_id, l.reference, l.amount, l.currency, l.booked, l.check_in, l.check_out))))`;
