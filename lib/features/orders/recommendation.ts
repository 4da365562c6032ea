import type { Action } from "../../orders/actions/index";
import { isOverride, offerFor } from "../../orders/actions/index";
import { isRaisedByPeople, resolutionsFor } from "../../orders/actions/resolve";
import { refundable } from "../../orders/balance";
import type { DecisionContext } from "../../orders/change";
import { isHalted } from "../../orders/decision/interruptions";
import { acceptable, dueToGuest } from "../../orders/differences";
import { formatMoney } from "../../orders/money";
import type { Cause, OpenCase, Order } from "../../orders/order";
import { providerLabel } from "../../orders/wording";
import { type Advisers, advise, byHand, type Situation } from "./advice/advice";
import { BOOKING_ADVICE } from "./advice/booking";
import { OWED_ADVICE } from "./advice/owed";
import { RAISED_ADVICE } from "./advice/raised";
import { HALTED, STUCK_ADVICE } from "./advice/stuck";
import { UNPAID_ADVICE } from "./advice/unpaid";
import { watchedAdvice } from "./advice/watched";

/** The one thing to do next. The action's offer says what it does to the money and the room. */
export interface Recommendation {
  /** The case that it answers. */
  cause: Cause;
  /** Always one that is on offer. Null means wait, or do what `title` says somewhere else. */
  action: Action | null;
  /** The choice itself, with its amount. */
  title: string;
  /** The other side of that choice, if it is on offer too. */
  or: Action | null;
  /** It quotes no guest and no provider's message, so every role may read it. */
  why: string;
  /** Taking it would go ahead on an unknown outcome. */
  override: boolean;
  /** When there will be more to go on. */
  until: number | null;
}

const ADVISERS: Advisers = { ...BOOKING_ADVICE, ...STUCK_ADVICE, ...UNPAID_ADVICE, ...OWED_ADVICE, ...RAISED_ADVICE };

const ASK_AGAIN = advise("check", "Nothing else is safe on what is known now. Check again.");

/** What people raise is about the order's other cases, so those are answered first. */
function rank({ cause, needsPerson }: OpenCase): number {
  if (isRaisedByPeople(cause)) return 2;
  return needsPerson ? 0 : 1;
}

function isOnOffer(action: Action | null | undefined, { order, context, open }: Situation): boolean {
  if (!action) return true;
  if (action === "resolve") return resolutionsFor(order, open.cause).length > 0;
  if (action === "accept" && acceptable(order)[0]?.cause !== open.cause) return false;
  return offerFor(action, order, context).available;
}

/** As the dialog's button will word it. */
function titleOf(action: Action | null, { order, context, open, atRisk }: Situation): string {
  const offer = action && offerFor(action, order, context);
  if (!offer?.available) return "Wait";
  if (action === "refund") {
    const due = dueToGuest(order);
    return due.amount > 0 ? `Refund ${formatMoney(due)}` : `Refund up to ${formatMoney(refundable(order))}`;
  }
  const lacksAmount = action === "accept" && open.atRisk.amount > 0 && !offer.label.includes(atRisk);
  return lacksAmount ? `${offer.label}, with ${atRisk} at stake` : offer.label;
}

/** For the given case, or else the order's most pressing one. Null when there is none. */
export function recommend(
  order: Order,
  context: DecisionContext,
  cause?: Cause,
  mayRepair = false,
): Recommendation | null {
  const [open] = order.progress.cases
    .filter((one) => cause === undefined || one.cause === cause)
    .toSorted((left, right) => rank(left) - rank(right));
  if (!open) return null;
  const [supplier = "", payments = ""] = [context.supplier.name, context.payments.name].map(providerLabel);
  const situation = { order, context, open, supplier, payments, atRisk: formatMoney(open.atRisk) };
  const adviser = ADVISERS[open.cause];
  const all = order.watch ? watchedAdvice(situation, order.watch, mayRepair, adviser) : adviser?.(situation);
  const advice =
    (isHalted(order) ? [HALTED] : (all ?? [byHand(situation)])).find(({ action }) => isOnOffer(action, situation)) ??
    ASK_AGAIN;
  const { action, or, why, until = null } = advice;
  return {
    ...{ cause: open.cause, action, why, until },
    title: advice.title ?? titleOf(action, situation),
    or: or && isOnOffer(or, situation) ? or : null,
    override: action !== null && !isRaisedByPeople(open.cause) && isOverride(action, order, context),
  };
}

/** A watched order's faults are put right one by one, so each has its own. Any other order has one next step. */
export function recommendAll(order: Order, context: DecisionContext, mayRepair: boolean): Recommendation[] {
  const causes = order.progress.cases.toSorted((left, right) => rank(left) - rank(right)).map(({ cause }) => cause);
  return causes
    .slice(0, order.watch ? undefined : 1)
    .flatMap((cause) => recommend(order, context, cause, mayRepair) ?? []);
}
