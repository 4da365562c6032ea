import { loadOrders } from "../../engine/store/orders";
import type { Money } from "../../orders/money";
import { upFrontOf } from "../../orders/payments/payments";
import { may } from "../../orders/roles";
import { CAUSE_LABELS } from "../../orders/wording";
import { amountColumn, type Column, textColumn, timeColumn } from "../../platform/calls/csv";
import { type Page, toPage } from "../../platform/database/paging";
import { type UnmetRequest, unmetRequests, type WaitingApproval, waitingRequests } from "../approvals/index";
import { type BatchSummary, findBatches, groupOf, UNFINISHED } from "../batches/index";
import type { Context } from "../context";
import { inBatches, sheet } from "../export";
import type { Export, Handler } from "../feature";
import { sumHeldIn, type Total } from "../orders/index";
import { countOrderlessFindings } from "../reconciliation/index";
import { type DeskSearch, maySearchByGuest } from "../search/index";
import { countOpenCases, countOrdersMatching, type OpenCaseCounts, type OrderCount } from "./case-counts";
import { type SupplierState, supplierStates } from "./pauses";
import { type CaseFilter, findIncidents, findOpenCases, type Incident } from "./queries";
import { type CaseRow, caseRows, folds, type Input, queueFilter, queueInput } from "./rows";
import { DEADLINE_LABELS, MOST_CAPTURED_AT_ONCE, type QueueTab } from "./shared";

export interface Capturable {
  id: string;
  version: number;
  reference: string;
  price: Money;
}

async function capturable({ db, engine }: Context, filter: CaseFilter): Promise<Capturable[]> {
  const cases = await findOpenCases(db, {
    ...filter,
    sort: undefined,
    bookedAndHeld: true,
    size: MOST_CAPTURED_AT_ONCE,
  });
  const ids = [...new Set(cases.map(({ orderId }) => orderId))];
  const orders = await loadOrders(db, ids);
  return ids.flatMap((id) => {
    const order = orders.get(id);
    if (!order || groupOf(order, engine.contextOf(order)) !== "capture") return [];
    return { id, version: order.version, reference: order.reference, price: upFrontOf(order.terms) };
  });
}

export interface Queue extends Page<CaseRow> {
  tab: QueueTab;
  counts: OpenCaseCounts;
  /** The orders that a batch would take. */
  matching: OrderCount;
  incidents: Incident[];
  /** Findings of reconciliation that have no order to carry a case. */
  orderless: number;
  providers: string[];
  /** Whether the rows leave out the incidents' cases. */
  folded: boolean;
  /** On an incident's own page. */
  held: Total[];
  capturable: Capturable[];
  approvals: WaitingApproval[];
  unmet: UnmetRequest[];
  batches: BatchSummary[];
  suppliers: SupplierState[];
  silent: DeskSearch["silent"];
  byGuest: boolean;
  mayAct: boolean;
  me: string;
}

export const queue: Handler<Input, Queue> = {
  permission: "read",
  input: queueInput,
  async handle(context, staff, input): Promise<Queue> {
    const { db } = context;
    const { before, after, cause, provider } = input;
    const filter = await queueFilter(context, staff, input);
    const [rows, counts, matching, incidents, held, booked, approvals, batches, suppliers, orderless, unmet] =
      await Promise.all([
        caseRows(context, staff, { ...filter, before, after }),
        countOpenCases(db, filter),
        countOrdersMatching(db, filter),
        filter.except ?? findIncidents(db),
        cause && provider ? sumHeldIn(db, { cause, provider }) : [],
        filter.tab === "expiring" ? capturable(context, filter) : [],
        waitingRequests(db, staff),
        findBatches(db, UNFINISHED),
        supplierStates(context),
        countOrderlessFindings(db),
        unmetRequests(context, staff),
      ]);
    const mayAct = may(staff.role, "act");
    const providers = [...context.engine.providers.payments.keys(), ...suppliers.map(({ name }) => name)];
    const parts = { orderless, providers, counts, matching, incidents, held, approvals, batches, suppliers, mayAct };
    const silent = filter.search?.silent ?? null;
    return {
      ...toPage(rows, input),
      ...parts,
      unmet,
      silent,
      byGuest: maySearchByGuest(staff),
      me: staff.id,
      tab: filter.tab,
      folded: folds(input),
      capturable: booked,
    };
  },
};

const COLUMNS: Column<CaseRow>[] = [
  textColumn("Case", (row) => row.id),
  textColumn("Cause", (row) => CAUSE_LABELS[row.cause]),
  textColumn("Provider", (row) => row.provider),
  textColumn("Order", (row) => row.order.id),
  textColumn("Reference", (row) => row.order.reference),
  textColumn("Guest", (row) => row.order.guest),
  textColumn("Standing", (row) => row.verdict),
  textColumn("Needs a person", (row) => (row.needsPerson ? "yes" : "no")),
  textColumn("Owner", (row) => row.owner),
  textColumn("Waiting for", (row) => (row.awaitsApproval ? "approval" : row.waitingFor)),
  timeColumn("Snoozed until", (row) => row.snoozedUntil),
  textColumn("Kind of deadline", (row) => row.deadline && DEADLINE_LABELS[row.deadline.kind]),
  timeColumn("Deadline", (row) => row.deadline?.at),
  textColumn("Currency", (row) => row.atRisk.currency),
  amountColumn("At risk", (row) => row.atRisk),
  timeColumn("Opened", (row) => row.openedAt),
  textColumn("State", (row) => row.order.state),
  textColumn("Shop's order number", (row) => row.order.number),
];

/** A file has no line for an incident, so it lists every case of one. */
export const queueExport: Export<Input> = {
  permission: "read",
  input: queueInput,
  async handle(context, staff, input): ReturnType<Export<Input>["handle"]> {
    const filter = { ...(await queueFilter(context, staff, input)), except: [] };
    return sheet(
      COLUMNS,
      inBatches((cursor) => caseRows(context, staff, { ...filter, ...cursor })),
    );
  },
};
