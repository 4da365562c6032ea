import type { Fact } from "../change";
import { isBooked, knownBooking } from "../knowledge";
import { isResting } from "../states";
import type { Draft } from "./draft";
import { adoptBooking } from "./learn";

type Compared = Extract<Fact, { type: "compared" }>;

function learnExtra({ order, progress }: Draft, { booking, listed }: Compared): boolean {
  const { supplierReference } = booking;
  const before = progress.others.find((other) => other.supplierReference === supplierReference);
  if (knownBooking(order, supplierReference) && !(before?.unverified && listed)) return false;
  const rest = progress.others.filter((other) => other !== before);
  progress.others = [...rest, listed ? booking : { ...booking, unverified: true }];
  return true;
}

function forgetExtra({ progress }: Draft, { booking, listed }: Compared): boolean {
  const { supplierReference } = booking;
  const before = progress.others.find((other) => other.supplierReference === supplierReference);
  if (!before || before.status === "cancelled" || progress.task?.subject === supplierReference) return false;
  // A booking that the supplier has shown is not undone by a statement that leaves it out.
  if (!listed && !before.unverified) return false;
  progress.others = progress.others.filter((other) => other !== before);
  return true;
}

function verify(draft: Draft, { booking }: Compared): boolean {
  const { order, progress } = draft;
  if (!progress.booking?.attested || !isBooked(order) || !isResting(order.state) || progress.task) return false;
  adoptBooking(draft, { ...progress.booking, supplierReference: booking.supplierReference });
  return true;
}

const ABSORBERS = { extra: learnExtra, gone: forgetExtra, verified: verify };

/** False if it is no news. A checkout under way hears nothing, since a booking that it learnt of could settle it. */
export function absorbComparison(draft: Draft, fact: Compared): boolean {
  if (!isResting(draft.order.state) && !draft.progress.amendment) return false;
  if (!ABSORBERS[fact.result](draft, fact)) return false;
  draft.record(fact.entry);
  return true;
}
