import type { Table } from "./journal";
import type { BookingRecord } from "./records";
import type { BookingOffice } from "./stand-in";
import type { World } from "./world";

/** Bookings that the hotel has yet to answer. */

const ANSWER_AFTER_MS = 60_000;

function answersOf(world: World): Table<{ id: string; at: number; confirms: boolean; isGiven?: true }> {
  return world.journal.table("hotelAnswers");
}

/** The new booking as its rate leaves it. It is not saved. */
export function asRequested<Booking extends BookingRecord>(world: World, booking: Booking, behaviour: string): Booking {
  if (!behaviour.startsWith("on_request")) return booking;
  if (behaviour !== "on_request_unanswered") {
    answersOf(world).put({ id: booking.id, at: world.now() + ANSWER_AFTER_MS, confirms: behaviour === "on_request" });
  }
  return { ...booking, status: "pending" };
}

/** Gives the answers that have fallen due, unless the booking has been confirmed or cancelled meanwhile. */
export function answerRequests<Booking extends BookingRecord>(world: World, office: BookingOffice<Booking>): void {
  for (const answer of answersOf(world).rows.values()) {
    const booking = !answer.isGiven && answer.at <= world.now() && office.table.get(answer.id);
    if (!booking) continue;
    answersOf(world).put({ ...answer, isGiven: true });
    if (booking.status !== "pending") continue;
    if (answer.confirms) office.alter(booking, { status: "confirmed" });
    else office.cancelByHotel(booking);
  }
}
