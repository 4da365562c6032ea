import { z } from "zod";
import type { Staff } from "../../orders/roles";
import { STATES } from "../../orders/states";
import { ACTION_LABELS } from "../../orders/wording";
import { amountColumn, type Column, textColumn, timeColumn } from "../../platform/calls/csv";
import { id, listInput, periodInput, periodOf } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import { type Cursor, PAGE_SIZE, type Page, toPage } from "../../platform/database/paging";
import type { Count } from "../../platform/database/query";
import { completed, inBatches, LIGHT_BATCH_SIZE, sheet } from "../export";
import type { Export, Handler, Sheet } from "../feature";
import { maskEntryText } from "../masking/index";
import { ENTRY_ID, entryId, type HistoryLine, historyLine, maskedFacts, peopleIn } from "../orders/index";
import { type Search, searchOf } from "../search/index";
import { listPartners, named } from "../staff/index";
import { CONTROLS, type Control, controlOf } from "./controls";
import { type Explained, explain } from "./explained";
import type { Grounds } from "./grounds";
import { countEntries, findEntries, type HistoryFilter, type RecordedEntry, recordedKinds, streamsOf } from "./queries";

const MOST_USERS = 1000;
const MOST_WALKED = 1000;

const cursor = id.regex(ENTRY_ID, "must name a history entry").optional();
const input = listInput.extend({
  before: cursor,
  after: cursor,
  ...periodInput,
  actor: id.optional(),
  /** A command or a kind of entry. */
  action: id.optional(),
  state: z.enum(STATES).optional(),
  control: z.enum([...CONTROLS, "all"]).optional(),
});

type Input = z.output<typeof input>;
type Kinds = Awaited<ReturnType<typeof recordedKinds>>;

export interface AuditRow extends HistoryLine, Grounds {
  actorId: string;
  /** When the database wrote it. `at` is when it happened. */
  recordedAt: number;
  /** Null for the system's own history: users, partners and sign-ins. */
  order: { id: string; reference: string } | null;
}

export interface AuditPage extends Page<AuditRow> {
  actors: { id: string; name: string }[];
  kinds: string[];
}

interface ControlsPage extends AuditPage {
  counts: { control: Control; entries: number; more: boolean }[];
}

function isIn(control: Control | "all", one: Kinds[number]): boolean {
  return control === "all" ? controlOf(one) !== null : controlOf(one) === control;
}

function filterOf({ q: _, from, to, zone, action, control, ...rest }: Input, recorded: Kinds): HistoryFilter {
  const command = action && Object.hasOwn(ACTION_LABELS, action) ? action : undefined;
  const chosen = action && !command ? [action] : undefined;
  const controlled = control && recorded.filter((one) => isIn(control, one)).map(({ kind }) => kind);
  const kinds = controlled?.filter((kind) => chosen?.includes(kind) ?? true) ?? chosen;
  return { ...rest, ...periodOf({ from, to, zone }), command, kinds };
}

async function narrowed(db: Database, filter: HistoryFilter, search: Search | undefined): Promise<HistoryFilter> {
  return { ...filter, streams: search && (await streamsOf(db, search, filter)) };
}

async function auditRows(db: Database, staff: Staff, filter: HistoryFilter): Promise<AuditRow[]> {
  const lines = await explain(db, staff, await findEntries(db, filter));
  return lines.map(({ entry, nameOf, mask, reference, reason, amount }) => ({
    ...historyLine(entry, nameOf, mask),
    recordedAt: entry.recordedAt.getTime(),
    order: reference ? { id: entry.stream, reference } : null,
    actorId: entry.actor,
    reason,
    amount,
  }));
}

async function auditPage(db: Database, staff: Staff, filter: HistoryFilter, kinds: Kinds): Promise<AuditPage> {
  const [rows, users, partners] = await Promise.all([
    auditRows(db, staff, filter),
    db.prisma.user.findMany({ select: { id: true }, orderBy: { name: "asc" }, take: MOST_USERS }),
    listPartners(db),
  ]);
  const actors = await named(db, [...users, ...partners, { id: "system" }]);
  return { ...toPage(rows, filter), actors, kinds: kinds.map(({ kind }) => kind) };
}

export const audit: Handler<Input, AuditPage> = {
  permission: "read",
  input,
  async handle(context, staff, asked): Promise<AuditPage> {
    const { db } = context;
    const [search, kinds] = await Promise.all([searchOf(context, staff, asked.q), recordedKinds(db)]);
    return auditPage(db, staff, await narrowed(db, filterOf(asked, kinds), search), kinds);
  },
};

export const controls: Handler<Input, ControlsPage> = {
  permission: "read",
  input,
  async handle(context, staff, asked): Promise<ControlsPage> {
    const { db } = context;
    const [search, recorded] = await Promise.all([searchOf(context, staff, asked.q), recordedKinds(db)]);
    const kinds = recorded.filter((one) => isIn("all", one));
    const { streams } = await narrowed(db, filterOf(asked, kinds), search);
    const within = (control: Input["control"]): HistoryFilter => ({
      ...filterOf({ ...asked, control }, kinds),
      streams,
    });
    const counts: ControlsPage["counts"] = [];
    for (const control of CONTROLS) {
      const { count: entries, more } = await countEntries(db, within(control), PAGE_SIZE);
      counts.push({ control, entries, more });
    }
    return { ...(await auditPage(db, staff, within(asked.control ?? "all"), kinds)), counts };
  },
};

export const historyCount: Handler<Input, Count> = {
  permission: "read",
  input,
  async handle(context, staff, asked): Promise<Count> {
    const { db } = context;
    const [search, kinds] = await Promise.all([searchOf(context, staff, asked.q), recordedKinds(db)]);
    const filter = { ...filterOf(asked, kinds), before: undefined, after: undefined, size: MOST_WALKED };
    return countEntries(db, await narrowed(db, filter, search), MOST_WALKED);
  },
};

function peopleInFacts({ entry, nameOf, mask }: Explained): string {
  if (!peopleIn(entry).some((id) => entry.facts.includes(id))) return "";
  const { facts, names } = historyLine(entry, nameOf, mask);
  return Object.values(facts)
    .flatMap((value) => names[String(value)] ?? [])
    .join(", ");
}

const COLUMNS: Column<Explained>[] = [
  textColumn("Entry", ({ entry }) => entryId(entry)),
  timeColumn("At", ({ entry }) => entry.at),
  timeColumn("Recorded", ({ entry }) => entry.recordedAt),
  textColumn("Reference", (row) => row.reference),
  textColumn("Kind", ({ entry }) => entry.kind),
  textColumn("From", ({ entry }) => entry.fromState),
  textColumn("To", ({ entry }) => entry.toState),
  textColumn("Actor", ({ entry, nameOf }) => nameOf(entry.actor)),
  textColumn("Role", ({ entry }) => entry.role),
  textColumn("Key record", ({ entry }) => entry.keyId),
  textColumn("Facts", ({ entry, mask }) => maskedFacts(entry, mask)),
  textColumn("People in the facts", peopleInFacts),
  textColumn("Text", ({ entry, mask }) => maskEntryText(entry, mask)),
  textColumn("Hash", ({ entry }) => entry.hash),
  textColumn("Actor id", ({ entry }) => entry.actor),
  textColumn("Reason given", (row) => row.reason),
  amountColumn("Amount at stake", (row) => row.amount),
  textColumn("Currency", (row) => row.amount?.currency),
];

export const historyExport: Export<Input> = {
  permission: "read",
  input,
  async handle(context, staff, asked): Promise<Sheet> {
    const { db } = context;
    const search = await searchOf(context, staff, asked.q);
    const filter = filterOf(asked, await recordedKinds(db));
    const load = async (cursor: Cursor): Promise<RecordedEntry[]> =>
      findEntries(db, await narrowed(db, { ...filter, ...cursor }, search));
    const batches = inBatches(load, entryId, LIGHT_BATCH_SIZE);
    return sheet(
      COLUMNS,
      completed(batches, (entries) => explain(db, staff, entries)),
    );
  },
};
