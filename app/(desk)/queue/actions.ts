"use server";

import { run } from "@/app/_server/desk";
import type { ActionData, Outcome } from "@/lib/runtime/desk/facade";

export async function takeCase(input: unknown): Promise<Outcome<ActionData<"takeCase">>> {
  return run("takeCase", input);
}

export async function snoozeCase(input: unknown): Promise<Outcome<ActionData<"snoozeCase">>> {
  return run("snoozeCase", input);
}

export async function wakeCase(input: unknown): Promise<Outcome<ActionData<"wakeCase">>> {
  return run("wakeCase", input);
}
