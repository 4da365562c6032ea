import { z } from "zod";
import type { Handler } from "../../feature";
import { type Balance, readBalances } from "./totals";

export const ledger: Handler<object, { balances: Balance[] }> = {
  permission: "read_books",
  input: z.object({}),
  handle: async ({ db }) => ({ balances: await readBalances(db) }),
};
