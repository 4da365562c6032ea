import { HOUR_MS } from "../durations";
import { formatMoney, type Money } from "../money";
import { chargesOf, costOf, isLive, keptOf, totalOf } from "./sums";
import { isUsualMarkUp, MOST_MARK_UP } from "./twins";
import type { Candidate, Evidence, WatchedBooking, WatchedPayment, WatchedRecord } from "./watch";

/** Why records that fit a fault can fit a sound order too, and what would tell the two apart. */

/** A checkout makes its payment and its booking within this time of each other. */
const CHECKOUT_MS = HOUR_MS;
/** A cost or a price must be this many times the expected one before another stay could be the reason. */
const CLEARLY_MORE = 1.1;

export interface Doubt {
  text: string;
  settledBy: string;
  /** Those outside the order that it is about. */
  records?: string[];
}

export const DOUBTS = {
  shares: {
    text: "It is a share of the price, or a deposit that was charged twice.",
    settledBy: "See in the shop's order how many payments were due.",
  },
  halves: {
    text: "One of them would pay for the room, but they may be parts of a larger price.",
    settledBy: "See the price in the shop's order, or import it with its amount.",
  },
  unpriced: {
    text: "It may have been paid for before the payments that were read.",
    settledBy: "See in the shop's order how many rooms it is for, or scan further back.",
  },
  rooms: {
    text: "What was paid would be a usual price with the repeat or without it.",
    settledBy: "See in the shop's order how many rooms it is for, or import it with its cost.",
  },
  stays: {
    text: "The rest may be for something else, or for a stay that was never booked.",
    settledBy: "See in the shop's order what it is for.",
  },
  refund: {
    text: "The cancellation is new, so its refund may be about to be made.",
    settledBy: "A scan settles it half an hour after the cancellation was first seen.",
  },
  deposit: {
    text: "That is far less than the room cost, so it may be a deposit which the shop keeps.",
    settledBy: "See the shop's terms for the order, or import it with its amount.",
  },
} satisfies Record<string, Doubt>;

export function candidateDoubt(candidates: Candidate[]): Doubt | undefined {
  const best = candidates.find(({ isSuggested }) => isSuggested) ?? candidates[0];
  if (!best) return undefined;
  const [what, records] = [`${best.kind} ${best.id}`, candidates.map(({ id }) => id)];
  if (best.isSuggested)
    return {
      text: `The ${what} may belong to this order.`,
      settledBy: "Accept or reject the suggested link.",
      records,
    };
  return {
    text: `The ${what} is not linked to it, and fits it by name, time and amount.`,
    settledBy: "Import the shop's order with its payment id and supplier reference.",
    records,
  };
}

export type Figures = Pick<WatchedRecord, "madeAt" | "madeBy" | "holder"> & { amount: Money };

/** Time and amount alone are not enough: in a busy shop, some payment would fit every unpaid booking. */
export function mayBeOneSale(payment: Figures, booking: Figures): boolean {
  return (
    payment.holder !== undefined &&
    payment.holder === booking.holder &&
    payment.madeAt <= booking.madeBy + CHECKOUT_MS &&
    booking.madeAt <= payment.madeBy + CHECKOUT_MS &&
    isUsualMarkUp(payment.amount, booking.amount)
  );
}

/** The currencies of the price and the cost, if only the shop's other orders can say whether the two fit. */
export function needsUsualPrice(evidence: Evidence): [price: string, cost: string] | null {
  const live = evidence.bookings.filter(isLive);
  const held = evidence.payments.filter(({ status }) => status === "held");
  const [paid, cost] = [totalOf([...chargesOf(evidence), ...held].map(({ amount }) => amount)), costOf(live)];
  if (!paid || !cost || evidence.shop?.cost?.currency === cost.currency) return null;
  const isNeeded = paid.currency === cost.currency ? paid.amount > cost.amount * MOST_MARK_UP : live.length > 1;
  return isNeeded ? [paid.currency, cost.currency] : null;
}

/** The part of what was paid that the bookings do not account for, by the shop's own cost or its usual prices. */
export function missingStay(
  { shop, bookings, usualPrice }: Evidence,
  charges: WatchedPayment[],
  live: WatchedBooking[],
): { amount: Money; text: string } | null {
  const [paid, cost] = [totalOf(charges.map(keptOf)), costOf(live)];
  // A cancellation leaves the shop's figures behind, and a shared payment is for other orders too.
  if (!paid || !cost || !bookings.every(isLive) || charges.some(({ linkedBy }) => linkedBy === "shared")) return null;
  const beyond = (share: number): Money => ({ ...paid, amount: Math.round(paid.amount * (1 - share)) });
  if (shop?.cost?.currency === cost.currency) {
    const text = `The supplier bills ${formatMoney(cost)}, and the shop expects ${formatMoney(shop.cost)}.`;
    return shop.cost.amount > cost.amount * CLEARLY_MORE
      ? { amount: beyond(cost.amount / shop.cost.amount), text }
      : null;
  }
  if (paid.currency !== cost.currency || usualPrice?.currency !== paid.currency) return null;
  const usual = cost.amount * usualPrice.perCost;
  const text = `${formatMoney(paid)} was charged, which is far more than this shop usually charges for a cost of ${formatMoney(cost)}.`;
  return paid.amount > usual * CLEARLY_MORE ? { amount: beyond(usual / paid.amount), text } : null;
}
