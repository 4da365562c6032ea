"use server";

import { type Answer, run } from "@/app/_server/desk";
import type { ActionInput } from "@/lib/server/desk";

export async function startScan(input: ActionInput<"startScan">): Answer<"startScan"> {
  return run("startScan", input);
}

export async function stopScan(input: ActionInput<"stopScan">): Answer<"stopScan"> {
  return run("stopScan", input);
}

export async function decideLink(input: ActionInput<"decideLink">): Answer<"decideLink"> {
  return run("decideLink", input);
}

export async function allowRepairs(input: ActionInput<"allowRepairs">): Answer<"allowRepairs"> {
  return run("allowRepairs", input);
}

export async function undoLink(input: ActionInput<"undoLink">): Answer<"undoLink"> {
  return run("undoLink", input);
}

export async function uncoverOrders(input: ActionInput<"uncoverOrders">): Answer<"uncoverOrders"> {
  return run("uncoverOrders", input);
}

export async function checkQuestion(input: ActionInput<"checkQuestion">): Answer<"checkQuestion"> {
  return run("checkQuestion", input);
}
