"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function closeMonth(input: ActionInput<"closeMonth">): Answer<"closeMonth"> {
  return run("closeMonth", input);
}

export async function declineClose(input: ActionInput<"declineClose">): Answer<"declineClose"> {
  return run("declineClose", input);
}
