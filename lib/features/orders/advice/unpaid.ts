import { isHeld } from "../../../orders/knowledge";
import { openPayment } from "../../../orders/payments/payments";
import { balanceTries, nextBalanceTry } from "../../../orders/payments/schedule";
import { isResting } from "../../../orders/states";
import { type Advice, type Advisers, accepting, advise, resolving, type Situation } from "./advice";

/** For a room that the guest has not paid for. */

const COLLECTING = advise(null, "A new payment is under way, and the case closes by itself once it is charged.");

function payOutside({ order, atRisk }: Situation): Advice {
  return resolving(
    `Have the guest pay ${atRisk} another way, or write it off`,
    "The card cannot be charged from here. If the guest will not pay, the room can be given up instead.",
    isResting(order.state) ? "cancel" : "void",
  );
}

function bookedUnpaid(situation: Situation): Advice[] {
  const { order } = situation;
  if (openPayment(order)) return [COLLECTING];
  const other = order.progress.task?.refusal ? " If the capture is refused again, Collect charges another card." : "";
  if (isHeld(order)) return [advise("retry", `The room is booked and the money is still on hold.${other}`)];
  const why =
    "The hold has lapsed. Charge the card again, or get another from the guest. Failing that, void to cancel the room.";
  return [advise("collect", why), payOutside(situation)];
}

function failedCapture(situation: Situation): Advice[] {
  if (openPayment(situation.order)) return [COLLECTING];
  return [
    advise("retry", "The room is booked and unpaid, and the hold may still stand."),
    advise("collect", "The room is booked and unpaid. Charge the card again, or get another from the guest."),
    payOutside(situation),
  ];
}

function unpaidBalance({ order, open, payments, atRisk }: Situation): Advice[] {
  if (openPayment(order)) return [COLLECTING];
  const until = nextBalanceTry(order);
  if (!open.needsPerson && until !== null) {
    const why =
      "The balance could not be charged, and will be tried again. If the guest gives another card, Collect it now.";
    return [{ action: null, why, until }];
  }
  const outside = resolving(
    `Have the guest pay ${atRisk} another way, or write it off`,
    "It cannot be charged from here now.",
  );
  if (order.state === "cancelled")
    return [
      advise(
        "collect",
        "The guest's share of the fee is more than they have paid. Collect it if your terms allow, or write it off.",
      ),
      outside,
    ];
  const mayBeLost = order.progress.scheduleStopped && !balanceTries(order).at(-1)?.ending;
  const why = mayBeLost
    ? `A restore may have lost a charge of the balance. Collect it only if ${payments}'s own dashboard shows none.`
    : "The balance has not been paid. Get another card from the guest, or cancel the room before that costs a fee.";
  return [advise("collect", why), outside];
}

export const UNPAID_ADVICE: Advisers = {
  capture_failed: failedCapture,
  booked_unpaid: bookedUnpaid,
  balance_unpaid: unpaidBalance,
  charge_differs: accepting("Less was charged than the price. Collect the rest another way if you can.", ({ atRisk }) =>
    resolving(`Have the guest pay ${atRisk} another way, or write it off`, "Less was charged than the price."),
  ),
};
