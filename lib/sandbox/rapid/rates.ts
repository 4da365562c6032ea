import type { Money } from "../../orders/money";
import { DAY_MS, dateOf, findRate, HOTELS, type Hotel, RATES } from "../catalogue";
import type { Named } from "../stand-in";

/** Rapid's rates: the ones that every supplier here has, and some of its own. A rate's id is its price-check link. */

const OWN = [
  { behaviour: "price_changed_at_check", label: "Dearer at the check", description: "The check offers it at 5% more." },
  {
    behaviour: "two_rooms",
    label: "Two rooms",
    description: "Two rooms for two adults each. Name all four guests, or end the id in &occupancy=2&occupancy=2.",
  },
  {
    behaviour: "half_cancels",
    label: "Cancels by half",
    description: "Two rooms, as above. Cancelling the second is refused until healed.",
  },
  { behaviour: "cancel_unknown", label: "Cancellation unknown", description: "Cancelling answers 202, and works." },
  { behaviour: "not_ready", label: "Not ready", description: "Booked, but its record is empty until healed." },
  { behaviour: "partial", label: "Partial record", description: "Booked, but its record has no rate until healed." },
  { behaviour: "resort_fee", label: "Fees at the hotel", description: "The hotel collects a resort fee and a tax." },
  { behaviour: "percent_penalty", label: "Penalty in percent", description: "Cancelling costs 30% from the start." },
  { behaviour: "amount_penalty", label: "Penalty as an amount", description: "Cancelling costs 25 from the start." },
  { behaviour: "kept_night", label: "One night not refunded", description: "The last night is never refunded." },
] as const;

/** Rapid is sent no changes of dates or names to refuse. */
const ALL = [...RATES.filter(({ behaviour }) => behaviour !== "change_refused"), ...OWN];
export type Behaviour = (typeof ALL)[number]["behaviour"];

export interface RapidRate {
  /** The dated form of the id, which never changes its meaning. */
  id: string;
  hotel: Hotel;
  checkIn: string;
  checkOut: string;
  behaviour: Behaviour;
  /** One for each room. */
  occupancies: string[];
  /** Of one room. */
  cost: Money;
}

function roomsOf(behaviour: Behaviour): number {
  return behaviour === "two_rooms" || behaviour === "half_cancels" ? 2 : 1;
}

function linkOf(hotelCode: number, behaviour: Behaviour, token: string): string {
  return `/v3/properties/${hotelCode}/rooms/double/rates/${behaviour.replaceAll("_", "-")}?token=${token}`;
}

/** `checkIn` is `YYYY-MM-DD`. */
export function rapidRateId(
  at: Hotel,
  checkIn: string,
  nights: number,
  behaviour: Behaviour = "ok",
  occupancies = Array<string>(roomsOf(behaviour)).fill("2"),
): string {
  return linkOf(at.code, behaviour, [checkIn, nights, ...occupancies].join("_"));
}

/** At the hotel and on the dates of the other suppliers' named rates. */
export function namedRapidRate(behaviour: Behaviour): string {
  return linkOf(1001, behaviour, "sandbox");
}

export const RAPID_RATES: Named[] = ALL.map(({ behaviour, label, description }) => ({
  id: namedRapidRate(behaviour),
  label,
  description,
  rooms: roomsOf(behaviour),
}));

const LINK = /^\/v3\/properties\/(\d+)\/rooms\/double\/rates\/([a-z-]+)\?token=([\w,-]+)$/;
const TOKEN = /^(2\d{3}-\d\d-\d\d)_([1-9]\d?)((?:_[1-8](?:-\d\d?(?:,\d\d?)*)?){1,8})$/;

export function findRapidRate(id: string, now: number): RapidRate | null {
  const [, code, name = "", token = ""] = LINK.exec(id) ?? [];
  const hotel = HOTELS.find((one) => one.code === Number(code));
  const behaviour = ALL.find((one) => one.behaviour === name.replaceAll("-", "_"))?.behaviour;
  if (!hotel || !behaviour) return null;
  const usual = token === "sandbox" && findRate("sandbox-ok", now);
  if (usual) return findRapidRate(rapidRateId(hotel, usual.checkIn, 2, behaviour), now);
  const [, checkIn = "", nights, rooms = ""] = TOKEN.exec(token) ?? [];
  if (Number.isNaN(Date.parse(checkIn))) return null;
  const checkOut = dateOf(Date.parse(checkIn) + Number(nights) * DAY_MS);
  const cost = { ...hotel.nightly, amount: hotel.nightly.amount * Number(nights) };
  return { id, hotel, checkIn, checkOut, behaviour, occupancies: rooms.slice(1).split("_"), cost };
}
