import { randomBytes } from "node:crypto";
import type { z } from "zod";
import { Events } from "./events";
import { Journal } from "./journal";
import type { BookingRecord, PaymentRecord, PayoutRecord } from "./records";
import { orderReferenceOf } from "./references";
import type { ProviderName } from "./stand-ins";

/** Everything that the providers remember across a restart, and their clock. */
export class World {
  readonly journal = new Journal();
  /** Hotelbeds' bookings and Stripe's payments. Any other provider opens a table of its own in the journal. */
  readonly bookings = this.journal.table<BookingRecord>("bookings");
  readonly payments = this.journal.table<PaymentRecord>("payments");
  readonly payouts = this.journal.table<PayoutRecord>("payouts");
  readonly refundOwners = this.journal.table<{ id: string; paymentId: string }>("refundOwners");
  readonly assumptions = this.journal.table<{ id: ProviderName; points: Record<string, unknown> }>("assumptions");
  readonly rateChanges = this.journal.table<{ id: string; amount?: number; soldOut?: boolean }>("rateChanges");
  /** By client reference: what a named rate or card has already done to that order. */
  readonly troubles = this.journal.table<{ id: string; lookupDown: boolean; healed: boolean }>("troubles");
  readonly events = new Events();
  private readonly clock = this.journal.table<{ id: "offset"; ms: number }>("clock");

  constructor(private readonly baseTime: () => number) {}

  now(): number {
    return this.baseTime() + this.offsetMs();
  }

  advance(ms: number): void {
    this.clock.put({ id: "offset", ms: this.offsetMs() + ms });
  }

  /** How a provider's open points stand. */
  assumed<Points>(provider: ProviderName, openPoints: z.ZodType<Points>): Points {
    return openPoints.parse(this.assumptions.get(provider)?.points ?? {});
  }

  /** True while a trouble that lasts until healed applies to this order. */
  troubled(reference: string, lookupDown = false): boolean {
    const id = orderReferenceOf(reference);
    const trouble = this.troubles.get(id) ?? this.troubles.put({ id, lookupDown, healed: false });
    return !trouble.healed;
  }

  heal(reference: string): void {
    this.troubles.put({ id: orderReferenceOf(reference), lookupDown: false, healed: true });
  }

  private offsetMs(): number {
    return this.clock.get("offset")?.ms ?? 0;
  }
}

export function randomId(prefix: string): string {
  return `${prefix}_${randomBytes(12).toString("hex")}`;
}
