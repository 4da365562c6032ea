import type { Database } from "../../platform/database/database";
import type { Restore } from "../../platform/database/generated/client";
import { findOrderless, type Orderless } from "../reconciliation/index";

/** A doubt is no incident, so nobody has to close it. */
export const OPEN_INCIDENT = { sign: { not: "doubt" }, closedAt: null } as const;

export function openRestores({ prisma }: Database): Promise<Restore[]> {
  return prisma.restore.findMany({ where: OPEN_INCIDENT, orderBy: { id: "asc" } });
}

/** A record that had no order before the database's last moment was not lost with the rest. */
export function findLost(db: Database, { runIds, keptUntil }: Restore, most: number | null): Promise<Orderless> {
  return findOrderless(db, runIds, keptUntil, most);
}
