import { balanceOf, inPriceCurrency } from "../../orders/balance";
import type { Stay } from "../../orders/calls";
import { stayOf } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import { ifPriced } from "../../orders/money";
import type { Order } from "../../orders/order";
import { unlessZero } from "../../orders/stakes";
import type { State } from "../../orders/states";
import type { Mask } from "../masking/index";

/** An order as one line of a list. */
export interface OrderSummary {
  id: string;
  reference: string;
  state: State;
  /** The shop's, for a watched order. */
  number: string | null;
  /** Empty if no name is known. */
  guest: string;
  stay: Stay | null;
  price: Money | null;
  /** What is left to pay after a deposit or a change. */
  balance: Money | null;
  atHotel: boolean;
  createdAt: number;
  hasCase: boolean;
}

export function summarise(order: Order, mask: Mask): OrderSummary {
  const { id, reference, state, createdAt, terms, progress } = order;
  const { firstName, lastName } = mask.value(terms.guest);
  return {
    id,
    reference,
    state,
    number: order.watch?.number ? mask.identifier(order.watch.number) : null,
    guest: [terms.guest.firstName && firstName, terms.guest.lastName && lastName].filter(Boolean).join(" "),
    stay: stayOf(order),
    price: ifPriced(terms.price),
    balance: unlessZero(inPriceCurrency(order, balanceOf(order))),
    atHotel: terms.atHotel === true,
    createdAt,
    hasCase: progress.cases.length > 0,
  };
}
