import { z } from "zod";
import { id, listInput } from "../../../platform/calls/inputs";
import type { Database } from "../../../platform/database/database";
import { type Page, toPage } from "../../../platform/database/paging";
import type { Handler } from "../../feature";
import { findWhere, type Item, maskedFindings, type Powers, powersOf, QUERIES } from "../../reconciliation/index";
import { monthInput } from "../ledger/months";
import { type SupplierOrder, supplierOrders, type Wanted } from "./orders";
import { type SupplierMonth, supplierMonths } from "./totals";

type QueryCounts = Record<keyof typeof QUERIES, number>;

async function countQueries({ prisma }: Database): Promise<QueryCounts> {
  const [counts] = await prisma.$queryRaw<[QueryCounts]>`
    SELECT (SELECT count(*)::int FROM findings f WHERE ${QUERIES.open}) AS open,
      (SELECT count(*)::int FROM findings f WHERE ${QUERIES.asked}) AS asked`;
  return counts;
}

export const suppliers: Handler<object, { months: SupplierMonth[]; queries: QueryCounts } & Powers> = {
  permission: "read_books",
  input: z.object({}),
  async handle({ db }, staff): ReturnType<typeof suppliers.handle> {
    const [months, queries] = await Promise.all([supplierMonths(db), countQueries(db)]);
    return { months, queries, ...powersOf(staff) };
  },
};

export const supplierRows: Handler<Wanted, Page<SupplierOrder> & { wanted: Wanted; total: number }> = {
  permission: "read_books",
  input: z.object({
    supplier: id,
    month: monthInput,
    currency: z.string().regex(/^[A-Z]{3}$/, "must be a code such as EUR"),
    figure: z.enum(["owed", "billed", "queried", "unbilled"]),
    after: id.optional(),
  }),
  async handle({ db }, _staff, wanted): ReturnType<typeof supplierRows.handle> {
    const { supplier, month, currency, figure } = wanted;
    const [page, months] = await Promise.all([supplierOrders(db, wanted), supplierMonths(db)]);
    const isWanted = (one: SupplierMonth): boolean =>
      one.supplier === supplier &&
      one.currency === currency &&
      (figure === "unbilled" ? one.month <= month : one.month === month);
    return { ...page, wanted, total: months.find(isWanted)?.[figure] ?? 0 };
  },
};

const queriesInput = listInput.extend({ show: z.enum(["open", "asked"]).default("open") });

export interface Queries extends Page<Item>, Powers {
  show: keyof QueryCounts;
  counts: QueryCounts;
}

/** Finance's own queue. */
export const invoiceQueries: Handler<z.output<typeof queriesInput>, Queries> = {
  permission: "read_books",
  input: queriesInput,
  async handle(context, staff, { show, ...cursor }): Promise<Queries> {
    const [items, counts] = await Promise.all([findWhere(context.db, QUERIES[show], cursor), countQueries(context.db)]);
    return { ...toPage(await maskedFindings(context, staff, items), cursor), show, counts, ...powersOf(staff) };
  },
};
