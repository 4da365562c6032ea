import { randomBytes } from "node:crypto";
import type pg from "pg";
import type { Logger } from "pino";
import { waitAtMost } from "../repeat";
import { type Database, openSession } from "./database";

/** Why the database cannot be written to. `code` is a SQLSTATE, where PostgreSQL gave one. */
export interface Outage {
  code?: string;
  reason: string;
}

const DISK_FULL = "53100";
export const TOO_MANY_CONNECTIONS = "53300";

/** A lost connection, a read-only server, a lack of disk, memory or connections, a shutdown, and a failing disk. */
const OUTAGE = /^(?:080|25006|53[0-3]00|57P0|58)/;

/** A shortage lets some statements through and fails others, so one success does not show that it is over. */
const SHORTAGE_LASTS_MS = 5000;
const PROBE_EVERY_MS = 2000;
const PROBE_LIMIT_MS = 10_000;

/** Null unless the error is PostgreSQL's own word that it cannot serve, whether from `pg` or through Prisma. */
export function outageIn(error: unknown): Outage | null {
  type Fields = { code?: string; message?: string; originalCode?: string; originalMessage?: string };
  const given = (error ?? {}) as Fields & { cause?: Fields; meta?: { driverAdapterError?: { cause?: Fields } } };
  const inner = given.meta?.driverAdapterError?.cause ?? given.cause;
  const code = inner?.originalCode ?? given.code;
  return code && OUTAGE.test(code) ? { code, reason: inner?.originalMessage ?? given.message ?? code } : null;
}

/**
 * Small writes go on fitting in pages that a full disk already has, so both probes ask for about 130 kB of new space,
 * and give it back. The first spills a list to a temporary file, which touches no table and writes no WAL.
 */
const SPILL = `BEGIN; SET LOCAL work_mem = '64kB'; SET LOCAL temp_tablespaces = '';
  SELECT count(*) FROM generate_series(1, 10000)`;

/** This one also meets a host's quota on tables. It leaves dead rows in the catalogue, so it is not for every day. */
function growTable(): string {
  return `BEGIN; CREATE TABLE probe_${randomBytes(8).toString("hex")} AS SELECT generate_series(1, 4000)`;
}

/** Changes nothing. A probe that the user may not run, for lack of a privilege or of a quota, shows no outage. */
export async function probeDisk(session: pg.Client, thorough: boolean): Promise<Outage | null> {
  const outage = await session.query(thorough ? growTable() : SPILL).then(() => null, outageIn);
  await session.query("ROLLBACK").catch(() => {});
  return outage;
}

function unreachable(error: Error): Outage {
  // A host with several addresses fails once for each, and the error that gathers them has no message.
  return outageIn(error) ?? { reason: (error instanceof AggregateError ? error.errors[0] : error).message };
}

/** Whether this process can take a checkout, from what its requests have met and from probes. It logs each change. */
export class DatabaseHealth {
  private logged: Outage | null = null;
  private shortage?: { outage: Outage; until: number };
  private probed?: { outage: Promise<Outage | null>; until: number };
  private asking?: Promise<Outage | null>;
  private wasFull = false;

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
    private readonly now = (): number => performance.now(),
  ) {}

  /** The outage that explains a request's failure, if one does. */
  async explain(error: unknown): Promise<Outage | null> {
    const outage = outageIn(error);
    return outage ? this.note(outage) : this.check();
  }

  /** Null if all is well. However often it is called, it runs one query at a time, and a probe every few seconds. */
  check(): Promise<Outage | null> {
    if (this.shortage && this.now() < this.shortage.until) return Promise.resolve(this.shortage.outage);
    this.asking ??= this.ask().finally(() => {
      this.asking = undefined;
    });
    return this.asking;
  }

  private async ask(): Promise<Outage | null> {
    const outage = (await this.readOnly()) ?? (await this.probe());
    if (outage) return this.note(outage);
    // A request may have met one meanwhile.
    if (this.shortage && this.now() < this.shortage.until) return this.shortage.outage;
    if (this.logged) this.log.info("the database can be written to again");
    [this.logged, this.wasFull] = [null, false];
    return null;
  }

  private note(outage: Outage): Outage {
    if (!this.logged || this.logged.code !== outage.code) this.log.error(outage, "the database cannot be written to");
    this.logged = outage;
    // What the last probe found is out of date.
    this.probed = undefined;
    if (outage.code === DISK_FULL) this.wasFull = true;
    if (outage.code?.startsWith("53")) this.shortage = { outage, until: this.now() + SHORTAGE_LASTS_MS };
    return outage;
  }

  /** On the checkouts' own connections, which no report holds up. */
  private readOnly(): Promise<Outage | null> {
    return this.db.hot
      .query("SHOW transaction_read_only")
      .then(
        ({ rows }) => (rows[0].transaction_read_only === "off" ? null : { reason: "It is read-only" }),
        unreachable,
      );
  }

  /** On a new connection, since the pools open theirs only when checkouts need them. */
  private probe(): Promise<Outage | null> {
    if (this.probed && this.now() < this.probed.until) return this.probed.outage;
    const outage = openSession(this.db.hot.options.connectionString ?? "").then(async (session) => {
      const found = await waitAtMost(PROBE_LIMIT_MS, probeDisk(session, this.wasFull));
      await session.end();
      return found === undefined ? { reason: "It does not answer" } : found;
    }, unreachable);
    this.probed = { outage, until: this.now() + PROBE_EVERY_MS };
    return outage;
  }
}
