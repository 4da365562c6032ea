import { z } from "zod";
import { agreedToKeep, balanceOf, failedElsewhere, inPriceCurrency, kept, keptAtMost } from "../balance";
import { acceptIfCancelled, agreeToKeep, forgoBalance, recordLoss } from "../decision/agreed";
import type { Draft } from "../decision/draft";
import { excuseLookUps } from "../decision/owed-look-ups";
import { questionOf, vouchForResult } from "../decision/results";
import { differences } from "../differences";
import { isBookingGone, isHeld, openCase, partlyCancelled, required } from "../knowledge";
import { formatMoney } from "../money";
import {
  CAUSES,
  type Cause,
  type CommandResult,
  type OpenCase,
  type Order,
  RESOLUTIONS,
  type Resolution,
} from "../order";
import { openPayment } from "../payments/payments";
import { isResting } from "../states";
import { failAmendment } from "../steps/amendment";
import { completeCancellation } from "../steps/cancel";
import { completeModification } from "../steps/modify";
import { OPERATION_LABELS, RESOLUTION_LABELS } from "../wording";
import {
  type ActionDefinition,
  type CommandOf,
  caseText,
  done,
  ENDS_THE_ORDER,
  type Offer,
  off,
  on,
  recordOverride,
  refused,
} from "./definition";

const schema = z.object({ action: z.literal("resolve"), cause: z.enum(CAUSES), resolution: z.enum(RESOLUTIONS) });
type Schema = typeof schema;

/** Closes a case on a person's word. It changes nothing at a provider. */
export const resolveAction: ActionDefinition<Schema> = {
  schema,
  appliesTo: "all",
  offer,
  stake: ({ cause }, order) => (isRaisedByPeople(cause) ? null : (openCase(order, cause)?.atRisk ?? order.terms.price)),
  approvalText({ cause, resolution }, order): string {
    const atRisk = resolutionsFor(order, cause).length > 0 ? openCase(order, cause)?.atRisk : undefined;
    return `close ${caseText(cause, atRisk)} as “${RESOLUTION_LABELS[resolution]}”`;
  },
  facts: ({ cause, resolution }) => ({ cause, resolution }),
  perform,
  stopsForNews: true,
};

function offer(order: Order): Offer {
  const possible = order.progress.cases.some(({ cause }) => resolutionsFor(order, cause).length > 0);
  if (!possible) return off("No open case can be closed on a person's word.");
  const ends =
    order.state === "confirmed" && isBookingGone(order)
      ? ` If it is the lost room: ${ENDS_THE_ORDER.toLowerCase()}`
      : "";
  const questions = order.progress.cases.flatMap(({ cause }) => questionOf(order, cause) ?? []);
  const asked = questions.map(
    ({ step, amount }) =>
      ` Look for the ${OPERATION_LABELS[step]} of ${formatMoney(amount)} in the provider's own dashboard.`,
  );
  return on(
    "Close the case",
    `Records how the case was settled outside Onceover. It books and charges nothing.${ends}${asked.join("")}`,
    true,
  );
}

const RESULTS: Resolution[] = ["result_succeeded", "result_failed"];

/** The ways that a person's word can close a case. Anything else needs a provider's. */
export function resolutionsFor(order: Order, cause: Cause): Resolution[] {
  const { task, flags } = order.progress;
  if (cause === "crash_loop") return [];
  const finding = openCase(order, cause)?.finding;
  const isFlagged = flags.some((flag) => flag.finding === finding);
  if (order.watch && !isFlagged && cause !== "engine_fault") {
    if (!finding) return [];
    const isFault = differences(order).some((one) => one.finding === finding);
    return isFault ? ["handled_elsewhere", "written_off", "as_intended"] : ["handled_elsewhere"];
  }
  switch (cause) {
    case "booking_changed":
      if (finding === "status:pending") return ["handled_elsewhere"];
      return isFlagged ? ["written_off", "handled_elsewhere"] : [];
    case "charge_differs":
    case "fee_differs":
      return isFlagged ? ["written_off", "handled_elsewhere"] : [];
    case "look_up_failing": {
      const isAboutRoom = order.state === "confirmed" && order.progress.hints.booking !== undefined;
      return isAboutRoom ? ["handled_elsewhere", "booking_gone"] : ["handled_elsewhere"];
    }
    case "booked_unpaid":
      return task?.step === "capture" && (!task.unknownOutcome || !isHeld(order))
        ? ["paid_elsewhere", "written_off"]
        : [];
    case "balance_unpaid":
      return openPayment(order) || order.progress.amendment ? [] : ["paid_elsewhere", "written_off"];
    case "booked_after_void":
      return ["paid_elsewhere", "written_off", "handled_elsewhere"];
    case "duplicate_booking":
      return task?.step === "book" ? [] : ["written_off", "handled_elsewhere"];
    case "change_unknown":
      // The supplier's record is keeping up with the cancellation, and shows a room that stands.
      if (task?.step === "cancel" && partlyCancelled(order)) return ["change_not_applied"];
      return task?.step === "cancel" || task?.step === "modify" ? ["change_applied", "change_not_applied"] : [];
    case "capture_failed":
      return task || openPayment(order) ? [] : ["paid_elsewhere", "written_off"];
    case "result_overdue": {
      // A hold that the provider has not named could not be captured. Void releases it by our reference.
      const { seen } = openPayment(order) ?? order;
      const isUnnamed = questionOf(order, cause)?.step === "authorise" && !seen.payment?.id;
      return isUnnamed && !order.progress.ending ? ["result_failed"] : RESULTS;
    }
    case "payment_unknown":
      return questionOf(order, cause) ? RESULTS : [];
    case "void_blocked":
      if (task?.step === "cancel") return ["written_off", "handled_elsewhere"];
      return questionOf(order, cause) ? RESULTS : [];
    case "probable_duplicate":
      return ["as_intended", "handled_elsewhere"];
    case "escalated":
    case "paid_unbooked":
    case "refund_failed":
    case "refund_overdue":
    case "refund_owed":
    case "paid_twice":
    case "fee_waived":
    case "fee_unknown":
    case "booking_lost":
    case "hold_left":
    case "disputed":
      return ["handled_elsewhere"];
    case "missing_at_supplier":
    case "billed_twice":
    case "amount_differs":
    case "status_differs":
    case "dates_differ":
    case "payment_differs":
      return ["written_off", "handled_elsewhere"];
    default:
      return [];
  }
}

/** Closing such a case overrides nothing. */
export function isRaisedByPeople(cause: Cause): boolean {
  return cause === "escalated" || cause === "probable_duplicate";
}

function perform(draft: Draft, { cause, resolution, operation }: CommandOf<Schema>): CommandResult | null {
  const { order } = draft;
  const open = openCase(order, cause);
  if (!open) return done("The check settled it, so there was nothing left to resolve.");
  if (!resolutionsFor(order, cause).includes(resolution)) return refused("This case cannot be resolved that way.");
  // A case that a person raised is a person's to close.
  if (!isRaisedByPeople(cause)) recordOverride(draft, "resolve", "Resolved on a person's word.");
  if (order.watch) resolveWatched(draft, open, resolution);
  else if (cause === "change_unknown") resolveChange(draft, resolution === "change_applied");
  else if (RESULTS.includes(resolution))
    vouchForResult(
      draft,
      required(questionOf(order, cause), "call without a result"),
      resolution === "result_succeeded" ? "succeeded" : "failed",
    );
  else if (cause === "booked_unpaid" || cause === "capture_failed") settleOutside(draft, resolution, operation);
  else if (cause === "balance_unpaid") settleBalanceOutside(draft, resolution);
  else resolveFinding(draft, open, resolution);
  return null;
}

/** A person can always say how a watched order stands, since nothing here depends on it. A stuck repair is given up. */
function resolveWatched(draft: Draft, open: OpenCase, resolution: Resolution): void {
  const { progress } = draft;
  if (progress.task?.subject === open.finding) progress.task = null;
  else resolveFinding(draft, open, resolution);
}

function settleOutside(draft: Draft, resolution: Resolution, operation: string): void {
  const { order, agreed, progress } = draft;
  const paid = Math.max(0, Math.min(keptAtMost(order), agreedToKeep(order)));
  const unpaid = inPriceCurrency(order, agreedToKeep(order) - paid);
  agreed.settledOutside = resolution === "paid_elsewhere" ? resolution : "written_off";
  progress.task = null;
  // A checkout that is still under way does the rest as it ends.
  if (!isResting(order.state)) return;
  agreed.keep = undefined;
  // Further payments stand as they are.
  if (order.terms.upFront) agreeToKeep(draft, paid);
  if (resolution === "written_off") recordLoss(draft, "write_off", unpaid);
  if (isHeld(order)) draft.begin("release", { key: draft.keyFor("release", operation) });
}

function settleBalanceOutside(draft: Draft, resolution: Resolution): void {
  const { order, agreed } = draft;
  const amount = forgoBalance(draft, balanceOf(order));
  if (resolution === "written_off") recordLoss(draft, "write_off", inPriceCurrency(order, amount));
  else agreed.balancePaidElsewhere = (agreed.balancePaidElsewhere ?? 0) + amount;
}

function resolveChange(draft: Draft, isApplied: boolean): void {
  const { progress } = draft;
  const task = required(progress.task, "task");
  const detail = "The supplier did not make the change.";
  if (!isApplied) failAmendment(draft, { code: "supplier_refused", override: true, detail });
  else if (task.step === "cancel") completeCancellation(draft, task);
  else completeModification(draft, task, true);
  progress.task = null;
  // Later look-ups check this against the supplier's own record.
  progress.watchedSince = draft.now;
}

function resolveFinding(draft: Draft, { cause, finding, atRisk }: OpenCase, resolution: Resolution): void {
  const { order, progress } = draft;
  const field = differences(order).find((one) => one.cause === cause)?.field;
  const isFlag = progress.flags.some((flag) => flag.finding === finding);
  if (resolution === "written_off") recordLoss(draft, "write_off", atRisk, undefined, { cause });
  if (!isFlag && (field === "owed" || finding === "cancelled")) {
    acceptIfCancelled(draft);
    progress.resolved = [...progress.resolved, ...failedElsewhere(order).map(({ id }) => id)];
    agreeToKeep(draft, Math.max(kept(order), agreedToKeep(order)));
    return;
  }
  if (cause === "look_up_failing") excuseLookUps(draft);
  if (resolution === "booking_gone") draft.seen.booking = { ...required(draft.seen.booking, "booking"), absent: true };
  progress.resolved = [...progress.resolved, finding];
  progress.flags = progress.flags.filter((flag) => flag.finding !== finding);
  if (cause === "void_blocked") progress.task = null;
}
