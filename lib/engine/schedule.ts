import { type ParsedCronItem, parseCrontab } from "graphile-worker";
import type { Database } from "../platform/database/database";

/**
 * graphile-worker queues scheduled jobs by the machine's clock, and no process queues a minute before the latest that
 * any has queued. So one minute from the future would stop the schedule everywhere until it came.
 */
export async function openSchedule(
  { pool }: Database,
  lines: string[],
  isClockSteady: () => boolean,
): Promise<ParsedCronItem[]> {
  // The database's own clock may have been put back.
  await pool.query(`
    UPDATE graphile_worker._private_known_crontabs SET last_execution = now()
    WHERE last_execution > now() + interval '1 minute'`);
  return parseCrontab(lines.join("\n")).map((item) => ({
    ...item,
    match: (minute) => isClockSteady() && item.match(minute),
  }));
}

export async function noteScheduleRan({ pool }: Database): Promise<void> {
  await pool.query("UPDATE installation SET schedule_ran_at = now()");
}

/** Since a worker last ran a job of the every-minute schedule. A time in the future is no sign of life either. */
export async function scheduleAgeSeconds({ pool }: Database): Promise<number> {
  const { rows } = await pool.query<{ age: number }>(
    "SELECT abs(extract(epoch FROM now() - schedule_ran_at))::float8 AS age FROM installation",
  );
  return rows[0]?.age ?? 0;
}
