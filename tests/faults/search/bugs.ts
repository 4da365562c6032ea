import type { Change, DecisionContext, Fact } from "../../../lib/orders/change";
import { decide } from "../../../lib/orders/decision/decide";
import type { Order } from "../../../lib/orders/order";
import { REFUSAL } from "./world";

/** Bugs planted around the real decision, each with the check that must catch it and the starts that can show it soonest. */

type Bug = [decision: typeof decide, broken: RegExp, starts: RegExp];

const hearing =
  (alter: (fact: Fact) => Fact | null): typeof decide =>
  (order, fact, context) => {
    const heard = alter(fact);
    return heard && decide(order, heard, context);
  };

const altering =
  (alter: (change: Change, fact: Fact, context: DecisionContext) => Partial<Order> | null): typeof decide =>
  (order, fact, context) => {
    const change = decide(order, fact, context);
    return change && { ...change, order: { ...change.order, ...alter(change, fact, context) } };
  };

const answerIn = (fact: Fact) => (fact.type === "answered" ? fact.answer : null);

export const BUGS: Record<string, Bug> = {
  "an unknown outcome taken as a refusal": [
    hearing((fact) =>
      fact.type === "answered" && fact.answer.outcome === "unknown" ? { ...fact, answer: REFUSAL } : fact,
    ),
    /^A live booking belongs to no order/,
    /^checkout, by account/,
  ],
  "a look-up that is trusted at once": [
    (order, fact, context) =>
      decide(order, fact, { ...context, supplier: { ...context.supplier, visibilityMs: -60_000 } }),
    /^Two live bookings/,
    /^checkout, by account, look-up/,
  ],
  "a failure after a success that is not heard": [
    hearing((fact) =>
      fact.type === "payment_report" && "result" in fact.report && fact.report.result === "reversed" ? null : fact,
    ),
    /^(Not charged, but|An event that came again)/,
    /^(checkout|cancel|modify).*by event/,
  ],
  "a booking that is not looked up before the stay": [
    altering(({ order }) => (order.state === "confirmed" && !order.progress.task ? { dueAt: null } : null)),
    /^The booking is not as agreed/,
    /^(checkout|modify), by account/,
  ],
  "a pause as long as the provider asks": [
    altering(({ call }, fact, { now }) => {
      const answer = answerIn(fact);
      return !call && answer?.outcome === "unsent" && answer.retryAfterMs ? { dueAt: now + answer.retryAfterMs } : null;
    }),
    /^A step waits for too long/,
    /^checkout/,
  ],
  "a halted order with no case": [
    altering(({ order: { progress } }) => ({
      progress: { ...progress, cases: progress.cases.filter(({ cause }) => cause !== "crash_loop") },
    })),
    /^A halted order has no case/,
    /^checkout/,
  ],
  "a refund whose outcome is unknown sent again under a new key": [
    altering(({ call, order: { progress } }) => {
      if (call?.step !== "refund" || !progress.task?.unknownOutcome) return null;
      return { progress: { ...progress, pendingCall: { ...call, key: `${call.key}-${call.seq}` } } };
    }),
    /^(A refund that nobody asked for|Our record of the money)/,
    /^a refund over two.*by event/,
  ],
};
