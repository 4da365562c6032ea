import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { format } from "node:url";
import type { Logger } from "pino";
import { z } from "zod";
import type { Installation } from "../../engine/store/installation";
import type { Database } from "../../platform/database/database";
import { freePort, isListening } from "../../platform/http/ports";
import type { Lifetime } from "../../platform/lifetime";
import { exclusively, isRunning } from "../../platform/lock.js";
import { repeat } from "../../platform/repeat";
import { type SandboxAccess, sandboxAccess } from "../../sandbox/control";
import { type Sandbox, startSandbox } from "../../sandbox/index";
import type { ServerContext } from "../context";

/**
 * The folder with the sandbox's books and secrets. It is in the data folder of the first process to start, and the
 * database tells the others where that is.
 */
export function findSandboxHome(db: Database, { id: installationId }: Installation, dataDir: string): Promise<string> {
  const own = join(dataDir, "sandbox", installationId);
  return db.prisma.$transaction(async (transaction) => {
    await transaction.$executeRaw`LOCK TABLE sandbox_home IN SHARE ROW EXCLUSIVE MODE`;
    const recorded = (await transaction.sandboxHome.findUnique({ where: { installationId } }))?.folder;
    // Our own comes first, because a data folder can be moved or copied.
    if (recorded && !existsSync(own)) {
      if (existsSync(recorded)) return recorded;
      throw new Error(
        `its sandbox keeps its books in ${recorded}, which is missing. Restore it, or use a new database`,
      );
    }
    await mkdir(own, { recursive: true, mode: 0o700 });
    const home = { installationId, folder: own };
    await transaction.sandboxHome.upsert({ where: { installationId }, create: home, update: home });
    return own;
  });
}

/** What the hosting process leaves for the others. */
const hostRecord = z.object({ pid: z.int(), url: z.url(), token: z.string() });
type Host = z.infer<typeof hostRecord>;

const WATCH_MS = 250;

/**
 * Uses the one sandbox whose books are in `home`. Whoever listens on its port is the host. The others watch that
 * port, and when it falls silent one of them starts the sandbox again there, from the same books.
 */
export async function joinSandbox(home: string, log: Logger, lifetime: Lifetime): Promise<SandboxAccess> {
  const lock = join(home, ".lock");
  const recordFile = join(home, "host.json");
  let hosted: Sandbox | undefined;
  const becomeHost = async (port: number): Promise<Host> => {
    hosted = await startSandbox({ dataDir: home, port, paysOutDaily: true });
    const host = { pid: process.pid, url: hosted.url, token: hosted.token };
    await writeFile(`${recordFile}.draft`, JSON.stringify(host), { mode: 0o600, flush: true });
    await rename(`${recordFile}.draft`, recordFile);
    return host;
  };

  const host = await exclusively(lock, async () => {
    const last = existsSync(recordFile) ? hostRecord.parse(JSON.parse(await readFile(recordFile, "utf8"))) : null;
    if (last && isRunning(last.pid) && (await isListening(portOf(last)))) return last;
    return becomeHost(await freePort(last ? portOf(last) : 0));
  });

  let ending = false;
  const watching = (async (): Promise<void> => {
    const port = portOf(host);
    for (; !hosted && !ending; await sleep(WATCH_MS)) {
      if (await isListening(port)) continue;
      await exclusively(lock, async () => (await isListening(port)) || becomeHost(port)).catch((error) =>
        log.error({ err: error }, "Could not take over the sandbox"),
      );
    }
  })();
  lifetime.onEnd(async () => {
    ending = true;
    await watching;
    // Under the lock, so that the books are closed before the next host opens them.
    if (hosted) await exclusively(lock, async () => hosted?.close());
  });

  return sandboxAccess(host.url, host.token);
}

function portOf({ url }: Host): number {
  return Number(new URL(url).port);
}

/** The sandbox forgets its endpoint when its host changes, and keeps that of a process that has died. */
const RENEW_EVERY_MS = 2000;

const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Has the sandbox send its events to this process. */
export async function receiveSandboxEvents(
  { sandbox, settings, log }: ServerContext,
  lifetime: Lifetime,
): Promise<void> {
  if (!sandbox) return;
  const hostname = LOOPBACK_OF[settings.host] ?? settings.host;
  const url = format({ protocol: "http", hostname, port: settings.port });
  const renew = (): Promise<null> => sandbox.sendEventsTo(url);
  await renew();
  // It fails only while another process takes the sandbox over, which that process reports.
  lifetime.onEnd(repeat("sandbox's endpoint", RENEW_EVERY_MS, log, async () => void (await renew().catch(() => {}))));
}
