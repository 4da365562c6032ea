import { expect, test } from "vitest";
import { TRANSITIONS } from "../../lib/orders/states";
import { digestedDecision } from "./search/digest";
import { searchRestores, searchSaleRestores } from "./search/restores";
import { openingOf, SALES, type Sale } from "./search/sales";
import { OPENINGS, type Opening, search } from "./search/search";
import { HOUR, PAYMENTS, SUPPLIERS } from "./search/world";
import { LONG, report, TIME_LIMIT_MS } from "./support/scale";

type Payer = keyof typeof PAYMENTS | "account";
type Search = [opening: keyof typeof OPENINGS, by: Payer, supplier: keyof typeof SUPPLIERS];

const PAYERS = [...Object.keys(PAYMENTS), "account"] as Payer[];
const BY_EVENT = "card with results by event";

function openingsOf(by: Payer, supplier: Search[2]): Search[0][] {
  return [
    ...(["checkout", "cancel"] as const),
    ...(SUPPLIERS[supplier].canModify ? (["modify"] as const) : []),
    ...(by === "account" || by === "card" ? [] : (["3-D Secure", "a void of an unanswered capture"] as const)),
    ...(by === BY_EVENT ? (["a second capture"] as const) : []),
  ];
}

const SEARCHES = (Object.keys(SUPPLIERS) as Search[2][]).flatMap((supplier) =>
  PAYERS.flatMap((by) => openingsOf(by, supplier).map((opening): Search => [opening, by, supplier])),
);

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

const paymentsOf = (by: Payer) => PAYMENTS[by === "account" ? "card" : by];
const modelsOf = (by: Payer, traits: Search[2]) => ({ supplier: SUPPLIERS[traits], payments: paymentsOf(by) });

function run(name: string, opening: Opening, by: Payer, traits: Search[2], faults: number) {
  const { decide, digest } = digestedDecision();
  const result = search(modelsOf(by, traits), opening, by === "account", faults, decide);
  return { ...result, line: `${digest()} ${result.stories} stories: ${name}, by ${by}, ${traits}\n` };
}

function pairingsOf({ suits = () => true }: Sale) {
  return PAYERS.flatMap((by) => (Object.keys(SUPPLIERS) as Search[2][]).map((traits) => [by, traits] as const)).filter(
    ([by, traits]) => suits(modelsOf(by, traits), by === "account"),
  );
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

    expect(new Set(results.flatMap(({ transitions }) => [...transitions]))).toEqual(new Set(table));
    // A change that means to decide otherwise records that with --update. Any other must leave the file alone.
    if (!LONG) await expect(results.map(({ line }) => line).join("")).toMatchFileSnapshot("search/decisions.txt");
    report(`search: ${results.reduce((sum, { stories }) => sum + stories, 0)} stories, ${table.length} transitions`);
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

    expect(Math.max(...counts)).toBeGreaterThan(100);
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

test.each(RESTORES)(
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

test.each(SALE_RESTORES)(
  "no restore repeats a balance, a top-up or a booking at a moved price (supplier: %s; paid by %s)",
  (name, by, models) => {
    const stories = searchSaleRestores(models, LONG ? 1 : 4);

    expect(stories).toBeGreaterThan(20);
    report(`restores of sales, ${name}, by ${by}: ${stories} stories`);
  },
  TIME_LIMIT_MS,
);
