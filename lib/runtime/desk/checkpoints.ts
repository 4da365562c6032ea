import { z } from "zod";
import { type Checkpoint, parseCheckpoint } from "../../audit/checkpoint";
import { makeCheckpoint, startRun } from "../../audit/runs";
import { type Form, keyedForm, transactOnce } from "../../cases/keyed";
import { type AuditFile, count, findRuns, keyInput, officeOf, type RunRow } from "./audit-runs";
import { type Entry, Refusal } from "./entry";

export type { Report } from "../../audit/findings";

const LISTED = 20;

export interface CheckpointsPage {
  publicKey: string;
  checkpoints: (Checkpoint & { id: string })[];
  verification: RunRow<"verification"> | null;
}

export const checkpoints: Entry<unknown, CheckpointsPage> = {
  permission: "audit",
  input: z.unknown(),
  async handle(runtime): Promise<CheckpointsPage> {
    const { db, signer } = officeOf(runtime);
    const [rows, [verification = null]] = await Promise.all([
      db.prisma.checkpoint.findMany({ select: { document: true }, orderBy: { number: "desc" }, take: LISTED }),
      findRuns(db, "verification", { size: 1 }),
    ]);
    const listed = rows.flatMap(({ document }) => parseCheckpoint(document) ?? []);
    const checkpoints = listed.map((one) => ({ ...one, id: String(one.number) }));
    return { publicKey: signer.publicKey, checkpoints, verification };
  },
};

/** With no number, a new one that covers everything so far. */
export const downloadCheckpoint: Entry<{ number?: number }, AuditFile> = {
  permission: "audit",
  input: z.object({ number: count(1, 2 ** 31 - 1).optional() }),
  async handle(runtime, _staff, { number }): Promise<AuditFile> {
    const { db } = runtime;
    if (!number) await makeCheckpoint(officeOf(runtime));
    const row = await db.prisma.checkpoint.findFirst({ where: { number }, orderBy: { number: "desc" } });
    if (!row) throw new Refusal("not_found", "There is no such checkpoint.");
    return { name: `checkpoint-${row.number}.json`, type: "application/json", bytes: Buffer.from(`${row.document}\n`) };
  },
};

/** Joins one that is already running, since each reads the whole database. */
export const verifyAll: Entry<Form, { id: string }> = {
  permission: "audit",
  input: keyInput,
  handle: ({ engine }, staff, form) =>
    transactOnce(engine, keyedForm(staff, "POST /audit/verifications", form), async (transaction) => {
      const where = { kind: "verification", status: "running" };
      const running = await transaction.auditRun.findFirst({ where, select: { id: true } });
      return running ?? startRun(transaction, staff, "verification", {});
    }),
};
