import type pg from "pg";
import { readStanding } from "./applied";
import type { Migration } from "./migration";

/** Every connection that works on the tables shares this lock, and a breaking migration needs it to itself. */
export const SCHEMA_LOCK = 72_707_368;

/** False while a breaking migration is under way. Otherwise none can start until the connection closes. */
export async function shareSchema(client: pg.ClientBase): Promise<boolean> {
  return (await client.query(`SELECT WHERE pg_try_advisory_lock_shared(${SCHEMA_LOCK})`)).rowCount === 1;
}

/**
 * Keeps a process off a schema that it cannot serve. One that was cut off during an upgrade has to connect again
 * before it can commit an intent, so it sends no call that it could not record.
 */
export class SchemaGuard {
  private flaw: string | null = null;

  /** `onUnservable` is called once at most. No connection is admitted after it. */
  constructor(
    private readonly migrations: Migration[],
    private readonly onUnservable?: (reason: string) => void,
  ) {}

  /** Throws unless the new connection may be used. */
  async admit(client: pg.ClientBase): Promise<void> {
    if (!this.flaw && !(await shareSchema(client))) throw new Error("The database is being upgraded");
    await this.check(client);
    if (this.flaw) throw new Error(`This build cannot use the database: ${this.flaw}`);
  }

  /** Also for what takes no lock, such as a dump that is loaded over the tables. */
  async check(client: pg.ClientBase | pg.Pool): Promise<void> {
    if (this.flaw) return;
    const { isEmpty, pending, refusal } = await readStanding(client, this.migrations);
    // A dump may be on its way in, and only then can it be judged.
    if (isEmpty) throw new Error("The database is empty");
    const flaw = refusal ?? (pending[0] && `it lacks migration ${pending[0].name}. Restart Onceover, which migrates`);
    if (!flaw || this.flaw) return;
    this.flaw = flaw;
    this.onUnservable?.(flaw);
  }
}
