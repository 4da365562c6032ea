import type { PaymentProvider } from "../connectors/contract";
import type { PartnerCommand } from "../engine/engine";
import type { Body } from "../engine/keys";
import { loadThresholds } from "../features/approvals/index";
import type { Partner } from "../features/partners/partners";
import { roomCountOf } from "../orders/knowledge";
import type { Card, Order } from "../orders/order";
import { ProblemError } from "../orders/problems";
import { cancelSchema, collectSchema, type GivenCardFields, modifySchema, refundSchema } from "../orders/requests";
import { browserDataOf, checkAmount, costLimitOf, readCard, refuseFor } from "./cards";
import type { ApiOptions } from "./context";
import { invalidField, parseBody } from "./input";

/** Turns the body of a request on a booking into its command. What is refused here leaves the key unused. */
export type CommandReader = (
  body: Body,
  order: Order,
  partner: Partner,
  options: ApiOptions,
) => PartnerCommand | Promise<PartnerCommand>;

function providerOf({ terms }: Order, { engine }: ApiOptions): PaymentProvider | undefined {
  return terms.card ? engine.providers.payments.get(terms.card.provider) : undefined;
}

/** Undefined if the request names none. A card's customer is the order's unless it says otherwise. */
function otherCard(given: GivenCardFields, order: Order, options: ApiOptions): Card | undefined {
  const { card, price } = order.terms;
  if (!given.paymentMethod) {
    const stray = (["browserInfo", "customer", "returnUrl"] as const).find((field) => given[field]);
    if (stray) throw invalidField("paymentMethod", `is required with ${stray}`);
    return undefined;
  }
  if (!card) throw invalidField("paymentMethod", "must be left out, since this booking is not paid by card");
  const provider = providerOf(order, options);
  if (!provider) throw new ProblemError("unavailable", `The payment provider ${card.provider} is not set up.`);
  return readCard({ ...given, customer: given.customer ?? card.customer }, provider, price);
}

export const readCancel: CommandReader = (body, order, { mayRefund }, options) => {
  const { maxFee, refund } = parseBody(cancelSchema, body);
  if (maxFee) checkAmount("maxFee", maxFee, order.terms.costLimit);
  if (refund) checkAmount("refund", refund, order.terms.price, providerOf(order, options));
  return { instruction: { action: "cancel", maxFee, refund, mayRefund } };
};

export function readModify(
  body: Body,
  order: Order,
  partner: Partner,
  options: ApiOptions,
): PartnerCommand & { instruction: { action: "modify" } } {
  const given = parseBody(modifySchema, body);
  const { guest, rooms, remark, checkIn, checkOut, dropRoom, price } = given;
  const { terms } = order;
  const stay = order.agreed.booking?.stay;
  if (rooms && rooms.length !== terms.rooms.length)
    throw invalidField("rooms", `must list each of the booking's ${terms.rooms.length} rooms`);
  if (stay && (checkOut ?? stay.checkOut) <= (checkIn ?? stay.checkIn))
    throw invalidField("checkOut", "must be after checkIn");
  if (dropRoom !== undefined && dropRoom >= roomCountOf(order))
    throw invalidField("dropRoom", `must be less than ${roomCountOf(order)}, since rooms are counted from 0`);
  if (price) checkAmount("price", price, terms.price, providerOf(order, options));
  if (given.maxCost) checkAmount("maxCost", given.maxCost, terms.costLimit);
  const supplier = options.engine.providers.suppliers.get(terms.supplier);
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
  const maxCost = given.maxCost && costLimitOf(price ?? terms.price, given.maxCost, partner);
  const card = otherCard(given, order, options);
  return {
    instruction: { action: "modify", changes, price, maxCost, card, mayRefund: partner.mayRefund },
    browserData: browserDataOf(given),
  };
}

export const readCollect: CommandReader = (body, order, _partner, options) => {
  const given = parseBody(collectSchema, body);
  return {
    instruction: { action: "collect", card: otherCard(given, order, options) },
    browserData: browserDataOf(given),
  };
};

export const readRefund: CommandReader = async (body, order, partner, options) => {
  if (!partner.mayRefund)
    throw new ProblemError("not_permitted", "A refund needs the refunds permission.", { bookingId: order.id });
  const { amount } = parseBody(refundSchema, body);
  checkAmount("amount", amount, order.terms.price, providerOf(order, options));
  return { instruction: { action: "refund", amount }, thresholds: await loadThresholds(options.db) };
};
