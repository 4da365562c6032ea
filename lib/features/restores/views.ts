import { z } from "zod";
import { may } from "../../orders/roles";
import { amountColumn, dayColumn, textColumn } from "../../platform/calls/csv";
import { id } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import type { Sign } from "../../platform/database/continuity";
import type { Database } from "../../platform/database/database";
import type { Restore } from "../../platform/database/generated/client";
import type { EngineContext } from "../context";
import { sheet } from "../export";
import type { Export, Handler } from "../feature";
import { findRuns, listSources, type Orderless, type OrderlessRecord, type Run } from "../reconciliation/index";
import { namesOf } from "../staff/index";
import { findLost } from "./queries";

/** The export has the rest. */
const MOST_SHOWN = 200;

export interface RestoreRow {
  id: string;
  sign: Sign;
  noticedAt: number;
  keptUntil: number;
  lostUntil: number | null;
  closed: { by: string; at: number } | null;
}

export interface RestoreView extends RestoreRow, Orderless {
  /** The latest comparison with each list. */
  runs: Run[];
  /** Providers that have no list to compare with. */
  unlisted: string[];
  nextComparisonAt: number | null;
  isComparing: boolean;
  mayAct: boolean;
}

async function rowsOf(db: Database, restores: Restore[]): Promise<RestoreRow[]> {
  const nameOf = await namesOf(
    db,
    restores.flatMap(({ closedBy }) => closedBy ?? []),
  );
  return restores.map(({ id, sign, noticedAt, keptUntil, lostUntil, closedAt, closedBy }) => ({
    id,
    sign: sign as Sign,
    noticedAt: noticedAt.getTime(),
    keptUntil: keptUntil.getTime(),
    lostUntil: lostUntil?.getTime() ?? null,
    closed: closedAt && closedBy ? { by: nameOf(closedBy), at: closedAt.getTime() } : null,
  }));
}

export async function requireRestore({ prisma }: Database, id: string): Promise<Restore> {
  const restore = await prisma.restore.findUnique({ where: { id } });
  if (!restore) throw new RequestError("not_found", "There is no such restore.");
  return restore;
}

export async function describeRestore(context: EngineContext, restore: Restore): Promise<Omit<RestoreView, "mayAct">> {
  const { db, engine } = context;
  const all = await findRuns(db, { where: { id: { in: restore.runIds } }, orderBy: { id: "asc" } });
  const runs = [...new Map(all.map((run) => [`${run.provider} ${run.source} ${run.upcoming}`, run])).values()];
  const listed = listSources(engine.providers).flatMap(({ provider, upcoming }) => (upcoming ? [] : provider));
  const { payments, suppliers } = engine.providers;
  const nextComparisonAt = restore.compareAt?.getTime() ?? null;
  const [row] = await rowsOf(db, [restore]);
  return {
    ...(row as RestoreRow),
    ...(await findLost(db, restore, MOST_SHOWN)),
    runs,
    unlisted: [...suppliers.keys(), ...payments.keys()].filter((name) => !listed.includes(name)),
    nextComparisonAt,
    isComparing: runs.some(({ working }) => working) || (nextComparisonAt ?? Infinity) <= engine.now(),
  };
}

export const restores: Handler<unknown, RestoreRow[]> = {
  permission: "read",
  input: z.unknown(),
  handle: async ({ db }) => rowsOf(db, await db.prisma.restore.findMany({ orderBy: { id: "desc" }, take: MOST_SHOWN })),
};

export const restore: Handler<{ id: string }, RestoreView> = {
  permission: "read",
  input: z.object({ id }),
  handle: async (context, staff, { id }) => ({
    ...(await describeRestore(context, await requireRestore(context.db, id))),
    mayAct: may(staff.role, "act"),
  }),
};

export const lostExport: Export<{ id: string }> = {
  permission: "read",
  input: z.object({ id }),
  handle: async ({ db }, _staff, { id }) =>
    sheet<OrderlessRecord>(
      [
        textColumn("Reference", (row) => row.reference),
        textColumn("Provider", (row) => row.provider),
        textColumn("Record", (row) => row.kind),
        textColumn("Provider's id", (row) => row.theirId),
        amountColumn("Amount", (row) => row.amount),
        textColumn("Currency", (row) => row.amount.currency),
        dayColumn("Check-in", (row) => row.checkIn),
        textColumn("Status", (row) => row.status),
        textColumn("Order", (row) => row.orderId),
      ],
      [(await findLost(db, await requireRestore(db, id), null)).records],
    ),
};
