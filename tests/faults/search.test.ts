import { expect, test } from "vitest";
import { TRANSITIONS } from "../../lib/model/states";
import { OPENINGS, search } from "./search/search";
import { SUPPLIERS } from "./search/world";

const FAULTS = 2;

test(`the decision keeps the promise in every story of up to ${FAULTS} faults, and they reach exactly the table's transitions`, () => {
  const reached = Object.values(SUPPLIERS).flatMap((supplier) =>
    Object.values(OPENINGS).flatMap((opening) => [...search(supplier, opening, FAULTS).transitions]),
  );
  const table = Object.entries(TRANSITIONS).flatMap(([from, targets]) => targets.map((to) => `${from} > ${to}`));
  expect(new Set(reached)).toEqual(new Set(table));
});
