import type { z } from "zod";
import { ENTRY_ID, findEntries } from "../../store/reads/history";
import { namesOf } from "../../store/reads/names";
import { findOrderIds, loadOrders } from "../../store/reads/orders";
import { type Page, toPage } from "../../store/reads/paging";
import type { Entry } from "./entry";
import { type HistoryLine, historyLine } from "./history-line";
import { id, listInput, periodInput } from "./inputs";
import { maskFor, searchBy } from "./privacy";

const cursor = id.regex(ENTRY_ID, "must name a history entry").optional();
const input = listInput.extend({ before: cursor, after: cursor, ...periodInput });

export interface AuditRow extends HistoryLine {
  /** Null for the system's own history: users, partners and sign-ins. */
  order: { id: string; reference: string } | null;
}

export const audit: Entry<z.output<typeof input>, Page<AuditRow>> = {
  permission: "read",
  input,
  async handle({ db }, staff, { q, from, to, ...page }): Promise<Page<AuditRow>> {
    const streams = await findOrderIds(db, searchBy(staff, q));
    const entries = await findEntries(db, { ...page, streams, from, until: to });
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
    const rows = entries.map((entry) => {
      const order = orders.get(entry.stream);
      const line = historyLine(entry, nameOf, maskFor(staff, order));
      return { ...line, order: order ? { id: order.id, reference: order.reference } : null };
    });
    return toPage(rows, page);
  },
};
