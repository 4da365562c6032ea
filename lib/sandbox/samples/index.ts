import { join } from "node:path";
import type { Logger } from "pino";
import type { Providers } from "../../connectors/contract";
import { createEngine } from "../../engine/engine";
import type { Installation } from "../../engine/store/installation";
import { addPartner } from "../../features/partners/partners";
import { staffOf } from "../../features/staff/users";
import { HOUR_MS } from "../../orders/durations";
import type { Database } from "../../platform/database/database";
import { exclusively } from "../../platform/lock.js";
import type { ActiveFault } from "../commands";
import type { SandboxAccess } from "../control";
import { type Sandbox, startSandbox } from "../index";
import { compareSamples } from "./comparisons";
import { readSamplePayouts, tellFinishedMonth } from "./finished-month";
import { pick } from "./guests";
import { Post } from "./post";
import { Scene, type Stage } from "./scene";
import { STORIES, type Story } from "./stories";

const ON_ACCOUNT = "Juniper Corporate";
const STOREFRONTS = ["Swift Stays", "Harbour Travel", ON_ACCOUNT];

/** How busy each hour of the day is, from midnight: quiet nights, a lunch bump and an evening peak. */
const BUSYNESS = [2, 1, 1, 1, 1, 1, 2, 4, 6, 7, 8, 8, 10, 9, 7, 7, 7, 8, 9, 10, 10, 9, 6, 4];

/** Every reading moves the clock this far, so that calls take a believable time however fast the machine is. */
const TICK_MS = 18;

interface SeedOptions {
  db: Database;
  installation: Installation;
  /** The folder with the sandbox's books. */
  home: string;
  /** False leaves the sandbox empty for good. */
  samples: boolean;
  providersFor(sandbox: Sandbox): Providers;
  log: Logger;
}

function momentInLastTwoDays(): number {
  const at = Date.now() - 180_000 - Math.random() * 48 * HOUR_MS;
  return Math.random() * 10 < (BUSYNESS[new Date(at).getHours()] ?? 0) ? at : momentInLastTwoDays();
}

function timesOf({ placed }: Story): number[] {
  if (typeof placed === "number") return Array.from({ length: placed }, momentInLastTwoDays);
  return placed.minutesAgo.map((minutes) => Date.now() - (minutes + Math.random()) * 60_000);
}

/** Joins the sandbox, after filling a new one with a travel agency's last two days, and a little of an earlier month. */
export function seedSandbox(options: SeedOptions, joinSandbox: () => Promise<SandboxAccess>): Promise<SandboxAccess> {
  const { db, home, samples } = options;
  return exclusively(join(home, ".seeding"), async () => {
    const claimed = await db.prisma.installation.updateMany({
      where: { seededAt: null },
      data: { seededAt: new Date() },
    });
    const faults = claimed.count > 0 && samples ? await runStories(options) : [];
    const access = await joinSandbox();
    for (const { id: _, ...fault } of faults) await access.control.setFault(fault);
    return access;
  });
}

/** Returns the faults that some orders are still stuck on, since a sandbox does not keep those with its books. */
async function runStories({ db, installation, home, providersFor, log }: SeedOptions): Promise<ActiveFault[]> {
  const clock = { now: Date.now() };
  let caughtUp = false;
  const tick = (): number => (clock.now += TICK_MS);
  const now = (): number => (caughtUp ? Date.now() : tick());
  const post = new Post();
  const sandbox = await startSandbox({ dataDir: home, now, courier: (event) => post.add(event) });
  const engine = createEngine({ db, installation, providers: providersFor(sandbox), log, now });
  try {
    await engine.start({ worker: false });
    const operator = staffOf(await db.prisma.user.findFirstOrThrow({ where: { role: "ops" } }));
    await tellStories({ db, engine, clock, control: sandbox.control, operator, post });
    caughtUp = true;
    await readSamplePayouts({ db, engine }, sandbox.control);
    await compareSamples({ db, engine, log }, sandbox.control, operator);
    return await sandbox.control.faults();
  } finally {
    await engine.stop();
    await sandbox.close();
  }
}

async function tellStories(stage: Stage): Promise<void> {
  const { db } = stage;
  for (const name of STOREFRONTS) await addPartner(db, { name, mayUseAccount: name === ON_ACCOUNT });
  const partners = await db.prisma.partner.findMany({ where: { name: { in: STOREFRONTS } } });
  await tellFinishedMonth(stage, partners);
  const orders = STORIES.flatMap((story) => timesOf(story).map((at) => ({ story, at })));
  for (const { story, at } of orders.sort((left, right) => left.at - right.at)) {
    stage.clock.now = Math.round(at);
    await story.tell(new Scene(stage, pick(partners.filter(({ mayUseAccount }) => mayUseAccount || !story.onAccount))));
  }
}
