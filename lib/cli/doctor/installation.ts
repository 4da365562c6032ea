import { CLOCK_REMEDY, offsetProblem } from "../../engine/clock";
import { clockOffsets } from "../../engine/lease";
import { scheduleAgeSeconds } from "../../engine/schedule";
import { countWorkers } from "../../features/orders/totals";
import { openRestores } from "../../features/restores/queries";
import { restorePath } from "../../features/restores/shared";
import { RETRIES_AFTER_RESTORE_MS } from "../../orders/decision/timing";
import { spanText } from "../../orders/wording";
import { type Check, failure, ok, warning } from "../../platform/check";
import { closeDatabase, type Database, openDatabase } from "../../platform/database/database";
import { readBacklog } from "../../server/health";
import type { Settings } from "../../server/settings/settings";

/** A worker takes up a due order within a second or so. */
const MAX_OVERDUE_SECONDS = 60;

const MAX_SCHEDULE_AGE_SECONDS = 300;

/** What a migrated database says about the installation in it. */
export async function checkInstallation(url: string, { mode }: Settings): Promise<Check[]> {
  const db = openDatabase(url);
  try {
    const installation = await db.prisma.installation.findFirst();
    const checks = [
      await checkWorkers(db),
      await checkAdmins(db),
      ...(await checkClocks(db)),
      ...(await checkSchedule(db)),
    ];
    if (installation && installation.mode !== mode) {
      const detail = `The database belongs to a ${installation.mode} installation, but the settings are for ${mode}.`;
      checks.push(failure("mode", detail, "Use the settings that it was started with, or a new database."));
    }
    const restoredAt = installation?.restoredAt;
    const [incident] = await openRestores(db);
    if (incident) {
      const detail = `The restore or failover that was noticed at ${incident.noticedAt.toISOString()} is an open incident.`;
      checks.push(warning("restore", detail, `See what was lost at ${restorePath(incident.id)}, then close it.`));
    } else if (restoredAt && Date.now() - restoredAt.getTime() < RETRIES_AFTER_RESTORE_MS) {
      const detail = `A restore, failover or crash was noticed at ${restoredAt.toISOString()}.`;
      const remedy = "Orders look up before they act for 72 hours. /restores shows what was checked.";
      checks.push(warning("restore", detail, remedy));
    }
    return checks;
  } finally {
    await closeDatabase(db);
  }
}

async function checkWorkers(db: Database): Promise<Check> {
  const [workers, { overdueSeconds }] = await Promise.all([countWorkers(db), readBacklog(db)]);
  if (workers === 0) {
    return failure(
      "workers",
      "None is running, so no order is resumed.",
      "Start one with --role all or --role worker.",
    );
  }
  if (overdueSeconds <= MAX_OVERDUE_SECONDS) return ok("workers", `${workers} running.`);
  const detail = `${workers} running, but an order has been due for ${Math.round(overdueSeconds)} s.`;
  return failure("workers", detail, "Read the workers' log. If it shows no error, start another.");
}

/** The running processes may be on other machines than this. */
async function checkClocks(db: Database): Promise<Check[]> {
  const problems = new Set((await clockOffsets(db)).flatMap((offsetMs) => offsetProblem(offsetMs) ?? []));
  return [...problems].map((problem) =>
    failure("process clock", `A running process takes no work, because its clock ${problem}.`, CLOCK_REMEDY),
  );
}

async function checkSchedule(db: Database): Promise<Check[]> {
  const age = await scheduleAgeSeconds(db);
  if (age <= MAX_SCHEDULE_AGE_SECONDS) return [];
  const detail = `Scheduled work, such as alerts and comparisons, has not run for ${spanText(age * 1000)}.`;
  return [warning("schedule", detail, "Run a worker without --no-schedule. It takes up the schedule within a minute.")];
}

async function checkAdmins({ prisma }: Database): Promise<Check> {
  const admins = await prisma.user.count({ where: { role: "admin", disabledAt: null } });
  if (admins > 0) return ok("admins", `${admins} can sign in.`);
  return warning("admins", "There is none.", "Run: onceover user add you@example.com --role admin");
}
