import {
  agreedLater,
  agreedToKeep,
  agreedToPay,
  balanceOf,
  disputesOf,
  inPriceCurrency,
  kept,
  lackingOf,
  paidElsewhere,
  reductionTo,
  shareOfFee,
  shareToKeep,
  worthOf,
} from "../balance";
import type { Stay, SupplierBooking } from "../calls";
import {
  changesIn,
  type Difference,
  differences,
  feesBilled,
  isAcceptable,
  isRepaidByHand,
  isUndercharged,
  lostFinding,
  missingMoney,
  ownFee,
} from "../differences";
import { DAY_MS } from "../durations";
import { withVariants } from "../guests";
import { holderOf, isBookingGone, isCaptured, required } from "../knowledge";
import { excessOver, type Money } from "../money";
import type { AgreedBooking, Cause, Loss } from "../order";
import { upFrontOf } from "../payments/payments";
import type { Actor } from "../roles";
import type { Draft } from "./draft";
import { nameOf, particularsOf, recordChanges } from "./particulars";

/** Every change to what is agreed goes through here, on behalf of a command that history names. */

export function recordLoss(
  draft: Draft,
  kind: Loss["kind"],
  amount: Money,
  actor?: Actor,
  about?: Pick<Loss, "finding" | "cause">,
): void {
  if (amount.amount <= 0) return;
  draft.agreed.losses = [...(draft.agreed.losses ?? []), { kind, amount, at: draft.now, ...about }];
  draft.record({ kind: "loss", facts: { loss: kind, ...amount }, ...(actor && { actor }) });
}

export function withdrawLoss(draft: Draft, finding: string, actor: Actor): void {
  const { losses = [] } = draft.agreed;
  const loss = losses.findLast((one) => one.finding === finding);
  if (!loss) return;
  draft.agreed.losses = losses.length > 1 ? losses.filter((one) => one !== loss) : undefined;
  draft.record({ kind: "loss_withdrawn", actor, facts: { loss: loss.kind, ...loss.amount } });
}

/** Takes back up to that much of a loss that has not come about after all, and gives how much. */
export function recoverLoss(draft: Draft, kind: Loss["kind"], upTo: (lost: number) => number, actor?: Actor): number {
  const { agreed } = draft;
  const alike = agreed.losses?.filter((loss) => loss.kind === kind) ?? [];
  const [first] = alike;
  const lost = alike.reduce((sum, { amount }) => sum + amount.amount, 0);
  const amount = Math.min(lost, upTo(lost));
  if (!first || amount <= 0 || alike.some((loss) => loss.amount.currency !== first.amount.currency)) return 0;
  const left = amount < lost ? [{ ...first, amount: { ...first.amount, amount: lost - amount } }] : [];
  const losses = [...(agreed.losses ?? []).filter((loss) => loss.kind !== kind), ...left];
  agreed.losses = losses.length > 0 ? losses : undefined;
  draft.record({ kind: "loss_withdrawn", facts: { loss: kind, ...first.amount, amount }, ...(actor && { actor }) });
  return amount;
}

/** Only money that went out unpaid for leaves us less than nothing. That loss ends if its refund fails, or its capture shows. */
export function recoverOverpayment(draft: Draft): void {
  const { order, agreed } = draft;
  if ((agreed.keep ?? 0) >= 0) return;
  const back = Math.min(0, kept(order)) - agreedToKeep(order);
  if (back <= 0) return;
  agreeToKeep(draft, agreedToKeep(order) + back);
  const rest = back - recoverLoss(draft, "refund", () => back);
  recoverLoss(draft, "dispute", () => rest);
}

function concedeDisputes({ order, progress }: Draft): void {
  const lost = disputesOf(order).flatMap(({ status, finding }) => (status === "lost" ? lostFinding(finding) : []));
  if (lost.length > 0) progress.resolved = [...new Set([...progress.resolved, ...lost])];
}

export function agreeToKeep(draft: Draft, amount: number): void {
  const { order, agreed } = draft;
  if (amount !== agreedToKeep(order)) agreed.keep = amount + balanceOf(order);
  // The lost disputes are now accounted for, so a later shortfall must not be put down to them.
  if (amount <= kept(order)) concedeDisputes(draft);
}

/** Takes up to that much off what is still to be charged, and gives how much. */
export function forgoBalance({ order, agreed }: Draft, upTo: number): number {
  const amount = Math.min(upTo, lackingOf(order));
  if (amount <= 0) return 0;
  Object.assign(agreed, { keep: agreedToPay(order) - amount, later: agreedLater(order) - amount });
  return amount;
}

/**
 * A higher price is to be charged. A lower one comes off the balance first, and earlier refunds count towards it. Gives
 * what the guest has then paid too much.
 */
export function agreeToPrice(draft: Draft, price: Money): number {
  const { order, agreed } = draft;
  const { terms } = order;
  const booking = required(agreed.booking, "quote");
  const rise = price.amount - terms.price.amount;
  const [total, later, less] = [agreedToPay(order), agreedLater(order), reductionTo(order, price)];
  order.terms = terms.atHotel ? { ...terms, price } : { ...terms, price, upFront: upFrontOf(terms) };
  if (booking.worth !== undefined) agreed.booking = { ...booking, worth: Math.max(0, booking.worth + rise) };
  if (terms.atHotel) return 0;
  Object.assign(agreed, { keep: total + Math.max(0, rise), later: later + Math.max(0, rise) });
  const overpaid = less - forgoBalance(draft, less);
  if (overpaid > 0) agreeToKeep(draft, agreedToKeep(order) - overpaid);
  return overpaid;
}

function acceptLostDisputes(draft: Draft, actor?: Actor): void {
  const { order } = draft;
  const { taken } = missingMoney(order);
  concedeDisputes(draft);
  agreeToKeep(draft, agreedToKeep(order) - taken);
  recordLoss(draft, "dispute", inPriceCurrency(order, taken), actor);
}

function acceptOtherShortfall(draft: Draft, actor?: Actor): void {
  const { order } = draft;
  const { rest } = missingMoney(order);
  recordLoss(draft, isUndercharged(order) ? "write_off" : "refund", inPriceCurrency(order, rest), actor);
  agreeToKeep(draft, agreedToKeep(order) - rest);
}

/** Before a refund: any shortfall so far is recorded as our loss, so that it is not counted as part of the refund. */
export function acceptMissingMoney(draft: Draft, actor?: Actor): void {
  acceptLostDisputes(draft, actor);
  acceptOtherShortfall(draft, actor);
}

export function agreeToFee({ agreed }: Draft, supplierReference: string, fee: Money): void {
  agreed.fees = { ...agreed.fees, [supplierReference]: fee };
}

/** Takes the supplier's record as the booking that was ordered. */
export function agreeToBooking({ agreed }: Draft, booking: SupplierBooking, rooms = booking.rooms?.all): void {
  const before = required(agreed.booking, "quote");
  const confirmed = { holder: holderOf(booking), rooms, freeCancellationUntil: booking.freeCancellationUntil };
  // A quote that had no stay had no cancellation terms either.
  const freeCancellationUntil =
    before.freeCancellationUntil ?? (before.stay ? null : confirmed.freeCancellationUntil) ?? null;
  agreed.booking = {
    ...before,
    cost: booking.cost,
    stay: booking.stay ?? before.stay,
    freeCancellationUntil,
    confirmed,
  };
}

/** Where neither the quote nor the first word of the booking gave the stay, the supplier's first record of it does. */
export function agreeToStay({ agreed, seen: { booking } }: Draft): void {
  if (agreed.booking?.stay === null && booking?.stay) agreed.booking = { ...agreed.booking, stay: booking.stay };
}

/** These findings were about a booking that the order no longer stands for. */
const MOOT_ONCE_CANCELLED: readonly Cause[] = ["missing_at_supplier", "status_differs", "dates_differ"];

/** What follows for the guest's money once the booking has ended for that fee. Only a person knows how they paid. */
export function endStay(draft: Draft, fee: Money | null, actor?: Actor): void {
  const { order, agreed, progress } = draft;
  progress.flags = progress.flags.filter(({ cause }) => !MOOT_ONCE_CANCELLED.includes(cause));
  const cost = agreed.booking?.cost.amount ?? 0;
  // A higher cost is lost only in the share that the supplier keeps.
  if (fee && cost > 0) recoverLoss(draft, "cost", (lost) => Math.floor(lost * (1 - fee.amount / cost)), actor);
  // What the card has not covered of the guest's share is set against what they paid another way, and then stays owed.
  const lacking = lackingOf(order);
  const uncovered = Math.max(0, (fee ? shareOfFee(order, fee) : 0) - Math.max(0, agreedToPay(order) - lacking));
  const due = paidElsewhere(order) - uncovered;
  forgoBalance(draft, lacking - Math.max(0, -due));
  if (due <= 0) return;
  const text = "The guest paid another way and has no room, so any refund must go back that way.";
  draft.raise("refund_owed", inPriceCurrency(order, due), text);
}

function acceptCancellation(draft: Draft, actor?: Actor): void {
  const { order } = draft;
  const { supplierReference } = required(draft.seen.booking, "booking");
  const fee = ownFee(order);
  if (fee) agreeToFee(draft, supplierReference, fee);
  if (!isRepaidByHand(order)) agreeToKeep(draft, Math.min(agreedToKeep(order), fee ? shareOfFee(order, fee) : 0));
  if (fee && fee.currency === draft.agreed.booking?.cost.currency)
    recordLoss(draft, "fee", { ...fee, amount: fee.amount - draft.agreed.booking.cost.amount }, actor);
  draft.moveTo("cancelling", actor && { actor });
  draft.moveTo("cancelled", { text: "The supplier ended the booking.", ...(actor && { actor }) });
  endStay(draft, fee, actor);
}

function nightsOf(stay: Stay | null): number {
  return stay ? Math.round((Date.parse(stay.checkOut) - Date.parse(stay.checkIn)) / DAY_MS) : 0;
}

/** Lost rooms or nights have come back. The guest is owed no more for them, and keeps what has been refunded. */
function undoOweForLess(draft: Draft, left: number, before: number, actor?: Actor): void {
  const { order, agreed } = draft;
  const [was, wasWorth] = [agreedToKeep(order), worthOf(order)];
  const { worth: lessened, ...booking } = required(agreed.booking, "quote");
  if (lessened === undefined) return;
  const price = order.terms.price.amount;
  // The share was rounded down, so it is not multiplied back up.
  const parts = wasWorth > 0 ? Math.round((price * before) / wasWorth) : left;
  const worth = Math.max(wasWorth, shareToKeep(order, price, left, parts));
  agreed.booking = worth < price ? { ...booking, worth } : booking;
  if (agreed.settledOutside) return;
  const keep = Math.min(was + worth - wasWorth, isCaptured(order) ? Math.max(was, kept(order)) : worth);
  agreeToKeep(draft, keep);
  recoverLoss(draft, "refund", () => keep - was, actor);
}

/** The guest has paid for rooms and nights that they will not get. If the supplier bills them anyway, we lose. */
function oweForLess(draft: Draft, { cost }: SupplierBooking, left: number, before: number, actor?: Actor): void {
  if (left > before) undoOweForLess(draft, left, before, actor);
  if (left >= before) return;
  const { order, agreed } = draft;
  const booking = required(agreed.booking, "quote");
  const [was, wasWorth] = [agreedToPay(order), worthOf(order)];
  const worth = shareToKeep(order, wasWorth, left, before);
  agreed.booking = { ...booking, worth };
  if (agreed.settledOutside === "paid_elsewhere" && was <= 0) {
    const text = "The guest paid another way and gets less than they paid for, so any refund must go back that way.";
    draft.raise("refund_owed", inPriceCurrency(order, wasWorth - worth), text);
  }
  if (was <= 0) return;
  const keep = shareToKeep(order, was, left, before);
  forgoBalance(draft, was - keep);
  agreeToKeep(draft, keep - balanceOf(order));
  // A bill in another currency is known only as a share of the agreed one.
  const isComparable = cost.currency === order.terms.price.currency;
  const billed = isComparable ? Math.min(was, cost.amount) : shareToKeep(order, was, cost.amount, booking.cost.amount);
  recordLoss(draft, "refund", inPriceCurrency(order, billed - keep), actor);
}

function acceptChange(draft: Draft, field: Difference["field"], booking: SupplierBooking, actor?: Actor): void {
  const { agreed } = draft;
  const was = required(agreed.booking, "quote");
  const { cost, stay, rooms, freeCancellationUntil } = booking;
  const agree = (details: Partial<AgreedBooking>, confirmed?: AgreedBooking["confirmed"]): void => {
    agreed.booking = { ...was, ...details, confirmed: { ...was.confirmed, ...confirmed } };
  };
  if (field === "cost") {
    agree({ cost });
    if (draft.order.terms.atHotel) return;
    if (cost.currency === was.cost.currency) recoverLoss(draft, "cost", () => was.cost.amount - cost.amount, actor);
    recordLoss(draft, "cost", excessOver(cost, was.cost), actor);
  } else if (field === "rooms") {
    const [left, before] = [rooms?.live ?? 0, was.confirmed?.rooms ?? rooms?.all ?? 0];
    agree({ cancelledRooms: Math.max(0, (was.cancelledRooms ?? 0) + before - left) }, { rooms: left });
    oweForLess(draft, booking, left, before, actor);
  } else if (field === "holder") {
    agree({}, { holder: holderOf(booking) });
    // The order names this person from now on. They need not be whoever has its email.
    if (booking.holder) draft.order.terms = withVariants(draft.order.terms, { guests: [[booking.holder]] });
  } else {
    const deadline = { freeCancellationUntil: freeCancellationUntil ?? null };
    agree({ ...deadline, stay: field === "stay" ? stay : was.stay }, { freeCancellationUntil });
    if (field === "stay") oweForLess(draft, booking, nightsOf(stay), nightsOf(was.stay), actor);
  }
}

/** Takes a booking as the order's, with all that follows from the ways in which it is not the one that was ordered. */
export function acceptBooking(draft: Draft, booking: SupplierBooking): void {
  const changes = changesIn(draft.order, required(draft.agreed.booking, "quote"), booking);
  const before = particularsOf(draft.order);
  for (const { field } of changes) acceptChange(draft, field, booking);
  agreeToBooking(draft, booking, booking.rooms?.live);
  if (changes.length > 0) recordChanges(draft, before);
}

function acceptFee(draft: Draft, { finding, atRisk }: Difference, actor?: Actor): void {
  const billed = feesBilled(draft.order).find(({ supplierReference }) =>
    finding.startsWith(`fee:${supplierReference}:`),
  );
  const { supplierReference, cost } = required(billed, "cancelled booking");
  agreeToFee(draft, supplierReference, cost);
  recordLoss(draft, "fee", atRisk, actor);
}

function acceptWaiver(draft: Draft, { atRisk }: Difference): void {
  const { supplierReference, cost } = required(draft.seen.booking, "booking");
  agreeToFee(draft, supplierReference, cost);
  agreeToKeep(draft, agreedToKeep(draft.order) - atRisk.amount);
}

/** Makes the order say what the provider says, which may open the next case. */
export function accept(draft: Draft, differences: Difference[], actor?: Actor): void {
  const before = particularsOf(draft.order);
  for (const difference of differences) {
    const { field, cause } = difference;
    if (field === "status") acceptCancellation(draft, actor);
    else if (cause === "dispute_lost") acceptLostDisputes(draft, actor);
    else if (field === "shortfall") acceptOtherShortfall(draft, actor);
    else if (cause === "fee_waived") acceptWaiver(draft, difference);
    else if (field === "fee") acceptFee(draft, difference, actor);
    else acceptChange(draft, field, required(draft.seen.booking, "booking"), actor);
  }
  // The order keeps its own lead guest, beside the one that the supplier now names.
  const holder = differences.some(({ field }) => field === "holder") && draft.seen.booking?.holder;
  recordChanges(draft, before, actor, { ...particularsOf(draft.order), ...(holder && { holder: nameOf(holder) }) });
}

/** An order must not go on saying that it is confirmed once a person has dealt with the loss of its room. */
export function acceptIfCancelled(draft: Draft): void {
  const { order } = draft;
  const gone = order.state === "confirmed" && isBookingGone(order) && differences(order).find(isAcceptable);
  if (gone) accept(draft, [gone]);
}
