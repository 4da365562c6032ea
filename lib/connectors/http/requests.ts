import type { Modification, Room } from "../../orders/calls";
import type { CheckoutRequest } from "../../orders/requests";

/** The parts of a body that a quote shares with the request that it is for. */

export function roomsBody(rooms: Room[]): Pick<CheckoutRequest, "rateId" | "rooms"> {
  // The API takes a room with no list of guests, but not one with an empty list.
  const listed = rooms.map(({ rateId, guests }) => (guests.length > 0 ? { rateId, guests } : { rateId }));
  const [first, second] = listed;
  return second || first?.guests ? { rooms: listed } : { ...first };
}

export function changesBody({ holder, guests, ...rest }: Modification): object {
  return { guest: holder, rooms: guests?.map((room) => ({ guests: room })), ...rest };
}
