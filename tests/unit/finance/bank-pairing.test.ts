import { expect, test } from "vitest";
import type { Expected } from "../../../lib/features/finance/bank/expected";
import { type PairableLine, pairUp } from "../../../lib/features/finance/bank/pairing";

const due = (id: string, more = {}) =>
  ({
    id,
    amount: 100,
    currency: "EUR",
    references: [id],
    days: { from: "2027-01-04", to: "2027-01-08" },
    ...more,
  }) as Expected;

const line = (text: string, more = {}) => ({ text, day: "2027-01-05", amount: 100, currency: "EUR", ...more });

const [A, B] = [due("po_Alpha12"), due("po_Beta345")];

test.each<[string, object[], Expected[], string[]]>([
  [
    "a reference, however it is mangled",
    [line("STRIPE PO BETA3 45", { day: "2027-03-01" })],
    [A, B],
    ["0 po_Beta345 reference"],
  ],
  ["a longer number is another", [line("po_Alpha123", { day: "2027-03-01" })], [A], []],
  ["the only candidate", [line("")], [A], ["0 po_Alpha12 amount"]],
  ["two payouts for a line", [line("")], [A, B], []],
  ["two lines for a payout", [line(""), line("")], [A], []],
  [
    "a reference leaves one of each",
    [line(""), line("po_Alpha12")],
    [A, B],
    ["1 po_Alpha12 reference", "0 po_Beta345 amount"],
  ],
  ["a payout is paid once", [line("po_Alpha12"), line("po_Alpha12")], [A, B], ["0 po_Alpha12 reference"]],
  ["a reference with another amount waits for a person", [line("po_Alpha12", { amount: 90 }), line("")], [A], []],
  [
    "another day, currency or way",
    [line("", { day: "2027-01-09" }), line("", { currency: "GBP" }), line("", { amount: -100 })],
    [A],
    [],
  ],
  [
    "a reversal, and a line that a person unmatched",
    [line("", { reversal: true }), line(A.id, { rejected: [A.id] })],
    [A],
    [],
  ],
  [
    "parts, up to what is due",
    [60, 60, 40].map((amount) => line("INV-0012", { amount })),
    [due("INV-0012", { inParts: true })],
    ["0 INV-0012 reference", "2 INV-0012 reference"],
  ],
  [
    "a reference overrules an amount",
    [line("", { expectedId: A.id }), line(A.id)],
    [A],
    ["1 po_Alpha12 reference", "undo 0"],
  ],
  [
    "so does the payout that it names, arriving later",
    [line(B.id, { expectedId: A.id })],
    [A, B],
    ["0 po_Beta345 reference", "undo 0"],
  ],
])("%s", (_name, given, all, expected) => {
  const lines = given.map((one, id) => ({ id: String(id), rejected: [], expectedId: null, ...one }));
  const { pairs, overruled } = pairUp(lines as unknown as PairableLine[], all, new Map());
  const made = pairs.map(({ lineId, expected, by }) => `${lineId} ${expected.id} ${by}`);
  expect([...made, ...overruled.map((id) => `undo ${id}`)]).toEqual(expected);
});
