import { mayUseNewKey } from "../../orders/actions/retry";
import type { DecisionContext } from "../../orders/change";
import { isHalted } from "../../orders/decision/interruptions";
import type { Order } from "../../orders/order";
import { openPayment } from "../../orders/payments/payments";
import { isResting } from "../../orders/states";
import { verdict } from "../../orders/verdict";
import type { BatchItem } from "../../platform/database/generated/client";
import { type Fate, fateOf } from "../approvals/index";
import { approvalId } from "../casework/index";
import type { EngineContext } from "../context";
import { meetsStoredError, recommend } from "../orders/index";
import type { Group } from "./shared";

/** A batch only completes checkouts. Void, Refund, Confirm, Collect and Undo are decided one order at a time. */
export function groupOf(order: Order, context: DecisionContext): Group {
  if (order.watch && order.progress.cases.length > 0) return order.progress.task ? "automatic" : "person";
  const advice = recommend(order, context);
  if (!advice) return order.progress.task || order.state === "supplier_pending" ? "automatic" : "settled";
  if (meetsStoredError(order, context)) return "person";
  if (advice.action === null) return isHalted(order) ? "person" : "automatic";
  if (advice.action === "check" && advice.cause !== "request_overdue") return "unanswered";
  if (advice.action !== "retry" || mayUseNewKey(order)) return "person";
  const step = order.progress.task?.step;
  // Repeating a step of a further payment would collect it.
  if (openPayment(order)) return "person";
  if (step === "book") return advice.override ? "absent" : "book";
  return step === "capture" ? "capture" : "retry";
}

/** An item's result never changes, but its detail follows what has since become of an approval that it asked for. */

const FATES: Readonly<Record<Exclude<Fate, "waiting">, string>> = {
  approved: "Approved since.",
  declined: "Declined since.",
  withdrawn: "Withdrawn since.",
  lapsed: "The request lapsed, because the order changed.",
};

const LEFT_OPEN = ["previewed", "open", "left"];

/** The key names the batch and the order and nothing else, so a repeat replays the first result. */
export function itemKey({ batchId, orderId }: BatchItem): string {
  return `${batchId}-${orderId}`;
}

function requestOf(item: BatchItem): string {
  return approvalId({ staff: { id: item.actorId ?? "" }, orderId: item.orderId, key: itemKey(item) });
}

/** Gives a function that words any of these items. */
export async function detailsOf(
  { db, engine }: EngineContext,
  items: BatchItem[],
): Promise<(item: BatchItem, order: Order) => string | null> {
  const asked = items.filter(({ status }) => status === "approval").map(requestOf);
  const requests = asked.length > 0 ? await db.prisma.approval.findMany({ where: { id: { in: asked } } }) : [];
  const byId = new Map(requests.map((request) => [request.id, request]));
  return (item, order) => {
    const now = (): string => verdict(order, engine.contextOf(order));
    const request = item.status === "approval" && byId.get(requestOf(item));
    const fate = request ? fateOf(request, order) : "waiting";
    if (fate !== "waiting") return `${FATES[fate]} ${now()}`;
    if (!LEFT_OPEN.includes(item.status)) return item.message;
    const { cases, task } = order.progress;
    if (isResting(order.state) && !task && cases.length === 0) return `Settled since. ${now()}`;
    return item.status !== "open" && item.seenVersion !== null && item.seenVersion !== order.version
      ? `Changed since. ${now()}`
      : item.message;
  };
}
