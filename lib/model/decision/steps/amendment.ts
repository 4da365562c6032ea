import type { Modification, RequestOf, RoomGuest, SupplierBooking } from "../../calls";
import { defaultRefund, knownBooking, refundable, refundOwed, sightingCovers } from "../../knowledge";
import { formatMoney, isWithin, type Money } from "../../money";
import type { Amendment, Ending, Order, Task } from "../../order";
import { searchText } from "../../search-text";
import { isResting } from "../../states";
import { lookUp } from "../ask";
import type { Draft } from "../draft";
import { adoptBooking, updateRefund } from "../learn";
import { ruleOut } from "../setback";
import { expect, type Readiness, type StepDefinition } from "./definition";
import { recheck, requote } from "./recheck";

export function requestRefund(draft: Draft, amount: Money, operation: string): void {
  const failed =
    refundOwed(draft.order).amount > 0 ? draft.progress.refunds.findLast((one) => one.status === "failed") : undefined;
  const id = draft.keyFor("refund", operation);
  updateRefund(draft, { id, amount, status: "requested", at: draft.now, providerId: null, replaces: failed?.id });
}

function endAmendment(draft: Draft, state: "confirmed" | "cancelled", failure: Ending | null): true {
  draft.amended = { amendment: expect(draft.progress.amendment, "amendment"), failure };
  draft.progress.amendment = null;
  draft.moveTo(state, { text: failure?.detail });
  return true;
}

export function failAmendment(draft: Draft, failure: Ending): true {
  return endAmendment(draft, "confirmed", failure);
}

/** Carries out our side of an amendment that the supplier has made. */
export function completeAmendment(draft: Draft, task: Task): true {
  const { order, progress } = draft;
  const amendment = expect(progress.amendment, "amendment");
  const booking = expect(progress.booking, "booking");
  if (amendment.action === "modify") {
    const { holder, guests, remark = order.terms.remark, checkIn, checkOut } = amendment.changes;
    const rooms = order.terms.rooms.map((room, index) => ({ ...room, guests: guests?.[index] ?? room.guests }));
    const stay = booking.stay && {
      ...booking.stay,
      checkIn: checkIn ?? booking.stay.checkIn,
      checkOut: checkOut ?? booking.stay.checkOut,
    };
    order.terms = { ...order.terms, guest: { ...order.terms.guest, ...holder }, rooms, remark };
    adoptBooking(draft, { ...booking, stay });
    // The deadline was quoted for the old dates.
    if (checkIn ?? checkOut) progress.quote = progress.quote && { ...progress.quote, freeCancellationUntil: null };
    if (!isWithin(booking.cost, order.terms.costLimit)) {
      const limit = formatMoney(order.terms.costLimit);
      const text = `The changed booking costs ${formatMoney(booking.cost)}, and the order allows ${limit}.`;
      draft.escalate(`cost:${amendment.operation}`, booking.cost, text);
    }
    return endAmendment(draft, "confirmed", null);
  }
  const fee = booking.status === "cancelled" && !booking.feeUnknown ? booking.cost : (task.quoted ?? null);
  progress.booking = { ...booking, status: "cancelled", cost: fee ?? booking.cost, feeUnknown: fee ? undefined : true };
  endAmendment(draft, "cancelled", null);
  // The guest bears no more than was agreed to. The rest is for a person to take up with the supplier.
  const agreed = fee && task.maxFee && fee.amount > task.maxFee.amount ? task.maxFee : fee;
  if (fee && agreed && agreed !== fee) {
    const text = `The supplier charged ${formatMoney(fee)} for cancelling, and ${formatMoney(agreed)} was allowed.`;
    draft.escalate(`fee:${amendment.operation}`, { ...fee, amount: fee.amount - agreed.amount }, text);
  }
  const wanted = amendment.refund ?? (agreed && defaultRefund(order, agreed));
  if (!wanted) {
    const text = "The supplier has not said what cancelling cost, so nothing was refunded. Ask it, then use Refund.";
    if (refundable(order).amount > 0) draft.escalate("cancellation_fee", refundable(order), text);
    return true;
  }
  const amount = Math.min(wanted.amount, refundable(order).amount);
  if (amount > 0) requestRefund(draft, { ...wanted, amount }, amendment.operation);
  return true;
}

/** The amendment, if this task serves it. A cancellation also undoes voided orders and extra bookings. */
export function amendmentOf({ progress }: Order, task: Task): Amendment | null {
  const { amendment } = progress;
  return amendment?.action === task.step && amendment.before.supplierReference === task.subject ? amendment : null;
}

/** A number that a person typed may be a stranger's, so nothing is done to it until the supplier has shown it. */
function verifyAttested(draft: Draft, task: Task): Readiness | null {
  const { booking } = draft.progress;
  if (!booking?.attested || booking.supplierReference !== task.subject || !draft.circumstances.supplier.canFind)
    return null;
  const detail = "The booking stands on a person's word, and the supplier does not show it as this order's.";
  return recheck(draft, task, "booking") ?? ruleOut(draft, { code: "supplier_refused", detail });
}

export const cancel: StepDefinition<"cancel"> = {
  changes: true,
  topic: "booking",
  request(order, task): RequestOf<"cancel"> {
    const supplierReference = expect(task.subject, "booking to cancel");
    const { cost } = knownBooking(order, supplierReference) ?? expect(order.progress.quote, "quote");
    return { supplierReference, cost };
  },
  settle(draft, task): boolean {
    if (knownBooking(draft.order, task.subject)?.status !== "cancelled") return false;
    if (amendmentOf(draft.order, task)) return completeAmendment(draft, task);
    draft.notice(`The supplier has cancelled booking ${task.subject}.`);
    return true;
  },
  refuse(draft, refusal, task): boolean {
    // The reason may be that the hotel has already cancelled it, which the look-up that follows will show.
    if (draft.progress.fresh.booking === "stale" && draft.circumstances.supplier.canFind) return false;
    if (amendmentOf(draft.order, task)) return failAmendment(draft, refusal);
    // An extra booking already has a case, which stays open. An order being voided has nowhere else to wait.
    if (!isResting(draft.order.state) && !draft.progress.amendment) return false;
    draft.notice(`Booking ${task.subject} was not cancelled. ${refusal.detail}`);
    return true;
  },
  prepare(draft, task): Readiness {
    const verifying = verifyAttested(draft, task);
    if (verifying) return verifying;
    if (!task.maxFee && !amendmentOf(draft.order, task)) return "ready";
    const { supplierReference, cost } = cancel.request(draft.order, task);
    // A refund made in the provider's own dashboard leaves less to give back, and its event may not have come.
    const asking = lookUp(draft, "payment") ?? requote(draft, task, "quote_cancellation", { supplierReference });
    if (asking) return asking;
    const fee = task.quoted ?? cost;
    if (!task.maxFee || fee.amount === 0 || isWithin(fee, task.maxFee)) return "ready";
    const costs = task.quoted ? "Cancelling costs" : "The supplier quotes no fee, so cancelling could cost";
    const detail = `${costs} ${formatMoney(fee)}, and ${formatMoney(task.maxFee)} was allowed.`;
    return ruleOut(draft, { code: "fee_too_high", detail });
  },
  // A booking cannot be cancelled twice, so it is enough that the last attempt is over and it still stands.
  mayResend: ({ now, progress }, task, replays) =>
    replays || (progress.fresh.booking === "known" && now >= (task.doubt?.quietAt ?? 0)),
  isDisproved: ({ order, progress, circumstances }, doubt) =>
    progress.fresh.booking === "known" && sightingCovers(order, doubt.deadline, circumstances),
};

function names(people: (Pick<RoomGuest, "firstName" | "lastName"> | undefined)[] | undefined): string | undefined {
  return people?.map((one) => searchText(`${one?.firstName} ${one?.lastName}`)).join();
}

function detailsOf({ holder, guests, remark, checkIn, checkOut }: Modification): (string | undefined)[] {
  const ages = guests?.flat().map((guest) => (guest.age !== undefined && guest.age < 18 ? guest.age : ""));
  const party = guests && `${guests.map(names).join(";")} ${ages}`;
  return [holder && names([holder]), party, remark && searchText(remark), checkIn, checkOut];
}

/** Whether the booking shows `wanted` in every detail that `changes` touches. */
function shows(booking: SupplierBooking, wanted: Modification, changes: Modification): boolean {
  const [shown, expected] = [detailsOf({ ...booking, ...booking.stay }), detailsOf(wanted)];
  return detailsOf(changes).every((touched, index) => touched === undefined || shown[index] === expected[index]);
}

function modificationOf({ progress }: Order): Extract<Amendment, { action: "modify" }> {
  return expect(progress.amendment?.action === "modify" ? progress.amendment : null, "modification");
}

export const modify: StepDefinition<"modify"> = {
  changes: true,
  topic: "booking",
  request(order): RequestOf<"modify"> {
    const { before, changes } = modificationOf(order);
    return { supplierReference: before.supplierReference, changes, cost: before.cost, maxCost: order.terms.costLimit };
  },
  settle(draft, task): boolean {
    const { before, changes } = modificationOf(draft.order);
    const booking = expect(draft.progress.booking, "booking");
    // Suppliers fold case and accents, so a look-up cannot prove a change that is only in those.
    const isShown = shows(booking, changes, changes) && !shows(before, changes, changes);
    if (task.succeeded || (task.doubt && isShown)) return completeAmendment(draft, task);
    if (task.doubt && modify.isDisproved?.(draft, task.doubt)) {
      task.refusal ??= { code: "supplier_refused", detail: "The supplier did not make the change." };
    }
    return false;
  },
  refuse: failAmendment,
  prepare(draft, task): Readiness {
    const asking =
      verifyAttested(draft, task) ?? requote(draft, task, "quote_modification", modify.request(draft.order, task));
    if (asking) return asking;
    const cost = task.quoted;
    const limit = draft.order.terms.costLimit;
    // A supplier that quotes nothing is sent the limit with the change.
    if (!cost || isWithin(cost, limit)) return "ready";
    const detail = `The changed booking costs ${formatMoney(cost)}, and the order allows ${formatMoney(limit)}.`;
    return ruleOut(draft, { code: "price_changed", detail });
  },
  // Only a replay: a change that ran twice could undo one made in between, or add a room.
  mayResend: (_draft, _task, replays) => replays,
  isDisproved({ order, progress, circumstances }, doubt): boolean {
    const { before, changes } = modificationOf(order);
    const booking = progress.sighting?.bookings?.find((one) => one.supplierReference === before.supplierReference);
    if (!booking || progress.fresh.booking !== "known" || !sightingCovers(order, doubt.deadline, circumstances))
      return false;
    // A detail that the supplier does not report proves nothing either way.
    const shown = detailsOf({ ...booking, ...booking.stay });
    const reported = detailsOf(changes).every((touched, index) => touched === undefined || shown[index] !== undefined);
    return reported && !shows(before, changes, changes) && shows(booking, { ...before, ...before.stay }, changes);
  },
};
