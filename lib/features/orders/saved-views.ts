import { z } from "zod";
import { newId } from "../../orders/ids";
import type { Staff } from "../../orders/roles";
import { displayName, id, requiredText, text } from "../../platform/calls/inputs";
import { parse } from "../../platform/calls/outcome";
import type { Database } from "../../platform/database/database";
import { defineAction } from "../feature";
import { keyedForm, refuse, transactOnce } from "../keyed-forms";
import { orderListInput } from "./list-filter";

/** A name for an address of the list. Only its owner sees it, since the name and the search can name a guest. */

const MOST_VIEWS = 30;
const FILTERS = Object.keys(orderListInput.shape).filter((name) => name !== "before" && name !== "after");

export interface SavedView {
  id: string;
  name: string;
  params: Record<string, string>;
}

export async function savedViewsOf({ prisma }: Database, staff: Staff): Promise<SavedView[]> {
  const rows = await prisma.savedView.findMany({ where: { userId: staff.id }, orderBy: { id: "asc" } });
  return rows.map(({ id, name, params }) => ({ id, name, params: params as SavedView["params"] }));
}

/** Saving under a name that is in use replaces that view. */
export const saveView = defineAction({
  permission: "read",
  input: z.object({ key: requiredText(255), name: displayName, params: z.record(z.string(), text(300).optional()) }),
  handle({ engine }, staff, form): Promise<null> {
    const params = Object.fromEntries(
      FILTERS.flatMap((name) => (form.params[name] ? [[name, form.params[name]]] : [])),
    );
    parse(orderListInput, params);
    return transactOnce(engine, keyedForm(staff, "POST /views/save", form), async (transaction) => {
      const own = { userId: staff.id, name: form.name };
      await transaction.savedView.upsert({
        where: { userId_name: own },
        create: { id: newId("view"), ...own, params },
        update: { params },
      });
      if ((await transaction.savedView.count({ where: { userId: staff.id } })) > MOST_VIEWS)
        refuse(`You have ${MOST_VIEWS} saved views. Remove one first.`);
      return null;
    });
  },
});

export const removeView = defineAction({
  permission: "read",
  input: z.object({ key: requiredText(255), id }),
  handle: ({ engine }, staff, form) =>
    transactOnce(engine, keyedForm(staff, "POST /views/remove", form), async (transaction) => {
      await transaction.savedView.deleteMany({ where: { id: form.id, userId: staff.id } });
      return null;
    }),
});
