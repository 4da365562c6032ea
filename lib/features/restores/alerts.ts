import type { Sign } from "../../platform/database/continuity";
import type { Database } from "../../platform/database/database";
import { openRestores } from "./queries";
import { restorePath, SIGN_WORDS } from "./shared";

export async function restoreAlerts(db: Database): Promise<{ subject: string; words: string; path: string }[]> {
  return (await openRestores(db)).map(({ id, sign, keptUntil }) => ({
    subject: `restore ${id}`,
    path: restorePath(id),
    words: `Database restore: ${SIGN_WORDS[sign as Sign].why} Orders and changes after ${keptUntil.toISOString()} may be lost.`,
  }));
}
