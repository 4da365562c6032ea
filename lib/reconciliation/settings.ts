import type { Actor } from "../model/roles";
import type { Database } from "../store/database";
import type { Prisma } from "../store/generated/client";
import { appendSystemEntry } from "../store/history";
import type { ImportOptions } from "./options";
import { findLayout } from "./statement/layout";
import { type Mapping, mappingSchema, type StatementFile } from "./statement/mapping";

export interface Settings {
  mapping: Mapping;
  /** How far the supplier's amount may be from ours, in major units of the booking's currency. */
  tolerance: string;
}

export async function loadSettings({ prisma }: Database, supplier: string): Promise<Settings> {
  const saved = await prisma.statementSetting.findUnique({ where: { supplier } });
  return { mapping: mappingSchema.parse(saved?.mapping ?? {}), tolerance: saved?.tolerance ?? "0" };
}

/** A tolerance hides differences, so history records who changed it. */
export async function saveSettings(
  transaction: Prisma.TransactionClient,
  actor: Actor,
  supplier: string,
  settings: Settings,
): Promise<void> {
  const before = await transaction.statementSetting.findUnique({ where: { supplier } });
  await transaction.statementSetting.upsert({
    where: { supplier },
    create: { supplier, ...settings },
    update: settings,
  });
  const [from, to] = [before?.tolerance ?? "0", settings.tolerance];
  if (from !== to)
    await appendSystemEntry(transaction, { kind: "tolerance_changed", actor, facts: { supplier, from, to } });
}

/** What was saved, under what is said now. A file without the saved headings is of another kind, and is read afresh. */
async function mappingFor(file: StatementFile, saved: Mapping, given: Mapping, prefix: string): Promise<Mapping> {
  const stated = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const merged = { ...saved, ...stated, columns: { ...saved.columns, ...given.columns } };
  const named = Object.values(saved.columns).filter(Boolean);
  if (named.length === 0 && !saved.sheet) return merged;
  const { headings, sheets } = await findLayout(file, merged, prefix);
  const fits = named.every((heading) => headings.includes(heading)) && (!saved.sheet || sheets.includes(saved.sheet));
  return fits ? merged : given;
}

export async function settingsFor(
  db: Database,
  supplier: string,
  file: StatementFile,
  options: ImportOptions,
  prefix: string,
): Promise<Settings> {
  const saved = await loadSettings(db, supplier);
  const mapping = await mappingFor(file, saved.mapping, options.mapping, prefix);
  return { mapping, tolerance: options.tolerance ?? saved.tolerance };
}
