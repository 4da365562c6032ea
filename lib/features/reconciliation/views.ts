import { z } from "zod";
import { everyProvider } from "../../connectors/contract";
import { loadOrders } from "../../engine/store/orders";
import { may, type Staff } from "../../orders/roles";
import { amountColumn, dayColumn, numberColumn, textColumn, timeColumn } from "../../platform/calls/csv";
import { id, listInput } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import { byNewest, type Page, toPage } from "../../platform/database/paging";
import type { Context } from "../context";
import { inBatches, sheet } from "../export";
import type { Export, Handler, Sheet } from "../feature";
import { maskFor } from "../masking/index";
import { type ListSource, listSources } from "./lists";
import {
  countDecided,
  countOpen,
  countOrderlessFindings,
  findFindings,
  findItems,
  findRuns,
  type Item,
  type Run,
  suggestOrders,
} from "./queries";
import type { DecidedState } from "./shared";
import { ASIDES, type Detail, KINDS, type Outcome } from "./shared";

/** A reason is free text, and can name the guest. */
export async function masked({ db }: Context, staff: Staff, items: Item[]): Promise<Item[]> {
  const ownerOf = ({ orderId, linkedTo }: Item): string => orderId ?? linkedTo ?? "";
  const orders = await loadOrders(db, items.filter(({ reason }) => reason).map(ownerOf));
  return items.map((item) => ({
    ...item,
    reason: item.reason && maskFor(staff, orders.get(ownerOf(item))).typed(item.reason),
  }));
}

/** Whoever sent the file chose its name, and a note can quote a provider. */
function maskedRuns(staff: Staff, runs: Run[]): Run[] {
  const { text } = maskFor(staff, undefined);
  return runs.map((run) => ({
    ...run,
    fileName: run.fileName && text(run.fileName),
    note: run.note && text(run.note),
    summary: run.summary?.caveat ? { ...run.summary, caveat: text(run.summary.caveat) } : run.summary,
  }));
}

/** Whether the reader can decide any finding, and whether they can import statements and decide invoice queries. */
export interface Powers {
  mayAct: boolean;
  mayCheckBills: boolean;
}

export function powersOf({ role }: Staff): Powers {
  return { mayAct: may(role, "act"), mayCheckBills: may(role, "check_bills") };
}

export interface Reconciliation extends Page<Run>, Powers {
  lists: (ListSource & { latest: Run | null })[];
  suppliers: string[];
  /** The providers that have no list, and so are never compared by themselves. */
  unlisted: string[];
  orderless: { count: number; items: Item[] };
  sandbox: boolean;
}

export const reconciliation: Handler<z.output<typeof listInput>, Reconciliation> = {
  permission: "read",
  input: listInput,
  async handle({ db, providers, sandbox }, staff, cursor): Promise<Reconciliation> {
    const { id: range, ...order } = byNewest(cursor);
    const latestOf = async (where: ListSource): Promise<Reconciliation["lists"][number]> => {
      const [latest = null] = maskedRuns(staff, await findRuns(db, { where, orderBy: { id: "desc" }, take: 1 }));
      return { ...where, latest };
    };
    const [runs, lists, count, items] = await Promise.all([
      findRuns(db, { where: { id: range }, ...order }),
      Promise.all(listSources(providers).map(latestOf)),
      countOrderlessFindings(db),
      findFindings(db),
    ]);
    return {
      ...toPage(maskedRuns(staff, runs), cursor),
      lists,
      suppliers: [...providers.suppliers.keys()],
      unlisted: everyProvider(providers).flatMap(({ name }) =>
        lists.some(({ provider }) => provider === name) ? [] : name,
      ),
      orderless: { count, items },
      ...powersOf(staff),
      sandbox: sandbox !== null,
    };
  },
};

const place = z
  .string()
  .regex(/^\d{1,9}$/, "must be a number")
  .optional();
const runInput = z.object({ id, show: z.enum([...KINDS, "linked", "aside"]).optional(), before: place, after: place });

export interface RunPage extends Page<Item>, Powers {
  run: Run;
  /** The group on show: the one asked for, or the first that the run has. */
  show: (typeof KINDS)[number] | "linked" | "aside" | null;
  /** In that group. */
  decided: Record<DecidedState, number> | null;
  open: Partial<Record<Outcome, number>>;
}

async function requireRun({ db }: Context, staff: Staff, runId: string): Promise<Run> {
  const [run] = maskedRuns(staff, await findRuns(db, { where: { id: runId } }));
  if (!run) throw new RequestError("not_found", "There is no such run.");
  return run;
}

export const reconciliationRun: Handler<z.output<typeof runInput>, RunPage> = {
  permission: "read",
  input: runInput,
  async handle(context, staff, { id: runId, show: asked, ...cursor }): Promise<RunPage> {
    const { db } = context;
    const run = await requireRun(context, staff, runId);
    const has = (outcome: Outcome): boolean => Boolean(run.summary?.outcomes[outcome]);
    const show = asked ?? [...KINDS, "linked" as const].find(has) ?? (ASIDES.some(has) ? "aside" : null);
    const [items, open, decided] = await Promise.all([
      show ? findItems(db, runId, { ...cursor, outcomes: show === "aside" ? ASIDES : [show] }) : [],
      countOpen(db.prisma, runId),
      show && show !== "aside" ? countDecided(db, runId, show) : null,
    ]);
    return {
      ...toPage(await masked(context, staff, items), cursor),
      run,
      show,
      open,
      decided,
      ...powersOf(staff),
    };
  },
};

export const orderFindings: Handler<{ orderId: string }, Powers & { items: Item[] }> = {
  permission: "read",
  input: z.object({ orderId: id }),
  async handle(context, staff, { orderId }): Promise<Powers & { items: Item[] }> {
    return {
      items: await masked(context, staff, await findFindings(context.db, orderId)),
      ...powersOf(staff),
    };
  },
};

export const linkSuggestions: Handler<{ findingId: string }, (Detail & { orderId: string })[]> = {
  permission: "read",
  input: z.object({ findingId: id }),
  async handle({ db }, _staff, { findingId }): Promise<(Detail & { orderId: string })[]> {
    const finding = await db.prisma.finding.findUnique({ where: { id: findingId } });
    return finding ? suggestOrders(db, finding.runId, finding.detail as unknown as Detail) : [];
  },
};

function runExport(filter: { state?: "disputed" }): Export<{ id: string }> {
  return {
    permission: "read",
    input: z.object({ run: id }).transform(({ run }) => ({ id: run })),
    async handle(context, staff, { id: runId }): Promise<Sheet> {
      await requireRun(context, staff, runId);
      const columns = [
        textColumn<Item>("Finding", ({ outcome }) => outcome),
        textColumn<Item>("Supplier reference", ({ detail }) => detail.supplierReference),
        textColumn<Item>("Our reference", ({ detail }) => detail.reference),
        textColumn<Item>("Lines", ({ detail }) => detail.rows.map(({ line }) => `line ${line}`).join(", ")),
        amountColumn<Item>("Their amount", ({ detail }) => detail.theirs),
        textColumn<Item>("Their currency", ({ detail }) => detail.theirs?.currency),
        amountColumn<Item>("Our amount", ({ detail }) => (detail.extra ? null : detail.ours)),
        textColumn<Item>("Our currency", ({ detail }) => (detail.extra ? null : detail.ours?.currency)),
        dayColumn<Item>("Check-in", ({ detail }) => detail.theirs?.checkIn ?? detail.ours?.checkIn),
        textColumn<Item>("Difference", ({ text }) => text),
        textColumn<Item>("State", ({ state }) => state),
        textColumn<Item>("Reason", ({ reason }) => reason),
      ];
      return sheet(
        columns,
        inBatches(async (cursor) =>
          masked(context, staff, await findItems(context.db, runId, { ...cursor, ...filter })),
        ),
      );
    },
  };
}

export const findingsExport = runExport({});
export const disputesExport = runExport({ state: "disputed" });

export const runsExport: Export<object> = {
  permission: "read",
  input: z.object({}),
  async handle({ db }, staff): Promise<Sheet> {
    const columns = [
      textColumn<Run>("Run", (run) => run.id),
      timeColumn<Run>("Started", (run) => run.startedAt),
      textColumn<Run>("Started by", (run) => run.startedBy),
      textColumn<Run>("Provider", (run) => run.provider),
      textColumn<Run>("Source", (run) => (run.upcoming ? "upcoming stays" : run.source)),
      textColumn<Run>("File", (run) => run.fileName),
      textColumn<Run>("Status", (run) => run.status),
      numberColumn<Run>("Rows", (run) => run.rowsRead),
      textColumn<Run>("Signed off by", (run) => run.signed?.by),
    ];
    return sheet(
      columns,
      inBatches(async (cursor) => {
        const { id: range, ...order } = byNewest(cursor);
        return maskedRuns(staff, await findRuns(db, { where: { id: range }, ...order }));
      }),
    );
  },
};
