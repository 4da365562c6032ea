import type { FieldProblem, PaymentProvider, Providers } from "../connectors/contract";
import type { Modification } from "../orders/calls";
import { roomCountOf } from "../orders/knowledge";
import type { Money } from "../orders/money";
import type { Card, Order } from "../orders/order";
import { FROM_THE_BROWSER } from "../orders/payments/payments";
import { invalidField, ProblemError } from "../orders/problems";
import type { ChangeFields, GivenCardFields } from "../orders/requests";

/** What a card, an amount or a change must pass before it reaches an order, whether a partner or staff gave it. */

export function refuseFor(found: FieldProblem | null | undefined): void {
  if (found) throw invalidField(found.field, found.problem);
}

export function checkAmount(field: string, amount: Money, { currency }: Money, provider?: PaymentProvider): void {
  if (amount.currency !== currency) throw invalidField(`${field}.currency`, `must be ${currency}`);
  const problem = amount.amount > 0 && provider?.amountProblem(amount);
  if (problem) throw invalidField(field, problem);
}

export function readCard(given: GivenCardFields, provider: PaymentProvider, price: Money, keepCard?: true): Card {
  const { paymentMethod, customer, returnUrl } = given;
  if (!paymentMethod) throw invalidField("paymentMethod", "is required");
  refuseFor(provider.cardProblem?.({ paymentMethod, customer, returnUrl, keepCard }));
  return {
    provider: provider.name,
    unit: provider.unitOf(price.currency),
    paymentMethod: typeof paymentMethod === "string" ? paymentMethod : FROM_THE_BROWSER,
    customer,
    returnUrl,
  };
}

export function providerOf({ terms }: Order, { payments }: Providers): PaymentProvider | undefined {
  return terms.card ? payments.get(terms.card.provider) : undefined;
}

/** Undefined if none is named. A card's customer is the order's unless it says otherwise. */
export function otherCard(given: GivenCardFields, order: Order, providers: Providers): Card | undefined {
  const { card, price } = order.terms;
  if (!given.paymentMethod) {
    const stray = (["browserInfo", "customer", "returnUrl"] as const).find((field) => given[field]);
    if (stray) throw invalidField("paymentMethod", `is required with ${stray}`);
    return undefined;
  }
  if (!card) throw invalidField("paymentMethod", "must be left out, since this booking is not paid by card");
  const provider = providerOf(order, providers);
  if (!provider) throw new ProblemError("unavailable", `The payment provider ${card.provider} is not set up.`);
  return readCard({ ...given, customer: given.customer ?? card.customer }, provider, price);
}

export function checkedChanges(given: ChangeFields, order: Order, providers: Providers): Modification {
  const { guest, rooms, remark, checkIn, checkOut, dropRoom, price, maxCost } = given;
  const { terms } = order;
  const stay = order.agreed.booking?.stay;
  if (rooms && rooms.length !== terms.rooms.length)
    throw invalidField("rooms", `must list each of the booking's ${terms.rooms.length} rooms`);
  if (stay && (checkOut ?? stay.checkOut) <= (checkIn ?? stay.checkIn))
    throw invalidField("checkOut", "must be after the day of check-in");
  if (dropRoom !== undefined && dropRoom >= roomCountOf(order))
    throw invalidField("dropRoom", `must be less than ${roomCountOf(order)}, since rooms are counted from 0`);
  if (price) checkAmount("price", price, terms.price, providerOf(order, providers));
  if (maxCost) checkAmount("maxCost", maxCost, terms.costLimit);
  const supplier = providers.suppliers.get(terms.supplier);
  refuseFor(
    supplier?.checkoutProblem?.({
      guest: { ...terms.guest, ...guest },
      rooms: terms.rooms.map((room, index) => ({ ...room, ...rooms?.[index] })),
      remark: remark ?? terms.remark,
    }),
  );
  const changes = { holder: guest, guests: rooms?.map(({ guests }) => guests), remark, checkIn, checkOut, dropRoom };
  const problem = supplier?.changeProblem?.(changes);
  if (problem) throw new ProblemError("not_possible", problem, { bookingId: order.id });
  return changes;
}
