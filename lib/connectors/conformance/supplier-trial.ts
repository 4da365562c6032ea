import type { Answer, Guest, Quote, RequestOf, SupplierBooking } from "../../orders/calls";
import { formatMoney, isWithin, type Money } from "../../orders/money";
import type { Supplier } from "../contract";
import { insist, need, newReference, succeeded, TEST_GUEST, Trial } from "./trial";

export interface TrialOptions {
  /** A rate that can be booked, and cancelled free of charge. */
  rateId: string;
  /** At least what the rate costs. */
  maxCost: Money;
  guest?: Guest;
  /** Shaped like a rate's id, and not one. */
  unknownRateId?: string;
}

export class SupplierTrial extends Trial<Supplier> {
  readonly reference = newReference();
  readonly guest: Guest;
  quote?: Quote;
  booking?: SupplierBooking;
  /** Every booking that the run has made, as it was last shown. */
  private readonly made = new Map<string, SupplierBooking>();
  /** The references of attempts whose outcome is unknown. */
  private readonly doubts = new Set<string>();
  /** Those that a look-up has shown as live after they were cancelled, and not as cancelled since. */
  private readonly revived = new Set<string>();

  constructor(
    supplier: Supplier,
    readonly options: TrialOptions,
    stop?: AbortSignal,
  ) {
    super(supplier, stop);
    this.guest = options.guest ?? TEST_GUEST;
  }

  /** A refusal or an empty answer means something only from a supplier that has shown that it can book. */
  booked(): SupplierBooking {
    return need(this.booking, "There is no booking.");
  }

  priced(): Quote {
    return need(this.quote, "There is no price.");
  }

  price(rateId: string): Promise<Answer<Quote>> {
    return this.call("price", { rooms: [{ rateId, guests: [] }], maxCost: this.options.maxCost });
  }

  async priceWithinLimit(): Promise<Quote> {
    const quote = succeeded(await this.price(this.options.rateId));
    insist(isWithin(quote.cost, this.options.maxCost), `The rate costs ${formatMoney(quote.cost)}.`);
    return quote;
  }

  async book(
    quote: Quote,
    reference: string,
    { maySend = true, guest = this.guest } = {},
  ): Promise<Answer<SupplierBooking>> {
    const { cost, stay, rateIds, roomCounts, payAtHotel } = quote;
    const rooms = rateIds.map((rateId) => ({ rateId, guests: [] }));
    const request = { reference, guest, rooms, roomCounts, cost, stay, payAtHotel };
    const answer = await this.call("book", request, { key: `${reference}-book`, maySend });
    if (answer.outcome === "unknown") this.doubts.add(reference);
    if (answer.outcome === "succeeded") this.made.set(answer.value.supplierReference, answer.value);
    return answer;
  }

  async find(reference: string, supplierReference?: string): Promise<SupplierBooking[]> {
    const period = { since: this.startedAt, until: Date.now() };
    const request = { reference, email: this.guest.email, ip: this.guest.ip, supplierReference, ...period };
    const found = succeeded(await this.call("find", request));
    for (const one of found) {
      const isOurs = one.reference === this.reference || this.doubts.has(one.reference);
      const id = one.supplierReference;
      if (one.status === "cancelled") this.revived.delete(id);
      else if (this.made.get(id)?.status === "cancelled") this.revived.add(id);
      if (isOurs || this.made.has(id)) this.made.set(id, one);
    }
    return found;
  }

  accessTo({ supplierReference, cost }: SupplierBooking): RequestOf<"cancel"> {
    return { supplierReference, cost, email: this.guest.email, ip: this.guest.ip };
  }

  async cancel(booking: SupplierBooking): Promise<Answer<SupplierBooking>> {
    const answer = await this.call("cancel", this.accessTo(booking));
    if (answer.outcome === "succeeded") this.made.set(booking.supplierReference, answer.value);
    return answer;
  }

  /** A success can leave some rooms live. */
  async cancelWhole(booking: SupplierBooking): Promise<void> {
    const { status } = succeeded(await this.cancel(booking));
    insist(status === "cancelled", `The booking is ${status}.`);
  }

  /** Tries a check again until the supplier's visibility window is over. */
  withinWindow(check: () => Promise<void>): Promise<void> {
    return this.eventually(this.provider.visibilityMs ?? 0, check);
  }

  protected async undo(): Promise<string[]> {
    const left: string[] = [];
    const attempt = (what: string, work: Promise<unknown>): Promise<unknown> =>
      work.catch((error) => left.push(`${what} ${error.message}`));
    // What is known goes first, since looking for the rest can take the whole window.
    const tried = new Set<string>();
    const cancelAll = async (): Promise<void> => {
      for (const [id, booking] of this.made) {
        if (booking.status === "cancelled" || tried.has(id)) continue;
        tried.add(id);
        await attempt(`Booking ${id} may still stand.`, this.cancelWhole(booking));
      }
    };
    await cancelAll();
    for (const reference of this.doubts) {
      const look = async (): Promise<void> => insist((await this.find(reference)).length > 0, "None shows so far.");
      await attempt(`A booking may have been made under our reference ${reference}.`, this.withinWindow(look));
      await cancelAll();
    }
    const unnamed = [...this.revived].filter((id) => !left.some((text) => text.includes(id)));
    return [
      ...left,
      ...unnamed.map((id) => `Booking ${id} may still stand. The look-up showed it after it was cancelled.`),
    ];
  }
}
