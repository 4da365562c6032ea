"use server";

import { run } from "@/app/_server/desk";
import type { ActionData, Outcome } from "@/lib/runtime/desk/facade";

export async function act(input: unknown): Promise<Outcome<ActionData<"act">>> {
  return run("act", input);
}

export async function reveal(input: unknown): Promise<Outcome<null>> {
  return run("reveal", input);
}
