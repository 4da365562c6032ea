import { expect, test } from "vitest";
import { TRANSITIONS } from "../../lib/model/states";
import { OPENINGS, search } from "./search/search";
import { SUPPLIERS } from "./search/world";
import { LONG, report, TIME_LIMIT_MS } from "./support/scale";

const FAULTS = LONG ? 3 : 2;

test(
  `the decision keeps the promise in every story of up to ${FAULTS} faults, which reach exactly the table's transitions`,
  () => {
    const results = Object.values(SUPPLIERS).flatMap((supplier) =>
      Object.values(OPENINGS).map((opening) => search(supplier, opening, FAULTS)),
    );
    const table = Object.entries(TRANSITIONS).flatMap(([from, targets]) => targets.map((to) => `${from} > ${to}`));

    expect(new Set(results.flatMap(({ transitions }) => [...transitions]))).toEqual(new Set(table));
    report(`search: ${results.reduce((sum, { stories }) => sum + stories, 0)} stories, ${table.length} transitions`);
  },
  TIME_LIMIT_MS,
);
