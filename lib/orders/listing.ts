import { UNDONE_STATES } from "./duplicates";
import { isBookingGone } from "./knowledge";
import type { Order } from "./order";
import type { State } from "./states";

/** What orders are filtered by that has few values. */
export interface Facets {
  partnerId: string;
  state: State;
  /** Empty for a watched order with no booking. */
  supplier: string;
  /** None on a partner's account or at the hotel. A watched order can have several. */
  payments: string[];
  currency: string;
  /** It has a room, or may yet get one. */
  arrives: boolean;
}

function arrives(order: Order): boolean {
  const { watch, state, progress } = order;
  if (!watch) return !progress.ending && !UNDONE_STATES.includes(state) && !isBookingGone(order);
  const { shop, bookings } = watch;
  if (shop?.status === "cancelled") return false;
  return bookings.length === 0 || bookings.some(({ status }) => status !== "cancelled");
}

export function facetsOf(order: Order): Facets {
  const { partnerId, state, terms, watch } = order;
  const payments = watch ? watch.payments : terms.card ? [terms.card] : [];
  return {
    partnerId,
    state,
    supplier: terms.supplier,
    payments: [...new Set(payments.map(({ provider }) => provider))].sort(),
    currency: terms.price.currency,
    arrives: arrives(order),
  };
}
