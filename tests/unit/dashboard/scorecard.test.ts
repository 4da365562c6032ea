import { expect, test } from "vitest";
import { formatShare, formatStep } from "../../../components/overview/scorecard-wording";
import { type OrderRecords, pointsOf } from "../../../lib/features/overview/points";
import type { Cause } from "../../../lib/orders/order";

const aCase = (cause: Cause, from: number, until: number | null, provider = "inn") => ({
  cause,
  provider,
  openedAt: from * 1000,
  closedAt: until === null ? null : until * 1000,
});

const CALM: OrderRecords = {
  ...{ placedAt: 0, watched: false, supplier: "inn", card: "pay" },
  ...{ cases: [], actions: [], bookCalls: ["succeeded"], moves: [] },
};

const RECOVERED: Partial<OrderRecords> = {
  bookCalls: ["unknown"],
  moves: [
    { at: 1000, to: "pending_reconciliation", step: "book" },
    { at: 2000, to: "supplier_booked", step: null },
  ],
};

const pointsAt = (provider: string, records: Partial<OrderRecords>, booksTwice = true) =>
  pointsOf({ ...CALM, ...records }, booksTwice)
    .filter((point) => point.provider === provider)
    .map(({ figure }) => figure)
    .join(" ");

const unknown = aCase("booking_unknown", 0, 30);

test.each<[string, Partial<OrderRecords>, string]>([
  ["a dispute is not stuck", { cases: [aCase("disputed", 0, null)] }, ""],
  ["a case that became another is not settled", { cases: [unknown, aCase("booked_after_void", 30, null)] }, "open"],
  ["a later dispute does not unsettle it", { cases: [unknown, aCase("disputed", 99, null)] }, "alone step1"],
  ["nor does a query on its bill", { cases: [unknown, aCase("billed_twice", 9, null)] }, "alone step1"],
  ["the calm between two spells is not counted", { cases: [unknown, aCase("refund_failed", 900, 930)] }, "alone step2"],
  ["a check is help", { cases: [unknown], actions: [{ at: 30_000, action: "check" }] }, "helped step1"],
  ["a later refund is not", { cases: [unknown], actions: [{ at: 31_000, action: "refund" }] }, "alone step1"],
  ["a booking that was found prevents a double", RECOVERED, "alone step0 prevented"],
  ["unless it was sent again", { ...RECOVERED, bookCalls: ["unknown", "succeeded"] }, "alone step0"],
  ["or a person confirmed it", { ...RECOVERED, actions: [{ at: 2000, action: "confirm" }] }, "helped step0"],
  ["or there were two", { ...RECOVERED, cases: [aCase("duplicate_booking", 50, null)] }, "alone step0 found"],
  ["a double whose case reopens is one", { cases: [aCase("paid_twice", 0, 1), aCase("paid_twice", 2, 3)] }, "found"],
  ["a likeness is only suspected", { cases: [aCase("probable_duplicate", 0, null)] }, "suspected"],
  ["another checkout's is apart", { watched: true, cases: [unknown, aCase("charged_twice", 0, 1)] }, "foundWatched"],
])("%s", (_, records, figures) => expect(pointsAt("", records)).toBe(figures));

test("no double is prevented at a supplier that would have replayed or refused a repeat", () => {
  expect(pointsAt("inn", RECOVERED, false)).toBe("alone step0");
});

test("an order is stuck at its step's provider, unless its case names another", () => {
  const moves = [{ at: 0, to: "pending_reconciliation", step: "capture" } as const];
  const cases = [aCase("provider_unreachable", 0, null)];
  expect([pointsAt("pay", { moves }), pointsAt("inn", { moves })]).toEqual(["open", ""]);
  expect([pointsAt("pay", { moves, cases }), pointsAt("inn", { moves, cases })]).toEqual(["", "open"]);
});

test("a share is never rounded to none or all, and a time is only a bound", () => {
  const shares = [0, 1, 3333, 9999, 10_000].map((part) => formatShare(part, 10_000));
  expect([...shares, formatShare(0, 0)]).toEqual(["0%", "<0.1%", "33.3%", ">99.9%", "100%", "–"]);
  expect([0, 4, 13, 19].map(formatStep)).toEqual(["within 10 s", "within 5 min", "within 1 day", "in over 30 days"]);
});
