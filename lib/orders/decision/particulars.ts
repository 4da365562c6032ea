import type { RoomGuest } from "../calls";
import { liveRoomCount, stayOf } from "../knowledge";
import { formatMoney } from "../money";
import type { Order } from "../order";
import type { Actor } from "../roles";
import type { Draft } from "./draft";

/** Puts a change to what is agreed into history, with both the old and the new. */

/** These are hashed into the chain, as a fact each for the new value and for the old. */
export const PARTICULARS = {
  hotel: { label: "Hotel", was: "wasHotel" },
  checkIn: { label: "Check-in", was: "wasCheckIn" },
  checkOut: { label: "Check-out", was: "wasCheckOut" },
  rooms: { label: "Rooms", was: "wasRooms" },
  cost: { label: "Supplier's cost", was: "wasCost" },
  supplier: { label: "Supplier", was: "wasSupplier" },
} as const;

/** What names a guest goes in the entry's text, which is masked and can be erased: `Lead guest: old → new`. */
const PERSONAL = { holder: "Lead guest", guests: "Guests", remark: "Remark" } as const;

export const PERSONAL_CHANGE = /^([^:\n]+): (.*?) → (.*)$/;

export type Particulars = Partial<Record<keyof typeof PARTICULARS | keyof typeof PERSONAL, string>>;

export function nameOf({ firstName, lastName, age }: RoomGuest): string {
  return `${firstName} ${lastName}${age === undefined ? "" : ` (${age})`}`;
}

export function particularsOf(order: Order): Particulars {
  const { terms, agreed, watch } = order;
  const stay = { ...stayOf(order), supplier: terms.supplier };
  // A watched order's records have entries of their own, and the names that it once had are not kept for masking.
  if (watch) return stay;
  return {
    ...stay,
    rooms: String(liveRoomCount(order)),
    cost: agreed.booking ? formatMoney(agreed.booking.cost) : undefined,
    holder: nameOf(terms.guest),
    guests: terms.rooms.flatMap(({ guests }) => guests.map(nameOf)).join(", "),
    remark: terms.remark,
  };
}

export function recordChanges(
  draft: Draft,
  before: Particulars,
  actor?: Actor,
  after = particularsOf(draft.order),
): void {
  const changed = <Name extends keyof Particulars>(names: Record<Name, unknown>): [Name, string, string][] =>
    (Object.keys(names) as Name[])
      .map((name): [Name, string, string] => [name, before[name] ?? "", after[name] ?? ""])
      .filter(([, was, now]) => was !== now);
  const facts = changed(PARTICULARS).flatMap(([name, was, now]) => [
    [PARTICULARS[name].was, was],
    [name, now],
  ]);
  const lines = changed(PERSONAL).map(([name, was, now]) =>
    `${PERSONAL[name]}: ${was} → ${now}`.replace(/[\r\n]/g, " "),
  );
  if (facts.length + lines.length === 0) return;
  const text = lines.join("\n") || undefined;
  draft.record({ kind: "changed", facts: Object.fromEntries(facts), text, ...(actor && { actor }) });
}
