import { agreedLater, capturedOn } from "../../orders/balance";
import { likenessOf, UNDONE_STATES } from "../../orders/duplicates";
import { isBookingGone, isCaptured, openCase } from "../../orders/knowledge";
import type { Order } from "../../orders/order";
import { furtherPayments, isReplaced } from "../../orders/payments/payments";
import type { CardRecord } from "./card-record";

/** One of a guest's orders, and what it did to their card. */
export interface Charge {
  order: Order;
  card: CardRecord;
}

export type ChargeVerdict =
  | "charged_twice"
  | "paid_twice"
  | "ordered_twice"
  | "same_reference"
  | "uncertain"
  | "separate_orders"
  | "cancelled_order"
  | "in_parts"
  | "extra_payment"
  | "replaced_card"
  | "own_open_hold"
  | "own_released_hold"
  | "card_and_account"
  | "open_hold"
  | "released_hold"
  | "hold_then_charge"
  | "only_held"
  | "on_account"
  | "not_charged"
  | "extra_charge"
  | "several_seen"
  | "one_seen"
  | "none_seen";

export function isCharged(charge: Charge): boolean {
  return chargesIn(charge) > 0;
}

function chargesIn({ card }: Charge): number {
  if (card.parts) return card.parts.filter(({ captured }) => captured.amount > 0).length;
  return card.payments?.filter(({ isCharge }) => isCharge).length ?? Number(card.captured.amount > 0);
}

/** A charge that no scan has linked to a watched order is not seen, so these never say that there was no other. */
function judgeSeen(all: Charge[]): ChargeVerdict {
  const charges = all.reduce((sum, one) => sum + chargesIn(one), 0);
  if (charges > 1) return "several_seen";
  return charges === 1 ? "one_seen" : "none_seen";
}

export function isBilledToPartner({ order }: Charge): boolean {
  return order.terms.card === null && isCaptured(order);
}

/** The supplier has ended the booking, and the order is confirmed only until a person accepts that. */
export function hasLostRoom({ order }: Charge): boolean {
  return order.state === "confirmed" && isBookingGone(order);
}

export function hasLostSomeRooms({ order }: Charge): boolean {
  const rooms = order.state === "cancelled" || isBookingGone(order) ? undefined : order.seen.booking?.rooms;
  return rooms !== undefined && rooms.live < rooms.all;
}

function hasTwin({ order }: Charge, among: Charge[]): boolean {
  return among.some((other) => likenessOf(order, other.order) === "stay");
}

/** A payment that was given up or replaced was charged after all, beside the one that took its place. */
function hasExtraPayment({ order }: Charge): boolean {
  const charged = furtherPayments(order).filter(isCaptured);
  const later = charged.reduce((sum, one) => sum + capturedOn(one) - (one.replaces ?? 0), 0);
  return (
    (isReplaced(order) && isCaptured(order)) || (charged.some(({ ending }) => ending) && later > agreedLater(order))
  );
}

/** For the only order that was charged, where its own other payments explain a second line on a statement. */
function judgeOwnPayments(only: Charge): ChargeVerdict | null {
  if (chargesIn(only) > 1) return "in_parts";
  if (only.card.held.amount > 0) return "own_open_hold";
  if (isReplaced(only.order)) return "replaced_card";
  return only.card.released.amount > 0 ? "own_released_hold" : null;
}

/** Judges every order under one email, since a guest who sees two lines need not see the same amount twice. */
export function judgeCharges(all: Charge[]): ChargeVerdict {
  const charged = all.filter(isCharged);
  if (charged.some((one) => hasTwin(one, charged))) return "charged_twice";
  if (all.some(({ order }) => openCase(order, "charged_twice"))) return "extra_charge";
  if (charged.some(({ order }) => isCaptured(order) && order.agreed.settledOutside === "paid_elsewhere"))
    return "paid_twice";
  if (charged.some(hasExtraPayment)) return "extra_payment";
  if (all.some((one) => hasTwin(one, all))) return "ordered_twice";
  if (all.some(({ card }) => card.unknownOutcome)) return "uncertain";
  if (all.some(({ order }) => order.watch)) return judgeSeen(all);
  const isUndone = (one: Charge): boolean => UNDONE_STATES.includes(one.order.state) || hasLostRoom(one);
  if (charged.length > 1) return charged.some(isUndone) ? "cancelled_order" : "separate_orders";
  const own = charged[0] && judgeOwnPayments(charged[0]);
  if (own) return own;
  if (all.some(isBilledToPartner)) return charged.length > 0 ? "card_and_account" : "on_account";
  if (all.some(({ card }) => card.held.amount > 0)) return charged.length > 0 ? "open_hold" : "only_held";
  if (charged.length === 0) return "not_charged";
  return all.some(({ card }) => card.released.amount > 0) ? "released_hold" : "hold_then_charge";
}
