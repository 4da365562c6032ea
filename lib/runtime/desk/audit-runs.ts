import { z } from "zod";
import { keptFolder } from "../../audit/kept-checkpoints";
import type { Office, Run, RunKind } from "../../audit/runs";
import { signerFor } from "../../audit/signing";
import type { Database } from "../../store/database";
import { namesOf } from "../../store/reads/names";
import { byNewest, type Cursor } from "../../store/reads/paging";
import type { Runtime } from "../runtime";
import { Refusal } from "./entry";
import { id, requiredText } from "./inputs";

export const keyInput = z.object({ key: requiredText(255) });
export const runInput = z.object({ id });

/** A whole number as a form sends it. */
export function count(least: number, most: number): z.ZodType<number> {
  const message = `must be a whole number from ${least} to ${most}`;
  return z.coerce.number(message).int(message).min(least, message).max(most, message);
}

export function officeOf({ db, engine, log, secret, installation, settings }: Runtime): Office {
  const folder = keptFolder(settings.dataDir, installation.id);
  return { db, engine, log, folder, signer: signerFor(secret), installationId: installation.id, now: engine.now };
}

export type RunRow<Kind extends RunKind> = Omit<Run<Kind>, "startedAt"> & { startedAt: number; by: string };

/** Newest first. */
export async function findRuns<Kind extends RunKind>(
  db: Database,
  kind: Kind,
  filter: Cursor & { id?: string },
): Promise<RunRow<Kind>[]> {
  const { id, ...paging } = byNewest(filter);
  const runs = await db.prisma.auditRun.findMany({ where: { kind, id: filter.id ?? id }, ...paging });
  const people = runs.map(({ startedBy }) => startedBy);
  const nameOf = await namesOf(db, people);
  return runs.map(
    (run) => ({ ...run, startedAt: +run.startedAt, by: nameOf(run.startedBy) }) as unknown as RunRow<Kind>,
  );
}

export async function requireRun<Kind extends RunKind>(db: Database, kind: Kind, id: string): Promise<RunRow<Kind>> {
  const [run] = await findRuns(db, kind, { id });
  if (!run) throw new Refusal("not_found", `There is no such ${kind}.`);
  return run;
}

export interface AuditFile {
  name: string;
  type: string;
  bytes: Uint8Array;
}
