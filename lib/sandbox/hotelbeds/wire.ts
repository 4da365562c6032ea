import { randomBytes } from "node:crypto";
import { formatMoney, type Money, toDecimal } from "../../orders/money";
import { DAY_MS, dateOf, HOTELS, type Rate } from "../catalogue";
import { json, Rejection, type Reply } from "../protocol";
import type { BookingRecord, Pax } from "../records";

/** Hotelbeds' objects and errors. As there, an amount is text in some places and a number in others. */

export const ERRORS = {
  soldOut: "Insufficient allotment",
  priceChanged: "Price has changed by more than the allowed tolerance",
};

const ROOM = { code: "DBL.ST", name: "Double, standard" };
const COMPANY = { name: "Sandbox Beds, S.L.", vatNumber: "ESB00000000" };
/** In each room of a rate for several. A rate for one room takes any party. */
export const ADULTS = 2;

/** Its key says how many rooms it is for, and `cost` is for all of them. */
export interface RoomsRate extends Rate {
  rooms: number;
}

function auditData(): { timestamp: string; token: string } {
  const timestamp = new Date().toISOString().replace("T", " ").slice(0, -1);
  return { timestamp, token: randomBytes(16).toString("hex").toUpperCase() };
}

export function success(content: object): Reply {
  return json(200, { auditData: auditData(), ...content });
}

export function rejection(status: number, code: string, message: string): Rejection {
  const audit = auditData();
  return new Rejection(json(status, { auditData: audit, error: { code: `${code}-${audit.token}`, message } }));
}

export function productError(message: string): Rejection {
  return rejection(500, "PRODUCT_ERROR", message);
}

export function systemError(): Rejection {
  return rejection(500, "SYSTEM_ERROR", "Something went wrong inside the supplier");
}

type RateFields = Pick<BookingRecord, "checkIn" | "checkOut" | "cost" | "refundable" | "behaviour">;

export function nightsOf({ checkIn, checkOut }: Pick<RateFields, "checkIn" | "checkOut">): number {
  return (Date.parse(checkOut) - Date.parse(checkIn)) / DAY_MS;
}

/** One night's cost from two days before check-in. A non-refundable stay always costs all of it. */
export function penaltyOf(terms: RateFields): { from: number; fee: Money } {
  const { checkIn, cost, refundable } = terms;
  const arrival = Date.parse(checkIn);
  if (!refundable) return { from: arrival - 730 * DAY_MS, fee: cost };
  return { from: arrival - 2 * DAY_MS, fee: { ...cost, amount: Math.round(cost.amount / nightsOf(terms)) } };
}

/** The fees for the rooms that the client has dropped, and what the others cost, together and each. */
export function costParts({ cost, rooms, dropped = [] }: BookingRecord): { fees: number; rest: number; each: number } {
  const fees = dropped.reduce((sum, { fee }) => sum + fee, 0);
  const rest = Math.max(0, cost.amount - fees);
  return { fees, rest, each: rest / (rooms.length - dropped.length) };
}

function rateObject(terms: RateFields, rooms: number): object {
  const { from, fee } = penaltyOf(terms);
  const tax = { ...terms.cost, amount: 400 * rooms * nightsOf(terms) };
  return {
    rateClass: terms.refundable ? "NOR" : "NRF",
    net: toDecimal(terms.cost),
    rateComments: `City tax of ${formatMoney(tax)} is payable on arrival. Check-in is from 15:00.`,
    paymentType: terms.behaviour === "pay_at_hotel" ? "AT_HOTEL" : "AT_WEB",
    packaging: false,
    boardCode: "RO",
    boardName: "ROOM ONLY",
    rooms,
    ...(rooms > 1 && { adults: ADULTS, children: 0 }),
    cancellationPolicies: [{ amount: toDecimal(fee), from: `${dateOf(from)}T00:00:00+00:00` }],
  };
}

export function checkedHotelObject({ id, hotel, checkIn, checkOut, cost, behaviour, rooms }: RoomsRate): object {
  const terms = { checkIn, checkOut, cost, behaviour, refundable: behaviour !== "non_refundable" };
  return {
    code: hotel.code,
    name: hotel.name,
    destinationName: hotel.city,
    checkIn,
    checkOut,
    rooms: [{ ...ROOM, rates: [{ rateKey: id, rateType: "BOOKABLE", ...rateObject(terms, rooms) }] }],
    totalNet: toDecimal(cost),
    currency: cost.currency,
    paymentDataRequired: false,
  };
}

/** Hotelbeds' description has no word for a booking that is neither confirmed nor cancelled. This one is its SDK's. */
const STATUSES = { confirmed: "CONFIRMED", pending: "PRECONFIRMED", cancelled: "CANCELLED" } as const;

interface Entry {
  id: number;
  rooms: Pax[][];
  isLive: boolean;
  /** How many of the booking's rooms come before it. */
  start: number;
}

/** The rooms of one rate key share an entry. An entry has one status, so those that are cancelled leave it. */
export function entriesOf({ rooms, roomCounts, cancelledRooms = 0, dropped = [] }: BookingRecord): Entry[] {
  const kept = [...rooms.keys()].filter((place) => !dropped.some(({ index }) => index === place));
  const live = kept.slice(0, rooms.length - cancelledRooms);
  const starts = new Set([
    0,
    ...[...rooms.keys()].filter((place) => live.includes(place) !== live.includes(place - 1)),
  ]);
  let next = 0;
  for (const count of roomCounts ?? rooms.map(() => 1)) {
    next += count;
    starts.add(next);
  }
  const edges = [...starts].sort((left, right) => left - right);
  return edges.slice(0, -1).map((start, index) => ({
    id: index + 1,
    rooms: rooms.slice(start, edges[index + 1]),
    isLive: live.includes(start),
    start,
  }));
}

export function confirmationObject(booking: BookingRecord): object {
  const rooms = entriesOf(booking)
    .filter(({ isLive }) => isLive)
    .map(({ id, rooms, start }) => ({
      id,
      code: ROOM.code,
      supplierConfirmationCode: rooms.map((_, index) => `H${booking.id.slice(-6)}R${start + index + 1}`),
    }));
  return { reference: booking.id, clientReference: booking.reference, hotel: { rooms } };
}

function entryObject(booking: BookingRecord, { id, rooms, isLive }: Entry, detailed: boolean): object {
  const cost = { ...booking.cost, amount: Math.round(costParts(booking).each * rooms.length) };
  const rate = detailed
    ? rateObject({ ...booking, cost }, rooms.length)
    : { amount: toDecimal(cost), boardCode: "RO", rooms: rooms.length };
  return {
    id,
    ...(detailed ? ROOM : { code: ROOM.code }),
    status: STATUSES[isLive ? booking.status : "cancelled"],
    paxes: rooms.flatMap((paxes, index) =>
      paxes.map((pax) => ({ roomId: index + 1, ...(detailed ? pax : { type: pax.type }) })),
    ),
    rates: [rate],
  };
}

/** A row of the booking list has no remark or guests' names, and nothing for a voucher. */
export function bookingObject(booking: BookingRecord, form: "detail" | "row"): object {
  const { cost } = booking;
  const status = STATUSES[booking.status];
  const live = booking.status !== "cancelled";
  const detailed = form === "detail";
  return {
    reference: booking.id,
    cancellationReference: detailed && !live ? `CX${booking.id.replace("-", "")}` : undefined,
    clientReference: booking.reference,
    creationDate: dateOf(booking.createdAt),
    status,
    modificationPolicies: detailed ? { cancellation: live, modification: live } : undefined,
    holder: booking.holder,
    remark: detailed ? booking.remark : undefined,
    hotel: {
      code: booking.hotelCode,
      name: booking.hotel,
      destinationName: detailed ? HOTELS.find((hotel) => hotel.code === booking.hotelCode)?.city : undefined,
      checkIn: booking.checkIn,
      checkOut: booking.checkOut,
      cancellationAmount: live ? undefined : toDecimal(cost),
      rooms: entriesOf(booking).map((entry) => entryObject(booking, entry, detailed)),
      supplier: detailed ? COMPANY : undefined,
    },
    totalNet: Number(toDecimal(cost)),
    pendingAmount: Number(toDecimal(cost)),
    currency: cost.currency,
  };
}
