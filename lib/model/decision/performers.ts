import type { SupplierBooking } from "../calls";
import { withVariants } from "../guests";
import {
  bookingDoubt,
  couldBeOurs,
  extraBookings,
  isPaymentStep,
  isProvenAbsent,
  isReplayable,
  liveBookings,
  refundable,
} from "../knowledge";
import { formatMoney, isWithin, type Money } from "../money";
import { mayUseNewKey, offerFor, resolutionsFor } from "../offers";
import type { Action, Command, CommandResult } from "../order";
import { providerLabel } from "../wording";
import type { Draft } from "./draft";
import { adoptBooking } from "./learn";
import { beginCancellation } from "./plan";
import { completeAmendment, failAmendment, requestRefund } from "./steps/amendment";
import { expect } from "./steps/definition";

/** What each command does once its checks are in. A result ends it here; null leaves the result to what follows. */

type CommandOf<A extends Action> = Extract<Command, { action: A }>;
type Performer<A extends Action> = (draft: Draft, command: CommandOf<A>) => CommandResult | null;

const refused = (message: string): CommandResult => ({ ok: false, code: "refused", message });
const done = (message: string): CommandResult => ({ ok: true, code: "done", message });

/** The offer is made again, since the checks may have changed it. */
function withdrawn({ order, circumstances }: Draft, action: Action): CommandResult | null {
  const offer = offerFor(action, order, circumstances);
  if (!offer.available) return refused(offer.why);
  const barred = offer.override && order.progress.command?.noOverride;
  return barred ? refused("The check left the outcome unknown, so going ahead would be an override.") : null;
}

function recordOverride(draft: Draft, action: Action, text: string): void {
  draft.record({ kind: "override", facts: { action }, text });
}

function check({ progress, circumstances }: Draft): CommandResult {
  const silent = [
    ...(progress.fresh.payment === "unobtainable" ? [circumstances.payments.name] : []),
    ...(progress.fresh.booking === "unobtainable" ? [circumstances.supplier.name] : []),
  ];
  if (progress.task) progress.task.notBefore = 0;
  return done(silent.length > 0 ? `${silent.map(providerLabel).join(" and ")} could not answer.` : "Checked.");
}

function retry(draft: Draft, command: CommandOf<"retry">): CommandResult | null {
  const { order, progress, circumstances } = draft;
  const { task } = progress;
  if (!task) return done("The check settled it, so nothing was repeated.");
  const refusal = withdrawn(draft, "retry");
  if (refusal) return refusal;
  if (task.doubt && !isReplayable(task, circumstances) && task.step !== "create_payment") {
    if (progress.fresh[isPaymentStep(task.step) ? "payment" : "booking"] === "unobtainable") {
      return refused("The look-up failed, so it is not safe to send this again.");
    }
    if (task.step === "book" && !isProvenAbsent(order, circumstances)) {
      recordOverride(draft, "retry", "Booked again although the first attempt could still appear.");
    }
  }
  if (command.newKey && !mayUseNewKey(order)) return refused("A new key is not safe for this step.");
  if (command.newKey || (task.refusal && !task.doubt)) {
    const key = draft.keyFor(task.step, command.operation);
    Object.assign(task, { key, rekeyed: task.doubt !== null, startedAt: draft.now });
    draft.record({ kind: "notice", text: `Sent under the new key ${key}.` });
  }
  Object.assign(task, { permitted: true, notBefore: 0, refusal: null });
  return null;
}

function voidOrder(draft: Draft): CommandResult | null {
  const { order, progress, circumstances } = draft;
  if (progress.ending) return done("The order had already failed, so there was nothing more to void.");
  const refusal = withdrawn(draft, "void");
  if (refusal) return refusal;
  const override = bookingDoubt(order) !== null && !isProvenAbsent(order, circumstances);
  if (override) recordOverride(draft, "void", "Voided although the booking could still appear.");
  if (progress.task?.step === "book" && progress.task.doubt) progress.watchedSince = draft.now;
  progress.task = null;
  progress.ending = override
    ? { code: "booking_voided", override, detail: "Staff voided the order while the supplier's outcome was unknown." }
    : { code: "booking_voided", detail: "Staff voided the order." };
  draft.moveTo("voiding");
  return null;
}

/** Why the supplier's own word rules out the reference that a person gave. */
function contradiction(draft: Draft, named: SupplierBooking | undefined): string | null {
  const { order, progress, circumstances } = draft;
  if (!named) {
    const [live] = liveBookings(order);
    if (live) return `The supplier has this order as ${live.supplierReference}, not under the reference given.`;
    if (progress.others.length > 0) return "The supplier shows this order's booking as cancelled.";
    return isProvenAbsent(order, circumstances)
      ? "The supplier has no such booking, and it is too late for one to appear."
      : null;
  }
  if (named.status !== "confirmed") return `The supplier shows ${named.supplierReference} as ${named.status}.`;
  return couldBeOurs(order, named) ? null : `${named.supplierReference} belongs to a different booking.`;
}

function confirm(draft: Draft, { supplierReference }: CommandOf<"confirm">): CommandResult | null {
  const { order, progress } = draft;
  const isNamed = (one: SupplierBooking | null): boolean =>
    one?.supplierReference.toUpperCase() === supplierReference.toUpperCase();
  if (progress.booking && !isNamed(progress.booking)) {
    return refused(`The supplier has this order as ${progress.booking.supplierReference}, not ${supplierReference}.`);
  }
  if (progress.booking && !progress.task) return null;
  const refusal = withdrawn(draft, "confirm");
  if (refusal) return refusal;
  const listed = progress.sighting?.bookings?.find(isNamed);
  const named = progress.booking ?? progress.others.find(isNamed) ?? listed;
  const why = contradiction(draft, named);
  if (why) return refused(why);

  const { cost, stay } = expect(progress.quote, "quote");
  const attested = progress.booking ? !listed : !named;
  const booking = named ?? { supplierReference, reference: order.reference, status: "confirmed", cost, stay };
  if (attested) recordOverride(draft, "confirm", "Confirmed on a person's word, without the supplier's record.");
  else if (!progress.booking) recordOverride(draft, "confirm", "Accepted a booking that did not match by itself.");
  if (!progress.booking) {
    progress.watchedSince = draft.now;
    draft.moveTo("supplier_booked", { facts: { supplierReference: booking.supplierReference, attested } });
    progress.task = null;
  }
  if (progress.task) Object.assign(progress.task, { notBefore: 0 });
  adoptBooking(draft, booking, attested || undefined);
  return null;
}

function overRefund(draft: Draft, amount: Money | undefined): CommandResult | null {
  const limit = refundable(draft.order);
  return amount && !isWithin(amount, limit) ? refused(`At most ${formatMoney(limit)} can be refunded.`) : null;
}

export function amend(draft: Draft, command: CommandOf<"cancel" | "modify">): CommandResult | null {
  const refusal =
    withdrawn(draft, command.action) ?? overRefund(draft, command.action === "cancel" ? command.refund : undefined);
  if (refusal) return refusal;
  const { actor, keyId } = command;
  if (command.action === "modify") draft.order.terms = withVariants(draft.order.terms, command.changes);
  draft.progress.amendment = { ...command, before: expect(draft.progress.booking, "booking") };
  draft.moveTo(command.action === "cancel" ? "cancelling" : "modifying", { actor, keyId });
  return null;
}

function refund(draft: Draft, { amount, operation }: CommandOf<"refund">): CommandResult | null {
  const refusal = withdrawn(draft, "refund") ?? overRefund(draft, amount);
  if (!refusal) requestRefund(draft, amount, operation);
  return refusal;
}

function cancelExtra(
  draft: Draft,
  { supplierReference, maxFee, operation }: CommandOf<"cancel_extra">,
): CommandResult | null {
  const { order, progress } = draft;
  if (progress.others.some((one) => one.supplierReference === supplierReference && one.status === "cancelled")) {
    return done(`${supplierReference} was already cancelled.`);
  }
  const isExtra = extraBookings(order).some((one) => one.supplierReference === supplierReference);
  const refusal =
    withdrawn(draft, "cancel_extra") ?? (isExtra ? null : refused(`${supplierReference} is not an extra booking.`));
  if (refusal) return refusal;
  // One wrong digit in a file must not cancel a stranger's room.
  const named = progress.others.find((one) => one.supplierReference === supplierReference);
  if (draft.circumstances.supplier.canFind && (named?.unverified || named?.reference !== order.reference)) {
    return refused(
      `The supplier does not show ${supplierReference} under this order's reference, so it was left alone.`,
    );
  }
  beginCancellation(draft, supplierReference, operation);
  Object.assign(expect(progress.task, "task"), { maxFee });
  return null;
}

function resolve(draft: Draft, { cause, resolution }: CommandOf<"resolve">): CommandResult | null {
  const { order, progress } = draft;
  const open = progress.cases.find((one) => one.cause === cause);
  if (!open) return done("The check settled it, so there was nothing left to resolve.");
  if (!resolutionsFor(order, cause).includes(resolution)) return refused("This case cannot be resolved that way.");
  // A case that a person raised is a person's to close.
  if (cause !== "escalated" && cause !== "probable_duplicate")
    recordOverride(draft, "resolve", "Resolved on a person's word.");
  if (cause === "change_unknown") {
    const task = expect(progress.task, "task");
    if (resolution === "change_applied") completeAmendment(draft, task);
    else
      failAmendment(draft, {
        code: "supplier_refused",
        override: true,
        detail: "The supplier did not make the change.",
      });
    progress.task = null;
  } else if (cause === "booked_unpaid") {
    progress.settledOutside = resolution === "paid_elsewhere" ? resolution : "written_off";
    progress.task = null;
  } else {
    progress.resolved = [...progress.resolved, open.finding];
    progress.flags = progress.flags.filter(({ finding }) => finding !== open.finding);
    if (cause === "void_blocked") progress.task = null;
  }
  return null;
}

export const PERFORMERS: { [A in Action]: Performer<A> } = {
  check,
  retry,
  void: voidOrder,
  confirm,
  cancel: amend,
  modify: amend,
  refund,
  cancel_extra: cancelExtra,
  resolve,
};
