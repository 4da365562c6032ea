import type { Penalty } from "../../orders/calls";
import { DAY_MS } from "../../orders/durations";
import { fromDecimal, type Money } from "../../orders/money";
import { type BookedRoom, type Itinerary, isCancelled, liveRooms } from "./itinerary";
import { sumOf } from "./pricing";

/** Rapid quotes no fee, so it is worked out from each room's terms. Null means that they do not settle it. */

type Window = NonNullable<BookedRoom["rate"]["cancel_penalties"]>[number];

export function costOf({ rate }: BookedRoom): Money {
  return rate.pricing.totals.inclusive;
}

function nightsOf({ checkin, checkout }: BookedRoom): string[] {
  const length = (Date.parse(checkout) - Date.parse(checkin)) / DAY_MS;
  return Array.from({ length }, (_, night) => new Date(Date.parse(checkin) + night * DAY_MS).toJSON().slice(0, 10));
}

/** The nights that are never refunded, whenever the room is cancelled. A range includes its last date. */
export function keptNights(room: BookedRoom): string[] | null {
  const ranges = room.rate.nonrefundable_date_ranges;
  return ranges && nightsOf(room).filter((night) => ranges.some(({ start, end }) => start <= night && night <= end));
}

/** With their taxes. Nothing says what becomes of a charge for the whole stay when only some nights are kept. */
function costOfNights(room: BookedRoom, charged: string[]): Money | null {
  const { nightly, stay } = room.rate.pricing;
  const nights = nightsOf(room);
  const nothing = { ...costOf(room), amount: 0 };
  if (charged.length === 0) return nothing;
  if (nightly?.length !== nights.length || !stay || stay.some(({ amount }) => amount !== 0)) return null;
  return sumOf([nothing, ...charged.flatMap((night) => nightly[nights.indexOf(night)] ?? [])]);
}

function isFree({ amount, nights, percent }: Window): boolean {
  return Number(amount ?? 0) === 0 && !nights && !percent;
}

function amountOf({ amount, currency }: Window, room: BookedRoom): Money | null {
  if (Number(amount ?? 0) === 0) return { ...costOf(room), amount: 0 };
  const stated = amount && currency ? fromDecimal(amount, currency) : null;
  return stated && stated.amount > 0 ? stated : null;
}

function penaltyAt(room: BookedRoom, now: number): Money | null {
  const { cancel_penalties: windows, refundable } = room.rate;
  const cost = costOf(room);
  const kept = keptNights(room);
  const [window, overlapping] = windows?.filter(({ start, end }) => start <= now && now <= end) ?? [];
  if (kept?.length === nightsOf(room).length || (window?.percent === 100 && !overlapping)) return cost;
  if (!windows || !kept || overlapping) return null;
  if (!window) {
    const isEarly = windows.length > 0 ? windows.every(({ start }) => now < start) : now < Date.parse(room.checkin);
    return isEarly && (refundable !== false || kept.length > 0) ? costOfNights(room, kept) : null;
  }
  const { nights, percent } = window;
  // Kept nights are charged on top, and nothing says whether a penalty's nights or share then leave them out.
  if ((kept.length > 0 && (nights || percent)) || !Number.isInteger(nights ?? 0)) return null;
  const share = { ...cost, amount: Math.ceil((cost.amount * Math.round((percent ?? 0) * 100)) / 10_000) };
  const charged = nights ? nightsOf(room).slice(0, nights) : kept;
  const fee = sumOf([share, amountOf(window, room), costOfNights(room, charged)]);
  return fee && { ...fee, amount: Math.max(0, Math.min(fee.amount, cost.amount)) };
}

/** What a cancelled room is billed. Rapid states the refund, with either sign. */
function feeBilled(room: BookedRoom): Money | null {
  const cost = costOf(room);
  const stated = room.rate.cancel_refund;
  const refund = stated?.currency === cost.currency ? fromDecimal(stated.amount, cost.currency) : null;
  const amount = refund ? cost.amount - Math.abs(refund.amount) : -1;
  return amount >= 0 ? { ...cost, amount } : null;
}

/** Nothing says how an adjustment that was made by hand is shared between the fee and the refund. */
function unlessAdjusted({ adjustment }: Itinerary, fee: Money | null): Money | null {
  return fee?.amount && Number(adjustment?.value ?? 0) !== 0 ? null : fee;
}

export function feeOfCancelled(itinerary: Itinerary, room: BookedRoom): Money | null {
  return unlessAdjusted(itinerary, feeBilled(room));
}

/** What the whole booking would be billed if those rooms were cancelled now. By default, all that remain. */
export function feeAt(itinerary: Itinerary, now: number, cancelling: BookedRoom[] = itinerary.rooms): Money | null {
  const fees = itinerary.rooms.map((room) => {
    if (isCancelled(room)) return feeBilled(room);
    return cancelling.includes(room) ? penaltyAt(room, now) : costOf(room);
  });
  return unlessAdjusted(itinerary, sumOf(fees));
}

/** Undefined if any room's terms are unread, since those may be the first to cost something. */
export function freeUntil(itinerary: Itinerary): number | undefined {
  const starts = liveRooms(itinerary).flatMap((room) => {
    const { cancel_penalties: windows, refundable } = room.rate;
    const kept = keptNights(room);
    if (refundable === false || kept?.length) return itinerary.creation_date_time ?? Number.NaN;
    return windows && kept ? windows.filter((window) => !isFree(window)).map(({ start }) => start) : Number.NaN;
  });
  const first = Math.min(...starts);
  return Number.isFinite(first) ? first : undefined;
}

/** The rooms' penalties as one schedule. Undefined unless they all follow the same one. */
export function scheduleOf(rooms: BookedRoom[]): Penalty[] | undefined {
  const schedules = rooms.map(({ rate }) => rate.cancel_penalties?.toSorted((left, right) => left.start - right.start));
  const shapes = schedules.map((one) => JSON.stringify(one?.map(({ amount: _amount, ...shape }) => shape)));
  if (new Set(shapes).size !== 1) return undefined;
  const penalties = schedules[0]?.map(({ start, nights, percent }, index) => {
    const amounts = rooms.map((room, place) => {
      const window = schedules[place]?.[index];
      return window ? amountOf(window, room) : null;
    });
    const amount = sumOf(amounts);
    const parts = { ...(nights && { nights }), ...(percent && { percent }) };
    return amount && { from: start, ...parts, ...((amount.amount > 0 || !(nights || percent)) && { amount }) };
  });
  return penalties?.every((penalty) => penalty !== null) ? penalties : undefined;
}
