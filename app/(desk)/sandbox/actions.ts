"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function placeSandboxOrder(input: ActionInput<"placeSandboxOrder">): Answer<"placeSandboxOrder"> {
  return run("placeSandboxOrder", input);
}

export async function breakProvider(input: ActionInput<"breakProvider">): Answer<"breakProvider"> {
  return run("breakProvider", input);
}

export async function healProviders(input: ActionInput<"healProviders">): Answer<"healProviders"> {
  return run("healProviders", input);
}

export async function happenAtProvider(input: ActionInput<"happenAtProvider">): Answer<"happenAtProvider"> {
  return run("happenAtProvider", input);
}

export async function disturbEvents(input: ActionInput<"disturbEvents">): Answer<"disturbEvents"> {
  return run("disturbEvents", input);
}

export async function payOutInSandbox(input: ActionInput<"payOutInSandbox">): Answer<"payOutInSandbox"> {
  return run("payOutInSandbox", input);
}
