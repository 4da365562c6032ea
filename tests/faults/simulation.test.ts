import { expect, test } from "vitest";
import { BUGS } from "./simulation/bugs";
import { simulate } from "./simulation/simulate";
import type { Storm } from "./simulation/subject";
import { isInPart, LONG, report, TIME_LIMIT_MS } from "./support/scale";

const ORDERS = LONG ? 2000 : 110;
const SEEDS = process.env.SEED
  ? [Number(process.env.SEED)]
  : Array.from({ length: LONG ? 42 : 2 }, (_, index) => index + 2).filter(isInPart);

async function runSeeds(seeds: number[], orders: number, storm: Storm = {}) {
  const totals = new Map<string, number>();
  for (const seed of seeds) {
    const { violations, stories, counts } = await simulate(seed, orders, storm);
    // A long run goes on, since it is dear to start again for each of a few faults.
    expect.soft(violations, [`SEED=${seed}`, ...stories].join("\n\n")).toEqual([]);
    for (const [name, count] of Object.entries(counts)) totals.set(name, (totals.get(name) ?? 0) + count);
    report(`seed ${seed}: ${orders} orders`);
  }
  expect([...totals].filter(([, count]) => !count)).toEqual([]);
  const met = [...totals].map(([name, count]) => `${count} ${name}`);
  report(`simulation: ${seeds.length * orders} orders, ${met.join(", ")}`);
}

test(
  "every simulated order keeps the promise, and ends at rest or with a case",
  () => runSeeds(SEEDS, ORDERS),
  TIME_LIMIT_MS,
);

// Their quick form is the simulation in pages.test.ts.
test.runIf(LONG)(
  "so does every order that an agency sells",
  () => runSeeds(SEEDS, 400, { isOfAgency: true }),
  TIME_LIMIT_MS,
);

test(
  "a seed reproduces its run, and another seed does not",
  async () => {
    const [first, again, other] = [await simulate(1, 20), await simulate(1, 20), await simulate(4, 20)];
    expect(again.trace).toBe(first.trace);
    expect(other.trace).not.toBe(first.trace);
  },
  TIME_LIMIT_MS,
);

/** Many bugs show in the same world, which the real engine need pass only once. */
const passed = new Set<string>();

test.each(Object.entries(BUGS))(
  "the checker catches %s, where the real engine passes",
  async (_, [bug, broken, trouble, first = { seed: 1 }]) => {
    const storm = { secondShare: 0, ...trouble };
    let { seed, orders = 4 } = first;
    let { violations } = await simulate(seed, orders, storm, bug);
    // More worlds, until one shows it. Seeds that three divides have no window to misjudge, so they are passed over.
    while (seed < first.seed + 90 && !violations.some((line) => broken.test(line))) {
      [seed, orders] = [seed + 3, 20];
      ({ violations } = await simulate(seed, orders, storm, bug));
    }
    expect(violations).toContainEqual(expect.stringMatching(broken));
    const world = JSON.stringify([seed, orders, storm]);
    if (!passed.has(world)) expect((await simulate(seed, orders, storm)).violations).toEqual([]);
    passed.add(world);
  },
  TIME_LIMIT_MS,
);
