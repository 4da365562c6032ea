import { z } from "zod";
import { appendSystemEntry } from "../../engine/store/history";
import type { Actor } from "../../orders/roles";
import { requiredText } from "../../platform/calls/inputs";
import type { Terminal } from "../command";
import { defineAction } from "../feature";
import { keyedForm, refuse, type Transaction, transactOnce } from "../keyed-forms";
import { THE_SHOP } from "./coverage";
import { matchAll } from "./match";
import { judgeQuestionsAgain, withdrawCoverage } from "./scan/relink";

/** Takes back the time that the shop's exports covered. All of it goes, since their spans are joined as they are stored. */

async function uncover(transaction: Transaction, actor: Actor, text?: string): Promise<null> {
  if ((await transaction.watchCoverage.count({ where: { provider: THE_SHOP } })) === 0)
    refuse("No import covers any time, so there is nothing to take back.");
  await withdrawCoverage(transaction, [THE_SHOP], ["orders"]);
  await judgeQuestionsAgain(transaction);
  await appendSystemEntry(transaction, { kind: "orders_uncovered", actor, text });
  return null;
}

export const uncoverOrders = defineAction({
  permission: "act",
  input: z.object({ key: requiredText(255), reason: requiredText(2000) }),
  async handle(context, staff, form): Promise<null> {
    const request = keyedForm(staff, "POST /watch/uncover", form);
    await transactOnce(context.engine, request, (transaction) => uncover(transaction, staff, form.reason));
    await matchAll(context, { listAtOnce: 0 });
    return null;
  },
});

export async function uncoverCommand(options: { sandbox: boolean }, { openContext }: Terminal): Promise<void> {
  const context = await openContext(options);
  await context.db.prisma.$transaction((transaction) => uncover(transaction, { type: "system" }));
  await matchAll(context, { listAtOnce: 0 });
  console.log("No order now counts as missing. Import a complete export again to cover its time.");
}
