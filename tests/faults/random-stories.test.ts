import { expect, test } from "vitest";
import type { Cause } from "../../lib/orders/order";
import { TRANSITIONS } from "../../lib/orders/states";
import { BUGS } from "./search/bugs";
import { KINDS, MOST_FAULTS, Simulation, STARTS, startOf } from "./search/random-stories";
import { LONG, PART, PARTS, report, TIME_LIMIT_MS } from "./support/scale";

const SEED = Number(process.env.SEED ?? 1);
const ORDERS = LONG ? 1_000_000 : STARTS.length;

const COMMON_CASES: Cause[] = [
  "account_fault",
  "balance_unpaid",
  "booked_unpaid",
  "booking_changed",
  "booking_unknown",
  "capture_failed",
  "change_unknown",
  "charge_differs",
  "crash_loop",
  "dispute_lost",
  "disputed",
  "hold_left",
  "look_up_failing",
  "paid_unbooked",
  "payment_unknown",
  "provider_unreachable",
  "refund_failed",
  "refunded_elsewhere",
  "void_blocked",
];

const RARE_CASES: Cause[] = [
  "booked_after_void",
  "booking_cancelled",
  "booking_mismatch",
  "checkout_overdue",
  "fee_differs",
  "paid_twice",
  "refund_overdue",
  "refund_owed",
  "request_overdue",
  "result_overdue",
];

/** What a run of that many orders must meet. */
function troublesIn(orders: number) {
  const isLarge = orders >= 200_000;
  return {
    faults: Array.from({ length: MOST_FAULTS + 1 }, (_, count) => `${count}`),
    happenings: Object.keys(KINDS),
    answers: ["succeeded", "refused", "unknown", "unsent"],
    actions: ["check", "retry", "void", "cancel", "modify", "refund", "collect", "resolve"].concat(
      isLarge ? ["confirm", "accept"] : [],
    ),
    cases: COMMON_CASES.concat(isLarge ? RARE_CASES : []),
    endings: ["confirmed", "cancelled", "voided", "pending_reconciliation", "settled by an operator"],
  };
}

test.skipIf(process.env.ORDER)(
  "the decision keeps the promise in random stories of many faults, which meet every kind of trouble",
  () => {
    const [first, end] = [PART - 1, PART].map((part) => Math.floor((ORDERS * part) / PARTS)) as [number, number];
    const simulation = new Simulation(SEED);
    const broken: string[] = [];
    // A long run goes on, since it is dear to start again for each of a few faults.
    for (let number = first; number < end && broken.length < 10; number++) broken.push(...simulation.judge(number));

    const { counts, transitions } = simulation;
    report(`random stories, seed ${SEED}: orders ${first} to ${end - 1}, ${transitions.size} transitions`);
    for (const [heading, met] of Object.entries(counts))
      report(
        `  ${heading}: ${Object.entries(met)
          .map(([name, count]) => `${name} ${count}`)
          .sort()
          .join(", ")}`,
      );
    expect(broken).toEqual([]);
    const wanted = Object.entries(troublesIn(end - first));
    expect(wanted.flatMap(([heading, names]) => names.filter((name) => !counts[heading]?.[name]))).toEqual([]);
    const table = Object.entries(TRANSITIONS).flatMap(([from, targets]) => targets.map((to) => `${from} > ${to}`));
    expect(table).toEqual(expect.arrayContaining([...transitions]));
  },
  TIME_LIMIT_MS,
);

test.runIf(process.env.ORDER)("that one order keeps the promise", () => {
  const { story } = new Simulation(SEED).tell(Number(process.env.ORDER));
  process.stdout.write(`${story.join("\n")}\n`);
});

test("a story depends on its seed and its number, and on no story before it", () => {
  const numbers = [0, 1, 2, 3, 4].map((round) => round * STARTS.length);
  const storiesOf = (simulation: Simulation, order: number[]) =>
    order.map((number) => simulation.tell(number).story.slice(1));
  const stories = storiesOf(new Simulation(1), numbers);

  expect(storiesOf(new Simulation(1), numbers.toReversed()).reverse()).toEqual(stories);
  expect(storiesOf(new Simulation(2), numbers)).not.toEqual(stories);
});

test.runIf(PART === 1).each(Object.entries(BUGS))(
  "they catch %s, in a story that the real decision passes",
  (_, [decision, broken, starts]) => {
    const planted = new Simulation(1, decision);
    const shows = (number: number) =>
      starts.test(startOf(number).name) && planted.judge(number).some((text) => broken.test(text));
    let number = 0;
    while (number < 500_000 && !shows(number)) number++;

    expect(shows(number)).toBe(true);
    expect(new Simulation(1).judge(number)).toEqual([]);
  },
);
