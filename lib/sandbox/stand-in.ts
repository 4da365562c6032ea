import type { z } from "zod";
import type { Alteration } from "./commands";
import type { Disputes } from "./disputes";
import type { Table } from "./journal";
import type { Protocol } from "./protocol";
import type { BookingRecord, PaymentRecord, PayoutRecord, RefundRecord } from "./records";
import type { World } from "./world";

/** A test card or rate. Its id is what a checkout sends. */
export interface Named {
  id: string;
  label: string;
  description: string;
  /** How many a rate is for, if not one. */
  rooms?: number;
}

/** One provider's imitation. `stand-ins.ts` lists them. */
export interface StandIn<Account> {
  /** Its requests' paths begin with this and a slash. */
  path: string;
  /** `derive` gives 32 hexadecimal digits for a purpose, the same in every process that shares the sandbox. */
  account(sandboxUrl: string, derive: (purpose: string) => string): Account;
  /** The settings that point its connector here. */
  variables(account: Account): Record<string, string>;
  /** What the sandbox's page offers. */
  cards?: readonly Named[];
  rates?: readonly Named[];
  /** A capture that has succeeded there can still fail. */
  capturesCanFail?: true;
  /** What its documents leave open, each with a default. `control.assume` sets them, and `world.assumed` reads them. */
  openPoints?: z.ZodObject;
  /** Called once, after the books have been read. */
  open(world: World, account: Account): Provider;
}

export interface Provider {
  protocol: Protocol;
  payments?: PaymentOffice;
  payouts?: PayoutOffice;
  bookings?: BookingOffice;
  /** The headers of one delivery of an event, if it needs any beside its content type. */
  signEvent?(body: string): Record<string, string>;
  /** Does what has fallen due. A provider needs this if time alone makes it send events. */
  catchUp?(): void;
}

/** What the controls can do to a payment, behind the API's back. Each throws if the payment is in no state for it. */
export interface PaymentOffice<Payment extends PaymentRecord = PaymentRecord> {
  table: Table<Payment>;
  disputes: Pick<Disputes, "open" | "update" | "close">;
  /** Applies what time alone has done to it. */
  current(payment: Payment): Payment;
  expire(payment: Payment): Payment;
  authenticate(payment: Payment, passes: boolean): Payment & { details?: Record<string, string> };
  failCapture?(payment: Payment): Payment;
  failRefund(payment: Payment, refund: RefundRecord): RefundRecord;
  refundInDashboard(payment: Payment, amount: number | undefined): RefundRecord;
}

/** How a provider charges, names and reports its payouts. */
export interface PayoutOffice {
  /** For a capture of this much. */
  feeOf(gross: number): number;
  disputeFee: number;
  newPaymentId(): string;
  names(number: number): Pick<PayoutRecord, "id" | "bankReference">;
  /** As CSV. */
  report(payouts: PayoutRecord[]): string;
}

/** The same for a booking. Each saves what it does. */
export interface BookingOffice<Booking extends BookingRecord = BookingRecord> {
  table: Table<Booking>;
  /** The id under which `world.rateChanges` holds this rate, or null if it is not one of this supplier's. */
  rateOf(rateId: string): string | null;
  book(reference: string, rateId: string): Booking;
  copy(booking: Booking): Booking;
  cancelByHotel(booking: Booking): Booking;
  alter(booking: Booking, changes: Alteration): Booking;
}
