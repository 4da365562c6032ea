import { z } from "zod";
import { isChargedBack, refundable } from "../balance";
import { accept } from "../decision/agreed";
import type { Draft } from "../decision/draft";
import { acceptable, dueToGuest, pendingFeeText } from "../differences";
import { isHeld, openCase } from "../knowledge";
import { excessOver, formatMoney } from "../money";
import { CAUSES, type Cause, type CommandResult, type Order } from "../order";
import { upFrontOf } from "../payments/payments";
import { largestAtRisk, unlessZero } from "../stakes";
import {
  type ActionDefinition,
  type CommandOf,
  caseText,
  done,
  ENDS_THE_ORDER,
  type Offer,
  off,
  on,
  rejectUnlessOffered,
} from "./definition";

const schema = z.object({ action: z.literal("accept"), cause: z.enum(CAUSES) });
type Schema = typeof schema;

/** Agrees to what a provider says, in one case's differences. */
export const acceptAction: ActionDefinition<Schema> = {
  schema,
  offer,
  stake: ({ cause }, order) => unlessZero(largestAtRisk(acceptable(order, cause))),
  approvalText: ({ cause }, order) => `accept ${caseText(cause, openCase(order, cause)?.atRisk)}`,
  facts: ({ cause }) => ({ cause }),
  perform,
  stopsForNews: true,
};

function offer(order: Order): Offer {
  const all = acceptable(order);
  const [first] = all;
  if (!first) return off("No provider shows anything to accept.");
  if (order.progress.amendment) return off("A change to the booking is under way.");
  const isLoss = first.side === "payments" || first.cause === "fee_differs";
  const label = isLoss
    ? `Accept the loss of ${formatMoney(first.atRisk)}`
    : first.field === "status"
      ? "Accept the cancellation"
      : "Accept the change";
  return on(label, [...all.map(({ text }) => text), acceptanceEffect(order, first.cause)].join(" "));
}

const COST_OF_A_CHANGE = "A higher cost is our loss, and fewer rooms or nights are owed back to the guest.";

function acceptanceEffect(order: Order, cause: Cause): string {
  switch (cause) {
    case "booking_mismatch":
      return `The order takes the booking as the supplier has it${isHeld(order) ? `, and captures ${formatMoney(upFrontOf(order.terms))}` : ""}. ${COST_OF_A_CHANGE}`;
    case "booking_changed":
      return `The order takes the booking as the supplier has it. ${COST_OF_A_CHANGE}`;
    case "paid_unbooked":
      return `${ENDS_THE_ORDER} ${refundToFollow(order)}`;
    case "fee_waived":
      return "The guest is then owed their share of the difference.";
    case "booking_cancelled":
      return ENDS_THE_ORDER;
    default:
      return "The amount is recorded as our loss. No money moves.";
  }
}

/** The guest bears the supplier's fee, as in any cancellation, unless a person refunds more. */
function refundToFollow(order: Order): string {
  const [due, paid] = [dueToGuest(order), refundable(order)];
  const less = isChargedBack(order) ? ", less any that the dispute gives them" : "";
  if (due.amount === paid.amount) return `The guest is then owed ${formatMoney(due)}${less}.`;
  const bears = `The guest bears ${formatMoney(excessOver(paid, due))}`;
  return `${pendingFeeText(order)} ${bears}, and is owed ${due.amount > 0 ? formatMoney(due) + less : "nothing"}.`;
}

function perform(draft: Draft, { cause }: CommandOf<Schema>): CommandResult | null {
  const { order, progress } = draft;
  const accepted = acceptable(order, cause);
  if (accepted.length === 0) return done("The check settled it, so there was nothing left to accept.");
  const rejection = rejectUnlessOffered(draft, offer);
  if (rejection) return rejection;
  accept(draft, accepted);
  if (cause === "booking_mismatch") progress.voidStopped = undefined;
  if (progress.task) progress.task.notBefore = 0;
  return null;
}
