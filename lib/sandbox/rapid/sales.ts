import { z } from "zod";
import { LATE_BOOKING_MS } from "../catalogue";
import type { Table } from "../journal";
import { asRequested } from "../on-request";
import { noteRise, risenCost, takeRise } from "../price-rises";
import { LOST, Rejection } from "../protocol";
import type { World } from "../world";
import type { Itineraries } from "./itineraries";
import { OPEN_POINTS } from "./open-points";
import { findRapidRate, type RapidRate } from "./rates";
import type { Itinerary } from "./records";
import type { BookRequest } from "./requests";
import { ERRORS, invalid, offerObject, priceMismatch, soldOutObject } from "./wire";

const RISE_AT_CHECK = 1.05;
const ANSWER_LOST = ["lost_response", "late_booking", "lookup_down"];

/** A booking link's token: the price, when the link expires, and the rate. */
const tokenSchema = z.tuple([z.coerce.number(), z.coerce.number(), z.string()]);

/** Price checks, and the bookings that their links make. */
export class Sales {
  constructor(
    private readonly world: World,
    private readonly itineraries: Itineraries,
  ) {}

  check(link: string): object {
    const rate = this.rate(link);
    const listed = this.priceOf(rate);
    if (listed === null) return soldOutObject(rate);
    const price = takeRise(this.world, rate.id) ? risenCost(rate.behaviour, listed) : listed;
    const expiresAt = this.world.now() + this.world.assumed("rapid", OPEN_POINTS).linkMinutes * 60_000;
    return offerObject(
      rate,
      price,
      Buffer.from([price, expiresAt, rate.id].join(" ")).toString("base64url"),
      expiresAt,
    );
  }

  book(token: string, request: BookRequest, lateMs: number): { itinerary: Itinerary; lost: boolean } {
    const { world } = this;
    const { affiliate_reference_id: reference } = request;
    const points = world.assumed("rapid", OPEN_POINTS);
    const offer = tokenSchema.safeParse(Buffer.from(token, "base64url").toString().split(" ")).data;
    if (!offer) throw ERRORS.badLink();
    const [quoted, expiresAt, rateId] = offer;
    const rate = this.rate(rateId);
    const { behaviour } = rate;
    if (world.now() > expiresAt) throw invalid("link.expired", "The link has expired.");
    if (this.isTaken(reference)) throw invalid("duplicate_itinerary", "This reference already has an itinerary.");
    if (request.rooms.length !== rate.occupancies.length && points.otherRoomCount === "refuses") {
      throw invalid("rooms.invalid", "The number of rooms is not the one that was searched for.");
    }
    if (behaviour === "pay_at_hotel") throw invalid("payments.number.required", "This rate needs the guest's card.");
    const listed = this.priceOf(rate);
    if (listed === null || behaviour === "sold_out_at_booking") throw ERRORS.soldOut();
    const price = risenCost(behaviour, listed);
    if (price !== quoted) {
      if (price !== listed) noteRise(world, rate.id);
      throw priceMismatch(rate, quoted, price);
    }

    if (behaviour === "supplier_error" && world.troubled(reference)) {
      if (points.failureTakesReference) this.spent().put({ id: reference });
      throw ERRORS.internal();
    }
    if (behaviour === "lost_request" && world.troubled(reference)) {
      world.heal(reference);
      throw new Rejection(LOST);
    }
    if (behaviour === "lookup_down") world.troubled(reference, true);
    const hiddenMs = Math.max(lateMs, behaviour === "late_booking" ? LATE_BOOKING_MS : 0);
    const itinerary = asRequested(world, this.itineraries.add(rate, price, request, hiddenMs), behaviour);
    return { itinerary: this.itineraries.table.put(itinerary), lost: ANSWER_LOST.includes(behaviour) };
  }

  rate(link: string): RapidRate {
    const rate = findRapidRate(link, this.world.now());
    if (!rate) throw ERRORS.badLink();
    return rate;
  }

  /** Of one room. Null if it is sold out. */
  private priceOf({ id, behaviour, cost }: RapidRate): number | null {
    const change = this.world.rateChanges.get(id);
    if (change?.soldOut || behaviour === "sold_out") return null;
    return change?.amount ?? Math.round(cost.amount * (behaviour === "price_changed_at_check" ? RISE_AT_CHECK : 1));
  }

  private spent(): Table<{ id: string }> {
    return this.world.journal.table("rapidSpentReferences");
  }

  private isTaken(reference: string): boolean {
    const rule = this.world.assumed("rapid", OPEN_POINTS).referenceTaken;
    const takes = ({ status, visibleAt }: Itinerary): boolean =>
      ({ always: true, until_cancelled: status !== "cancelled", once_visible: visibleAt <= this.world.now() })[rule];
    return this.spent().get(reference) !== undefined || this.itineraries.table.under(reference).some(takes);
  }
}
