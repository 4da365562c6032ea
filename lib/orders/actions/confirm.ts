import { z } from "zod";
import type { SupplierBooking } from "../calls";
import type { DecisionContext } from "../change";
import { acceptBooking } from "../decision/agreed";
import type { Draft } from "../decision/draft";
import { spellsOutGuest } from "../decision/erasure";
import { adoptBooking } from "../decision/seen";
import { couldBeOurs, isCaptured, isHeld, isProvenAbsent, liveBookings, required } from "../knowledge";
import { formatMoney } from "../money";
import type { CommandResult, Order, SeenBooking } from "../order";
import { openPayment, upFrontOf } from "../payments/payments";
import { largestAtRisk } from "../stakes";
import { isResting } from "../states";
import {
  type ActionDefinition,
  type CommandOf,
  type Offer,
  off,
  on,
  recordOverride,
  refused,
  rejectUnlessOffered,
  uncapturable,
} from "./definition";

const schema = z.object({ action: z.literal("confirm"), supplierReference: z.string() });
type Schema = typeof schema;

export const confirmAction: ActionDefinition<Schema> = {
  schema,
  offer,
  stake: (_instruction, { terms, seen }) =>
    largestAtRisk([terms.price, ...seen.others.map(({ cost }) => cost)].map((atRisk) => ({ atRisk }))),
  approvalText: ({ supplierReference }, { terms }) =>
    `confirm this ${formatMoney(terms.price)} order as booking ${supplierReference}`,
  perform,
  stopsForNews: true,
  ownsTask: true,
};

function offer(order: Order, { supplier }: DecisionContext): Offer {
  const { booking, others } = order.seen;
  const { task } = order.progress;
  const price = formatMoney(upFrontOf(order.terms));
  if (isResting(order.state) || order.progress.ending || order.progress.amendment)
    return off("The checkout has ended.");
  if (order.state === "supplier_pending") {
    if (supplier.canFind) return off("The supplier shows the booking as on request, and its look-up will confirm it.");
  } else if (task?.step === "capture" && task.stuck && !openPayment(order)) {
    // A person may attest a booking that the supplier does not list, but not one that it lists differently.
    const barred = booking?.absent && isHeld(order) ? null : uncapturable(order);
    if (barred) return barred;
    if (task.refusal || task.unknownOutcome) return off("The booking is not in question. Retry repeats the capture.");
  } else if (task?.step !== "book" || (!task.unknownOutcome && others.length === 0)) {
    return off(booking ? "The booking is not in question." : "No booking attempt is in doubt.");
  }
  if (order.terms.atHotel)
    return on("Confirm the order", "Checks with the supplier, then confirms the order. It books nothing.", true);
  if (!isHeld(order) && !isCaptured(order)) {
    return on(
      "Record the booking",
      "Records the booking. The hold has lapsed, so nothing is charged and the order stays open as unpaid.",
      true,
    );
  }
  const effect = `Checks with the supplier, then captures ${price} and confirms the order. It books nothing.`;
  return on(`Capture ${price} and confirm`, effect, true);
}

function perform(draft: Draft, { supplierReference }: CommandOf<Schema>): CommandResult | null {
  const { order, seen, agreed, progress } = draft;
  const isNamed = (one: SupplierBooking | null): boolean =>
    one?.supplierReference.toUpperCase() === supplierReference.toUpperCase();
  if (seen.booking && !isNamed(seen.booking)) {
    return refused(`The supplier has this order as ${seen.booking.supplierReference}, not ${supplierReference}.`);
  }
  const request = order.state === "supplier_pending" && seen.booking?.status === "pending" ? seen.booking : null;
  if (seen.booking && !progress.task && !request) return null;
  const rejection = rejectUnlessOffered(draft, offer);
  if (rejection) return rejection;
  if (request) {
    recordOverride(draft, "confirm", "Confirmed on a person's word, without the supplier's record.");
    adoptBooking(draft, { ...request, status: "confirmed" }, true);
    return null;
  }
  const listed = seen.lookUpResult?.bookings?.find(isNamed);
  const named: SeenBooking | undefined = seen.booking ?? seen.others.find(isNamed) ?? listed;
  const why = contradiction(draft, named);
  if (why) return refused(why);
  // The order keeps its booking's reference for good, and shows it to every role and to the partner.
  if (!named && spellsOutGuest(order.terms, supplierReference))
    return refused("A reference cannot be erased, so give it without the guest's name, email or phone number.");

  const { cost, stay } = required(agreed.booking, "quote");
  const attested = seen.booking ? !listed : !named;
  const booking = named ?? { supplierReference, reference: order.reference, status: "confirmed", cost, stay };
  if (attested) recordOverride(draft, "confirm", "Confirmed on a person's word, without the supplier's record.");
  else if (!seen.booking) recordOverride(draft, "confirm", "Accepted a booking that did not match by itself.");
  if (!seen.booking) {
    progress.watchedSince = draft.now;
    const theirs = named && !named.unverified && { supplierReference: named.supplierReference };
    draft.moveTo("supplier_booked", { facts: { ...theirs, attested } });
    progress.task = null;
    acceptBooking(draft, booking);
  }
  if (progress.task) Object.assign(progress.task, { notBefore: 0 });
  progress.voidStopped = undefined;
  adoptBooking(draft, booking, attested || undefined);
  return null;
}

/** Why the supplier's own word rules out the reference that a person gave. */
function contradiction(draft: Draft, named: SupplierBooking | undefined): string | null {
  const { order, seen, context } = draft;
  if (!named) {
    const [live] = liveBookings(order);
    if (live) return `The supplier has this order as ${live.supplierReference}, not under the reference given.`;
    if (seen.others.length > 0) return "The supplier shows this order's booking as cancelled.";
    return isProvenAbsent(order, context)
      ? "The supplier has no such booking, and it is too late for one to appear."
      : null;
  }
  if (named.status !== "confirmed") return `The supplier shows ${named.supplierReference} as ${named.status}.`;
  return couldBeOurs(order, named) ? null : `${named.supplierReference} belongs to a different booking.`;
}
