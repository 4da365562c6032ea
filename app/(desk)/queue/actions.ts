"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function takeCase(input: ActionInput<"takeCase">): Answer<"takeCase"> {
  return run("takeCase", input);
}

export async function takeCases(input: ActionInput<"takeCases">): Answer<"takeCases"> {
  return run("takeCases", input);
}

export async function snoozeCase(input: ActionInput<"snoozeCase">): Answer<"snoozeCase"> {
  return run("snoozeCase", input);
}

export async function snoozeCases(input: ActionInput<"snoozeCases">): Answer<"snoozeCases"> {
  return run("snoozeCases", input);
}

export async function wakeCase(input: ActionInput<"wakeCase">): Answer<"wakeCase"> {
  return run("wakeCase", input);
}

export async function handOverCases(input: ActionInput<"handOverCases">): Answer<"handOverCases"> {
  return run("handOverCases", input);
}

export async function checkAll(input: ActionInput<"checkAll">): Answer<"checkAll"> {
  return run("checkAll", input);
}

export async function checkOrders(input: ActionInput<"checkOrders">): Answer<"checkOrders"> {
  return run("checkOrders", input);
}

export async function captureBooked(input: ActionInput<"captureBooked">): Answer<"captureBooked"> {
  return run("captureBooked", input);
}

export async function runPlan(input: ActionInput<"runPlan">): Answer<"runPlan"> {
  return run("runPlan", input);
}

export async function steerBatch(input: ActionInput<"steerBatch">): Answer<"steerBatch"> {
  return run("steerBatch", input);
}

export async function pauseSupplier(input: ActionInput<"pauseSupplier">): Answer<"pauseSupplier"> {
  return run("pauseSupplier", input);
}
