import { pino } from "pino";
import { createHotelbeds } from "../../lib/connectors/hotelbeds/index";
import { createStripe } from "../../lib/connectors/stripe/index";
import { createEngine } from "../../lib/engine/engine";
import { openInstallation } from "../../lib/engine/store/installation";
import { matchAll } from "../../lib/features/watch/match";
import { startSandbox } from "../../lib/sandbox/index";
import { createDatabase } from "../support/database";
import { saveImported, saveScanned } from "../support/foreign-orders";
import { score } from "../support/foreign-score";
import { startCluster } from "../support/global-setup";

const GROUPS = {
  clear: "linked orders",
  unclear: "linked orders whose records also fit the opposite story",
  unlinked: "orders with a record that nothing links",
} as const;

function printTally(title: string, tally: Record<string, number>) {
  console.log(`${title}: ${Object.values(tally).reduce((sum, count) => sum + count, 0)}`);
  for (const [story, count] of Object.entries(tally).sort()) console.log(`${String(count).padStart(8)}  ${story}`);
}

function print(result: Awaited<ReturnType<typeof score>>) {
  const { kinds, sound, missed, asked, soundAsked, falseAlarms, unhedged, otherSums, suggestions } = result;
  console.table(kinds);
  for (const [group, title] of Object.entries(GROUPS) as [keyof typeof GROUPS, string][]) {
    console.log(`Among ${title}, of which ${sound[group]} are sound`);
    printTally("  faults asked about", asked[group]);
    printTally("  sound orders asked about", soundAsked[group]);
    printTally("  missed", missed[group]);
    printTally("  false alarms", falseAlarms[group]);
  }
  printTally("False alarms that do not say what to check", unhedged);
  printTally("Found with another sum at risk", otherSums);
  console.log(
    `Suggested links: ${suggestions.right} of ${suggestions.made} are right, of ${suggestions.possible} to find`,
  );
}

async function measure(seed: number, count: number) {
  const [db, sandbox] = await Promise.all([createDatabase(), startSandbox()]);
  const providers = {
    payments: new Map([["stripe", createStripe(sandbox.stripe)]]),
    suppliers: new Map([["hotelbeds", createHotelbeds(sandbox.hotelbeds)]]),
    defaultPayments: "stripe",
    defaultSupplier: "hotelbeds",
  };
  const installation = await openInstallation(db, "test");
  const engine = createEngine({ db, providers, installation, log: pino({ level: "silent" }) });
  await engine.start({ worker: false, schedule: false, jobs: [] });
  const month = { count, seed, now: Date.now() };
  try {
    for (const [save, hasOrders] of [
      [saveScanned, false],
      [saveImported, true],
    ] as const) {
      await save({ db }, month);
      // An order that looks sound can still have a question, so all are listed, as a running server would.
      await matchAll({ db, engine }, { listAtOnce: Infinity });
      console.log(`\nSeed ${seed}, ${count} orders, ${hasOrders ? "with" : "without"} the shop's orders`);
      print(await score(db, month, hasOrders));
    }
  } finally {
    await engine.stop();
    await Promise.all([sandbox.close(), db.drop()]);
  }
}

export async function run(seeds: number[], { orders }: { orders: number }) {
  const tearDown = await startCluster({ durable: false });
  try {
    for (const seed of seeds) await measure(seed, orders);
  } finally {
    await tearDown();
  }
}
