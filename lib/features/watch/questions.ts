import { z } from "zod";
import { loadOrders } from "../../engine/store/orders";
import { findingOf } from "../../orders/watch/faults";
import { id, requiredText } from "../../platform/calls/inputs";
import { recordOnce } from "../casework/index";
import { defineAction } from "../feature";
import { refuse } from "../keyed-forms";
import { QUESTION_CHECKED } from "./findings";

/** Takes a question off the report. If other records come to raise it, or show a fault, that is reported afresh. */
export const checkQuestion = defineAction({
  permission: "act",
  input: z.object({ key: requiredText(255), orderId: id, finding: requiredText(10_000), reason: requiredText(2000) }),
  async handle({ db, engine }, staff, { key, orderId, finding, reason }): Promise<null> {
    const order = (await loadOrders(db, [orderId])).get(orderId);
    if (!order?.watch?.questions?.some((one) => findingOf(one) === finding))
      refuse("Nothing was changed: the order no longer has that question.");
    const entry = { kind: QUESTION_CHECKED, actor: staff, facts: { finding }, text: reason };
    await recordOnce(engine, { orderId, key, staff }, "questions", { finding, reason }, { type: "remark", entry });
    return null;
  },
});
