import { causeOfFault } from "../../orders/differences";
import type { Cause, Order } from "../../orders/order";
import { findingOf } from "../../orders/watch/faults";
import type { Coverage, ShopOrder, Watch, WatchedBooking, WatchedPayment } from "../../orders/watch/watch";
import type { Mask } from "../masking/index";

/** The faults that a record is one of the subjects of. A person has already given their word on an `isAnswered` one. */
interface Marked {
  marks: { cause: Cause; isAnswered: boolean }[];
}

/** What the shop and the providers have for a watched order. */
export interface WatchedEvidence {
  number: string | null;
  shop: ShopOrder | null;
  payments: (Omit<WatchedPayment, "holder"> & Marked)[];
  bookings: (Omit<WatchedBooking, "holder"> & Marked)[];
  coverage: Coverage;
  hasSuggestion: boolean;
}

export function watchedEvidence({ progress }: Order, watch: Watch, mask: Mask): WatchedEvidence {
  const marksOf = (id: string): Marked["marks"] =>
    watch.faults
      .filter(({ records }) => records.includes(id))
      .map((fault) => ({ cause: causeOfFault(fault.kind), isAnswered: progress.resolved.includes(findingOf(fault)) }));
  return {
    number: watch.number && mask.identifier(watch.number),
    shop: mask.value(watch.shop),
    payments: watch.payments.map(({ holder: _holder, ...payment }) => ({
      ...payment,
      refunds: payment.refunds.map((refund) => ({ ...refund, failure: refund.failure && mask.text(refund.failure) })),
      marks: marksOf(payment.id),
    })),
    bookings: watch.bookings.map(({ holder: _holder, ...booking }) => ({ ...booking, marks: marksOf(booking.id) })),
    coverage: watch.coverage,
    hasSuggestion: watch.hasSuggestion === true,
  };
}
