import { z } from "zod";
import { refundProblem } from "../../connectors/contract";
import type { Action, Instruction } from "../../orders/actions/index";
import { MINUTE_MS } from "../../orders/durations";
import type { Money } from "../../orders/money";
import { moneySchema } from "../../orders/money-schema";
import { CAUSES, type Order, RESOLUTIONS } from "../../orders/order";
import type { Permission } from "../../orders/roles";
import { amountRule, readAmount } from "../../orders/typed-amount";
import { sentence } from "../../orders/wording";
import { requiredText, text } from "../../platform/calls/inputs";
import { demand, RequestError, refuseField } from "../../platform/calls/outcome";
import type { Context } from "../context";
import { defineAction } from "../feature";
import { maskFor } from "../masking/index";
import { requireOrder } from "../orders/index";
import { changeFields, changeFrom } from "./change";
import { cardFields, cardFrom } from "./given-card";
import { orderForm } from "./notes-handlers";
import { type Performed, perform } from "./perform";

export const PERMISSIONS = {
  check: "check",
  retry: "act",
  void: "act",
  confirm: "act",
  collect: "act",
  modify: "act",
  cancel: "act",
  refund: "act",
  cancel_extra: "act",
  accept: "act",
  resolve: "act",
  repair: "act",
} as const satisfies Partial<Record<Action, Permission>>;

export type DeskAction = keyof typeof PERMISSIONS;

const deliberate = orderForm.extend({ reason: requiredText(2000), seenVersion: z.int().nonnegative() });
const supplierReference = requiredText(100);
/** The fee that the person was shown, unless the supplier gives none. */
const maxFee = moneySchema.optional();
/** In major units, as typed. */
const amount = requiredText(30);

const input = z.discriminatedUnion("action", [
  orderForm.extend({ action: z.literal("check"), reason: z.never().optional(), seenVersion: z.never().optional() }),
  deliberate.extend({ action: z.literal("retry"), newKey: z.boolean().optional() }),
  deliberate.extend({ action: z.literal("void"), maxFee }),
  deliberate.extend({
    action: z.literal("confirm"),
    supplierReference,
    contact: text(100).optional(),
    calledAt: z.iso.datetime("must be a date and time").optional(),
    note: text(2000).optional(),
  }),
  deliberate.extend({ action: z.literal("collect"), ...cardFields }),
  // `maxCost` is the cost that the person was shown.
  deliberate.extend({ action: z.literal("modify"), ...changeFields, ...cardFields, maxCost: moneySchema }),
  deliberate.extend({ action: z.literal("cancel"), maxFee, amount }),
  deliberate.extend({ action: z.literal("refund"), amount }),
  deliberate.extend({ action: z.literal("cancel_extra"), supplierReference, maxFee }),
  deliberate.extend({ action: z.literal("repair"), recordId: requiredText(255), maxFee }),
  deliberate.extend({ action: z.literal("accept"), cause: z.enum(CAUSES) }),
  deliberate.extend({ action: z.literal("resolve"), cause: z.enum(CAUSES), resolution: z.enum(RESOLUTIONS) }),
]);

type Input = z.output<typeof input>;

function refundFrom(context: Context, order: Order, typed: string, mayBeNothing: boolean): Money {
  const { currency } = order.terms.price;
  const refund = readAmount(typed, currency);
  if (!refund) refuseField("amount", amountRule(currency));
  if (refund.amount === 0 && !mayBeNothing) refuseField("amount", "must be more than 0");
  const problem = refundProblem(context.providers, order.terms, refund);
  if (problem) throw new RequestError("invalid", sentence(problem));
  return refund;
}

function instructionFrom(context: Context, order: Order, form: Input): Instruction {
  const { orderId: _orderId, key: _key, reason: _reason, seenVersion: _seenVersion, ...given } = form;
  switch (given.action) {
    case "confirm":
      return { action: "confirm", supplierReference: given.supplierReference };
    case "collect":
      return { action: "collect", card: cardFrom(context.providers, order, given) };
    case "modify":
      return { ...changeFrom(context.providers, order, given), card: cardFrom(context.providers, order, given) };
    case "cancel":
      return { action: "cancel", maxFee: given.maxFee, refund: refundFrom(context, order, given.amount, true) };
    case "refund":
      return { action: "refund", amount: refundFrom(context, order, given.amount, false) };
    case "repair": {
      // History keeps the id for good, so it must not be just any text.
      const { payments = [], bookings = [] } = order.watch ?? {};
      if (![...payments, ...bookings].some(({ id }) => id === given.recordId))
        throw new RequestError("not_found", "The order has no such payment or booking.");
      return given;
    }
    default:
      return given;
  }
}

/** The control gives whole minutes, by a clock that may not be quite right. */
const CLOCK_SLACK_MS = 5 * MINUTE_MS;

function checkCallTime({ engine }: Context, order: Order, calledAt: number): void {
  if (calledAt > engine.now() + CLOCK_SLACK_MS) refuseField("calledAt", "must not be in the future");
  if (calledAt < order.createdAt - CLOCK_SLACK_MS) refuseField("calledAt", "must not be before the order was placed");
}

/** The details of a call can name people, so they go with the reason, which can be erased. */
function reasonFrom(form: Input): string | undefined {
  if (form.action !== "confirm") return form.reason;
  const { reason, contact, calledAt, note } = form;
  const time = calledAt && `Time of the call: ${calledAt.slice(0, 16).replace("T", " ")} UTC`;
  return [reason, contact && `Spoke to: ${contact}`, time, note && `Note: ${note}`].filter(Boolean).join("\n");
}

export const act = defineAction({
  permission: "check",
  input,
  async handle(context, staff, form): Promise<Performed> {
    const { orderId, key, seenVersion } = form;
    demand(staff, PERMISSIONS[form.action]);
    const order = await requireOrder(context.db, orderId);
    if (form.action === "confirm" && form.calledAt) checkCallTime(context, order, Date.parse(form.calledAt));
    const instruction = instructionFrom(context, order, form);
    const result = await perform(context, { orderId, key, staff, instruction, reason: reasonFrom(form), seenVersion });
    return { ...result, message: maskFor(staff, order).text(result.message) };
  },
});
