import type { Period } from "../model/findings";
import type { Database } from "../store/database";
import type { ReconciliationRun } from "../store/generated/client";
import { Session } from "./match/session";
import { type Context, carryOut, type Watcher } from "./runs";
import type { Settings } from "./settings";
import type { StatementFile } from "./statement/mapping";
import { type OnlyCurrency, readStatement } from "./statement/read";

export interface Statement extends Settings {
  file: StatementFile;
  period: Partial<Period>;
}

export function onlyCurrency({ prisma }: Database, supplier: string): OnlyCurrency {
  return async () => {
    const [only] = await prisma.$queryRaw<{ currency: string }[]>`
      SELECT min(currency) AS currency FROM booking_figures WHERE supplier = ${supplier}
      HAVING min(currency) = max(currency)`;
    return only?.currency;
  };
}

/** If the file cannot be read for certain, this throws a `StatementError` and leaves nothing behind, not even the run. */
export async function compareWithStatement(
  context: Context,
  run: ReconciliationRun,
  statement: Statement,
  watcher: Watcher = {},
): Promise<void> {
  const { file, mapping, period, tolerance } = statement;
  const lines = (): ReturnType<typeof readStatement> =>
    readStatement(file, mapping, context.engine.installation.prefix, onlyCurrency(context.db, run.provider));
  await carryOut(context, await Session.open(context.db), run, { period, tolerance, lagMs: 0, lines }, watcher);
}
