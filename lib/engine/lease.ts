import type { Logger } from "pino";
import { RETRIES_AFTER_RESTORE_MS } from "../orders/decision/timing";
import { newId } from "../orders/ids";
import { type Database, PRESENCE_LOCKS } from "../platform/database/database";
import { Witness } from "../platform/database/witness";
import { repeat } from "../platform/repeat";
import { type CallsInFlight, callsInFlightSchema, sumCalls } from "./calls-in-flight";
import { CLOCK_REMEDY, Clock } from "./clock";

/** Several beats can be missed before the lease lapses. */
const BEAT_EVERY_MS = 500;

/** After an outage, the time that other processes get to connect again. */
const BEATS_OF_GRACE = 6;

/** This process's hold on its orders. Its heartbeat also sets its clock, and tells what it is waiting for. */
export class Lease {
  readonly processId = newId("proc");
  workerPool: string | null = null;
  private lastBeatAt = 0;
  private graceBeats = 0;
  private wasClockWrong = false;
  private lastRestore: number | null = null;
  private firstBeatAt = 0;
  private outOfTouch = false;
  private stopBeating?: () => Promise<void>;

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
    readonly clock = new Clock(),
    private readonly calls: () => CallsInFlight[] = () => [],
    private readonly witness: Witness = new Witness(db, log),
  ) {}

  /** What kept this process from beating may have kept the others too, so their silence does not count yet. */
  get mayJudgeOthers(): boolean {
    return this.graceBeats === 0;
  }

  /** Null unless clients could still be retrying requests that a restore has lost. */
  restoredAt(now: number): number | null {
    if (this.lastRestore !== null && now < this.lastRestore + RETRIES_AFTER_RESTORE_MS) return this.lastRestore;
    // Until the next heartbeat, nobody knows which database has come back. Orders look up first, but wait for nothing.
    return this.outOfTouch ? 0 : null;
  }

  async take(): Promise<void> {
    await this.renew();
    this.stopBeating = repeat("heartbeat", BEAT_EVERY_MS, this.log, () => this.renew());
  }

  async renew(): Promise<void> {
    try {
      await this.beat();
      const known = this.lastRestore ?? this.firstBeatAt;
      this.lastRestore = await this.witness.look();
      this.outOfTouch = false;
      if ((this.lastRestore ?? 0) > known) this.log.warn("the database may have lost writes, so orders look up first");
    } catch (error) {
      this.outOfTouch = true;
      this.graceBeats = BEATS_OF_GRACE;
      throw error;
    }
  }

  private async beat(): Promise<void> {
    const { db, log, clock, processId: id, workerPool } = this;
    const at = await clock.set(() => beat(db, { id, workerPool, clockOffsetMs: clock.offsetMs, calls: this.calls() }));
    const wasSilent = this.lastBeatAt > 0 && at - this.lastBeatAt > LEASE_MS - BEAT_EVERY_MS;
    this.graceBeats = wasSilent ? BEATS_OF_GRACE : Math.max(0, this.graceBeats - 1);
    this.firstBeatAt ||= at;
    this.lastBeatAt = at;
    const { problem, offsetMs } = clock;
    if (problem && !this.wasClockWrong)
      log.error({ offsetMs }, `the clock is wrong, so no work is taken. ${CLOCK_REMEDY}`);
    if (!problem && this.wasClockWrong) log.info("the clock is right again");
    this.wasClockWrong = problem !== null;
  }

  async giveUp(): Promise<void> {
    if (!this.stopBeating) return;
    await this.stopBeating();
    await resign(this.db, this.processId).catch((err) => this.log.warn({ err }, "the lease will lapse by itself"));
    await this.witness.saved();
  }
}

/** A process that has not beaten for this long has lost its orders, though it may only be frozen or cut off. */
export const LEASE_MS = 3000;

/** The same for one with no connection left, as after a kill. One that is alive connects again at its next beat. */
const DISCONNECTED_LEASE_MS = 1200;

const silentFor = (ms: number): string => `beat_at < clock_timestamp() - interval '${ms} milliseconds'`;

const IS_CONNECTED = `EXISTS (SELECT FROM pg_locks
  WHERE locktype = 'advisory' AND classid = ${PRESENCE_LOCKS} AND objid = presence::oid AND objsubid = 2)`;

/** Reading the locks is dear, and CASE keeps that to when a process is silent. */
const LAPSED = `CASE WHEN ${silentFor(LEASE_MS)} THEN true
  WHEN ${silentFor(DISCONNECTED_LEASE_MS)} AND presence IS NOT NULL THEN NOT ${IS_CONNECTED} ELSE false END`;

interface Beat {
  id: string;
  workerPool: string | null;
  clockOffsetMs: number;
  calls: CallsInFlight[];
}

/** Renews the process's lease and returns the database's time. */
async function beat({ hot, presence }: Database, { id, workerPool, clockOffsetMs, calls }: Beat): Promise<number> {
  const { rows } = await hot.query<{ at: Date }>(
    `INSERT INTO processes (id, worker_pool, presence, clock_offset_ms, calls, beat_at)
     VALUES ($1, $2, $3, $4, $5, clock_timestamp())
     ON CONFLICT (id) DO UPDATE SET worker_pool = $2, clock_offset_ms = $4, calls = $5, beat_at = excluded.beat_at
     RETURNING beat_at AS at`,
    [id, workerPool, presence, clockOffsetMs, JSON.stringify(calls)],
  );
  return (rows[0] as { at: Date }).at.getTime();
}

/** In all live processes, as of their latest beats. */
export async function callsInFlight({ pool }: Database): Promise<CallsInFlight[]> {
  const { rows } = await pool.query<{ calls: unknown[] }>(`SELECT calls FROM processes WHERE NOT ${LAPSED}`);
  return sumCalls(rows.flatMap(({ calls }) => callsInFlightSchema.array().parse(calls)));
}

/** How far ahead of the database's the clock of each live process is. */
export async function clockOffsets({ pool }: Database): Promise<number[]> {
  const { rows } = await pool.query<{ ms: number }>(`SELECT clock_offset_ms AS ms FROM processes WHERE NOT ${LAPSED}`);
  return rows.map(({ ms }) => ms);
}

/** The last beat of a process that stopped in good order. */
const RESIGNED = new Date(0);

/** Ends the lease now, so that the next sweep hands over whatever the process still owns. */
async function resign({ prisma }: Database, id: string): Promise<void> {
  await prisma.process.updateMany({ where: { id }, data: { beatAt: RESIGNED } });
}

export async function hasResigned({ prisma }: Database, id: string): Promise<boolean> {
  return (await prisma.process.count({ where: { id, beatAt: RESIGNED } })) > 0;
}

export async function isAlive({ pool }: Database, id: string): Promise<boolean> {
  const { rowCount } = await pool.query(`SELECT FROM processes WHERE id = $1 AND NOT ${LAPSED}`, [id]);
  return rowCount === 1;
}

/** None while the process that asks is itself silent, or has only just come back. */
export async function lapsedProcesses(
  { pool }: Database,
  asking: Lease,
): Promise<{ id: string; workerPool: string | null }[]> {
  const { rows } = await pool.query(
    `SELECT id, worker_pool AS "workerPool" FROM processes WHERE id <> $1 AND ${LAPSED}
     AND EXISTS (SELECT FROM processes WHERE id = $1 AND NOT ${silentFor(DISCONNECTED_LEASE_MS)})`,
    [asking.processId],
  );
  return asking.mayJudgeOthers ? rows : [];
}

export async function forgetProcesses({ pool }: Database, ids: string[]): Promise<void> {
  await pool.query(`DELETE FROM processes WHERE id = ANY($1) AND ${LAPSED}`, [ids]);
}
