import type { Order } from "../model/order";
import type { Row } from "./commit-parts";

/** What an order at rest expects its supplier to show. Matching reads this narrow row instead of the order's JSON. */
export function figuresRow(revision: string, order: Order): Row<"figured"> {
  const { booking, others, quote, task } = order.progress;
  const cancelled = others.filter(({ status }) => status === "cancelled");
  const unquoted = [...others, booking].flatMap((one) => (one?.feeUnknown ? one.supplierReference.toUpperCase() : []));
  return {
    revision,
    orderId: order.id,
    supplier: order.terms.supplier,
    reference: order.reference,
    theirId: booking?.supplierReference,
    status: booking?.status,
    amount: booking?.cost.amount,
    currency: booking?.cost.currency,
    quoted: quote?.cost.amount,
    extraFees: cancelled.reduce((sum, { cost }) => sum + cost.amount, 0),
    unquoted: unquoted.length > 0 ? unquoted : null,
    checkIn: booking?.stay?.checkIn,
    checkOut: booking?.stay?.checkOut,
    attested: booking?.attested === true,
    settled: task?.step !== "cancel",
    madeAt: order.createdAt,
    changedAt: order.changedAt,
  };
}
