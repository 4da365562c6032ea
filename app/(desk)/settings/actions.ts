"use server";

import { run } from "@/app/_server/desk";
import type { Outcome } from "@/lib/runtime/desk/facade";

export async function setThreshold(input: unknown): Promise<Outcome<null>> {
  return run("setThreshold", input);
}
