import { stat } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { z } from "zod";
import { SHOP_STATUSES } from "../../../orders/watch/watch";
import { flags } from "../../../platform/calls/inputs";
import { openFile, tablesOf } from "../../../platform/tables/files";
import { ReadingError } from "../../../platform/tables/reading/questions";
import {
  type Advice,
  adviceFor,
  answersOf,
  pairOf,
  type ReadingFlags,
  refusalOf,
  remainderJson,
  remainderLines,
} from "../../../platform/tables/reading/terminal";
import { FileError } from "../../../platform/tables/table";
import type { Terminal } from "../../command";
import { NO_COVERAGE, ORDER_SKIP_REASONS } from "../shared";
import { ORDER_FIELDS } from "./choices";
import { type Imported, importOrders, previewOrders } from "./import";
import { type OrderMapping, type OrderOptions, orderOptions } from "./options";

type Flags = ReadingFlags &
  Omit<OrderOptions, "mapping"> &
  Pick<OrderMapping, "zone" | "repeats"> & {
    status?: string[];
    asOf?: string;
    preview: boolean;
    sandbox: boolean;
    json: boolean;
  };

const STATUS_FORM = `Say what each means with --status WORD=STATUS, where STATUS is one of ${SHOP_STATUSES.join(", ")}.`;
const ADVICE: Advice = { ...adviceFor(ORDER_FIELDS), words: STATUS_FORM };
const FLAGS: Readonly<Record<string, string>> = { columns: "column", statuses: "status" };

const asOfSchema = z.object({
  asOf: z.iso.datetime({ offset: true, error: "must be a time such as 2027-01-31T18:00:00Z" }).optional(),
});

function optionsOf(given: Flags): OrderOptions {
  const { status = [], zone, repeats } = given;
  const statuses = status.map((pair) => pairOf("status", pair, STATUS_FORM)).map(([word, means]) => ({ word, means }));
  const mapping = { ...answersOf(given, ORDER_FIELDS), statuses, zone, repeats };
  return flags(orderOptions, { ...given, mapping }, (path) => FLAGS[String(path[1])]);
}

function print(imported: Imported, { json, partial }: Flags, ending: string[]): void {
  const { rows, added, updated, older } = imported;
  const covers = imported.covers && {
    from: new Date(imported.covers.from).toISOString(),
    until: new Date(imported.covers.until).toISOString(),
  };
  const lines = [
    `Rows: ${rows}. Orders added: ${added}. Updated: ${updated}. Left, since something newer is stored: ${older}.`,
    covers
      ? `A payment or booking with no order is a fault if it was made from ${covers.from} to ${covers.until}.`
      : `${NO_COVERAGE}${partial ? "" : " Give --from and --to to check that."}`,
    ...remainderLines(imported, ORDER_SKIP_REASONS),
    ...ending,
  ];
  console.log(
    json ? JSON.stringify({ rows, added, updated, older, covers, ...remainderJson(imported) }) : lines.join("\n"),
  );
}

export async function ordersImport(path: string, given: Flags, { lifetime, openContext }: Terminal): Promise<void> {
  // Left to itself, V8 lets a large file's garbage pile up to several times the memory that is in use.
  setFlagsFromString("--heap-growing-percent=50");
  // It also takes the first rows for lasting ones, and then puts every row where only a full collection frees it.
  setFlagsFromString("--no-allocation-site-pretenuring");
  const options = optionsOf(given);
  const { asOf } = flags(asOfSchema, given, () => "as-of");
  const file = await openFile(path);
  lifetime.onEnd(file.close);
  try {
    // A file that cannot be opened is refused without waiting for the database.
    await tablesOf(file);
    const context = await openContext(given);
    const orders = { file, options, asOf: asOf ? Date.parse(asOf) : (await stat(path)).mtimeMs };
    const stopping = new AbortController();
    void lifetime.stopRequested.then(() => stopping.abort());
    if (given.preview) {
      const { problem, ...preview } = await previewOrders(context, orders, stopping.signal);
      if (problem) throw new ReadingError(problem.message, problem.answer, problem);
      return print(preview, given, ["Nothing was imported."]);
    }
    const { unlisted, ...imported } = await importOrders(context, { type: "system" }, orders, stopping.signal);
    const waiting = unlisted > 0 ? [`Sound orders that a running server has yet to list: ${unlisted}.`] : [];
    print(imported, given, [...waiting, `${context.settings.publicUrl}/watch`]);
  } catch (error) {
    throw error instanceof FileError ? refusalOf(error, ADVICE) : error;
  }
}
