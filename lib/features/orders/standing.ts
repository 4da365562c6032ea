import { balanceOf, capturedOn, disputesOf, inPriceCurrency, isUndecided, lostInDisputes } from "../../orders/balance";
import type { DecisionContext } from "../../orders/change";
import { extraBookings, isProvenAbsent, mayYetBeBooked, unknownBookingOutcome } from "../../orders/knowledge";
import { formatMoney } from "../../orders/money";
import type { Order } from "../../orders/order";
import { type OrderPayment, paymentsOf } from "../../orders/payments/payments";
import { bookingStatus, paymentStatus } from "../../orders/status";
import { refundClauses } from "../../orders/verdict";
import { watchedPosition } from "../../orders/watch/standing";
import { isLive } from "../../orders/watch/sums";
import type { Watch, WatchedRecord } from "../../orders/watch/watch";
import { paymentName } from "./payment-lines";

/** One side of an order in a word or two. `heardAt` is when the provider last said so. */
export interface Standing {
  word: string;
  note: string | null;
  certain: boolean;
  heardAt: number | null;
}

function lastHeard(records: WatchedRecord[]): number | null {
  return Math.max(0, ...records.map(({ at }) => at)) || null;
}

function watchedRoom({ bookings, faults }: Watch): Standing {
  const live = bookings.filter(isLive);
  const one = live[0]?.status === "confirmed" ? "Booked" : "Not confirmed";
  const none = bookings.length > 0 ? "Cancelled" : "None seen";
  return {
    word: live.length > 1 ? `${live.length} bookings` : live.length === 1 ? one : none,
    note: null,
    certain: !faults.some(({ kind }) => kind === "booked_twice" || kind === "paid_unbooked"),
    heardAt: lastHeard(bookings),
  };
}

function watchedMoney(watch: Watch): Standing {
  const { held, captured, returned, charges } = watchedPosition(watch);
  const isHeld = watch.payments.some(({ status }) => status === "held");
  const [word, ...notes] = [
    captured ? `${formatMoney(captured)} charged` : charges > 0 && "Charged in several currencies",
    held ? `${formatMoney(held)} held` : isHeld && "Held in several currencies",
    charges > 1 && `In ${charges} payments`,
    returned && `${formatMoney(returned)} has gone back`,
  ].filter(Boolean);
  return {
    word: word || "No charge seen",
    note: notes.join(" · ") || null,
    certain: !watch.faults.some(({ kind }) => kind === "charged_twice" || kind === "booked_unpaid"),
    heardAt: lastHeard(watch.payments),
  };
}

export function roomStanding(order: Order, context: DecisionContext): Standing {
  if (order.watch) return watchedRoom(order.watch);
  const { booking, lookUpResult } = order.seen;
  const { pendingCall, task, watchedSince } = order.progress;
  const extra = extraBookings(order).map(({ supplierReference }) => supplierReference);
  const heardAt = Math.max(booking?.at ?? 0, lookUpResult?.bookings ? lookUpResult.at : 0) || null;
  const say = (word: string, note: string | null = null, certain = true): Standing => ({
    word,
    note,
    certain,
    heardAt,
  });

  if (task?.unknownOutcome && task.step === "cancel")
    return say("Unknown", `${task.subject} may have been cancelled`, false);
  if (order.progress.unreadable) return say("Unknown", null, false);
  const status = bookingStatus(order);
  const own = booking?.supplierReference ?? "";
  if (status === "absent") return say("Not at the supplier", own, order.state !== "confirmed");
  if (booking?.status === "confirmed" && !extra.includes(own)) {
    if (status === "not_as_agreed") return say("Booked, not as agreed", own, false);
    if (status === "unlisted") return say("In doubt", `The look-up does not show ${own}`, false);
    if (status === "contradicted") return say("In doubt", `A comparison did not show ${own} as booked`, false);
    if (extra.length > 0) return say("Booked more than once", [own, ...extra].join(", "), false);
    return say("Booked", status === "attested" ? `${own}, on a person's word` : own);
  }
  if (extra.length > 0)
    return say(extra.length > 1 ? "Booked more than once" : "Booked, not accepted", extra.join(", "), false);
  if (status === "pending" && order.state === "supplier_pending") return say("On request", own);
  if (status) return say(status === "cancelled" ? "Cancelled" : "Not confirmed", own);
  if (pendingCall?.step === "book") return say("Being booked", "Do not book it again", false);
  if (unknownBookingOutcome(order) && !isProvenAbsent(order, context))
    return say("Unknown", "Do not book it again elsewhere", false);
  if (mayYetBeBooked(order, context))
    return lookUpResult?.bookings
      ? say("None found", "Still watched for a late booking", false)
      : say("Unknown", "The supplier has not said whether it booked", false);
  return say("Not booked", watchedSince ? "Still watched for a late booking" : null);
}

/** For a call that is on its way, and for one whose outcome is unknown. */
const UNSETTLED = {
  authorising: ["Being authorised", "may be on hold"],
  capturing: ["Being charged", "may have been charged"],
  releasing: ["Being released", "may still be on hold"],
} as const;

/** Null once the payment is charged, or holds nothing. */
function openStanding(order: Order, payment: OrderPayment): Omit<Standing, "heardAt"> | null {
  const { task } = order.progress;
  const amount = formatMoney(payment.seen.payment?.amount ?? payment.amount);
  const unsure = (word: string, note: string): Omit<Standing, "heardAt"> => ({
    word,
    note: `${amount} ${note}`,
    certain: false,
  });
  const status = paymentStatus(order, payment);
  if (status === "authorising" || status === "capturing" || status === "releasing") {
    const [word, mayBe] = UNSETTLED[status];
    return unsure(task?.unknownOutcome || task?.refusal ? "Unknown" : word, mayBe);
  }
  if (status === "capture_accepted") return unsure("Being charged", "accepted, with the result to come");
  if (status === "release_accepted") return unsure("Being released", "may still be on hold");
  if (status === "authenticating" || status === "processing") return unsure("Not charged", "may be on hold by now");
  if (status === "hold_in_doubt") return unsure("Not charged", "may still be on hold");
  if (status !== "held") return null;
  return order.terms.card
    ? { word: `${amount} held`, note: "Not charged", certain: true }
    : { word: `${amount} reserved on account`, note: null, certain: true };
}

export function moneyStanding(order: Order): Standing {
  if (order.watch) return watchedMoney(order.watch);
  const { terms, agreed, progress } = order;
  const payments = paymentsOf(order);
  const heardAt = Math.max(...payments.map(({ seen }) => seen.payment?.at ?? 0)) || null;
  const say = (word: string, notes: (string | false)[] = [], certain = true): Standing => ({
    word,
    note: notes.filter(Boolean).join(" · ") || null,
    certain,
    heardAt,
  });
  const money = (amount: number): string => formatMoney(inPriceCurrency(order, amount));

  if (progress.unreadable) return say("Unknown", [], false);
  if (terms.atHotel && !progress.ending && order.state !== "cancelled")
    return say("Payable at the hotel", [`${formatMoney(terms.price)}, of which nothing is charged here`]);
  const charges = payments.filter((one) => paymentStatus(order, one) === "captured");
  const open = payments.flatMap((one) => {
    const standing = openStanding(order, one);
    return standing ? { ...standing, name: paymentName(one) } : [];
  });
  const latest = open.at(-1);
  const toPay = balanceOf(order) > 0 && `${money(balanceOf(order))} still to pay`;
  if (charges.length === 0) {
    // A later payment that is not charged must not hide an earlier one that may be.
    const lead = open.find(({ word }) => word === UNSETTLED.capturing[0] || word === "Unknown") ?? latest;
    if (lead) return say(lead.word, [lead.note ?? false], lead.certain);
    if (!agreed.settledOutside) return say("Nothing held or charged");
    return say(agreed.settledOutside === "written_off" ? "Written off" : "Paid another way", [toPay]);
  }
  const isDisputed = disputesOf(order).some(isUndecided);
  return say(
    `${money(charges.reduce((sum, one) => sum + capturedOn(one), 0))} ${terms.card ? "charged" : "on account"}`,
    [
      charges.length > 1 && `In ${charges.length} payments`,
      ...open.map(({ name, word, note, certain }) => `${name}: ${certain ? word : note}`),
      !latest && toPay,
      isDisputed && "Disputed",
      ...refundClauses(order),
      lostInDisputes(order) > 0 && `${money(lostInDisputes(order))} taken back in a dispute`,
    ],
    !isDisputed && open.every(({ certain }) => certain),
  );
}
