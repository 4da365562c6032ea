import { appendSystemEntry } from "../../engine/store/history";
import { id } from "../../platform/calls/inputs";
import { readUpload, uploadSchema } from "../../platform/tables/upload";
import { defineAction } from "../feature";
import { takeProviderFile } from "./files";
import { matchAll } from "./match";
import { saveWatching } from "./settings";

/** One file is never a whole list, so it covers no time. It needs no key, since a repeat changes no record. */
export const providerFileUpload = defineAction({
  permission: "act",
  input: uploadSchema.extend({ provider: id }),
  async handle(context, staff, { provider, ...sent }): Promise<{ rows: number }> {
    const { prisma } = context.db;
    const { rows } = await readUpload(sent, async (file) => {
      const taken = await takeProviderFile(context, provider, file);
      await file.close();
      return taken;
    });
    await saveWatching(prisma);
    await appendSystemEntry(prisma, { kind: "scan_file", actor: staff, facts: { provider, rows } });
    await matchAll(context);
    return { rows };
  },
});
