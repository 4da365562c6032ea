import { z } from "zod";
import type { Staff } from "../../model/roles";
import { appendSystemEntry } from "../../store/history";
import { readAhead } from "../../store/read-ahead";
import type { Cursor } from "../../store/reads/paging";
import type { Runtime } from "../runtime";
import { type Column, csvWriter, timeZone } from "./csv";
import { type Entry, parse } from "./entry";

/** Checkouts share this process, and wait while a batch is written. */
const BATCH_SIZE = 500;

/** A list as text: its headings, then its rows a batch at a time. */
export type Sheet = (zone: string) => AsyncGenerator<string>;

/**
 * A list as CSV. Register it under `exports` in its feature, and put `<ExportButton name params>` on its screen.
 * It takes the same filters as the list's view, and must mask its rows as that view does.
 *
 *     export const peopleExport: Export<Filters> = {
 *       permission: "read",
 *       input: filters,
 *       handle: async ({ db }, staff, input) =>
 *         sheet(
 *           [textColumn("Name", (row) => row.name), timeColumn("Joined", (row) => row.joinedAt)],
 *           inBatches((cursor) => findPeople(db, staff, { ...input, ...cursor })),
 *         ),
 *     };
 */
export type Export<Input> = Entry<Input, Sheet>;

/** `batches` can also be `[rows]`, for a list that is always short. */
export function sheet<Row>(columns: Column<Row>[], batches: AsyncIterable<Row[]> | Iterable<Row[]>): Sheet {
  return async function* (zone) {
    const writer = csvWriter(columns, zone);
    // Held back until the first batch is read, so that an early failure is answered as one.
    let headings = writer.headings;
    for await (const rows of batches) {
      yield headings + writer.lines(rows);
      headings = "";
    }
    if (headings) yield headings;
  };
}

/** Reads a whole list by its own paging. No connection is held between batches, however slow the download. */
export function inBatches<Row extends { id: string }>(load: (cursor: Cursor) => Promise<Row[]>): AsyncGenerator<Row[]> {
  return readAhead((last) => load({ before: undefined, after: last?.id, size: BATCH_SIZE }));
}

export interface Download {
  fileName: string;
  body: ReadableStream<Uint8Array>;
}

const options = z.object({ zone: timeZone.default("UTC") });

/** Reading keeps only just ahead of the client, so hanging up ends the work. */
function streamOf(runtime: Runtime, first: string, rest: AsyncGenerator<string>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start: (controller) => controller.enqueue(Buffer.from(first)),
    async pull(controller): Promise<void> {
      const next = await rest.next().catch((error) => {
        runtime.log.error({ err: error }, "An export failed");
        // The connection is then cut before its last chunk, and the browser reports a failed download.
        throw new Error("The export was cut short.");
      });
      if (next.done) controller.close();
      else controller.enqueue(Buffer.from(next.value));
    },
    cancel: async () => void (await rest.return(undefined)),
  });
}

/** Wraps an export so that it reads its zone, is recorded in history and comes out as a stream. */
export function downloadOf(name: string, entry: Export<unknown>): Entry<unknown, Download> {
  return {
    permission: entry.permission,
    input: z.unknown(),
    async handle(runtime: Runtime, staff: Staff, params: unknown): Promise<Download> {
      const { zone } = parse(options, params);
      const text = (await entry.handle(runtime, staff, parse(entry.input, params)))(zone);
      const { value: first = "" } = await text.next();
      await appendSystemEntry(runtime.db.prisma, { kind: "export", actor: staff, facts: { list: name } });
      const day = new Date().toLocaleDateString("sv", { timeZone: zone });
      return { fileName: `${name}-${day}-${zone.replaceAll("/", "-")}.csv`, body: streamOf(runtime, first, text) };
    },
  };
}
