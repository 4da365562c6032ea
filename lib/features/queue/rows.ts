import { z } from "zod";
import { loadOrders } from "../../engine/store/orders";
import { CAUSES, type OpenCase } from "../../orders/order";
import type { Staff } from "../../orders/roles";
import { verdict } from "../../orders/verdict";
import { listInput, text } from "../../platform/calls/inputs";
import type { Cursor } from "../../platform/database/paging";
import { waitingApprovals } from "../approvals/index";
import type { Context } from "../context";
import { maskFor } from "../masking/index";
import { type OrderSummary, summarise } from "../orders/index";
import { type DeskSearch, type Match, searchOf } from "../search/index";
import { namesOf } from "../staff/index";
import { type CaseFilter, findIncidents, findOpenCases, type QueuedCase } from "./queries";
import { QUEUE_SORTS, QUEUE_TABS, type QueueTab } from "./shared";

export interface CaseRow extends OpenCase, Pick<QueuedCase, "ownerId" | "waitingFor" | "snoozedUntil"> {
  order: OrderSummary;
  /** The order's, which a snooze names. */
  version: number;
  verdict: string;
  owner: string | null;
  awaitsApproval: boolean;
  /** How a search matched the order. */
  match: Match | null;
}

export async function caseRows({ db, engine }: Context, staff: Staff, filter: CaseFilter & Cursor): Promise<CaseRow[]> {
  const cases = await findOpenCases(db, filter);
  const orderIds = cases.map(({ orderId }) => orderId);
  const ownerIds = cases.flatMap(({ ownerId }) => ownerId ?? []);
  const [orders, nameOf, approvals] = await Promise.all([
    loadOrders(db, orderIds),
    namesOf(db, ownerIds),
    waitingApprovals(db, orderIds),
  ]);
  return cases.flatMap(({ id, orderId, ownerId, waitingFor, snoozedUntil }) => {
    const order = orders.get(orderId);
    const open = order?.progress.cases.find((one) => one.id === id);
    if (!order || !open) return [];
    return {
      ...open,
      version: order.version,
      ownerId,
      waitingFor,
      snoozedUntil,
      order: summarise(order, maskFor(staff, order)),
      verdict: verdict(order, engine.contextOf(order)),
      owner: ownerId && nameOf(ownerId),
      awaitsApproval: approvals.some((approval) => approval.orderId === orderId),
      match: filter.search?.matchOf(order) ?? null,
    };
  });
}

export const queueInput = listInput.extend({
  tab: z.enum(QUEUE_TABS).optional(),
  sort: z.enum(QUEUE_SORTS).optional(),
  cause: z.enum(CAUSES).optional(),
  provider: text(100).optional(),
});

/** The list, its export and a batch all choose their cases here, so none can drop a filter that another keeps. */
export async function queueFilter(
  context: Context,
  staff: Staff,
  input: Input,
): Promise<CaseFilter & { search?: DeskSearch }> {
  const { db, engine } = context;
  const { q, sort, cause, provider } = input;
  const search = await searchOf(context, staff, q);
  const except = folds(input) ? await findIncidents(db) : undefined;
  return { userId: staff.id, now: engine.now(), tab: tabOf(input), sort, cause, provider, search, except };
}

export function tabOf(input: Input): QueueTab {
  return input.tab ?? (folds(input) ? "person" : "all");
}

export type Input = z.output<typeof queueInput>;

/** The two halves of the queue show an incident as one line, until something is searched for. */
export function folds({ tab = "person", q, cause, provider }: Input): boolean {
  return (tab === "person" || tab === "check") && !q && !cause && !provider;
}
