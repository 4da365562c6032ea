import { z } from "zod";
import { appendSystemEntry } from "../../engine/store/history";
import { id, requiredText } from "../../platform/calls/inputs";
import { defineAction } from "../feature";
import { keyedForm, refuse, transactOnce } from "../keyed-forms";
import { OPEN_INCIDENT } from "./queries";
import { describeRestore, requireRestore } from "./views";

const form = z.object({ key: requiredText(255), id });
const NOT_OPEN = "This is not an open incident.";

/** It settles no finding, and orders go on looking up first. Any comparison that is still to come is made. */
export const closeRestore = defineAction({
  permission: "act",
  input: form.extend({ reason: requiredText(2000), missing: z.int().min(0) }),
  async handle(context, staff, given): Promise<null> {
    const { db, engine } = context;
    const { missing, isComparing } = await describeRestore(context, await requireRestore(db, given.id));
    return transactOnce(engine, keyedForm(staff, "POST /restores/close", given), async (transaction) => {
      const data = { closedAt: new Date(engine.now()), closedBy: staff.id };
      const { count } = await transaction.restore.updateMany({ where: { id: given.id, ...OPEN_INCIDENT }, data });
      if (count === 0) refuse(NOT_OPEN);
      if (isComparing) refuse("Providers' lists are still being read. Wait for them, or stop the runs.");
      if (missing > given.missing) refuse("More records with no order have been found. Look at them first.");
      const facts = { restore: given.id, missing };
      await appendSystemEntry(transaction, { kind: "restore_closed", actor: staff, facts, text: given.reason });
      return null;
    });
  },
});

export const compareAfterRestore = defineAction({
  permission: "act",
  input: form,
  handle: ({ engine }, staff, given) =>
    transactOnce(engine, keyedForm(staff, "POST /restores/compare", given), async (transaction) => {
      const where = { id: given.id, ...OPEN_INCIDENT };
      const { count } = await transaction.restore.updateMany({ where, data: { compareAt: new Date(engine.now()) } });
      if (count === 0) refuse(NOT_OPEN);
      return null;
    }),
});
