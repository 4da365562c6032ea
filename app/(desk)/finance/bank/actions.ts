"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function matchBankLine(input: ActionInput<"matchBankLine">): Answer<"matchBankLine"> {
  return run("matchBankLine", input);
}

export async function dismissBankLine(input: ActionInput<"dismissBankLine">): Answer<"dismissBankLine"> {
  return run("dismissBankLine", input);
}

export async function undoBankLine(input: ActionInput<"undoBankLine">): Answer<"undoBankLine"> {
  return run("undoBankLine", input);
}
