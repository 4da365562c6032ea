import { returned } from "../balance";
import { type Draft, ruleOut } from "../decision/draft";
import { recheck } from "../decision/look-ups";
import { LOOK_UP_OVERDUE_MS } from "../decision/timing";
import { partlyCancelled, required } from "../knowledge";
import type { Amendment, Command, Ending, Order, Task } from "../order";
import { openPayment } from "../payments/payments";
import { withoutVoucher } from "../voucher";
import type { Readiness } from "./index";

/** What cancelling and changing a confirmed booking have in common. */

export function endAmendment(draft: Draft, state: "confirmed" | "cancelled", failure: Ending | null): true {
  const { order, progress } = draft;
  const amendment = required(progress.amendment, "amendment");
  draft.amended = { amendment, failure };
  progress.amendment = null;
  const topUp = openPayment(order);
  if (failure && topUp?.purpose === "top_up" && amendment.action === "modify" && amendment.price)
    topUp.ending = { code: "not_possible", detail: "The change was not made." };
  // Releasing a top-up takes another decision, by which time the amendment is forgotten.
  if (failure && progress.command?.keyId === amendment.keyId)
    progress.command.result = { ok: false, code: "refused", message: failure.detail };
  draft.moveTo(state, failure ? { text: failure.detail, facts: { refused: amendment.action } } : {});
  return true;
}

export function failAmendment(draft: Draft, failure: Ending): true {
  const rooms = draft.progress.amendment?.action === "cancel" && partlyCancelled(draft.order);
  if (!rooms) return endAmendment(draft, "confirmed", failure);
  draft.progress.cancelCutShort = true;
  const part = `The booking is partly cancelled, with ${rooms.live} of its ${rooms.all} rooms still booked.`;
  const why = failure.detail.replace(/^Nothing was/, "Nothing more was");
  return endAmendment(draft, "confirmed", { ...failure, detail: `${part} ${why}` });
}

/** The amendment, if this task serves it. A cancellation also undoes voided orders and extra bookings. */
export function amendmentOf({ progress }: Order, task: Task): Amendment | null {
  const { amendment } = progress;
  return amendment?.action === task.step && amendment.before.supplierReference === task.subject ? amendment : null;
}

/** A number that a person typed may be a stranger's, so nothing is done to it until the supplier has shown it. */
export function verifyAttested(draft: Draft, task: Task): Readiness | null {
  const { booking } = draft.seen;
  if (!booking?.attested || booking.supplierReference !== task.subject || !draft.context.supplier.canFind) return null;
  const checking = recheck(draft, task, "booking");
  if (checking) return checking;
  // The look-up is overdue from now on, which gives a person a case on which to record the supplier's word.
  const { progress, now } = draft;
  progress.hints.booking ??= now;
  progress.excused &&= { payment: progress.excused.payment };
  progress.askingSince = Math.min(progress.askingSince ?? now, now - LOOK_UP_OVERDUE_MS);
  const detail =
    "The booking stands on a person's word, and the supplier does not show it as this order's. Staff must settle this with the supplier, and record its answer on the order's case.";
  return ruleOut(draft, { code: "supplier_refused", detail });
}

export function beginAmendment(draft: Draft, command: Extract<Command, { action: Amendment["action"] }>): void {
  const { actor, keyId } = command;
  const before = withoutVoucher(required(draft.seen.booking, "booking"));
  draft.progress.amendment = { ...command, before, returned: returned(draft.order) };
  draft.moveTo(command.action === "cancel" ? "cancelling" : "modifying", { actor, keyId });
}
