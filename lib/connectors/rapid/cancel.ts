import { z } from "zod";
import type { Answer, Failure, RequestOf, SupplierBooking, ValueOf } from "../../orders/calls";
import { couldNotTell, refused, unknown } from "../answers";
import { bookingOf } from "./booking";
import type { Ask } from "./client";
import { saysNoSuchItinerary } from "./errors";
import { type BookedRoom, liveRooms } from "./itinerary";
import { retrieve } from "./look-ups";
import { feeAt } from "./penalties";

export async function quoteCancellation(
  ask: Ask,
  request: RequestOf<"quote_cancellation">,
): Promise<Answer<ValueOf<"quote_cancellation">>> {
  const found = await retrieve(ask, request);
  if (found.outcome !== "succeeded") return saysNoSuchItinerary(found) ? found : couldNotTell(found);
  const { value, evidence } = found;
  const fee = feeAt(value, value.at);
  if (fee) return { outcome: "succeeded", value: { fee }, evidence };
  return {
    ...refused("no_quote", "Rapid's terms for this booking do not settle what cancelling now costs."),
    evidence,
  };
}

/** Null once Rapid says that it is done. */
export async function cancelRoom(
  ask: Ask,
  path: string,
  ip: string | undefined,
  continues: boolean,
): Promise<Failure | null> {
  const answer = await ask({ method: "DELETE", path, effect: "cancels", ip, continues }, z.unknown());
  if (answer.outcome !== "succeeded") return answer;
  const { evidence } = answer;
  return evidence?.status === 204 ? null : unknown("Rapid has not said whether the room is cancelled", evidence);
}

export function cancelPaths(supplierReference: string, rooms: BookedRoom[]): string[] | null {
  const paths = rooms.map(({ links }) => links?.cancel ?? "");
  return paths.every((path) => path.startsWith(`/itineraries/${supplierReference}/`)) ? paths : null;
}

/** Whatever became of the read that comes first, no cancellation has left. */
export function beforeAnyChange(read: Failure): Failure {
  return read.outcome === "unsent" || saysNoSuchItinerary(read) ? read : { ...read, outcome: "unsent" };
}

/** Each room is cancelled by its own link, so a cancellation can stop halfway. Another attempt takes the rooms left. */
export async function cancel(ask: Ask, request: RequestOf<"cancel">): Promise<Answer<SupplierBooking>> {
  const before = await retrieve(ask, request);
  if (before.outcome !== "succeeded") return beforeAnyChange(before);
  const paths = cancelPaths(request.supplierReference, liveRooms(before.value));
  if (!paths) return { ...refused("rejected", "Rapid offers no way to cancel a room"), evidence: before.evidence };
  if (paths.length === 0) return { ...before, value: bookingOf(before.value) };

  const failures: Failure[] = [];
  for (const [index, path] of paths.entries()) {
    const failure = await cancelRoom(ask, path, request.ip, index > 0);
    // Nothing has changed yet, and going on would break up a booking that cannot be cancelled whole.
    if (failure && index === 0 && failure.outcome !== "unknown") return failure;
    if (failure) failures.push(failure);
    if (failure && index === 0 && failure.evidence?.status !== 202) break;
  }

  const after = await retrieve(ask, request);
  const left = after.outcome === "succeeded" ? liveRooms(after.value).length : null;
  const doubt = failures.find(({ outcome }) => outcome !== "refused");
  const evidence = (doubt ?? failures[0] ?? after).evidence;
  if (after.outcome === "succeeded" && (left === 0 || (!doubt && left === failures.length))) {
    return { outcome: "succeeded", value: bookingOf(after.value), evidence: left === 0 ? after.evidence : evidence };
  }
  const detail = (doubt ?? failures[0])?.detail ?? "Rapid's record does not show every room as cancelled yet";
  return unknown(detail, evidence);
}
