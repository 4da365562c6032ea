import { z } from "zod";
import type { DecisionContext, Entry } from "../change";
import type { Draft, Move } from "../decision/draft";
import { bookingDifferences } from "../differences";
import { isBooked, isBookingGone, isHeld, trustworthyFrom, unknownBookingOutcome } from "../knowledge";
import { formatMoney, type Money } from "../money";
import type { Cause, CommandOrigin, CommandResult, Order, RunningCommand } from "../order";
import { CAUSE_LABELS, spanText } from "../wording";
import type { Action } from "./index";

/** What an action would do to the money and the room, or why it is off. */
export type Offer =
  | {
      available: true;
      /** The submit button. */
      label: string;
      effect: string;
      /** It would go ahead on an unknown outcome. */
      override: boolean;
    }
  | { available: false; why: string };

export type CommandOf<Schema extends z.ZodType> = z.output<Schema> & CommandOrigin;

/** All that is particular to one action. `decision/commands.ts` does the rest. */
export interface ActionDefinition<Schema extends z.ZodType> {
  /** What its instruction holds, as that is stored on the order. */
  schema: Schema;
  /** By default, only orders that ran here. */
  appliesTo?: "watched" | "all";
  /** Asked for the button, again when the form arrives, and once more after the look-ups. */
  offer(order: Order, context: DecisionContext): Offer;
  /** The amount that one person's word would put at stake. Null if it can lose nothing. */
  stake(instruction: z.output<Schema>, order: Order, context: DecisionContext): Money | null;
  /** Everything that a second person agrees to. It follows "asks to". Absent if nothing is ever at stake. */
  approvalText?(instruction: z.output<Schema>, order: Order): string;
  /** What history keeps of it for good, so no personal data. */
  facts?(instruction: z.output<Schema>): Entry["facts"] | null;
  /** Whether it may run while an unanswered call could still take effect. By default it waits. */
  needsNoWait?(draft: Draft, command: CommandOf<Schema>): boolean;
  /** Anything to ask a provider beyond the two look-ups. Null once there is nothing more. */
  prepare?(draft: Draft, command: RunningCommand): Move | null;
  /** Runs once the look-ups are in. A result ends the command. Null leaves the result to the steps that follow. */
  perform(draft: Draft, command: CommandOf<Schema>): CommandResult | null;
  /** Why it came to nothing, where the step under way does not say. */
  failure?(order: Order, command: CommandOf<Schema> & { at: number }): string | null;
  /** Whether the order has gone as far as it can without getting where the action meant it to. */
  isUnmet?(order: Order, command: CommandOf<Schema>): boolean;
  /** It acts on figures that the person gave or saw, so it stops if its look-ups find more. */
  stopsForNews?: true;
  /** The step that is under way afterwards is its own doing, so that step's outcome is its result. */
  ownsTask?: true;
  /** It may be sent without the version that the person saw, since it risks only a fee that it names or an override. */
  versionOptional?: true;
}

/** A stored amount. Its currency is not checked, since the list of known ones changes. */
export const storedMoneySchema = z.object({ amount: z.int(), currency: z.string() });

export const storedCardSchema = z.object({
  provider: z.string(),
  unit: z.number(),
  paymentMethod: z.string(),
  customer: z.string().optional(),
  returnUrl: z.string().optional(),
});

export const off = (why: string): Offer => ({ available: false, why });

export const on = (label: string, effect: string, override = false): Offer => ({
  available: true,
  label,
  effect,
  override,
});

export const refused = (message: string): CommandResult => ({ ok: false, code: "refused", message });

export const done = (message: string): CommandResult => ({ ok: true, code: "done", message });

/** The offer is made again, since the look-ups may have changed it. */
export function rejectUnlessOffered(
  { order, context }: Draft,
  offerOf: ActionDefinition<z.ZodType>["offer"],
): CommandResult | null {
  const offer = offerOf(order, context);
  if (!offer.available) return refused(offer.why);
  const barred = offer.override && order.progress.command?.noOverride;
  return barred ? refused("The check left the outcome unknown, so going ahead would be an override.") : null;
}

export function needsOverride(offer: Offer): boolean {
  return offer.available && offer.override;
}

export function recordOverride(draft: Draft, action: Action, text: string): void {
  draft.record({ kind: "override", facts: { action }, text });
}

/** While the supplier's window is open, waiting will give a certain answer, so guessing is not offered. */
export function tooEarly(order: Order, context: DecisionContext): Offer | null {
  const unknownOutcome = unknownBookingOutcome(order);
  const from = unknownOutcome && trustworthyFrom(unknownOutcome.deadline, context);
  if (!from || from < context.now) return null;
  return off(`It is too early to tell: the booking can still appear for another ${spanText(from - context.now)}.`);
}

/** Why a booked order cannot be charged as it stands. */
export function uncapturable(order: Order): Offer | null {
  if (!isBooked(order) || isBookingGone(order)) return off("The supplier no longer shows the booking as confirmed.");
  if (bookingDifferences(order).length > 0)
    return off("The supplier's booking differs from the order. Accept that, or void.");
  return isHeld(order) ? null : off("The hold has lapsed, so there is nothing to capture.");
}

export const ENDS_THE_ORDER = "The order becomes cancelled, and the partner is told.";

export function feeLimitText(maxFee: Money | undefined): string {
  return maxFee ? `a fee of at most ${formatMoney(maxFee)}` : "an unknown fee";
}

export function caseText(cause: Cause, atRisk: Money | undefined): string {
  return `“${CAUSE_LABELS[cause]}”${atRisk ? ` (${formatMoney(atRisk)})` : ""}`;
}

export function unlessConfirmed(order: Order): Offer | null {
  return order.state === "confirmed"
    ? null
    : off(`Only a confirmed booking can be changed, and this one is ${order.state}.`);
}
