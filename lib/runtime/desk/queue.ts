import { z } from "zod";
import { CAUSES, type OpenCase } from "../../model/order";
import type { Staff } from "../../model/roles";
import { verdict } from "../../model/verdict";
import { type CaseFilter, countOpenCases, findOpenCases } from "../../store/reads/cases";
import { findOrderIds, loadOrders } from "../../store/reads/orders";
import { type Cursor, type Page, toPage } from "../../store/reads/paging";
import { sumAtRisk, type Total } from "../../store/reads/totals";
import type { Runtime } from "../runtime";
import type { Entry } from "./entry";
import { listInput } from "./inputs";
import { maskFor, searchBy } from "./privacy";
import { type OrderSummary, summarise } from "./summary";

export interface CaseRow extends OpenCase {
  order: OrderSummary;
  verdict: string;
}

export async function caseRows(
  { db, engine }: Runtime,
  staff: Staff,
  filter: CaseFilter & Cursor,
  take?: number,
): Promise<CaseRow[]> {
  const cases = await findOpenCases(db, filter, take);
  const orders = await loadOrders(
    db,
    cases.map(({ orderId }) => orderId),
  );
  return cases.flatMap(({ id, orderId }) => {
    const order = orders.get(orderId);
    const open = order?.progress.cases.find((one) => one.id === id);
    if (!order || !open) return [];
    return {
      ...open,
      order: summarise(order, maskFor(staff, order)),
      verdict: verdict(order, engine.circumstances(order)),
    };
  });
}

const input = listInput.extend({
  waiting: z.enum(["person", "check"]).optional(),
  cause: z.enum(CAUSES).optional(),
});

export interface Queue extends Page<CaseRow> {
  needPerson: number;
  automatic: number;
  atRisk: Total[];
}

export const queue: Entry<z.output<typeof input>, Queue> = {
  permission: "read",
  input,
  async handle(runtime, staff, { q, waiting, cause, ...cursor }): Promise<Queue> {
    const { db, engine } = runtime;
    const viewpoint = { userId: staff.id, now: engine.now() };
    const orderIds = await findOrderIds(db, { ...searchBy(staff, q), inQueue: true });
    const [rows, counts, atRisk] = await Promise.all([
      caseRows(runtime, staff, { ...cursor, cause, orderIds, ...viewpoint, tab: waiting ?? "all" }),
      countOpenCases(db, viewpoint),
      sumAtRisk(db),
    ]);
    return { ...toPage(rows, cursor), needPerson: counts.person, automatic: counts.check, atRisk };
  },
};
