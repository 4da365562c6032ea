import { randomInt } from "node:crypto";
import { dateOf, findRate, LATE_BOOKING_MS } from "../catalogue";
import type { Alteration } from "../commands";
import { asRequested } from "../on-request";
import { noteRise, risenCost, takeRise } from "../price-rises";
import { LOST, Rejection } from "../protocol";
import type { BookingRecord, Pax } from "../records";
import type { World } from "../world";
import type { BookRequest, ChangedBooking, ListRequest, PlacedPax } from "./requests";
import {
  ADULTS,
  costParts,
  ERRORS,
  entriesOf,
  nightsOf,
  penaltyOf,
  productError,
  type RoomsRate,
  rejection,
  systemError,
} from "./wire";

const UNNAMED_COUPLE: Pax[] = [{ type: "AD" }, { type: "AD" }];

type BookingFields = Omit<BookingRecord, "id" | "status" | "modifications" | "createdAt" | "visibleAt">;

/** Hotelbeds hands the holder's name back in capitals. */
function capitalised({ name, surname }: BookingRecord["holder"]): BookingRecord["holder"] {
  return { name: name.toUpperCase(), surname: surname.toUpperCase() };
}

/** Puts each guest in the room that their `roomId` names. */
function placed(paxes: PlacedPax[] | undefined, count: number): Pax[][] {
  if (paxes?.some(({ roomId }) => roomId > count))
    throw rejection(400, "INVALID_DATA", "A roomId is beyond the rate's rooms");
  const rooms = Array.from({ length: count }, (_, index) =>
    paxes ? paxes.flatMap(({ roomId, ...pax }) => (roomId === index + 1 ? [pax] : [])) : UNNAMED_COUPLE,
  );
  if (count > 1 && rooms.some(({ length }) => length === 0 || length > ADULTS)) {
    throw rejection(400, "INVALID_DATA", "The paxes do not fit the rate's rooms");
  }
  return rooms;
}

function expectLive(booking: BookingRecord): void {
  if (booking.status === "cancelled") throw productError("The booking is already cancelled");
}

/** The supplier's side of a booking. Nothing here deduplicates: the same request books again. */
export class Bookings {
  constructor(private readonly world: World) {}

  /**
   * The rate as it was when its key was issued. A key for two rooms ends in `|2~2~0`, as Hotelbeds writes rooms, adults
   * and children. The key of a changed price then ends in `@` and that amount.
   */
  rate(rateKey: string): RoomsRate {
    const [, id = "", party = "", count = "1", quoted] =
      /^([^@]*?)(\|([2-9])~2~0)?(?:@(\d{1,15}))?$/.exec(rateKey) ?? [];
    const rate = findRate(id, this.world.now());
    if (!rate) throw rejection(400, "INVALID_DATA", "The rate key is not one of the sandbox's");
    const rooms = Number(count);
    const amount = quoted ? Number(quoted) : rate.cost.amount * rooms;
    return { ...rate, id: rate.id + party, rooms, cost: { ...rate.cost, amount } };
  }

  /** The rate as a check gives it, under a key that fixes its dates and price. */
  offer(rateKey: string): RoomsRate {
    const [rate, asked] = [this.check(rateKey), this.rate(rateKey)];
    const amount = risenCost(rate.behaviour, rate.cost.amount);
    const hasRisen = amount !== rate.cost.amount && (asked.cost.amount === amount || takeRise(this.world, asked.id));
    return hasRisen ? { ...rate, id: `${asked.id}@${amount}`, cost: { ...rate.cost, amount } } : rate;
  }

  private check(rateKey: string): RoomsRate {
    const rate = this.rate(rateKey);
    const change = this.world.rateChanges.get(rate.id);
    if (change?.soldOut || rate.behaviour === "sold_out") throw productError(ERRORS.soldOut);
    const { cost } = this.rate(rate.id);
    const amount = change?.amount;
    return amount ? { ...rate, id: `${rate.id}@${amount}`, cost: { ...cost, amount } } : { ...rate, cost };
  }

  book(request: BookRequest, lateMs: number): { booking: BookingRecord; lost: boolean } {
    const { clientReference: reference } = request;
    const first = this.rate(request.rooms[0].rateKey);
    const rates = request.rooms.map((room) => this.bookable(room.rateKey, request.tolerance));
    const stays = new Set(rates.map((rate) => `${rate.hotel.code} ${rate.checkIn} ${rate.checkOut}`));
    if (stays.size > 1) throw rejection(400, "INVALID_DATA", "All rooms must share one hotel and one stay");

    const roomCounts = rates.map(({ rooms }) => rooms);
    const rooms = request.rooms.flatMap(({ paxes }, index) => placed(paxes, roomCounts[index] ?? 1));

    const behaviours = new Set(rates.map((rate) => rate.behaviour));
    if (behaviours.has("supplier_error") && this.world.troubled(reference)) throw systemError();
    if (behaviours.has("lost_request") && this.world.troubled(reference)) {
      this.world.heal(reference);
      throw new Rejection(LOST);
    }
    if (behaviours.has("lookup_down")) this.world.troubled(reference, true);

    const booking = this.add(
      {
        ...this.termsOf(first, reference),
        cost: { ...first.cost, amount: rates.reduce((sum, rate) => sum + rate.cost.amount, 0) },
        holder: capitalised(request.holder),
        rooms,
        roomCounts: rooms.length > rates.length ? roomCounts : undefined,
        remark: request.remark,
      },
      Math.max(lateMs, behaviours.has("late_booking") ? LATE_BOOKING_MS : 0),
    );
    const lost = (["lost_response", "late_booking", "lookup_down"] as const).some((name) => behaviours.has(name));
    return { booking: this.world.bookings.put(asRequested(this.world, booking, first.behaviour)), lost };
  }

  termsOf({ hotel, checkIn, checkOut, cost, behaviour, rooms }: RoomsRate, reference: string): BookingFields {
    return {
      reference,
      hotelCode: hotel.code,
      hotel: hotel.name,
      checkIn,
      checkOut,
      cost,
      behaviour,
      refundable: behaviour !== "non_refundable",
      holder: { name: "SANDBOX", surname: "GUEST" },
      rooms: placed(undefined, rooms),
      roomCounts: rooms > 1 ? [rooms] : undefined,
    };
  }

  add(terms: BookingFields, lateMs = 0): BookingRecord {
    const createdAt = this.world.now();
    // A booking that is on time stays visible even if the caller's clock goes back.
    const visibleAt = lateMs > 0 ? createdAt + lateMs : 0;
    const id = this.unusedId();
    const fresh = { id, status: "confirmed", cancelledRooms: undefined, dropped: undefined, modifications: 0 } as const;
    return this.world.bookings.put({ ...terms, ...fresh, createdAt, visibleAt });
  }

  get(id: string): BookingRecord {
    const booking = this.world.bookings.get(id);
    if (!booking || booking.visibleAt > this.world.now()) throw rejection(404, "NOT_FOUND", "No such booking");
    return booking;
  }

  failIfLookupDown(reference: string): void {
    const trouble = this.world.troubles.get(reference);
    if (trouble?.lookupDown && !trouble.healed) throw systemError();
  }

  list({ clientReference, filterType, status, start, end }: ListRequest): BookingRecord[] {
    const { bookings } = this.world;
    const now = this.world.now();
    const candidates = clientReference === undefined ? [...bookings.rows.values()] : bookings.under(clientReference);
    return candidates.filter((booking) => {
      const date = filterType === "CHECKIN" ? booking.checkIn : dateOf(booking.createdAt);
      const wanted = status === "ALL" || status === booking.status.toUpperCase();
      return wanted && booking.visibleAt <= now && start <= date && date <= end;
    });
  }

  /** What the booking would become. It is not saved. */
  cancelled(booking: BookingRecord, by: "client" | "hotel"): BookingRecord {
    expectLive(booking);
    const { fees, rest } = costParts(booking);
    const amount = fees + (by === "client" ? this.feeFor(booking, rest) : 0);
    return { ...booking, status: "cancelled", cost: { ...booking.cost, amount }, costIfLive: booking.cost };
  }

  /** What the supplier itself would make of the booking. It is not saved. */
  altered(booking: BookingRecord, { status, cancelRoom, holder, ...terms }: Alteration): BookingRecord {
    const { costIfLive, cancelledRooms: _, dropped: __, ...whole } = booking;
    const before = status === "confirmed" ? { ...whole, status, cost: costIfLive ?? booking.cost } : booking;
    if (before.status === "cancelled") throw new Error(`${booking.id} is cancelled`);
    const after = {
      ...before,
      ...terms,
      status: status ?? before.status,
      holder: capitalised(holder ?? before.holder),
    };
    if (nightsOf(after) < 1) throw new Error("checkOut must come after checkIn");
    if (!cancelRoom) return after;
    const cancelledRooms = (after.cancelledRooms ?? 0) + 1;
    return cancelledRooms < after.rooms.length ? { ...after, cancelledRooms } : this.cancelled(after, "hotel");
  }

  /** What the booking would become, at the same cost a night. It is not saved. */
  changed(booking: BookingRecord, { holder, remark, hotel }: ChangedBooking): BookingRecord {
    expectLive(booking);
    if (nightsOf(hotel) < 1) throw rejection(400, "INVALID_DATA", "checkOut must come after checkIn");
    const entries = entriesOf(booking);
    if (hotel.rooms.length !== entries.length) {
      throw rejection(400, "INVALID_DATA", "The sandbox cannot add or remove rooms");
    }
    const { fees, rest } = costParts(booking);
    const dropping = entries.filter(({ isLive }, index) => isLive && hotel.rooms[index]?.status === "CANCELLED");
    const moved = {
      ...booking,
      holder: capitalised(holder),
      remark,
      checkIn: hotel.checkIn,
      checkOut: hotel.checkOut,
      rooms: entries.flatMap(({ rooms }, index) => placed(hotel.rooms[index]?.paxes, rooms.length)),
      cost: { ...booking.cost, amount: fees + Math.round((rest * nightsOf(hotel)) / nightsOf(booking)) },
      modifications: booking.modifications + 1,
    };
    const places = dropping.flatMap(({ start, rooms }) => rooms.map((_, index) => start + index));
    return places.reduce((after: BookingRecord, index) => this.without(after, index), moved);
  }

  private without(booking: BookingRecord, index: number): BookingRecord {
    const { cost, rooms, dropped = [], cancelledRooms = 0 } = booking;
    if (cancelledRooms + 1 === rooms.length) throw rejection(400, "INVALID_DATA", "A booking must keep one room");
    const share = Math.round(costParts(booking).each);
    const fee = this.feeFor(booking, share);
    const after = { ...cost, amount: cost.amount - share + fee };
    return { ...booking, cost: after, cancelledRooms: cancelledRooms + 1, dropped: [...dropped, { index, fee }] };
  }

  /** For cancelling rooms that cost this much, now. */
  private feeFor(booking: BookingRecord, amount: number): number {
    const { from, fee } = penaltyOf({ ...booking, cost: { ...booking.cost, amount } });
    return this.world.now() >= from ? fee.amount : 0;
  }

  private bookable(rateKey: string, tolerancePercent: number): RoomsRate {
    const rate = this.check(rateKey);
    if (rate.behaviour === "sold_out_at_booking") throw productError(ERRORS.soldOut);
    const amount = risenCost(rate.behaviour, rate.cost.amount);
    const quoted = this.rate(rateKey);
    if (amount * 100 > quoted.cost.amount * (100 + tolerancePercent)) {
      if (amount !== rate.cost.amount) noteRise(this.world, quoted.id);
      throw productError(ERRORS.priceChanged);
    }
    return { ...rate, cost: { ...rate.cost, amount } };
  }

  private unusedId(): string {
    const id = `${randomInt(1, 300)}-${randomInt(1_000_000, 10_000_000)}`;
    return this.world.bookings.get(id) ? this.unusedId() : id;
  }
}
