import { CLOCK_REMEDY, readClock } from "../engine/clock";
import type { Terminal } from "../features/command";
import type { Database } from "../platform/database/database";
import type { Lifetime } from "../platform/lifetime";
import { createLog } from "../platform/telemetry/log";
import { readFields, serverSettings, storageSettings } from "../server/settings/settings";
import { openStorage } from "../server/storage";

/** A command dates history, and signs requests, by this machine's clock. */
async function demandRightClock({ pool }: Database): Promise<void> {
  const { problem } = await readClock(pool);
  if (problem) throw new Error(`${problem} ${CLOCK_REMEDY}`);
}

export function openTerminal(lifetime: Lifetime): Terminal {
  return {
    lifetime,
    async openDatabase(): ReturnType<Terminal["openDatabase"]> {
      const fields = readFields();
      const settings = storageSettings(fields);
      const db = await openStorage(settings, createLog(settings.logLevel), lifetime);
      await demandRightClock(db);
      return { db, dataDir: settings.dataDir, secret: fields.ONCEOVER_SECRET };
    },
    async openContext(options): ReturnType<Terminal["openContext"]> {
      const { openContext } = await import("../server/context");
      const context = await openContext(serverSettings(readFields(), options), lifetime, true);
      await demandRightClock(context.db);
      await context.engine.start({ worker: false });
      lifetime.onEnd(() => context.engine.stop());
      return context;
    },
  };
}
