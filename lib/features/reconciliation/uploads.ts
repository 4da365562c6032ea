import type { z } from "zod";
import type { Staff } from "../../orders/roles";
import { id, requiredText } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import type { ReconciliationRun } from "../../platform/database/generated/client";
import type { OpenFile } from "../../platform/tables/files";
import { readUpload, uploadSchema } from "../../platform/tables/upload";
import type { Context } from "../context";
import { defineAction } from "../feature";
import { keyedForm, transactOnce } from "../keyed-forms";
import { countStatement, type Preview, previewStatement } from "./preview";
import { createRun } from "./runs";
import { type FileSettings, importOptions, saveSettings, settingsFor } from "./settings";
import { compareWithStatement, type Import } from "./statements";

const upload = uploadSchema.extend({ supplier: id, options: importOptions });

type Upload = z.output<typeof upload>;

async function receive<Result>(
  context: Context,
  { supplier, options, ...sent }: Upload,
  read: (context: Context, supplier: string, given: Import) => Promise<Result>,
): Promise<{ file: OpenFile; settings: FileSettings; preview: Result }> {
  const { db, providers, installation } = context;
  if (!providers.suppliers.has(supplier)) throw new RequestError("invalid", "There is no such supplier.");
  return readUpload(sent, async (file) => {
    const settings = await settingsFor(db, supplier, file, options, installation.prefix);
    return { file, settings, preview: await read(context, supplier, { ...settings, file, period: options }) };
  });
}

export const previewUpload = defineAction({
  permission: "check_bills",
  input: upload,
  async handle(context, _staff, given): Promise<Preview & { tolerance: string }> {
    const { file, settings, preview } = await receive(context, given, previewStatement);
    await file.close();
    return { ...preview, tolerance: settings.tolerance };
  },
});

const importInput = upload.extend({ key: requiredText(255) });

/** Gives the run's id as soon as the file is known to be readable. The run's page shows the rest. */
export const importUpload = defineAction({
  permission: "check_bills",
  input: importInput,
  async handle(context, staff: Staff, given): Promise<string> {
    const { engine, log } = context;
    const { supplier: provider, options, key } = given;
    const { file, settings, preview } = await receive(context, given, countStatement);
    // Set only if this request, and not an earlier one with its key, made the run.
    let made: ReconciliationRun | undefined;
    try {
      const form = { key, provider, options, rows: preview.rows, totals: preview.totals };
      return await transactOnce(engine, keyedForm(staff, "POST /reconciliation/import", form), async (transaction) => {
        await saveSettings(transaction, staff, provider, settings);
        const run = {
          provider,
          source: "statement",
          actor: staff,
          fileName: file.name,
          rowsToRead: preview.rows,
        } as const;
        made = await createRun(transaction, engine.now(), run);
        return made.id;
      });
    } catch (error) {
      made = undefined;
      throw error;
    } finally {
      const comparing = made
        ? compareWithStatement(context, made, { ...settings, file, period: options })
        : Promise.resolve();
      void comparing
        .finally(file.close)
        .catch((error: Error) => log.error({ reason: error.message }, "A statement could not be compared"));
    }
  },
});
