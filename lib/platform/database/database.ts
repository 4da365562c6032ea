import { randomInt } from "node:crypto";
import { hostname } from "node:os";

import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { PrismaClient } from "./generated/client";
import { PLANNER_SETTINGS } from "./planner";

export interface Database {
  pool: pg.Pool;
  /** For the statements of every checkout, so that they never queue behind a report. */
  hot: pg.Pool;
  prisma: PrismaClient;
  /** Every connection of these pools shares the advisory lock of this number, so others can see when none is left. */
  presence: number;
}

/** The first key of those locks. */
export const PRESENCE_LOCKS = 1_869_505_379;

const CONNECT_LIMIT_MS = 5000;
const STATEMENT_LIMIT_MS = 30_000;
const LONGEST_NAME = 63;

/** Four processes fit within PostgreSQL's default of 100 connections. */
export const POOL_SIZE = 14;
export const HOT_POOL_SIZE = 6;

// Prisma's adapter reads and writes times as if the session were in UTC. The idle limit frees the locks of a process
// that froze in the middle of a transaction. An intent that is not on disk before its call could be sent twice.
const SESSION_SETTINGS = `
  SET timezone = 'UTC';
  SET statement_timeout = ${STATEMENT_LIMIT_MS};
  SET idle_in_transaction_session_timeout = ${STATEMENT_LIMIT_MS};
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

/** Throws unless the new connection may be used. */
type Admit = (client: pg.ClientBase) => Promise<void>;

function openPool(
  url: string,
  max: number,
  settings: string,
  admit?: Admit,
  limitMs = STATEMENT_LIMIT_MS + 5000,
): pg.Pool {
  const pool = new pg.Pool({
    ...connectionOptions(url),
    max,
    idleTimeoutMillis: 60_000,
    // For a server that has gone silent, and so cannot enforce its own limit.
    query_timeout: limitMs,
    onConnect: (client) => client.query(settings).then(() => admit?.(client)),
  });
  pool.on("error", ignoreLostConnection);
  pool.on("connect", (client) => client.on("error", ignoreLostConnection));
  return pool;
}

/** Connects on first use, and again whenever a connection has been lost. */
export function openDatabase(url: string, admit?: Admit): Database {
  const presence = randomInt(2 ** 31);
  const settings = `${SESSION_SETTINGS}; SELECT pg_advisory_lock_shared(${PRESENCE_LOCKS}, ${presence})`;
  const pool = openPool(url, POOL_SIZE, settings, admit);
  // However long a command works on a session of its own, a migrator sees that it is running.
  if (admit) pool.options.min = 1;
  const hot = openPool(url, HOT_POOL_SIZE, `${settings}; ${PLANNER_SETTINGS.prepared}`, admit);
  const transactionOptions = { maxWait: CONNECT_LIMIT_MS, timeout: STATEMENT_LIMIT_MS };
  return { pool, hot, presence, prisma: new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions }) };
}

export async function closeDatabase({ pool, hot, prisma }: Database): Promise<void> {
  await prisma.$disconnect();
  await Promise.all([pool.end(), hot.end()]);
}

/** A connection of its own, with no statement limit: for migrations, and for locks that last as long as it does. */
export async function openSession(url: string): Promise<pg.Client> {
  const client = new pg.Client(connectionOptions(url));
  client.on("error", ignoreLostConnection);
  await client.connect();
  return client;
}

/** For statements that pass over whole tables. They get a connection of their own, with more memory and no time limit. */
export async function withoutLimits<Result>(db: Database, work: (db: Database) => Promise<Result>): Promise<Result> {
  const settings = `SET timezone = 'UTC'; ${PLANNER_SETTINGS.bulk}`;
  const pool = openPool(db.pool.options.connectionString ?? "", 1, settings, undefined, 0);
  // However long the work pauses, it keeps its connection and so its temporary tables.
  pool.options.min = 1;
  try {
    return await work({ ...db, pool });
  } finally {
    await pool.end();
  }
}

function connectionOptions(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    // A migrator names the processes that it waits for by this.
    fallback_application_name: `onceover pid ${process.pid} on ${hostname()}`.slice(0, LONGEST_NAME),
    connectionTimeoutMillis: CONNECT_LIMIT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** The query that was using it fails by itself. An error event with no listener would end the process. */
function ignoreLostConnection(): void {}
