import { expect, test } from "vitest";
import { TRANSITIONS } from "../../lib/orders/states";
import { digestedDecision } from "./search/digest";
import { searchRestores } from "./search/restores";
import { type OPENINGS, search } from "./search/search";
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

test(
  "the decision keeps the promise in every story of a few faults, which reach exactly the table's transitions",
  async () => {
    const results = SEARCHES.map((one) => {
      const [opening, by, traits] = one;
      const { decide, digest } = digestedDecision();
      const models = { supplier: SUPPLIERS[traits], payments: paymentsOf(by) };
      const result = search(models, opening, by === "account", faultsIn(one), decide);
      return { ...result, line: `${digest()} ${result.stories} stories: ${opening}, by ${by}, ${traits}\n` };
    });
    const table = Object.entries(TRANSITIONS).flatMap(([from, targets]) => targets.map((to) => `${from} > ${to}`));

    expect(new Set(results.flatMap(({ transitions }) => [...transitions]))).toEqual(new Set(table));
    // A change that means to decide otherwise records that with --update. Any other must leave the file alone.
    if (!LONG) await expect(results.map(({ line }) => line).join("")).toMatchFileSnapshot("search/decisions.txt");
    report(`search: ${results.reduce((sum, { stories }) => sum + stories, 0)} stories, ${table.length} transitions`);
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
