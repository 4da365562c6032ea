"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function mapAccount(input: ActionInput<"mapAccount">): Answer<"mapAccount"> {
  return run("mapAccount", input);
}
