import { z } from "zod";
import { flags } from "../../platform/calls/inputs";
import { declareRestore } from "../../platform/database/continuity";
import type { Terminal } from "../command";
import { restorePath } from "./shared";

const options = z.object({
  since: z.iso
    .datetime({ offset: true, error: "must be a time with seconds and a zone, such as 2027-01-31T18:05:00Z" })
    .transform((text) => new Date(text))
    .refine((time) => time.getTime() < Date.now(), "must be in the past"),
});

export async function declare(given: { since: string; json: boolean }, { openDatabase }: Terminal): Promise<void> {
  const { since } = flags(options, given);
  const { db } = await openDatabase();
  if (!(await db.prisma.installation.findFirst())) {
    throw new Error("Onceover has never run on this database, so it is no restored copy. Check DATABASE_URL.");
  }
  const { id, keptUntil } = await declareRestore(db, since);
  const path = restorePath(id);
  const sentence = `Orders now look up before they act. Once a worker runs, ${path} lists what providers have and the database lacks.`;
  console.log(given.json ? JSON.stringify({ id, since: keptUntil, path }) : sentence);
}
