import { z } from "zod";
import type { Order } from "../../../orders/order";
import { may, type Staff } from "../../../orders/roles";
import { FAULT_KINDS } from "../../../orders/watch/watch";
import { amountColumn, textColumn, timeColumn, timeZone } from "../../../platform/calls/csv";
import { id } from "../../../platform/calls/inputs";
import { type Cursor, PAGE_SIZE, type Page, toPage } from "../../../platform/database/paging";
import type { Context } from "../../context";
import { sheet } from "../../export";
import type { Export, Handler, Sheet } from "../../feature";
import { maskFor } from "../../masking/index";
import {
  evidenceText,
  type Finding,
  inFindings,
  type OpenFault,
  type OpenQuestion,
  openFaults,
  openQuestions,
  withEvidence,
} from "../findings";
import { kindWords, type Report, reportOf } from "../report";
import { loadWatching } from "../settings";
import { latestScan, type Scan } from "./scans";
import { type Source, sourcesOf } from "./sources";

export interface ScanView {
  /** The last that somebody started. */
  scan: Scan | null;
  isWatching: boolean;
  orderField: string | null;
  sources: Source[];
  mayAct: boolean;
}

async function scanViewOf(context: Context, staff: Staff): Promise<ScanView> {
  const [scan, watching] = await Promise.all([latestScan(context.db.prisma, "asked"), loadWatching(context.db)]);
  // A reason can quote a provider.
  const { text } = maskFor(staff, undefined);
  return {
    scan: scan && { ...scan, gaps: scan.gaps.map((gap) => ({ ...gap, text: text(gap.text) })) },
    isWatching: watching !== null,
    orderField: watching?.orderField ?? null,
    sources: sourcesOf(context.engine, watching),
    mayAct: may(staff.role, "act"),
  };
}

/** Cheap enough to ask for every second. */
export const watchScan: Handler<object, ScanView> = { permission: "read", input: z.object({}), handle: scanViewOf };

const filters = z.object({ kind: z.enum(FAULT_KINDS).optional() });
const reportInput = filters.extend({ zone: timeZone.default("UTC"), before: id.optional(), after: id.optional() });

function ofKind(faults: OpenFault[], { kind }: z.output<typeof filters>): OpenFault[] {
  return faults.filter((fault) => !kind || fault.kind === kind);
}

/** A cursor whose fault has been closed gives the first page. */
function pageOf(faults: OpenFault[], { before, after }: Cursor): Page<OpenFault> {
  const at = faults.findIndex((fault) => fault.id === (before ?? after));
  if (at < 0) return toPage(faults.slice(0, PAGE_SIZE + 1), {});
  const nearest = before ? faults.slice(0, at).reverse() : faults.slice(at + 1);
  return toPage(nearest.slice(0, PAGE_SIZE + 1), { before, after });
}

function numberFor(staff: Staff): (number: string, order: Order) => string {
  return (number, order) => maskFor(staff, order).identifier(number);
}

export interface ReportView extends ScanView {
  report: Report;
  /** Of the kind that was asked for, the largest first. */
  findings: Page<Finding>;
  /** The largest few. */
  questions: { rows: Finding<OpenQuestion>[]; total: number };
}

const QUESTIONS_SHOWN = 10;

export const watchReport: Handler<z.output<typeof reportInput>, ReportView> = {
  permission: "read",
  input: reportInput,
  async handle(context, staff, input): Promise<ReportView> {
    const { db } = context;
    // The scan is read first, so that one which has ended never comes with the findings from before its end.
    const view = await scanViewOf(context, staff);
    const [faults, questions] = await Promise.all([openFaults(db), openQuestions(db)]);
    const page = pageOf(ofKind(faults, input), input);
    const [report, rows, asked] = await Promise.all([
      reportOf(db, faults, input.zone),
      withEvidence(db, page.rows, numberFor(staff)),
      withEvidence(db, questions.slice(0, QUESTIONS_SHOWN), numberFor(staff)),
    ]);
    const { text } = maskFor(staff, undefined);
    const failing = report.failing && { ...report.failing, reasons: report.failing.reasons.map((one) => text(one)) };
    const notRead = report.notRead.map((one) => text(one));
    return {
      ...view,
      report: { ...report, failing, notRead },
      findings: { ...page, rows },
      questions: { rows: asked, total: questions.length },
    };
  },
};

export const faultsExport: Export<z.output<typeof filters>> = {
  permission: "read",
  input: filters,
  async handle({ db }, staff, input): Promise<Sheet> {
    const columns = [
      textColumn<Finding>("Order number", ({ orderNumber }) => orderNumber),
      timeColumn<Finding>("Made", ({ madeAt }) => madeAt),
      textColumn<Finding>("Fault", ({ kind }) => kindWords(kind).label),
      amountColumn<Finding>("At risk", ({ atRisk }) => atRisk),
      textColumn<Finding>("Currency", ({ atRisk }) => atRisk.currency),
      textColumn<Finding>("Money", ({ kind }) => kindWords(kind).stakeLabel),
      textColumn<Finding>("Detail", ({ text }) => text),
      textColumn<Finding>("Provider", ({ provider }) => provider),
      textColumn<Finding>("Evidence", evidenceText),
      textColumn<Finding>("Order", ({ orderId }) => orderId),
    ];
    return sheet(columns, inFindings(db, ofKind(await openFaults(db), input), numberFor(staff)));
  },
};

export const questionsExport: Export<object> = {
  permission: "read",
  input: z.object({}),
  async handle({ db }, staff): Promise<Sheet> {
    type Row = Finding<OpenQuestion>;
    const columns = [
      textColumn<Row>("Order number", ({ orderNumber }) => orderNumber),
      timeColumn<Row>("Made", ({ madeAt }) => madeAt),
      textColumn<Row>("Could be", ({ kind }) => kindWords(kind).label),
      amountColumn<Row>("Amount", ({ atRisk }) => atRisk),
      textColumn<Row>("Currency", ({ atRisk }) => atRisk.currency),
      textColumn<Row>("Detail", ({ text }) => text),
      textColumn<Row>("To settle it", ({ settledBy }) => settledBy),
      textColumn<Row>("Evidence", evidenceText),
      textColumn<Row>("Order", ({ orderId }) => orderId),
    ];
    return sheet(columns, inFindings(db, await openQuestions(db), numberFor(staff)));
  },
};
