import { formatMoney } from "../../../orders/money";
import { isLive, keptOf, totalOf } from "../../../orders/watch/sums";
import { mayBeParts } from "../../../orders/watch/twins";
import type { Fault, FaultKind, Watch } from "../../../orders/watch/watch";
import { providerLabel } from "../../../orders/wording";

/** What puts a watched order's fault right, in the shop or at the provider. It names no guest and no order number. */
export interface Remedy {
  title: string;
  steps: string;
  /** The same, where it is done with Undo. Absent where Undo is not the answer. */
  here?: string;
}

interface Facts {
  watch: Watch;
  fault: Fault;
  amount: string;
  ids: string;
  provider: string;
}

function chargedTwice({ watch, fault, amount, ids, provider }: Facts): Remedy {
  const extra = watch.payments.filter(({ id }) => fault.records.includes(id));
  if (extra.some(({ disputes }) => disputes.some(({ status }) => status === "open")))
    return {
      title: `Accept the dispute over the extra ${amount}`,
      steps: `The guest has disputed the charge, so a refund too could pay them twice. Answer the dispute in ${provider}'s dashboard.`,
    };
  const title = `Refund the extra ${amount}`;
  if (extra.every(({ ownOrderId }) => ownOrderId))
    return { title, steps: `Onceover's own checkout made ${ids}, so refund it on that order.` };
  const isSettled = watch.payments.some((one) => !extra.includes(one) && (one.linkedBy === "id" || one.ownOrderId));
  const caution = isSettled ? "" : " If the shop's order has that id on it, refund its twin instead.";
  const first = mayBeParts(watch, extra) ? "First make sure that the charges are not equal parts of the price. " : "";
  return {
    title,
    steps: `${first}Refund ${ids} in ${provider}'s dashboard.${caution}`,
    here: `${first}Choose Undo, and refund ${ids}.${caution}`,
  };
}

function bookedTwice({ watch, amount, ids, provider }: Facts): Remedy {
  const first = watch.shop?.amount ? "" : "First make sure that the order is for one room. ";
  const caution = "If the guest's voucher has that number on it, cancel its twin instead.";
  return {
    title: `Cancel the extra booking, before ${amount} is billed for it`,
    steps: `${first}Ask ${provider} for its fee, and cancel ${ids} there. ${caution}`,
    here: `${first}Choose Undo, which shows the fee, and cancel ${ids}. ${caution}`,
  };
}

function bookedUnpaid({ watch, amount, ids, provider }: Facts): Remedy {
  if (watch.shop?.status === "cancelled")
    return {
      title: `Cancel a room that costs ${amount}`,
      steps: `The shop has cancelled the order. Ask ${provider} for its fee, and cancel ${ids} there.`,
    };
  return {
    title: `Collect the payment, or cancel a room that costs ${amount}`,
    steps: `If the guest is coming, charge them through the shop, under this order's number. If not, cancel ${ids} with ${provider}.`,
  };
}

/** For an order that the shop has cancelled. */
function roomsLeft({ bookings }: Watch): string {
  const ids = bookings.filter(isLive).map(({ id }) => id);
  return ids.length > 0 ? ` Cancel ${ids.join(" and ")} with the supplier too.` : "";
}

function cancelledUnrefunded({ watch, amount, ids, provider }: Facts): Remedy {
  return {
    title: `Refund up to ${amount}`,
    steps: `Refund ${ids} through the shop, or in ${provider}'s dashboard, less any fee and whatever the rate's terms let the shop keep.${roomsLeft(watch)}`,
  };
}

function holdLapsing({ watch, amount, ids, provider }: Facts): Remedy {
  const { shop, bookings } = watch;
  const where = `${ids} in ${provider}'s dashboard`;
  if (shop?.status === "cancelled")
    return {
      title: `Release the hold of ${amount}`,
      steps: `The shop has cancelled the order. Unless a fee is due, release ${where}.${roomsLeft(watch)}`,
      here: `The shop has cancelled the order. Unless a fee is due, choose Undo, and release ${ids}.${roomsLeft(watch)}`,
    };
  if (bookings.some(isLive))
    return {
      title: `Capture ${amount} before the hold lapses`,
      steps: `A room is booked. Capture the payment through the shop, or capture ${where}. Onceover never captures for another checkout.`,
    };
  return {
    title: `Capture or release ${amount}`,
    steps: `No booking that stands was seen for it. If the shop shows that the guest has a room, capture ${where}. If not, release it.`,
  };
}

function amountDiffers({ watch, fault, amount, ids, provider }: Facts): Remedy {
  const charges = watch.payments.filter(({ id }) => fault.records.includes(id));
  const [paid, price] = [totalOf(charges.map(keptOf)), watch.shop?.amount];
  const orCorrect = "If the shop's order is what is wrong, correct it and import it again.";
  if (!paid || !price)
    return {
      title: `Query ${amount} with ${provider}`,
      steps: `Ask ${provider} why ${ids} costs more than the shop expects. ${orCorrect}`,
    };
  if (paid.currency !== price.currency)
    return {
      title: `Check that ${amount} is what the guest agreed to`,
      steps: `${ids} was charged in another currency than the order's. ${orCorrect}`,
    };
  return paid.amount > price.amount
    ? { title: `Refund ${amount}`, steps: `Refund ${amount} of ${ids} in ${provider}'s dashboard. ${orCorrect}` }
    : {
        title: `Collect ${amount}`,
        steps: `Charge the guest the rest through the shop, under this order's number. ${orCorrect}`,
      };
}

function noOrder({ watch, fault, amount, ids, provider }: Facts): Remedy {
  const isCharge = watch.payments.some(({ id }) => fault.records.includes(id));
  const undo = isCharge ? `refund it in ${provider}'s dashboard` : `cancel it with ${provider}`;
  return {
    title: isCharge ? `Find the order, or refund ${amount}` : `Find the order, or cancel a room that costs ${amount}`,
    steps: `Look for ${ids} in the shop. If an order has it, import that order with this id. If the shop lost the sale, enter it there, or tell the guest and ${undo}.${isCharge && watch.bookings.some(isLive) ? " A room is booked, so a refund alone would leave it unpaid." : ""}`,
  };
}

const REMEDIES: Record<FaultKind, (facts: Facts) => Remedy> = {
  charged_twice: chargedTwice,
  booked_twice: bookedTwice,
  paid_unbooked: ({ amount, ids, provider }) => ({
    title: `Book the room, or refund ${amount}`,
    steps: `If the guest still wants the room, book it under this order's number. If not, refund ${ids} in ${provider}'s dashboard. If it is booked under another number, import the order with its supplier reference.`,
  }),
  booked_unpaid: bookedUnpaid,
  cancelled_unrefunded: cancelledUnrefunded,
  hold_lapsing: holdLapsing,
  amount_differs: amountDiffers,
  no_order: noOrder,
};

export function remedyFor(watch: Watch, fault: Fault): Remedy {
  const { kind, atRisk, records, provider } = fault;
  const ids = records.join(" and ");
  return REMEDIES[kind]({ watch, fault, amount: formatMoney(atRisk), ids, provider: providerLabel(provider) });
}
