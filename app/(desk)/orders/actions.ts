"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function act(input: ActionInput<"act">): Answer<"act"> {
  return run("act", input);
}

export async function quoteChange(input: ActionInput<"quoteChange">): Answer<"quoteChange"> {
  return run("quoteChange", input);
}

export async function reveal(input: ActionInput<"reveal">): Answer<"reveal"> {
  return run("reveal", input);
}

export async function note(input: ActionInput<"note">): Answer<"note"> {
  return run("note", input);
}

export async function escalate(input: ActionInput<"escalate">): Answer<"escalate"> {
  return run("escalate", input);
}

export async function approve(input: ActionInput<"approve">): Answer<"approve"> {
  return run("approve", input);
}

export async function decline(input: ActionInput<"decline">): Answer<"decline"> {
  return run("decline", input);
}

export async function saveView(input: ActionInput<"saveView">): Answer<"saveView"> {
  return run("saveView", input);
}

export async function removeView(input: ActionInput<"removeView">): Answer<"removeView"> {
  return run("removeView", input);
}
