import type { PartnerCommand } from "../engine/engine";
import { checkAmount, checkedChanges, otherCard, providerOf } from "../engine/instruction-checks";
import type { Body } from "../engine/keys";
import { loadThresholds } from "../features/approvals/index";
import type { Partner } from "../features/partners/partners";
import type { Order } from "../orders/order";
import { ProblemError } from "../orders/problems";
import { cancelSchema, collectSchema, modifySchema, refundSchema } from "../orders/requests";
import { browserDataOf, costLimitOf } from "./cards";
import type { ApiOptions } from "./context";
import { parseBody } from "./input";

/** Turns the body of a request on a booking into its command. What is refused here leaves the key unused. */
export type CommandReader = (
  body: Body,
  order: Order,
  partner: Partner,
  options: ApiOptions,
) => PartnerCommand | Promise<PartnerCommand>;

export const readCancel: CommandReader = (body, order, { mayRefund }, options) => {
  const { maxFee, refund } = parseBody(cancelSchema, body);
  if (maxFee) checkAmount("maxFee", maxFee, order.terms.costLimit);
  if (refund) checkAmount("refund", refund, order.terms.price, providerOf(order, options.engine.providers));
  return { instruction: { action: "cancel", maxFee, refund, mayRefund } };
};

export function readModify(
  body: Body,
  order: Order,
  partner: Partner,
  options: ApiOptions,
): PartnerCommand & { instruction: { action: "modify" } } {
  const given = parseBody(modifySchema, body);
  const { price } = given;
  const { terms } = order;
  const changes = checkedChanges(given, order, options.engine.providers);
  const maxCost = given.maxCost && costLimitOf(price ?? terms.price, given.maxCost, partner);
  const card = otherCard(given, order, options.engine.providers);
  return {
    instruction: { action: "modify", changes, price, maxCost, card, mayRefund: partner.mayRefund },
    browserData: browserDataOf(given),
  };
}

export const readCollect: CommandReader = (body, order, _partner, options) => {
  const given = parseBody(collectSchema, body);
  return {
    instruction: { action: "collect", card: otherCard(given, order, options.engine.providers) },
    browserData: browserDataOf(given),
  };
};

export const readRefund: CommandReader = async (body, order, partner, options) => {
  if (!partner.mayRefund)
    throw new ProblemError("not_permitted", "A refund needs the refunds permission.", { bookingId: order.id });
  const { amount } = parseBody(refundSchema, body);
  checkAmount("amount", amount, order.terms.price, providerOf(order, options.engine.providers));
  return { instruction: { action: "refund", amount }, thresholds: await loadThresholds(options.db) };
};
