import { z } from "zod";
import { loadOrders } from "../../engine/store/orders";
import type { Step } from "../../orders/calls";
import { readKey } from "../../orders/key-text";
import type { Order } from "../../orders/order";
import type { Staff } from "../../orders/roles";
import { type Column, numberColumn, textColumn, timeColumn } from "../../platform/calls/csv";
import { listInput, requiredText } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import { type Page, toPage } from "../../platform/database/paging";
import type { Count } from "../../platform/database/query";
import { completed, inBatches, sheet } from "../export";
import type { Export, Handler, Sheet } from "../feature";
import { type Mask, maskFor, masksFor } from "../masking/index";
import { type OrderSummary, referencesOf, summarise } from "../orders/index";
import {
  type DeskSearch,
  findKeysNamed,
  type KeyOutline,
  type Match,
  type Search,
  searchOf,
  withoutLabel,
} from "../search/index";
import { namesOf } from "../staff/index";
import { countKeys, countRepeats, findKeys, findProviderCall, type Repeats } from "./queries";

const MOST_REPEATS_LISTED = 99;

export interface KeyRow {
  id: string;
  key: string;
  /** The partner or user whose key it is. */
  sender: string;
  route: string;
  fingerprint: string;
  /** Null while the work is running. */
  status: number | null;
  createdAt: number;
  finishedAt: number | null;
  repeats: Repeats;
  order: OrderSummary | null;
}

export function keyRow(
  row: KeyOutline,
  sender: string,
  repeats: Repeats,
  order: Order | undefined,
  mask: Mask,
): KeyRow {
  const { id, route, fingerprint, status } = row;
  return {
    ...{ id, route, fingerprint, status, sender, repeats },
    key: mask.identifier(row.key),
    createdAt: row.createdAt.getTime(),
    finishedAt: row.finishedAt?.getTime() ?? null,
    order: order ? summarise(order, mask) : null,
  };
}

interface Matched {
  /** How a search matched the key or its order. */
  match: Match | null;
}

export interface KeyList extends Page<KeyRow & Matched> {
  /** Set when the search is a key that we sent to a provider. */
  sent: { orderId: string; provider: string; step: Step } | null;
  /** Set when the search is a key that Onceover has no record of. A restore can have lost one from before then. */
  unseen: { key: string; restoredAt: number | null } | null;
  silent: DeskSearch["silent"];
}

export async function keyRows(
  db: Database,
  staff: Staff,
  found: KeyOutline[],
  { search }: { search?: Search } = {},
): Promise<(KeyRow & Matched)[]> {
  const [orders, nameOf, repeatsOf] = await Promise.all([
    loadOrders(
      db,
      found.flatMap(({ orderId }) => orderId ?? []),
    ),
    namesOf(
      db,
      found.map(({ scope }) => scope),
    ),
    countRepeats(
      db,
      found.map(({ id }) => id),
      MOST_REPEATS_LISTED,
    ),
  ]);
  return found.map((row) => {
    const order = orders.get(row.orderId ?? "");
    const match = (order && search?.matchOf(order)) ?? null;
    return Object.assign(keyRow(row, nameOf(row.scope), repeatsOf(row.id), order, maskFor(staff, order)), { match });
  });
}

/** Only of text that a partner could have sent as a key, and that names nothing else. */
async function unseen(db: Database, q: string, search: DeskSearch, rows: KeyList["rows"]): Promise<KeyList["unseen"]> {
  const key = readKey(withoutLabel(q));
  if (!key || search.silent || search.ids.length > 0 || rows.some(({ match }) => match === "exact")) return null;
  const installation = await db.prisma.installation.findFirst({ select: { restoredAt: true } });
  return { key, restoredAt: installation?.restoredAt?.getTime() ?? null };
}

export const keys: Handler<z.output<typeof listInput>, KeyList> = {
  permission: "read",
  input: listInput,
  async handle(context, staff, { q, ...cursor }): Promise<KeyList> {
    const { db } = context;
    const [search, named, call] = await Promise.all([
      searchOf(context, staff, q),
      q ? findKeysNamed(db, q) : [],
      q ? findProviderCall(db, q) : null,
    ]);
    const rows = await keyRows(db, staff, await findKeys(db, { ...cursor, named, search }), { search });
    for (const row of rows) if (named.some(({ id }) => id === row.id)) row.match = "exact";
    return {
      ...toPage(rows, cursor),
      sent: call && { orderId: call.orderId, provider: call.provider, step: call.step as Step },
      unseen: q && search && named.length === 0 ? await unseen(db, q, search, rows) : null,
      silent: search?.silent ?? null,
    };
  },
};

export const keysCount: Handler<{ q: string }, Count> = {
  permission: "read",
  input: z.object({ q: requiredText(300) }),
  async handle(context, staff, { q }): Promise<Count> {
    const [search, named] = await Promise.all([searchOf(context, staff, q), findKeysNamed(context.db, q)]);
    return countKeys(context.db, { search, named });
  },
};

interface KeyLine {
  row: KeyOutline;
  key: string;
  sender: string;
  repeats: Repeats;
  reference: string | undefined;
}

/** A file names each order and shows nothing else of it, so no order is loaded. */
async function keyLines(db: Database, staff: Staff, found: KeyOutline[]): Promise<KeyLine[]> {
  const orderIds = found.flatMap(({ orderId }) => orderId ?? []);
  const [references, maskOf, nameOf, repeatsOf] = await Promise.all([
    referencesOf(db, orderIds),
    masksFor(db, staff, orderIds),
    namesOf(
      db,
      found.map(({ scope }) => scope),
    ),
    countRepeats(
      db,
      found.map(({ id }) => id),
      Number.MAX_SAFE_INTEGER,
    ),
  ]);
  return found.map((row) => ({
    row,
    key: maskOf(row.orderId).identifier(row.key),
    sender: nameOf(row.scope),
    repeats: repeatsOf(row.id),
    reference: references.get(row.orderId ?? ""),
  }));
}

const COLUMNS: Column<KeyLine>[] = [
  textColumn("Key", ({ key }) => key),
  textColumn("Sender", ({ sender }) => sender),
  textColumn("Route", ({ row }) => row.route),
  numberColumn("Status", ({ row }) => row.status),
  numberColumn("Repeats", ({ repeats }) => repeats.total),
  numberColumn("Refused", ({ repeats }) => repeats.refused),
  textColumn("Order", ({ row, reference }) => reference && row.orderId),
  textColumn("Reference", ({ reference }) => reference),
  textColumn("Fingerprint", ({ row }) => row.fingerprint),
  timeColumn("First seen", ({ row }) => row.createdAt),
  timeColumn("Finished", ({ row }) => row.finishedAt),
];

export const keysExport: Export<z.output<typeof listInput>> = {
  permission: "read",
  input: listInput,
  async handle(context, staff, { q }): Promise<Sheet> {
    const { db } = context;
    const [search, named] = await Promise.all([searchOf(context, staff, q), q ? findKeysNamed(db, q) : []]);
    const batches = inBatches((cursor) => findKeys(db, { ...cursor, named, search }));
    return sheet(
      COLUMNS,
      completed(batches, (found) => keyLines(db, staff, found)),
    );
  },
};
