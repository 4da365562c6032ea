import { loadUnparsedOrders, parseOrder } from "../../engine/store/orders";
import { settlementOf } from "../../orders/booking-view";
import type { Money } from "../../orders/money";
import type { Order } from "../../orders/order";
import { paymentsOf } from "../../orders/payments/payments";
import type { Staff } from "../../orders/roles";
import { foreignPart, watchedPosition } from "../../orders/watch/standing";
import { amountColumn, type Column, dayColumn, textColumn, timeColumn } from "../../platform/calls/csv";
import { RequestError } from "../../platform/calls/outcome";
import type { Database } from "../../platform/database/database";
import { completed, inBatches, sheet } from "../export";
import type { Export, Sheet } from "../feature";
import { maskFor } from "../masking/index";
import { namesOf } from "../staff/index";
import { filterOf, type OrderListInput, orderListInput } from "./list-filter";
import { positionOf } from "./money-position";
import { findPlaces } from "./queries";
import { type OrderResult, resultsFor } from "./results";
import { type OrderSummary, summarise } from "./summary";

interface OrderLine extends OrderSummary {
  order: Order;
  partner: string;
  email: string | undefined;
  clientReference: string | undefined;
  figures: Figures;
  result: OrderResult;
}

/** A watched order can have several of each record. An amount is null if none can be given in the row's currency. */
interface Figures extends Record<"held" | "captured" | "refunded", Money | null> {
  supplierReference: string | undefined;
  paymentId: string | null | undefined;
  paymentProvider: string | undefined;
}

function figuresOf(order: Order): Figures {
  const { watch, seen, terms } = order;
  if (!watch)
    return Object.assign(positionOf(order), {
      supplierReference: seen.booking?.supplierReference,
      paymentId: paymentsOf(order)
        .flatMap((one) => one.seen.payment?.id ?? [])
        .join(" "),
      paymentProvider: terms.card?.provider,
    });
  const foreign = foreignPart(watch);
  const { payments, bookings } = foreign;
  const { held, captured, returned } = watchedPosition(foreign);
  const isKnown = payments.length > 0 && payments.every(({ amount }) => amount.currency === terms.price.currency);
  const shown = (money: Money | null): Money | null => (isKnown ? (money ?? { ...terms.price, amount: 0 }) : null);
  const listed = (values: string[]): string => [...new Set(values)].join(" ");
  return {
    held: shown(held),
    captured: shown(captured),
    refunded: payments.some(({ refundsUntil }) => refundsUntil === null) ? null : shown(returned),
    supplierReference: listed(bookings.map(({ id }) => id)),
    paymentId: listed(payments.map(({ id }) => id)),
    paymentProvider: listed(payments.map(({ provider }) => provider)),
  };
}

async function orderLines(db: Database, staff: Staff, places: { id: string }[]): Promise<Iterable<OrderLine>> {
  const ids = places.map(({ id }) => id);
  const [stored, resultOf] = await Promise.all([loadUnparsedOrders(db, ids), resultsFor(db, ids)]);
  const nameOf = await namesOf(
    db,
    [...stored.values()].map(({ partnerId }) => partnerId),
  );
  function lineOf(order: Order): OrderLine {
    const mask = maskFor(staff, order);
    const { email, clientReference } = mask.value({
      email: order.terms.guest.email || undefined,
      clientReference: order.terms.clientReference,
    });
    const partner = order.watch ? "Another checkout" : nameOf(order.partnerId);
    const rest = { order, email, clientReference, partner, figures: figuresOf(order), result: resultOf(order) };
    return Object.assign(summarise(order, mask), rest);
  }
  return {
    *[Symbol.iterator](): Iterator<OrderLine> {
      for (const id of ids) {
        const row = stored.get(id);
        if (row) yield lineOf(parseOrder(row));
      }
    },
  };
}

const COLUMNS: Column<OrderLine>[] = [
  textColumn("Order", (row) => row.id),
  textColumn("Reference", (row) => row.reference),
  textColumn("State", (row) => row.state),
  timeColumn("Created", (row) => row.createdAt),
  textColumn("Partner", (row) => row.partner),
  textColumn("Client reference", (row) => row.clientReference),
  textColumn("Guest", (row) => row.guest),
  textColumn("Email", (row) => row.email),
  textColumn("Hotel", (row) => row.stay?.hotel),
  dayColumn("Check-in", (row) => row.stay?.checkIn),
  dayColumn("Check-out", (row) => row.stay?.checkOut),
  textColumn("Supplier", ({ order }) => order.terms.supplier),
  textColumn("Supplier reference", (row) => row.figures.supplierReference),
  textColumn("Payment", (row) => row.figures.paymentId),
  textColumn("Currency", (row) => row.price?.currency),
  amountColumn("Price", (row) => row.price),
  amountColumn("Held", (row) => row.figures.held),
  amountColumn("Captured", (row) => row.figures.captured),
  amountColumn("Refunded", (row) => row.figures.refunded),
  textColumn("Payment provider", (row) => row.figures.paymentProvider),
  textColumn("Settlement", ({ order }) => (order.watch ? undefined : settlementOf(order))),
  amountColumn("Balance", (row) => row.balance),
  textColumn("Cost currency", (row) => row.result.cost?.currency),
  amountColumn("Cost", (row) => row.result.cost),
  amountColumn("Margin", (row) => row.result.margin),
  timeColumn("Booked at", (row) => row.result.bookedAt),
  timeColumn("Captured at", (row) => row.result.capturedAt),
  timeColumn("Refunded at", (row) => row.result.refundedAt),
  timeColumn("Cancelled at", (row) => row.result.cancelledAt),
  amountColumn("Disputed", (row) => row.result.disputed),
  amountColumn("Written off", (row) => row.result.writtenOff),
];

export const ordersExport: Export<OrderListInput> = {
  permission: "read",
  input: orderListInput,
  async handle(context, staff, params): Promise<Sheet> {
    const filter = await filterOf(context, staff, params);
    if (filter.problem) throw new RequestError("invalid", filter.problem);
    const batches = inBatches(
      (cursor) => findPlaces(context.db, { ...filter, ...cursor }),
      (place) => place.cursor,
    );
    return sheet(
      COLUMNS,
      completed(batches, (places) => orderLines(context.db, staff, places)),
    );
  },
};
