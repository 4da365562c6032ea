import type { TaskStep } from "../../order";
import { cancel, modify } from "./amendment";
import type { StepDefinition } from "./definition";
import { authorise, capture, createPayment, refund, release } from "./payment";
import { book, price } from "./supplier";

export const STEPS: Readonly<Record<TaskStep, StepDefinition>> = {
  price,
  create_payment: createPayment,
  authorise,
  book,
  capture,
  release,
  refund,
  cancel,
  modify,
};
