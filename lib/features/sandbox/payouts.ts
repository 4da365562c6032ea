import { z } from "zod";
import { PROVIDER_NAMES, STAND_INS } from "../../sandbox/stand-ins";
import { defineAction, type Export, type Sheet } from "../feature";
import { refuse } from "../keyed-forms";
import { controlOf } from "./happenings";

const provider = z.enum(PROVIDER_NAMES);

/** Gives how many payouts were made, or failed. */
export const payOutInSandbox = defineAction({
  permission: "keep_books",
  input: z.object({ provider: z.string().pipe(provider), fail: z.boolean() }),
  async handle(context, _staff, { provider, fail }): Promise<number> {
    const control = controlOf(context);
    if (!fail) return (await control.payOut({ provider })).length;
    const newest = (await control.payouts()).findLast((one) => one.provider === provider && one.failedAt === null);
    if (!newest) refuse("It has no payout to fail.");
    await control.failPayout(newest.id);
    return 1;
  },
});

function sheetOf(csv: string): Sheet {
  return async function* () {
    yield csv;
  };
}

export const sandboxPayoutReport: Export<{ provider: z.output<typeof provider> }> = {
  permission: "read_books",
  input: z.object({
    provider: provider.refine((name) => STAND_INS[name].cards, "must be a payment provider").default("stripe"),
  }),
  handle: async (context, _staff, { provider }) => sheetOf(await controlOf(context).payoutReport(provider)),
};

export const sandboxBankFile: Export<{ currency?: string }> = {
  permission: "read_books",
  input: z.object({ currency: z.string().length(3).optional() }),
  handle: async (context, _staff, { currency }) => sheetOf(await controlOf(context).bankFile(currency)),
};
