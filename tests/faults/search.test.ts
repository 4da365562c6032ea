import { expect, test } from "vitest";
import { TRANSITIONS } from "../../lib/model/states";
import { searchRestores } from "./search/restores";
import { OPENINGS, search } from "./search/search";
import { HOUR, SUPPLIERS } from "./search/world";
import { LONG, report, TIME_LIMIT_MS } from "./support/scale";

const FAULTS = LONG ? 3 : 2;

test(
  `the decision keeps the promise in every story of up to ${FAULTS} faults, which reach exactly the table's transitions`,
  () => {
    const results = Object.values(SUPPLIERS).flatMap((supplier) =>
      Object.values(OPENINGS).flatMap((opening) =>
        [false, true].map((onAccount) => search(supplier, opening, onAccount, FAULTS)),
      ),
    );
    const table = Object.entries(TRANSITIONS).flatMap(([from, targets]) => targets.map((to) => `${from} > ${to}`));

    expect(new Set(results.flatMap(({ transitions }) => [...transitions]))).toEqual(new Set(table));
    report(`search: ${results.reduce((sum, { stories }) => sum + stories, 0)} stories, ${table.length} transitions`);
  },
  TIME_LIMIT_MS,
);

const RESTORED_SUPPLIERS = Object.entries({
  ...SUPPLIERS,
  "replays for a day": { ...SUPPLIERS.replays, replayMs: 24 * HOUR },
  "replays with no look-up": { ...SUPPLIERS.replays, canFind: false, visibilityMs: null },
});

test.each(
  RESTORED_SUPPLIERS.flatMap(([name, supplier]) => ["card", "account"].map((by) => [name, by, supplier] as const)),
)(
  "no restore books, charges or refunds twice (supplier: %s; paid by %s)",
  (name, by, supplier) => {
    const stories = searchRestores(supplier, by === "account", LONG ? 1 : 4);

    expect(stories).toBeGreaterThan(100);
    report(`restores, ${name}, by ${by}: ${stories} stories`);
  },
  TIME_LIMIT_MS,
);
