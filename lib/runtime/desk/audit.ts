import type { z } from "zod";
import type { Staff } from "../../model/roles";
import type { Database } from "../../store/database";
import { ENTRY_ID, findEntries, type HistoryFilter } from "../../store/reads/history";
import { namesOf } from "../../store/reads/names";
import { findOrderIds, loadOrders } from "../../store/reads/orders";
import { type Page, toPage } from "../../store/reads/paging";
import { type Column, textColumn, timeColumn } from "./csv";
import type { Entry } from "./entry";
import { type Export, everyOrderNamed, inBatches, type Sheet, sheet } from "./export";
import { type HistoryLine, historyLine } from "./history-line";
import { id, listInput, periodInput } from "./inputs";
import { maskFor, searchBy } from "./privacy";

const cursor = id.regex(ENTRY_ID, "must name a history entry").optional();
const input = listInput.extend({ before: cursor, after: cursor, ...periodInput });

export interface AuditRow extends HistoryLine {
  /** Null for the system's own history: users, partners and sign-ins. */
  order: { id: string; reference: string } | null;
}

type Input = z.output<typeof input>;

async function auditRows(db: Database, staff: Staff, filter: HistoryFilter): Promise<AuditRow[]> {
  const entries = await findEntries(db, filter);
  const [orders, nameOf] = await Promise.all([
    loadOrders(
      db,
      entries.map(({ stream }) => stream),
    ),
    namesOf(
      db,
      entries.map(({ actor }) => actor),
    ),
  ]);
  return entries.map((entry) => {
    const order = orders.get(entry.stream);
    const line = historyLine(entry, nameOf, maskFor(staff, order));
    return { ...line, order: order ? { id: order.id, reference: order.reference } : null };
  });
}

export const audit: Entry<Input, Page<AuditRow>> = {
  permission: "read",
  input,
  async handle({ db }, staff, { q, from, to, ...page }): Promise<Page<AuditRow>> {
    const streams = await findOrderIds(db, searchBy(staff, q));
    return toPage(await auditRows(db, staff, { ...page, streams, from, until: to }), page);
  },
};

const COLUMNS: Column<AuditRow>[] = [
  textColumn("Entry", (row) => row.id),
  timeColumn("At", (row) => row.at),
  textColumn("Reference", (row) => row.order?.reference),
  textColumn("Kind", (row) => row.kind),
  textColumn("From", (row) => row.from),
  textColumn("To", (row) => row.to),
  textColumn("Actor", (row) => row.actor),
  textColumn("Role", (row) => row.role),
  textColumn("Key record", (row) => row.keyId),
  textColumn("Facts", (row) => JSON.stringify(row.facts)),
  textColumn("Text", (row) => row.text),
  textColumn("Hash", (row) => row.hash),
];

export const historyExport: Export<Input> = {
  permission: "read",
  input,
  async handle({ db }, staff, { q, from, to }): Promise<Sheet> {
    const streams = await everyOrderNamed(db, searchBy(staff, q));
    return sheet(
      COLUMNS,
      inBatches((cursor) => auditRows(db, staff, { ...cursor, streams, from, until: to })),
    );
  },
};
