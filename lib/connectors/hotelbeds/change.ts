import type { Answer, Failure, Modification, RequestOf, RoomGuest, SupplierBooking, ValueOf } from "../../orders/calls";
import { dropRefusal, refused, unknown } from "../answers";
import { type Ask, bookingPath, isUnexplained } from "./client";
import { about } from "./look-ups";
import {
  allowed,
  bookingReply,
  feeReply,
  roomCountOf,
  standingReply,
  type WholeBooking,
  wholeBookingReply,
} from "./replies";
import { paxesToChange } from "./rooms";

/** The flag is always spelt out: without one, Hotelbeds really cancels. */
function cancellationPath(supplierReference: string, flag: "SIMULATION" | "CANCELLATION"): string {
  return `${bookingPath(supplierReference)}?cancellationFlag=${flag}`;
}

export function quoteCancellation(
  ask: Ask,
  { supplierReference }: RequestOf<"quote_cancellation">,
): Promise<Answer<ValueOf<"quote_cancellation">>> {
  return ask(
    { method: "DELETE", path: cancellationPath(supplierReference, "SIMULATION"), effect: "simulates" },
    feeReply,
  );
}

export async function cancel(ask: Ask, { supplierReference }: RequestOf<"cancel">): Promise<Answer<SupplierBooking>> {
  const path = cancellationPath(supplierReference, "CANCELLATION");
  const answer = about(supplierReference, await ask({ method: "DELETE", path, effect: "amends" }, bookingReply));
  if (answer.outcome === "succeeded" && answer.value.status !== "cancelled") {
    return unknown("The answer does not show the booking as cancelled", answer.evidence);
  }
  if (answer.outcome === "succeeded" || !(answer.outcome === "refused" || isUnexplained(answer))) return answer;

  // No error is documented for "already cancelled" or for "cannot be cancelled", so only the booking itself can tell.
  const { detail, evidence } = answer;
  const now = await ask({ method: "GET", path: bookingPath(supplierReference) }, standingReply);
  if (now.outcome !== "succeeded" || now.value.booking.supplierReference !== supplierReference) {
    return unknown(detail, evidence);
  }
  const { booking, uncancellable } = now.value;
  if (booking.status === "cancelled") return { outcome: "succeeded", value: booking, evidence };
  const stands = booking.status === "confirmed" && !/already/i.test(detail);
  if (!stands || (answer.outcome !== "refused" && !uncancellable)) return unknown(detail, evidence);
  return { ...refused("rejected", detail), evidence };
}

type WholeRoom = WholeBooking["hotel"]["rooms"][number];

function withGuests(room: WholeRoom, guests: RoomGuest[]): WholeRoom {
  const before = room.paxes ?? [];
  const rooms = Math.max(roomCountOf(room), ...before.map(({ roomId = 1 }) => roomId));
  return { ...room, paxes: paxesToChange(guests, rooms, before) };
}

/** Each room's entry, in order. Rooms of one rate can share one. */
function entriesByRoom({ hotel }: WholeBooking): WholeRoom[] {
  return hotel.rooms.flatMap((entry) => Array<WholeRoom>(roomCountOf(entry)).fill(entry));
}

function dropObjection(booking: WholeBooking, index: number): Failure | null {
  const entries = entriesByRoom(booking);
  const rooms = entries.map(({ status }) => ({ cancelled: status === "CANCELLED" }));
  const isShared = entries.filter((entry) => entry === entries[index]).length > 1;
  const shared = refused("rejected", "Hotelbeds holds this room together with others, and cannot cancel it alone");
  return dropRefusal(rooms, index) ?? (isShared ? shared : null);
}

/** Hotelbeds does not say how a room is to be removed, so the answer must show that it took our meaning. */
function showsDrop(before: WholeBooking, index: number, { voucher }: SupplierBooking): boolean {
  const expected = entriesByRoom(before).map(({ status }, place) => place === index || status === "CANCELLED");
  return String(voucher?.rooms?.map(({ cancelled }) => cancelled)) === String(expected);
}

function withChanges(booking: WholeBooking, changes: Modification): WholeBooking {
  const { holder, guests, remark, checkIn, checkOut, dropRoom = -1 } = changes;
  const dropped = entriesByRoom(booking)[dropRoom];
  const rooms = booking.hotel.rooms.map((room, index) => {
    if (room === dropped) return { ...room, status: "CANCELLED" };
    return guests?.[index] ? withGuests(room, guests[index]) : room;
  });
  return {
    ...booking,
    ...(holder && { holder: { name: holder.firstName, surname: holder.lastName } }),
    ...(remark !== undefined && { remark }),
    hotel: { ...booking.hotel, ...(checkIn && { checkIn }), ...(checkOut && { checkOut }), rooms },
  };
}

/** Hotelbeds takes a change as the whole booking, so that is read first. */
export async function modify(
  ask: Ask,
  { supplierReference, changes }: RequestOf<"modify">,
  mode: "SIMULATION" | "UPDATE" = "UPDATE",
): Promise<Answer<SupplierBooking>> {
  const path = bookingPath(supplierReference);
  const before = await ask({ method: "GET", path }, wholeBookingReply);
  // Whatever became of the read, the change itself has not left.
  if (before.outcome === "unknown") return { ...before, outcome: "unsent" };
  if (before.outcome !== "succeeded") return before;

  const { booking } = before.value;
  if (booking.status === "CANCELLED") return refused("rejected", "The booking is cancelled");
  if (allowed.parse(booking.modificationPolicies).modification === false) {
    return refused("rejected", "The booking allows no change");
  }
  const { length } = booking.hotel.rooms;
  if (changes.guests && changes.guests.length !== length) {
    return refused("rejected", `guests needs one list for each rate, and the booking has ${length}`);
  }
  const { dropRoom } = changes;
  const objection = dropRoom !== undefined && dropObjection(booking, dropRoom);
  if (objection) return objection;
  const body = { mode, booking: withChanges(booking, changes) };
  const effect = mode === "UPDATE" ? "amends" : "simulates";
  const answer = about(supplierReference, await ask({ method: "PUT", path, body, effect }, bookingReply));
  if (answer.outcome !== "succeeded" || dropRoom === undefined || showsDrop(booking, dropRoom, answer.value)) {
    return answer;
  }
  const detail = "Hotelbeds' answer does not show that room alone as cancelled";
  return { ...(mode === "UPDATE" ? unknown(detail) : refused("rejected", detail)), evidence: answer.evidence };
}

export async function quoteModification(
  ask: Ask,
  request: RequestOf<"quote_modification">,
): Promise<Answer<ValueOf<"quote_modification">>> {
  const answer = await modify(ask, request, "SIMULATION");
  return answer.outcome === "succeeded" ? { ...answer, value: { cost: answer.value.cost } } : answer;
}
