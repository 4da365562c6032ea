import { owedToGuest } from "../../../orders/balance";
import { dueToGuest, ownFee } from "../../../orders/differences";
import { isBookingGone } from "../../../orders/knowledge";
import { furtherPayments } from "../../../orders/payments/payments";
import { type Advice, type Adviser, type Advisers, accepting, advise, resolving, type Situation } from "./advice";

/** For money that goes back to the guest, or that a fee or a dispute has taken. */

function owedMoney(why: string): Adviser {
  return ({ order, atRisk }) => [
    ...(owedToGuest(order).amount > 0 || (order.state === "confirmed" && isBookingGone(order))
      ? [advise("refund", why)]
      : []),
    advise("accept", "There is no room, and a refund cannot be sent from here now."),
    resolving(`Pay the guest ${atRisk} another way`, "The guest is owed it, but a refund cannot be sent from here."),
  ];
}

function unknownFee({ order, supplier }: Situation): Advice[] {
  const first = ownFee(order) ? `${supplier} has now given its fee` : `Ask ${supplier} for its fee`;
  const nothingDue = resolving(
    "Close the case with no refund",
    `${first}. This is right only if nothing is due to the guest.`,
  );
  if (ownFee(order) && dueToGuest(order).amount === 0) return [nothingDue];
  return [advise("refund", `${first}. Refund the guest their share.`), nothingDue];
}

export const OWED_ADVICE: Advisers = {
  paid_unbooked: (situation) => {
    const isBilled = situation.order.state === "confirmed" && (ownFee(situation.order)?.amount ?? 0) > 0;
    const fee = ` Ask ${situation.supplier} why it bills a fee: a refund beyond the guest's share is our loss.`;
    return owedMoney(`The guest has paid and has no room.${isBilled ? fee : ""}`)(situation);
  },
  paid_twice: owedMoney("The guest paid another way, and the card was charged too."),
  refund_owed: owedMoney("The guest has paid for more than they will get."),
  refund_failed: owedMoney("The guest is still owed money. A new refund replaces the one that failed."),
  refund_overdue: ({ payments, atRisk }) => [
    resolving(
      `Ask ${payments} why the refund of ${atRisk} is still pending`,
      "The account may lack the funds. Do not send another refund.",
    ),
  ],
  refunded_elsewhere: accepting(
    "What the guest has paid no longer covers the supplier's bill. Cancel a room that they will not use, or accept the loss.",
  ),
  hold_left: ({ order }) => [
    advise(
      "void",
      furtherPayments(order).length > 0
        ? "A payment that the order has no use for is still held. Releasing it leaves the booking as it is."
        : "The order has ended, and the guest's money is still held.",
    ),
  ],
  fee_differs: accepting("Take the fee up with the supplier. If it stands, accept it."),
  fee_waived: accepting(
    "If the lower fee stands, accept it. If the guest has had the difference another way, use Resolve.",
    ({ atRisk }) =>
      resolving(`Pay the guest ${atRisk} another way`, "The fee is lower than the one that the guest bore."),
  ),
  fee_unknown: unknownFee,
  disputed: ({ payments, atRisk }) => [
    resolving(
      `Contest the dispute over ${atRisk} at ${payments}, or concede it`,
      `That is done in ${payments}'s dashboard. Close the case once you have answered: Onceover follows the dispute to its end.`,
    ),
  ],
  dispute_lost: accepting(
    "The card's issuer has decided. Cancel a room that the guest will not use, and accept the loss.",
  ),
};
