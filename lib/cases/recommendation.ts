import type { Circumstances } from "../model/change";
import {
  bookingDoubt,
  extraBookings,
  isBooked,
  isHeld,
  isProvenAbsent,
  isReplayable,
  refundable,
  refundOwed,
  trustworthyFrom,
} from "../model/knowledge";
import { formatMoney } from "../model/money";
import { offerFor, resolutionsFor } from "../model/offers";
import type { Action, Cause, OpenCase, Order } from "../model/order";
import { providerLabel } from "../model/wording";
import { isOverride, isRaisedByPeople } from "./approvals-rule";

/** The one thing to do next. The action's offer says what it does to the money and the room. */
export interface Recommendation {
  /** The case that it answers. */
  cause: Cause;
  /** Always one that is on offer. Null means wait. */
  action: Action | null;
  /** It quotes no guest and no provider's message, so every role may read it. */
  why: string;
  /** Taking it would go ahead on an unknown outcome. */
  override: boolean;
  /** When waiting will have given a certain answer. */
  until: number | null;
}

interface Advice {
  action: Action | null;
  why: string;
  until?: number;
}

interface Situation {
  order: Order;
  circumstances: Circumstances;
  open: OpenCase;
  supplier: string;
  payments: string;
}

/** Best first. The first that is on offer is recommended. */
type Adviser = (situation: Situation) => Advice[];

const advise = (action: Action | null, why: string): Advice => ({ action, why });

const AUTOMATIC = advise(null, "Onceover is still trying by itself, and this will need a person only if that fails.");

function unknownBooking({ order, circumstances, open, supplier }: Situation): Advice[] {
  const { sighting, task } = order.progress;
  const doubt = bookingDoubt(order);
  const from = doubt && trustworthyFrom(doubt.deadline, circumstances);
  if (from && from >= circumstances.now) {
    const why = `${supplier} can show a booking late, so "not found" means nothing yet. Onceover keeps looking.`;
    return [{ action: null, why, until: from }];
  }
  if (task && isReplayable(task, circumstances))
    return [open.needsPerson ? advise("retry", `${supplier} answers a repeat with the first result.`) : AUTOMATIC];
  const unpaid = advise("void", `${supplier} shows no booking, and the hold has lapsed, so one could not be paid for.`);
  if (isProvenAbsent(order, circumstances))
    return [advise("retry", `${supplier} has no booking, and it is too late for one to appear.`), unpaid];
  const phone = "If it has the booking, confirm with the number that it gives. If not, void the order.";
  if (!circumstances.supplier.canFind) return [advise("confirm", `${supplier} has no look-up, so phone it. ${phone}`)];
  if (!sighting?.bookings || from)
    return [advise("check", `A failed look-up is not a "not found". If it keeps failing, phone ${supplier}. ${phone}`)];
  const why = `${supplier} shows no booking. How late it can show one is not known, so accepting that is your call.`;
  return [advise("retry", why), unpaid];
}

function mismatch({ order, supplier }: Situation): Advice[] {
  if (order.progress.task?.step === "book" && extraBookings(order).length > 0) {
    const why = `${supplier}'s booking is not the one that was ordered. Confirm it only if you accept the difference.`;
    return [advise("void", why)];
  }
  return [advise("void", `${supplier} no longer has the booking, so the guest must not be charged.`)];
}

function bookedUnpaid({ order }: Situation): Advice[] {
  if (isHeld(order)) return [advise("retry", "The room is booked and the money is still on hold.")];
  const why = "The card can no longer be charged. Record another payment or a write-off, or void to cancel the room.";
  return [advise("resolve", why)];
}

function extraBooking({ order, supplier }: Situation): Advice[] {
  if (order.progress.task?.step === "book")
    return [advise("confirm", "Confirm the booking to keep. The other can then be cancelled from this page.")];
  const why = isBooked(order)
    ? "The guest needs only one booking, and the other will be billed unless it is cancelled."
    : "Nobody has paid for this booking, and it will be billed unless it is cancelled.";
  return [advise("cancel_extra", why), advise("resolve", `Cancel it with ${supplier} directly, then record that.`)];
}

function stuckStep({ order, open }: Situation): Advice[] {
  const { task } = order.progress;
  if (!open.needsPerson) return [AUTOMATIC];
  const provider = providerLabel(open.provider);
  if (task?.setback?.replayed)
    return [advise("retry", `${provider} replays a stored error for this key, so only a new key can get further.`)];
  if (task?.doubt && task.step !== "capture")
    return [advise("check", `Only ${provider} knows what happened, and its answer settles this.`)];
  return [advise("retry", `The step has not gone through at ${provider}, and repeating it is safe.`)];
}

const ADVISERS: Partial<Record<Cause, Adviser>> = {
  booking_unknown: unknownBooking,
  payment_unknown: stuckStep,
  provider_unreachable: stuckStep,
  booked_unpaid: bookedUnpaid,
  booking_mismatch: mismatch,
  duplicate_booking: extraBooking,
  booked_after_void: extraBooking,
  void_blocked: (situation) =>
    situation.order.progress.task?.refusal
      ? [
          advise("resolve", `${situation.supplier} refused to cancel. Settle it with them, then record how.`),
          ...stuckStep(situation),
        ]
      : stuckStep(situation),
  paid_unbooked: ({ order }) => [
    advise("refund", `The guest has paid ${formatMoney(refundable(order))} and has no room.`),
    advise("resolve", "The guest has paid and has no room, but a refund cannot be sent from here."),
  ],
  change_unknown: ({ open, supplier }) => [
    open.needsPerson
      ? advise("resolve", `Ask ${supplier} whether it made the change, then record its answer.`)
      : AUTOMATIC,
  ],
  refund_failed: ({ order }) => [
    advise(
      "refund",
      `The guest is still owed ${formatMoney(refundOwed(order))}. A new refund replaces the failed one.`,
    ),
    advise("resolve", "The guest is still owed money, but a refund cannot be sent from here."),
  ],
  disputed: ({ payments }) => [
    advise("resolve", `Answer the dispute in ${payments}'s dashboard, then record how it ended.`),
  ],
  escalated: () => [advise("resolve", "Support asked for a person to look. Close this once they have their answer.")],
  probable_duplicate: () => [
    advise("resolve", "Ask the guest whether they meant to book twice. If not, cancel one order first."),
  ],
};

const BY_HAND = advise("resolve", "Onceover cannot settle this by itself. Settle it, then record how.");
const ASK_AGAIN = advise("check", "Nothing else is safe on what is known now. Ask both providers again.");

/** What people raise is about the order's other cases, so those are answered first. */
function rank({ cause, needsPerson }: OpenCase): number {
  if (isRaisedByPeople(cause)) return 2;
  return needsPerson ? 0 : 1;
}

/** For the given case, or else the order's most pressing one. Null when there is none. */
export function recommend(order: Order, circumstances: Circumstances, cause?: Cause): Recommendation | null {
  const [open] = order.progress.cases
    .filter((one) => cause === undefined || one.cause === cause)
    .toSorted((left, right) => rank(left) - rank(right));
  if (!open) return null;
  const supplier = providerLabel(circumstances.supplier.name);
  const situation = { order, circumstances, open, supplier, payments: providerLabel(circumstances.payments.name) };
  const isOnOffer = ({ action }: Advice): boolean =>
    action === "resolve"
      ? resolutionsFor(order, open.cause).length > 0
      : action === null || offerFor(action, order, circumstances).available;
  const { action, why, until } = (ADVISERS[open.cause]?.(situation) ?? [BY_HAND]).find(isOnOffer) ?? ASK_AGAIN;
  const override = action !== null && !isRaisedByPeople(open.cause) && isOverride(action, order, circumstances);
  return { cause: open.cause, action, why, override, until: until ?? null };
}
