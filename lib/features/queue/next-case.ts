import type { z } from "zod";
import { id } from "../../platform/calls/inputs";
import type { Handler } from "../feature";
import { findOpenCases } from "./queries";
import { queueFilter, queueInput } from "./rows";
import { type Onward, onwardFrom } from "./shared";

const input = queueInput.omit({ before: true }).extend({ orderId: id.optional(), from: id.optional() });

interface NextCase {
  orderId: string;
  onward: Onward;
}

/** The next order in a list of cases, other than the one that is being left. Null at the list's end. */
export const nextCase: Handler<z.output<typeof input>, NextCase | null> = {
  permission: "read",
  input,
  async handle(context, staff, { orderId: left, from, after, ...list }): Promise<NextCase | null> {
    const found = await findOpenCases(context.db, { ...(await queueFilter(context, staff, list)), from, after });
    const cases = found.filter(({ orderId }) => orderId !== left);
    return cases[0] ? { orderId: cases[0].orderId, onward: onwardFrom(cases[0], cases[1]) } : null;
  },
};
