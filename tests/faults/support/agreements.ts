import type { Modification } from "../../../lib/orders/calls";
import type { BookingRecord } from "../../../lib/sandbox/records";

/** What a guest has agreed to pay, by what the test asked for and what the supplier's books show, and never by the order. */
export interface Agreement {
  /** For the checkout's own payment. */
  upFront: number;
  /** For the stay as it was last changed. */
  price: number;
  /** The first price, and each rise for a change that the supplier has made. */
  chargeable: number;
  /** Each change that was asked for at a new price. */
  offers: { changes: Modification; price: number }[];
  balanceDueAt?: number;
  isAtHotel?: boolean;
}

/** By our reference. */
export type Agreements = Map<string, Agreement>;

interface Checkout {
  price: { amount: number };
  deposit?: { amount: number };
  balanceDueAt?: string;
  settlement?: string;
}

export function agreementOf({ price, deposit = price, balanceDueAt, settlement }: Checkout): Agreement {
  const isAtHotel = settlement === "hotel";
  return {
    upFront: deposit.amount,
    price: price.amount,
    chargeable: isAtHotel ? 0 : price.amount,
    offers: [],
    balanceDueAt: balanceDueAt ? Date.parse(balanceDueAt) : undefined,
    isAtHotel,
  };
}

export function showsChange(booking: BookingRecord | undefined, { checkOut, dropRoom, holder }: Modification) {
  if (dropRoom !== undefined) return Boolean(booking?.cancelledRooms);
  return checkOut ? booking?.checkOut === checkOut : booking?.holder.name === holder?.firstName.toUpperCase();
}

/** After a change has been sent to the supplier. Its price holds only if the books show it. */
export function noteChange(agreement: Agreement, sent: Modification, bookings: BookingRecord[]) {
  const offer = agreement.offers.findLast(
    ({ changes }) => changes.checkOut === sent.checkOut && changes.dropRoom === sent.dropRoom,
  );
  if (!offer || !bookings.some((booking) => showsChange(booking, sent))) return;
  if (!agreement.isAtHotel) agreement.chargeable += Math.max(0, offer.price - agreement.price);
  agreement.price = offer.price;
}
