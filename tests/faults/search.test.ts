import { expect, test } from "vitest";
import { TRANSITIONS } from "../../lib/orders/states";
import { digestedDecision } from "./search/digest";
import {
  BY_EVENT,
  modelsOf,
  PAYERS,
  type Payer,
  pairingsOf,
  paymentsOf,
  SEARCHES,
  type Search,
} from "./search/pairings";
import { searchRestores, searchSaleRestores } from "./search/restores";
import { openingOf, SALES, type Sale } from "./search/sales";
import { OPENINGS, type Opening, search } from "./search/search";
import { HOUR, PAYMENTS, SUPPLIERS } from "./search/world";
import { isInPart, LONG, PARTS, report, TIME_LIMIT_MS } from "./support/scale";

/** The quick form gives these two faults and the rest one, so that each provider and each opening has its turn. */
const DEEPER: Search[] = [
  ["checkout", "card", "look-up with a window"],
  ["cancel", "card", "no look-up"],
  ["modify", "card", "look-up without a window"],
  ["checkout", "account", "replays"],
  ["checkout", "account", "look-up without a window"],
  ["checkout", "account", "no look-up"],
  ["checkout", BY_EVENT, "room by room"],
  ["cancel", BY_EVENT, "room by room"],
  ["a second capture", BY_EVENT, "replays"],
  ["checkout", "card with no replay or look-up", "no look-up"],
];

function faultsIn(one: Search) {
  const isDeeper = DEEPER.some((other) => other.join() === one.join());
  return (isDeeper ? 2 : 1) + (LONG ? 1 : 0);
}

function run(name: string, opening: Opening, by: Payer, traits: Search[2], faults: number) {
  const { decide, digest } = digestedDecision();
  // Each search starts at a part of its own, so that no part gets the same first fault of them all.
  let place = `${name}${by}${traits}`.length * 37;
  // Only the quick form's digests are compared.
  const decision = LONG ? undefined : decide;
  const result = search(modelsOf(by, traits), opening, by === "account", faults, decision, () => isInPart(place++));
  return { ...result, line: `${digest()} ${result.stories} stories: ${name}, by ${by}, ${traits}\n` };
}

/** Two of a sale's pairings, far apart in the list, which move along from one sale to the next. */
function turnOf(sale: Sale, index: number) {
  const all = pairingsOf(sale);
  const places = [index * 3, index * 3 + Math.floor(all.length / 2) + 1].map((place) => place % all.length);
  return all.filter((_, place) => places.includes(place));
}

test(
  "the decision keeps the promise in every story of a few faults, which reach exactly the table's transitions",
  async () => {
    const results = [
      ...SEARCHES.map((one) => run(one[0], OPENINGS[one[0]], one[1], one[2], faultsIn(one))),
      ...Object.entries<Sale>(SALES).flatMap(([name, sale], index) =>
        turnOf(sale, index).map(([by, traits]) => run(name, openingOf(sale), by, traits, 1)),
      ),
    ];
    const table = Object.entries(TRANSITIONS).flatMap(([from, targets]) => targets.map((to) => `${from} > ${to}`));
    const reached = new Set(results.flatMap(({ transitions }) => [...transitions]));

    if (PARTS === 1) expect(reached).toEqual(new Set(table));
    else expect(table).toEqual(expect.arrayContaining([...reached]));
    // A change that means to decide otherwise records that with --update. Any other must leave the file alone.
    if (!LONG) await expect(results.map(({ line }) => line).join("")).toMatchFileSnapshot("search/decisions.txt");
    report(`search: ${results.reduce((sum, { stories }) => sum + stories, 0)} stories, ${reached.size} transitions`);
  },
  TIME_LIMIT_MS,
);

test.runIf(LONG).each(Object.entries<Sale>(SALES).map(([name, sale], index) => [name, sale, index] as const))(
  "a sale keeps the promise through one fault at every pairing of providers, and through two at two: %s",
  (name, sale, index) => {
    const deeper = turnOf(sale, index).map((pairing) => pairing.join());
    const counts = pairingsOf(sale).map(
      ([by, traits]) => run(name, openingOf(sale), by, traits, deeper.includes([by, traits].join()) ? 2 : 1).stories,
    );

    expect(Math.max(...counts)).toBeGreaterThan(PARTS === 1 ? 100 : 0);
    report(`${name}: ${counts.reduce((sum, stories) => sum + stories)} stories`);
  },
  TIME_LIMIT_MS,
);

const RESTORED_SUPPLIERS = Object.entries({
  ...SUPPLIERS,
  "replays for a day": { ...SUPPLIERS.replays, replayMs: 24 * HOUR },
  "replays with no look-up": { ...SUPPLIERS.replays, canFind: false, visibilityMs: null },
});

const RESTORES = RESTORED_SUPPLIERS.flatMap(([name, supplier], index) =>
  // The quick form gives each supplier one of the other payment providers.
  PAYERS.filter((by, at) => LONG || by === "card" || by === "account" || at === 1 + (index % 3)).map(
    (by) => [name, by, supplier] as const,
  ),
);

test.each(RESTORES.filter((_, index) => isInPart(index)))(
  "no restore books, charges or refunds twice (supplier: %s; paid by %s)",
  (name, by, supplier) => {
    const stories = searchRestores({ supplier, payments: paymentsOf(by) }, by === "account", LONG ? 1 : 6);

    expect(stories).toBeGreaterThan(100);
    report(`restores, ${name}, by ${by}: ${stories} stories`);
  },
  TIME_LIMIT_MS,
);

const SALE_RESTORES = RESTORED_SUPPLIERS.flatMap(([name, supplier], index) =>
  // The quick form gives each supplier one payment provider.
  Object.entries(PAYMENTS)
    .filter((_, at) => LONG || at === index % 4)
    .map(([by, payments]) => [name, by, { supplier, payments }] as const),
);

test.each(SALE_RESTORES.filter((_, index) => isInPart(RESTORES.length + index)))(
  "no restore repeats a balance, a top-up or a booking at a moved price (supplier: %s; paid by %s)",
  (name, by, models) => {
    const stories = searchSaleRestores(models, LONG ? 1 : 4);

    expect(stories).toBeGreaterThan(20);
    report(`restores of sales, ${name}, by ${by}: ${stories} stories`);
  },
  TIME_LIMIT_MS,
);
