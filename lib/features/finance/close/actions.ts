import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import { requiredText } from "../../../platform/calls/inputs";
import { defineAction } from "../../feature";
import { keyedForm, refuse, transactOnce } from "../../keyed-forms";
import { monthInput } from "../ledger/months";
import { holdPostings } from "../ledger/post";
import { attemptClose } from "./close";
import type { Verdict } from "./standing";

const form = z.object({ key: requiredText(255), month: monthInput });

function objectionTo(verdict: Verdict): string {
  if (verdict === "closed") return "The month is already closed.";
  return verdict === "running" ? "The month has not ended." : "Nothing was done, because something stands in the way.";
}

/** `seen` is the digest of the balances on the page, and `asking` is whether its button only asked for approval. */
export const closeMonth = defineAction({
  permission: "keep_books",
  input: form.extend({ seen: requiredText(64), asking: z.boolean() }),
  handle: (context, actor, given): Promise<null> =>
    transactOnce(context.engine, keyedForm(actor, "POST /finance/close", given), async (transaction) => {
      const { result, standing } = await attemptClose(context, transaction, { ...given, actor });
      if (result === "not_closable") refuse(objectionTo(standing.verdict));
      if (result !== (given.asking ? "asked" : "closed"))
        refuse("Nothing was done, because what the close needs has changed since the page showed it.");
      return null;
    }),
});

/** From whoever asked, this withdraws the request. */
export const declineClose = defineAction({
  permission: "keep_books",
  input: form.extend({ reason: requiredText(2000) }),
  handle: ({ engine }, actor, given): Promise<null> =>
    transactOnce(engine, keyedForm(actor, "POST /finance/close/decline", given), async (transaction) => {
      const { month, reason: text } = given;
      await holdPostings(transaction);
      const request = await transaction.closeRequest.findUnique({ where: { month } });
      if (!request) refuse("No request to close this month is waiting.");
      await transaction.closeRequest.delete({ where: { month } });
      const kind = request.askedBy === actor.id ? "close_withdrawn" : "close_declined";
      await appendSystemEntry(transaction, { kind, actor, facts: { month, requestedBy: request.askedBy }, text });
      return null;
    }),
});
