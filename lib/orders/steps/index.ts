import type { RequestOf } from "../calls";
import { authoriseStep, bookStep, captureStep, priceStep } from "../checkout";
import type { Draft, Move } from "../decision/draft";
import { required } from "../knowledge";
import type { Ending, Order, Task, TaskStep, Topic, UnknownOutcome } from "../order";
import { createPaymentStep, releaseStep } from "../payments/card";
import { FURTHER_STEPS } from "../payments/further";
import { furtherPaymentOf } from "../payments/payments";
import { REPAIR_STEPS } from "../watch/repairs";
import { authenticateStep } from "./authenticate";
import { cancelStep } from "./cancel";
import { modifyStep } from "./modify";
import { refundStep } from "./refund";

/** `wait`: a recheck could not be had. `blocked`: it showed something that a person must see. */
export type Readiness = Move | "ready" | "wait" | "blocked";

/** What is particular to one step. The protocol does the rest. */
export interface StepDefinition<S extends TaskStep = TaskStep> {
  /** False if a lost answer cannot have changed anything. */
  changes: boolean;
  /** The look-up that can settle it. */
  topic: Exclude<Topic, "quote"> | null;
  request(order: Order, task: Task): RequestOf<S>;
  /** Moves the order on and returns true if what is known, from any source, settles the step. */
  settle(draft: Draft, task: Task): boolean;
  /** Acts on a definite no and returns true, or returns false to stay blocked for a person. */
  refuse(draft: Draft, refusal: Ending, task: Task): boolean;
  /** Rechecks whatever a delay has made stale. */
  prepare?(draft: Draft, task: Task): Readiness;
  /** Whether to send again after an unknown outcome. By default, only where the provider `replays`. */
  mayResend?(draft: Draft, task: Task, replays: boolean): boolean;
  /** Whether a look-up just now has shown that the attempts with an unknown outcome did nothing, and never will. */
  isDisproved?(draft: Draft, unknownOutcome: UnknownOutcome): boolean;
  onSend?(draft: Draft, task: Task): void;
}

const STEP_DEFINITIONS: Readonly<Record<TaskStep, StepDefinition>> = {
  price: priceStep,
  create_payment: createPaymentStep,
  authorise: authoriseStep,
  authenticate: authenticateStep,
  book: bookStep,
  capture: captureStep,
  release: releaseStep,
  refund: refundStep,
  cancel: cancelStep,
  modify: modifyStep,
};

export function definitionOfStep(order: Order, task: Task): StepDefinition {
  const { step } = task;
  if (order.watch) return required(REPAIR_STEPS[step], `step ${step}`);
  return (furtherPaymentOf(order, task) && FURTHER_STEPS[step]) ?? STEP_DEFINITIONS[step];
}
