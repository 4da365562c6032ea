import { z } from "zod";
import type { DecisionContext } from "../change";
import type { Draft } from "../decision/draft";
import type { CommandResult, Order, Progress } from "../order";
import { paymentFreshness } from "../payments/payments";
import { canAsk } from "../watch/plan";
import type { Watch } from "../watch/watch";
import { providerLabel } from "../wording";
import { type ActionDefinition, done, type Offer, on } from "./definition";

const schema = z.object({ action: z.literal("check") });
type Schema = typeof schema;

export const checkAction: ActionDefinition<Schema> = {
  schema,
  appliesTo: "all",
  offer,
  stake: () => null,
  needsNoWait: () => true,
  perform,
};

function offer({ watch, terms }: Order, { payments, supplier }: DecisionContext): Offer {
  const asksPayments = terms.card !== null && payments.canFind;
  const one = asksPayments ? "the payment provider" : supplier.canFind && "the supplier";
  const whom =
    watch || (asksPayments && supplier.canFind) ? "both providers what they have" : one && `${one} what it has`;
  return on(
    "Check now",
    whom
      ? `Asks ${whom}, and settles the order if that is enough.`
      : "No provider of this order can be asked. It goes on with any step that is waiting.",
  );
}

function checkedText({ payments, bookings }: Watch, { fresh }: Progress, context: DecisionContext): string {
  const unasked = [...payments, ...bookings].filter((one) => !one.ownOrderId && !canAsk(one, context));
  return [
    fresh.payment === "unobtainable" || fresh.booking === "unobtainable" ? "A provider could not answer." : "Checked.",
    ...new Set(unasked.map(({ provider }) => `${providerLabel(provider)} cannot be asked.`)),
    "A new payment shows only in a scan or by its event.",
  ].join(" ");
}

/** Every command starts with both look-ups, so all that is left is to say how they went. */
function perform({ order, seen, progress, context }: Draft): CommandResult {
  if (order.watch) return done(checkedText(order.watch, progress, context));
  const silent = [
    ...(paymentFreshness(order) === "unobtainable" ? [context.payments.name] : []),
    ...(progress.fresh.booking === "unobtainable" ? [context.supplier.name] : []),
  ];
  if (progress.task) progress.task.notBefore = 0;
  const answered = silent.length > 0 ? `${silent.map(providerLabel).join(" and ")} could not answer.` : "Checked.";
  const isLockedOut = progress.erasedAt !== undefined && !context.supplier.canFind;
  const lockedOut = `${providerLabel(context.supplier.name)} cannot be asked about this erased order.`;
  const asked = isLockedOut ? `${answered} ${lockedOut}` : answered;
  const unasked = `${providerLabel(context.payments.name)} has no look-up, so the payment is as it last reported it.`;
  return done(seen.operations ? `${asked} ${unasked}` : asked);
}
