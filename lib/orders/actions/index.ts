import { z } from "zod";
import type { DecisionContext } from "../change";
import type { Money } from "../money";
import type { Order } from "../order";
import { ACTION_LABELS } from "../wording";
import { acceptAction } from "./accept";
import { cancelAction } from "./cancel";
import { cancelExtraAction } from "./cancel-extra";
import { checkAction } from "./check";
import { collectAction } from "./collect";
import { confirmAction } from "./confirm";
import { type ActionDefinition, needsOverride, type Offer, off } from "./definition";
import { modifyAction } from "./modify";
import { refundAction } from "./refund";
import { repairAction } from "./repair";
import { resolveAction } from "./resolve";
import { retryAction } from "./retry";
import { voidAction } from "./void";

/** Everything that a person or a partner can do to an order, by the name that it is stored under. */
export const ACTIONS = {
  check: checkAction,
  retry: retryAction,
  void: voidAction,
  confirm: confirmAction,
  cancel: cancelAction,
  modify: modifyAction,
  refund: refundAction,
  collect: collectAction,
  cancel_extra: cancelExtraAction,
  accept: acceptAction,
  resolve: resolveAction,
  repair: repairAction,
};

export type Action = keyof typeof ACTIONS;
type InstructionSchema = (typeof ACTIONS)[Action]["schema"];

/** An action with what its form gave. */
export type Instruction = z.output<InstructionSchema>;

export const instructionSchema = z.discriminatedUnion(
  "action",
  Object.values(ACTIONS).map(({ schema }) => schema) as [InstructionSchema, ...InstructionSchema[]],
);

/** The caller must hand the definition only an instruction of that action. */
export function definitionOf(action: Action): ActionDefinition<InstructionSchema> {
  return ACTIONS[action];
}

export function offerFor(action: Action, order: Order, context: DecisionContext): Offer {
  if (order.progress.unreadable) return off("Onceover cannot read its own record of this order.");
  const { appliesTo, offer } = ACTIONS[action];
  if (order.watch && !appliesTo) return off("Another checkout ran this order, and Onceover only watches it.");
  if (!order.watch && appliesTo === "watched") return off("This is for orders that another checkout ran.");
  return offer(order, context);
}

export function isOverride(action: Action, order: Order, context: DecisionContext): boolean {
  return needsOverride(offerFor(action, order, context));
}

export function stakeOf(instruction: Instruction, order: Order, context: DecisionContext): Money | null {
  return definitionOf(instruction.action).stake(instruction, order, context);
}

export function approvalTextOf(instruction: Instruction, order: Order): string {
  const { action } = instruction;
  return definitionOf(action).approvalText?.(instruction, order) ?? `${ACTION_LABELS[action].toLowerCase()} this order`;
}
