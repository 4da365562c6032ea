import { z } from "zod";
import { loadOrders } from "../../engine/store/orders";
import type { Fact } from "../../orders/change";
import { checkOf, findingOf } from "../../orders/watch/faults";
import { id, requiredText } from "../../platform/calls/inputs";
import { recordOnce } from "../casework/index";
import { defineAction } from "../feature";
import { refuse } from "../keyed-forms";

/** Takes a question off the report and its order's page. If other records come to raise it, or show a fault, that is reported afresh. */
export const checkQuestion = defineAction({
  permission: "act",
  input: z.object({ key: requiredText(255), orderId: id, finding: requiredText(10_000), reason: requiredText(2000) }),
  async handle({ db, engine }, staff, { key, orderId, finding, reason }): Promise<null> {
    const order = (await loadOrders(db, [orderId])).get(orderId);
    const question = order?.watch?.questions?.find((one) => findingOf(one) === finding);
    if (!question) refuse("Nothing was changed: the order no longer has that question.");
    const entry = { kind: "question_checked", actor: staff, facts: { finding }, text: reason };
    const fact: Fact = { type: "flags", resolve: [checkOf(question)], entry };
    await recordOnce(engine, { orderId, key, staff }, "questions", { finding, reason }, fact);
    return null;
  },
});
