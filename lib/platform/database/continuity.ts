import pg from "pg";
import { DAY_MS } from "../../orders/durations";
import { newId } from "../../orders/ids";
import type { Database } from "./database";
import type { Prisma, Restore } from "./generated/client";

/** Whether this database continues the one before it. docs/go-live.md lists what is noticed, and what cannot be. */

/** Why writes are thought to be lost. All but `doubt` make an incident. */
export type Sign =
  /** It lacks a heartbeat that it had acknowledged. */
  | "behind"
  /** It was loaded from a dump, or its files were copied. */
  | "copy"
  /** A standby was promoted, or a backup was recovered to a point in time. */
  | "failover"
  /** A person said so. */
  | "declared"
  /** After a doubt, providers list records that have no order. */
  | "providers"
  /** It crashed or restarted, and nothing shows whether writes were lost. */
  | "doubt";

/** A heartbeat that the database acknowledged. Only one process writes under each id, so no other can overtake it. */
export interface Mark {
  id: string;
  at: number;
}

export interface Continuity {
  mark: Mark;
  /** When the database was last found not to continue the one before it for certain, if ever. */
  restoredAt: number | null;
}

const KEEP_MARKS_MS = 90 * DAY_MS;

/** Processes that stop together leave marks no further apart than this. */
const TOGETHER_MS = 5000;

/** A dump carries a row, but loading it changes the transaction that wrote it, and a new database the object ids. */
const originOf = (table: string, transaction: string): string =>
  `concat_ws(':', (SELECT oid FROM pg_database WHERE datname = current_database()), '${table}'::regclass::oid, ${transaction})`;

const THIS_TRANSACTION = "pg_current_xact_id()::xid";
const SERVER = "extract(epoch FROM pg_postmaster_start_time())::text";
const IS_ORIGINAL = `origin = ${originOf("lineage", "lineage.xmin")}`;

/**
 * PostgreSQL empties an unlogged table whenever it recovers from its log. Some services never do, and others do at every
 * restart, so an empty one is only a reason for doubt, and a full one is not enough to rule it out.
 */
const IS_UNBROKEN = `EXISTS (SELECT FROM continuity WHERE lineage = ${originOf("continuity", "continuity.xmin")})`;

/** Writes nothing unless all is as it was, so that no sign is wiped out before it is on record. */
const RENEW = `
  UPDATE heartbeat_marks SET at = greatest(clock_timestamp(), at + interval '1 ms')
  WHERE id = $1 AND at >= $2 AND ${IS_UNBROKEN} AND EXISTS (SELECT FROM lineage WHERE ${IS_ORIGINAL} AND server = ${SERVER})
  RETURNING at, (SELECT restored_at FROM installation) AS "restoredAt"`;

interface Facts {
  now: Date;
  isNew: boolean;
  isUnbroken: boolean;
  /** These three are null until a release that keeps a lineage has run. */
  isOriginal: boolean | null;
  isSameServer: boolean | null;
  timeline: number | null;
  /** What the database has of the mark that is remembered. */
  stored: Date | null;
  /** The last moment that the database knows of. */
  newest: Date;
}

const FACTS = `
  SELECT clock_timestamp() AS now, (SELECT started_at FROM installation) IS NULL AS "isNew",
    ${IS_UNBROKEN} AS "isUnbroken", ${IS_ORIGINAL} AS "isOriginal", server = ${SERVER} AS "isSameServer", timeline,
    (SELECT at FROM heartbeat_marks WHERE id = $1) AS stored,
    coalesce((SELECT max(at) FROM heartbeat_marks), (SELECT max(at) FROM history), (SELECT started_at FROM installation),
      now()) AS newest
  FROM (SELECT) AS one LEFT JOIN lineage ON true`;

const ADOPT = [
  `INSERT INTO continuity (lineage) SELECT ${originOf("continuity", THIS_TRANSACTION)} WHERE NOT ${IS_UNBROKEN}`,
  "UPDATE installation SET started_at = now() WHERE started_at IS NULL",
  `DELETE FROM heartbeat_marks WHERE at < now() - interval '${KEEP_MARKS_MS} ms'`,
  "DELETE FROM lineage",
];

/** Not supported, not in the prerequisite state, not permitted, and no such function. */
const UNAVAILABLE = ["0A000", "55000", "42501", "42883"];

/** Null where the server does not say, as Aurora does not. */
async function readTimeline({ pool }: Database): Promise<number | null> {
  try {
    const { rows } = await pool.query<{ file: string }>("SELECT pg_walfile_name(pg_current_wal_lsn()) AS file");
    return Number.parseInt(rows[0]?.file.slice(0, 8) ?? "", 16) || null;
  } catch (error) {
    if (error instanceof pg.DatabaseError && UNAVAILABLE.includes(error.code ?? "")) return null;
    throw error;
  }
}

function isLost({ stored, now }: Facts, { at }: Mark): boolean {
  return stored ? stored.getTime() < at : now.getTime() - at < KEEP_MARKS_MS;
}

/** What the database itself shows. Each of these is seen once, by the first process to look. */
function ownSign(facts: Facts, timeline: number | null, remembered: Mark | null): Sign | null {
  if (facts.isNew) return null;
  if (facts.isOriginal === false) return "copy";
  // An upgrade of PostgreSQL starts again at 1.
  if ((timeline ?? 0) > (facts.timeline ?? Infinity)) return "failover";
  // A restart is known to have lost nothing only by someone who saw the last heartbeat before it.
  const isVouchedFor = remembered && facts.stored && facts.newest.getTime() - remembered.at < TOGETHER_MS;
  return facts.isUnbroken && (facts.isSameServer !== false || isVouchedFor) ? null : "doubt";
}

/** What someone outside the database knows: it once had everything up to `lostUntil`, and may lack all after `keptUntil`. */
interface Testimony {
  sign: "behind" | "declared";
  keptUntil: Date | null;
  lostUntil: Date | null;
}

function earlier(one: Date, other: Date | null): Date {
  return other && other < one ? other : one;
}

/**
 * Each process testifies to the same restore in its own time. The first on record after the loss is that one. A person
 * may give any earlier time, and means the latest that is still open.
 */
async function addTestimony(transaction: Prisma.TransactionClient, told: Testimony): Promise<Restore | null> {
  const noticedAt = { gt: told.lostUntil ?? told.keptUntil ?? undefined };
  const isDeclared = told.sign === "declared";
  const where = isDeclared ? { noticedAt, closedAt: null, dispelled: false } : { noticedAt };
  const known = await transaction.restore.findFirst({ where, orderBy: { noticedAt: isDeclared ? "desc" : "asc" } });
  if (!known || known.closedAt) return known;
  const isNews = known.sign === "doubt" || isDeclared;
  const data = {
    sign: known.sign === "doubt" ? told.sign : undefined,
    keptUntil: earlier(known.keptUntil, told.keptUntil),
    lostUntil: Number(told.lostUntil) > Number(known.lostUntil) ? told.lostUntil : undefined,
    compareAt: isNews ? known.noticedAt : undefined,
  };
  return transaction.restore.update({ where: { id: known.id }, data });
}

/** Puts on record whatever has changed, and takes the database as it now is. Processes take turns. */
async function examine<Result>(
  db: Database,
  { remembered = null, declaredSince }: { remembered?: Mark | null; declaredSince?: Date },
  finish: (transaction: Prisma.TransactionClient, now: Date, restore: Restore | null) => Promise<Result>,
): Promise<Result> {
  const timeline = await readTimeline(db);
  return db.prisma.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('onceover: continuity'))`;
    const [facts] = await transaction.$queryRawUnsafe<[Facts]>(FACTS, remembered?.id ?? "");
    const { now } = facts;
    const own = ownSign(facts, timeline, remembered);
    let told: Testimony | null = null;
    if (declaredSince) told = { sign: "declared", keptUntil: declaredSince, lostUntil: null };
    else if (remembered && isLost(facts, remembered))
      told = { sign: "behind", keptUntil: facts.stored, lostUntil: new Date(remembered.at) };

    let restore = told && !own ? await addTestimony(transaction, told) : null;
    const sign = restore ? null : (told?.sign ?? own);
    if (sign) {
      const keptUntil = earlier(earlier(facts.newest, told?.keptUntil ?? null), told?.lostUntil ?? null);
      const times = { noticedAt: now, keptUntil, lostUntil: told?.lostUntil, compareAt: now };
      restore = await transaction.restore.create({ data: { id: newId("rst", now.getTime()), sign, ...times } });
    }
    if (sign || declaredSince) await transaction.installation.updateMany({ data: { restoredAt: now } });

    for (const statement of ADOPT) await transaction.$executeRawUnsafe(statement);
    await transaction.$executeRawUnsafe(
      `INSERT INTO lineage (origin, server, timeline) VALUES (${originOf("lineage", THIS_TRANSACTION)}, ${SERVER}, $1)`,
      timeline,
    );
    return finish(transaction, now, restore);
  });
}

/** Leaves a new mark under that id, having checked that the database still has the one that is remembered. */
export async function checkContinuity(db: Database, id: string, remembered: Mark | null): Promise<Continuity> {
  if (remembered?.id === id) {
    // The next heartbeat waits for this, so it must not queue behind reports.
    const { rows } = await db.hot.query<{ at: Date; restoredAt: Date | null }>(RENEW, [id, new Date(remembered.at)]);
    const [row] = rows;
    if (row) return { mark: { id, at: row.at.getTime() }, restoredAt: row.restoredAt?.getTime() ?? null };
  }
  return examine(db, { remembered }, async (transaction, now) => {
    // A mark never goes back, even if the clock has.
    const [{ at }] = await transaction.$queryRaw<[{ at: Date }]>`
      INSERT INTO heartbeat_marks AS m (id, at) VALUES (${id}, ${new Date(Math.max(now.getTime(), remembered?.at ?? 0))})
      ON CONFLICT (id) DO UPDATE SET at = greatest(m.at, excluded.at) RETURNING at`;
    const installation = await transaction.installation.findFirst({ select: { restoredAt: true } });
    return { mark: { id, at: at.getTime() }, restoredAt: installation?.restoredAt?.getTime() ?? null };
  });
}

/** For a restore that nothing else would show. If one since then is on record and not closed, this is taken to be it. */
export function declareRestore(db: Database, since: Date): Promise<Restore> {
  return examine(db, { declaredSince: since }, async (_transaction, _now, restore) => restore as Restore);
}

/**
 * Files that were copied from a stopped server keep everything, so this spoils the lineage. No copy keeps a file's time
 * of last status change. Reading that needs a superuser.
 */
export async function noticeCopiedFiles({ pool }: Database): Promise<void> {
  const files = `'files ' || extract(epoch FROM (pg_stat_file('PG_VERSION')).change)`;
  await pool.query(`
    UPDATE lineage SET origin = ''
    WHERE EXISTS (SELECT FROM continuity c WHERE c.lineage LIKE 'files %' AND c.lineage <> ${files});
    DELETE FROM continuity WHERE NOT EXISTS (SELECT FROM continuity WHERE lineage = ${files});
    INSERT INTO continuity (lineage) VALUES (${files}) ON CONFLICT DO NOTHING`);
}
