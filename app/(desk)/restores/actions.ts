"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function closeRestore(input: ActionInput<"closeRestore">): Answer<"closeRestore"> {
  return run("closeRestore", input);
}

export async function compareAfterRestore(input: ActionInput<"compareAfterRestore">): Answer<"compareAfterRestore"> {
  return run("compareAfterRestore", input);
}
