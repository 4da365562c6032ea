import type { Entry } from "../model/change";
import { chain, EMPTY_STREAM } from "./chain";
import type { Prisma, PrismaClient } from "./generated/client";

export const SYSTEM_STREAM = "system";

const SYSTEM_STREAM_LOCK = 72_707_370;

/** Records what belongs to no order. Pass a transaction to commit the entry together with what it describes. */
export async function appendSystemEntry(
  client: PrismaClient | Prisma.TransactionClient,
  entry: Omit<Entry, "at">,
): Promise<void> {
  const append = async (transaction: Prisma.TransactionClient): Promise<void> => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(${SYSTEM_STREAM_LOCK})`;
    const head = await transaction.historyEntry.findFirst({
      where: { stream: SYSTEM_STREAM },
      orderBy: { seq: "desc" },
    });
    const row = chain(SYSTEM_STREAM, head ?? EMPTY_STREAM, { ...entry, at: Date.now() });
    await transaction.historyEntry.create({ data: { ...row, at: new Date(row.at) } });
  };
  await ("$connect" in client ? client.$transaction(append) : append(client));
}
