import { z } from "zod";
import { flags } from "../../../platform/calls/inputs";
import { openFile, tablesOf } from "../../../platform/tables/files";
import { ReadingError } from "../../../platform/tables/reading/questions";
import { refusalOf } from "../../../platform/tables/reading/terminal";
import { FileError } from "../../../platform/tables/table";
import type { Terminal } from "../../command";
import { compareWithList, listSources, MOST_DAYS, RECENT_DAYS } from "../lists";
import { compareWithReport } from "../payment-report";
import { previewStatement } from "../preview";
import { createRun } from "../runs";
import { saveSettings, settingsFor } from "../settings";
import { compareWithStatement } from "../statements";
import { printPreview, printReport, printRun, terminalWatcher } from "./output";
import { ADVICE, optionsOf, type StatementFlags } from "./statement-flags";

interface Common {
  supplier: string;
  sandbox: boolean;
  json: boolean;
}

type ImportFlags = Common & StatementFlags & { save: boolean; preview: boolean };

const SYSTEM = { type: "system" } as const;

function unknownSupplier(name: string, known: string[]): Error {
  return new Error(`There is no supplier "${name}". --supplier can be ${known.join(" or ")}.`);
}

export async function reconcile(
  options: Common & { days?: string; upcoming?: true; file?: string },
  { lifetime, openContext }: Terminal,
): Promise<void> {
  const count = `must be a whole number from 1 to ${MOST_DAYS}`;
  const { days } = flags(
    z.object({ days: z.coerce.number(count).int(count).min(1, count).max(MOST_DAYS, count).default(RECENT_DAYS) }),
    options,
  );
  const context = await openContext(options);
  const { db, engine, providers } = context;
  const name = options.supplier.toLowerCase();
  if (options.file !== undefined) {
    const layout = providers.payments.get(name)?.report;
    if (!layout) throw new Error(`--file is for a payment provider's own report, and none is known for ${name}.`);
    const file = await openFile(options.file);
    lifetime.onEnd(file.close);
    return printReport(await compareWithReport(context, name, file, layout), options.json);
  }
  const sources = listSources(providers).filter(({ upcoming }) => upcoming === (options.upcoming ?? false));
  const source = sources.find(({ provider }) => provider === name);
  if (!source && options.upcoming && providers.payments.has(name))
    throw new Error(`--upcoming is for a supplier, and ${name} takes payments.`);
  if (!source && providers.payments.has(name))
    throw new Error(
      `${name} has no list of payments. Its events keep each order current, and --file takes its report.`,
    );
  if (!source && providers.suppliers.get(name)?.listByCheckIn)
    throw new Error(`${name} lists bookings only by check-in. Add --upcoming.`);
  if (!source && providers.suppliers.has(name))
    throw new Error(`${name} has no booking list. Use onceover statement import.`);
  if (!source)
    throw unknownSupplier(
      options.supplier,
      sources.map(({ provider }) => provider),
    );
  const run = await createRun(db.prisma, engine.now(), { ...source, actor: SYSTEM });
  await compareWithList(context, run, days, terminalWatcher(lifetime));
  await printRun(context, run.id, options.json);
}

export async function statementImport(
  path: string,
  given: ImportFlags,
  { lifetime, openContext }: Terminal,
): Promise<void> {
  const options = optionsOf(given);
  const file = await openFile(path);
  lifetime.onEnd(file.close);
  // A file that cannot be opened is refused without waiting for the database.
  await tablesOf(file).catch((error: Error) =>
    Promise.reject(error instanceof FileError ? refusalOf(error, ADVICE) : error),
  );
  const context = await openContext(given);
  const { db, engine, providers, installation } = context;
  const provider = given.supplier.toLowerCase();
  if (!providers.suppliers.has(provider)) throw unknownSupplier(given.supplier, [...providers.suppliers.keys()]);
  try {
    const settings = await settingsFor(db, provider, file, options, installation.prefix);
    const statement = { ...settings, file, period: options };
    if (given.preview) {
      const { problem, ...preview } = await previewStatement(context, provider, statement);
      if (problem) throw new ReadingError(problem.message, problem.answer, problem);
      return await printPreview(preview, given.json);
    }
    const run = await createRun(db.prisma, engine.now(), {
      provider,
      source: "statement",
      actor: SYSTEM,
      fileName: file.name,
    });
    const remainder = await compareWithStatement(context, run, statement, terminalWatcher(lifetime));
    if (given.save)
      await db.prisma.$transaction((transaction) => saveSettings(transaction, SYSTEM, provider, settings));
    await printRun(context, run.id, given.json, remainder);
  } catch (error) {
    throw error instanceof FileError ? refusalOf(error, ADVICE) : error;
  }
}
