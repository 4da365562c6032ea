"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function issueStatement(input: ActionInput<"issueStatement">): Answer<"issueStatement"> {
  return run("issueStatement", input);
}

export async function recordPartnerPayment(input: ActionInput<"recordPartnerPayment">): Answer<"recordPartnerPayment"> {
  return run("recordPartnerPayment", input);
}

export async function withdrawPartnerPayment(
  input: ActionInput<"withdrawPartnerPayment">,
): Answer<"withdrawPartnerPayment"> {
  return run("withdrawPartnerPayment", input);
}

export async function setCreditLimit(input: ActionInput<"setCreditLimit">): Answer<"setCreditLimit"> {
  return run("setCreditLimit", input);
}
