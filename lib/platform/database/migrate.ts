import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Logger as JobLogger, runMigrations } from "graphile-worker";
import type pg from "pg";
import { pause } from "../repeat";
import { openSession } from "./database";
import { PLANNER_SETTINGS } from "./planner";
import { CREATE_RECORD, readStanding, recordSteps, type Standing } from "./upgrade/applied";
import { SCHEMA_LOCK, shareSchema } from "./upgrade/guard";
import { breakingReason, isConcurrent, type Migration, type Statement, stepsOf } from "./upgrade/migration";
import { MIGRATOR, runningProcesses } from "./upgrade/running";

/** Prisma's own, which 0.1.0 takes too. */
const MIGRATION_LOCK = 72_707_369;

const POLL_MS = 200;
/** How long a compatible migration waits for a table. Checkouts that need the table wait behind it. */
const LOCK_LIMIT_MS = 50;
const LOCK_NOT_AVAILABLE = "55P03";
/** A wait for another migrator or for a table is usually over before it is worth a line. */
const QUIET_MS = 3000;
const REMIND_MS = 15_000;

const SETTINGS = `SET application_name = '${MIGRATOR}'; SET statement_timeout = 0; SET maintenance_work_mem = '256MB';
  ${PLANNER_SETTINGS.bulk}`;

interface MigrateOptions {
  /** How long to wait for other processes and for tables before failing. */
  patienceMs?: number;
  /** Ends the wait, or rolls back the step under way. */
  signal?: AbortSignal;
  /** Told what is waited for, and how far an upgrade has come. A new database is set up without a word. */
  say?(line: string): void;
  /** Told how long each statement took. */
  timed?(migration: Migration, statement: Statement, ms: number): void;
}

/** Oldest first. */
export function readMigrations(folder: string): Migration[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(folder, name, "migration.sql"), "utf8") }));
}

/** Applies what the database lacks. Any number of processes may call it at once. */
export async function migrate(url: string, migrations: Migration[], options: MigrateOptions = {}): Promise<void> {
  const { signal } = options;
  const session = await openSession(url);
  let interrupt = (): void => {};
  try {
    await session.query(SETTINGS);
    // Or a statement outlives a migrator that was killed. A server on Windows cannot do this.
    await session.query("SET client_connection_check_interval = 1000").catch(() => {});
    const [{ pid }] = (await session.query("SELECT pg_backend_pid() AS pid")).rows;
    interrupt = () => void endBackend(url, pid).catch(() => session.end());
    signal?.addEventListener("abort", interrupt);
    await new Migrator(session, url, migrations, options).run();
    await session.query("SELECT pg_advisory_unlock_all()");
  } catch (error) {
    throw signal?.aborted ? new Error("its migration was interrupted. The next start carries on from there") : error;
  } finally {
    signal?.removeEventListener("abort", interrupt);
    // This also frees the locks, and rolls back a step that failed.
    await session.end();
  }
}

async function endBackend(url: string, pid: number): Promise<void> {
  const session = await openSession(url);
  await session.query("SELECT pg_terminate_backend($1)", [pid]).finally(() => session.end());
}

function secondsSince(start: number): string {
  return `${((performance.now() - start) / 1000).toFixed(1)} s`;
}

/** Why the migrator cannot go on yet. The time allowed starts again when `progress` changes. */
interface Obstacle {
  why: string;
  quietMs: number;
  progress?: number;
}

class Migrator {
  private standing!: Standing;
  private doing = "";

  constructor(
    private readonly session: pg.Client,
    private readonly url: string,
    private readonly migrations: Migration[],
    private readonly options: MigrateOptions,
  ) {}

  async run(): Promise<void> {
    await this.persist(() => this.takeTurn());
    // First, so that a process which finds nothing pending knows that this is done too.
    await runMigrations({ connectionString: this.url, logger: new JobLogger(() => () => {}) });
    const { pending, isEmpty } = this.standing;
    if (pending.length === 0) return;
    await this.session.query(CREATE_RECORD);
    const say = isEmpty ? undefined : this.options.say;
    const startedAt = performance.now();
    const reminder = setInterval(() => say?.(`${this.doing}, ${secondsSince(startedAt)} so far`), REMIND_MS);
    try {
      for (const [index, migration] of pending.entries()) {
        const place = `Migration ${index + 1} of ${pending.length}, ${migration.name}`;
        say?.(place);
        await this.apply(migration, place);
      }
    } finally {
      clearInterval(reminder);
    }
    say?.(`Migrated in ${secondsSince(startedAt)}`);
  }

  /** It never queues for a lock: a waiting statement would hold up another migrator's concurrent index. */
  private async persist(attempt: () => Promise<Obstacle | null>): Promise<void> {
    const { patienceMs = Infinity, signal, say } = this.options;
    let [since, saidAt, progress] = [performance.now(), -Infinity, undefined as number | undefined];
    for (let obstacle = await attempt(); obstacle; obstacle = await attempt()) {
      const now = performance.now();
      if (obstacle.progress !== progress) [since, progress] = [now, obstacle.progress];
      if (now - since >= patienceMs) throw new Error(`it needs migrating, but ${obstacle.why}`);
      if (now - since >= obstacle.quietMs && now - saidAt >= REMIND_MS) {
        say?.(`Waiting to migrate the database: ${obstacle.why}`);
        saidAt = now;
      }
      await pause(POLL_MS, signal);
      signal?.throwIfAborted();
    }
  }

  private async isPending(): Promise<boolean> {
    this.standing = await readStanding(this.session, this.migrations);
    if (this.standing.refusal) throw new Error(this.standing.refusal);
    return this.standing.pending.length > 0;
  }

  private async tryLock(lock: number): Promise<boolean> {
    return (await this.session.query(`SELECT WHERE pg_try_advisory_lock(${lock})`)).rowCount === 1;
  }

  /** It keeps no lock while it waits. So an older process can still start, and is then waited for like the rest. */
  private async takeTurn(): Promise<Obstacle | null> {
    const hasTurn = (await this.isPending()) ? await this.tryLock(MIGRATION_LOCK) : await shareSchema(this.session);
    const progress = this.standing.pending.length;
    if (!hasTurn) return { why: "another process is migrating it", quietMs: QUIET_MS, progress };
    // Another process may have finished just now.
    if (!(await this.isPending())) return null;
    const breaking = this.standing.pending.find(breakingReason);
    const running = breaking ? await this.shutOthersOut() : [];
    if (!breaking || running.length === 0) return null;
    await this.session.query("SELECT pg_advisory_unlock_all()");
    const cause = `${breaking.name} is breaking (${breakingReason(breaking)})`;
    return { why: `${cause}, and older processes still use the database. Stop ${running.join("; ")}`, quietMs: 0 };
  }

  /** Gives those that are in the way. */
  private async shutOthersOut(): Promise<string[]> {
    if (!this.standing.isEmpty) {
      const running = await runningProcesses(this.session, this.url);
      if (running.length > 0) return running;
      // 0.1.0 has no connection for a moment, between its own look at the migrations and its first query.
      await pause(POLL_MS);
      const late = await runningProcesses(this.session, this.url);
      if (late.length > 0) return late;
    }
    return (await this.tryLock(SCHEMA_LOCK)) ? [] : ["the one that has just connected"];
  }

  private async apply(migration: Standing["pending"][number], place: string): Promise<void> {
    const { session, options } = this;
    const steps = stepsOf(migration);
    const statements = steps.flat();
    const applyStep = async (step: Statement[], done: number): Promise<Obstacle | null> => {
      const isAlone = step.some(isConcurrent);
      const holdsNobodyUp = isAlone || breakingReason(migration) !== null;
      const longest = Number.isFinite(options.patienceMs) ? options.patienceMs : 0;
      await session.query(`SET lock_timeout = ${holdsNobodyUp ? longest : LOCK_LIMIT_MS}`);
      try {
        if (!isAlone) await session.query("BEGIN");
        for (const statement of step) {
          options.signal?.throwIfAborted();
          this.doing = `${place}, statement ${statements.indexOf(statement) + 1} of ${statements.length}`;
          const startedAt = performance.now();
          if (isAlone) await this.dropHalfBuilt(statement);
          await session.query(statement.sql);
          options.timed?.(migration, statement, performance.now() - startedAt);
        }
        await recordSteps(session, migration, done, steps.length);
        if (!isAlone) await session.query("COMMIT");
        return null;
      } catch (error) {
        const { code, message } = error as pg.DatabaseError;
        if (code !== LOCK_NOT_AVAILABLE) throw new Error(`migration ${migration.name} failed: ${message}`);
        if (!isAlone) await session.query("ROLLBACK");
        return { why: `${migration.name} needs a table that a long transaction or a backup holds`, quietMs: QUIET_MS };
      }
    };
    for (let done = Math.min(migration.stepsDone, steps.length - 1); done < steps.length; done++)
      await this.persist(() => applyStep(steps[done] ?? [], done + 1));
  }

  /** A concurrent build that was interrupted leaves an index which no query can use, and IF NOT EXISTS would keep it. */
  private async dropHalfBuilt({ outline }: Statement): Promise<void> {
    const { rows } = await this.session.query<{ name: string }>(
      "SELECT indexrelid::regclass AS name FROM pg_index WHERE indexrelid = to_regclass($1) AND NOT indisvalid",
      [/CONCURRENTLY (?:IF NOT EXISTS )?(\S+) ON /i.exec(outline)?.[1]],
    );
    for (const { name } of rows) await this.session.query(`DROP INDEX CONCURRENTLY ${name}`);
  }
}
