import { z } from "zod";
import { appendSystemEntry } from "../../engine/store/history";
import { may } from "../../orders/roles";
import type { Span } from "../../orders/watch/watch";
import { requiredText } from "../../platform/calls/inputs";
import { defineAction, type Handler } from "../feature";
import { keyedForm, refuse, transactOnce } from "../keyed-forms";
import { THE_SHOP } from "./coverage";
import { fileProviders } from "./files";
import { type ScanView, watchScan } from "./scan/views";
import { loadWatching } from "./settings";

export interface Setup extends ScanView {
  /** The times in which the shop's exports are taken to have every order. */
  ordersCovered: Span[];
  /** Those with no list, whose report or statement can stand in for one. */
  takeFiles: string[];
  mayRepair: boolean;
  mayAdminister: boolean;
}

export const watchSetup: Handler<object, Setup> = {
  permission: "read",
  input: z.object({}),
  async handle(context, staff, input): Promise<Setup> {
    const [view, watching] = await Promise.all([watchScan.handle(context, staff, input), loadWatching(context.db)]);
    const spans = await context.db.prisma.watchCoverage.findMany({
      where: { provider: THE_SHOP },
      orderBy: { from: "asc" },
    });
    const withFiles = fileProviders(context.engine.providers);
    return {
      ...view,
      ordersCovered: spans.map(({ from, until }) => ({ from: from.getTime(), until: until.getTime() })),
      takeFiles: view.sources.flatMap(({ name, hasList }) => (!hasList && withFiles.includes(name) ? name : [])),
      mayRepair: watching?.mayRepair ?? false,
      mayAdminister: may(staff.role, "administer"),
    };
  },
};

export const allowRepairs = defineAction({
  permission: "administer",
  input: z.object({ key: requiredText(255), mayRepair: z.boolean(), reason: requiredText(2000) }),
  handle: ({ engine }, staff, form): Promise<null> =>
    transactOnce(engine, keyedForm(staff, "POST /watch/repairs", form), async (transaction) => {
      const { mayRepair, reason } = form;
      if ((await transaction.watchSettings.count()) === 0) refuse("Nothing is watched yet. Scan or import first.");
      const where = { mayRepair: !mayRepair };
      const { count } = await transaction.watchSettings.updateMany({ where, data: { mayRepair } });
      const kind = mayRepair ? "repairs_allowed" : "repairs_barred";
      if (count > 0) await appendSystemEntry(transaction, { kind, actor: staff, text: reason });
      return null;
    }),
});
