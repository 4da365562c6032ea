"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function readPayouts(input: ActionInput<"readPayouts">): Answer<"readPayouts"> {
  return run("readPayouts", input);
}

export async function decidePayoutFindings(input: ActionInput<"decidePayoutFindings">): Answer<"decidePayoutFindings"> {
  return run("decidePayoutFindings", input);
}
