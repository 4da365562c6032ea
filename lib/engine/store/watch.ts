import { z } from "zod";
import type { ProviderRefund } from "../../orders/calls";
import {
  type Candidate,
  FAULT_KINDS,
  type Fault,
  LINKS,
  type Question,
  SHOP_STATUSES,
  type ShopOrder,
  type Span,
  type Watch,
  type WatchedBooking,
  type WatchedPayment,
  type WatchedRecord,
} from "../../orders/watch/watch";
import { dispute, money, number, onlyTrue, paymentStatus, record, type Shape, stay, text } from "./shapes";

/** The stored form of what is known of a watched order. */

const watchedRecord: Shape<WatchedRecord> = {
  provider: text,
  id: text,
  madeAt: number,
  madeBy: number,
  at: number,
  linkedBy: z.enum(LINKS),
  ownOrderId: text.optional(),
  holder: text.optional(),
};

const refund = record<ProviderRefund>({
  id: text,
  operation: text.nullable(),
  amount: money,
  status: z.enum(["pending", "succeeded", "failed"]),
  failure: text.optional(),
});

const fault: Shape<Fault> = { kind: z.enum(FAULT_KINDS), provider: text, records: z.array(text), atRisk: money, text };

const candidate = record<Candidate>({
  kind: z.enum(["payment", "booking"]),
  provider: text,
  id: text,
  amount: money,
  isSuggested: z.boolean(),
});

const span = record<Span>({ from: number, until: number }).nullable();

export const storedWatch = record<Watch>({
  number: text.nullable(),
  shop: record<ShopOrder>({
    createdAt: number.nullable(),
    updatedAt: number,
    status: z.enum(SHOP_STATUSES).nullable(),
    amount: money.nullable(),
    paymentId: text.nullable(),
    supplier: text.nullable(),
    supplierReference: text.nullable(),
    checkIn: text.nullable(),
    checkOut: text.nullable(),
    cost: money.nullable(),
    cancelledAt: number.optional(),
  }).nullable(),
  payments: z.array(
    record<WatchedPayment>({
      ...watchedRecord,
      status: paymentStatus,
      amount: money,
      holdExpiresAt: number.nullable(),
      refunds: z.array(refund),
      disputes: z.array(dispute),
      refundsUntil: number.nullable(),
      scannedAt: number.optional(),
      instalment: onlyTrue,
    }),
  ),
  bookings: z.array(
    record<WatchedBooking>({
      ...watchedRecord,
      status: z.enum(["confirmed", "cancelled", "pending"]),
      cost: money,
      feeUnknown: onlyTrue,
      stay: stay.nullable(),
      costWhenLive: money.optional(),
      cancelledAt: number.optional(),
    }),
  ),
  coverage: z.object({ payments: span, bookings: span, orders: span }),
  hasSuggestion: onlyTrue,
  readAt: number.optional(),
  candidates: z.array(candidate).optional(),
  usualPrice: z.object({ currency: text, perCost: number }).optional(),
  faults: z.array(record<Fault>(fault)),
  questions: z.array(record<Question>({ ...fault, settledBy: text })).optional(),
  waiting: z.boolean(),
});
