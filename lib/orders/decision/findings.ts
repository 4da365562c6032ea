import type { Fact } from "../change";
import { differences, isAcceptable } from "../differences";
import type { Original } from "../duplicates";
import { hasFlag, isBooked, knownBooking } from "../knowledge";
import type { Order } from "../order";
import { isResting } from "../states";
import { accept, recordLoss, withdrawLoss } from "./agreed";
import type { Draft } from "./draft";
import { adoptBooking, learnBooking } from "./seen";

/** What reconciliation, the search for duplicates and staff tell an order from outside. */

// Flags

/** False if every flag already stands as it is asked to, so that a finding seen again leaves no trace. */
export function applyFlags(
  draft: Draft,
  { raise = [], lower = [], resolve = [], loss, entry }: Extract<Fact, { type: "flags" }>,
): boolean {
  const { progress } = draft;
  const resolved = resolve.filter((finding) => !progress.resolved.includes(finding));
  const known = [...progress.resolved, ...progress.flags.map(({ finding }) => finding)];
  const raised = raise.filter(({ finding }) => !known.includes(finding));
  const kept = progress.flags.filter(({ finding }) => !lower.includes(finding) && !resolved.includes(finding));
  if (raised.length === 0 && resolved.length === 0 && kept.length === progress.flags.length) return false;
  progress.flags = [...kept, ...raised];
  progress.resolved = [...progress.resolved, ...resolved];
  if (entry) draft.record(entry);
  if (loss && resolved.length > 0) recordLoss(draft, "write_off", loss, entry?.actor, { finding: resolved[0] });
  return true;
}

export function applyReopening(draft: Draft, fact: Extract<Fact, { type: "reopened" }>): boolean {
  const { progress } = draft;
  const { finding, entry } = fact;
  if (!progress.resolved.includes(finding)) return false;
  progress.resolved = progress.resolved.filter((one) => one !== finding);
  draft.record(entry);
  if (fact.withdrawLoss) withdrawLoss(draft, finding, entry.actor);
  return true;
}

// Comparisons with a list or a statement

type Compared = Extract<Fact, { type: "compared" }>;

function learnExtra({ order, seen }: Draft, { booking, listed }: Compared): boolean {
  const { supplierReference } = booking;
  const before = seen.others.find((other) => other.supplierReference === supplierReference);
  if (knownBooking(order, supplierReference) && !(before?.unverified && listed)) return false;
  const rest = seen.others.filter((other) => other !== before);
  seen.others = [...rest, listed ? booking : { ...booking, unverified: true }];
  return true;
}

function forgetExtra({ seen, progress }: Draft, { booking, listed }: Compared): boolean {
  const { supplierReference } = booking;
  const before = seen.others.find((other) => other.supplierReference === supplierReference);
  if (!before || before.status === "cancelled" || progress.task?.subject === supplierReference) return false;
  // A booking that the supplier has shown is not undone by a statement that leaves it out.
  if (!listed && !before.unverified) return false;
  seen.others = seen.others.filter((other) => other !== before);
  return true;
}

function verify(draft: Draft, { booking }: Compared): boolean {
  const { order, seen, progress } = draft;
  if (!seen.booking?.attested || !isBooked(order) || !isResting(order.state) || progress.task) return false;
  adoptBooking(draft, { ...seen.booking, supplierReference: booking.supplierReference });
  return true;
}

const COMPARISON_HANDLERS = { extra: learnExtra, gone: forgetExtra, verified: verify };

/** False if nothing changes. A checkout under way ignores it, or a listed booking could settle its step unchecked. */
export function applyComparison(draft: Draft, fact: Compared): boolean {
  if (!isResting(draft.order.state) && !draft.progress.amendment) return false;
  if (!COMPARISON_HANDLERS[fact.result](draft, fact)) return false;
  draft.record(fact.entry);
  return true;
}

/** False if the order has heard from the supplier since, or is changing the booking itself. */
export function applyReport(draft: Draft, { details, asOf, entry }: Extract<Fact, { type: "reported" }>): boolean {
  const { order, seen, agreed } = draft;
  const { booking } = seen;
  if (!booking || booking.at > asOf || !isResting(order.state)) return false;
  const { at: _at, attested: _attested, absent: _absent, vouched: _vouched, feeUnknown: _unknown, ...known } = booking;
  const was = booking.stay ?? agreed.booking?.stay;
  const { checkIn = was?.checkIn, checkOut = was?.checkOut, ...figures } = details;
  const stay = was && checkIn && checkOut ? { hotel: was.hotel, checkIn, checkOut } : null;
  learnBooking(draft, { ...known, ...figures, reference: order.reference, stay }, asOf);
  // A row from the same list must not be taken for older than this one.
  if (seen.booking && seen.booking !== booking) seen.booking = { ...seen.booking, at: asOf };
  draft.record(entry);
  return true;
}

export function applyAcceptance(draft: Draft, { findings, entry }: Extract<Fact, { type: "accepted" }>): void {
  const { order, progress } = draft;
  draft.record(entry);
  if (!isResting(order.state) || progress.command) return;
  const named = differences(order).filter((one) => isAcceptable(one) && findings.includes(one.finding));
  accept(draft, named, entry.actor);
}

// Orders placed twice

const DUPLICATE_CAUSE = "probable_duplicate";
/** Every duplicate finding starts with this, whoever raised it, so resolving one resolves them all. */
export const DUPLICATE_FINDING = "duplicate";

export function isDuplicateResolved({ progress }: Order): boolean {
  return progress.resolved.some((finding) => finding.startsWith(DUPLICATE_FINDING));
}

/** False if the order already says so. */
export function applyDuplicate(draft: Draft, original: Original | null): boolean {
  const { order, progress } = draft;
  const before = progress.duplicateOf;
  if (before?.id === original?.id && before?.by === original?.by) return false;
  progress.duplicateOf = original ?? undefined;
  const actor = { type: "system" } as const;
  if (!original) {
    progress.flags = progress.flags.filter(({ cause }) => cause !== DUPLICATE_CAUSE);
    draft.record({ kind: "duplicate_ended", actor });
    return true;
  }
  draft.record({ kind: "duplicate_found", actor, facts: { original: original.reference, by: original.by } });
  if (isDuplicateResolved(order) || hasFlag(order, DUPLICATE_CAUSE)) return true;
  const { supplier: provider, price: atRisk } = order.terms;
  progress.flags = [...progress.flags, { cause: DUPLICATE_CAUSE, finding: DUPLICATE_FINDING, provider, atRisk }];
  return true;
}
