import { z } from "zod";
import { attempt } from "../../platform/calls/outcome";
import { PAGE_SIZE } from "../../platform/database/paging";
import type { Context } from "../context";
import { defineAction } from "../feature";
import { snooze, snoozeInput, takeInput, takeOver } from "./ownership";

/**
 * Claims or snoozes several orders, each as its own page would. A key belongs to one order's route, so the form sent
 * again replays those that were done and tries the rest.
 */

const AT_ONCE = 4;

export interface OrderResult {
  orderId: string;
  /** `unknown` if the server failed on the way, perhaps after the change. */
  result: "done" | "refused" | "unknown";
  message: string | null;
}

async function forEach<Item extends { orderId: string }>(
  context: Context,
  items: Item[],
  work: (item: Item) => Promise<string | null>,
): Promise<OrderResult[]> {
  async function resultOf(item: Item): Promise<OrderResult> {
    const { orderId } = item;
    const outcome = await attempt(context, () => work(item));
    if (outcome.ok) return { orderId, result: "done", message: outcome.data };
    return { orderId, result: outcome.problem === "failed" ? "unknown" : "refused", message: outcome.message };
  }
  const orders = [...new Map(items.map((item) => [item.orderId, item])).values()];
  const results: OrderResult[] = [];
  for (let first = 0; first < orders.length; first += AT_ONCE)
    results.push(...(await Promise.all(orders.slice(first, first + AT_ONCE).map(resultOf))));
  return results;
}

function selection<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item).min(1).max(PAGE_SIZE);
}

const TAKEN = { orderId: true, seenOwnerId: true } as const;

export const takeCases = defineAction({
  permission: "act",
  input: takeInput.omit(TAKEN).extend({ orders: selection(takeInput.pick(TAKEN)) }),
  handle: (context, staff, { orders, ...form }) =>
    forEach(context, orders, (order) => takeOver(context, staff, { ...form, ...order }).then(() => null)),
});

const SNOOZED = { orderId: true, seenVersion: true } as const;

export const snoozeCases = defineAction({
  permission: "act",
  input: snoozeInput.omit(SNOOZED).extend({ orders: selection(snoozeInput.pick(SNOOZED)) }),
  handle: (context, staff, { orders, ...form }) =>
    forEach(context, orders, async (order) =>
      (await snooze(context, staff, { ...form, ...order }))
        ? "It comes back sooner, an hour before its deadline."
        : null,
    ),
});
