import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { appendSystemEntry } from "../engine/store/history";
import type { Staff } from "../orders/roles";
import { type Column, csvWriter, timeZone } from "../platform/calls/csv";
import { parse } from "../platform/calls/outcome";
import type { Cursor } from "../platform/database/paging";
import { readAhead } from "../platform/database/query";
import type { Context } from "./context";
import type { Export, Handler, Sheet } from "./feature";

/** Checkouts share this process, and wait while a batch is written. */
const BATCH_SIZE = 500;
/** For rows that take a few microseconds each, where the queries for a smaller batch would cost more than its rows. */
export const LIGHT_BATCH_SIZE = 1000;

/** `batches` can also be `[rows]`, for a list that is always short. */
export function sheet<Row>(columns: Column<Row>[], batches: AsyncIterable<Iterable<Row>> | Iterable<Row[]>): Sheet {
  return async function* (zone) {
    const writer = csvWriter(columns, zone);
    // Held back until the first batch is read, so that an early failure is answered as one.
    let headings = writer.headings;
    for await (const rows of batches) {
      // Lets the queries that read ahead leave first.
      await nextTurn();
      yield headings + writer.lines(rows);
      headings = "";
    }
    if (headings) yield headings;
  };
}

type Load<Row> = (cursor: Cursor) => Promise<Row[]>;

/** Reads a whole list by its own paging. No connection is held between batches, however slow the download. */
export function inBatches<Row extends { id: string }>(load: Load<Row>): AsyncGenerator<Row[]>;
export function inBatches<Row>(load: Load<Row>, cursorOf: (row: Row) => string, size?: number): AsyncGenerator<Row[]>;
export function inBatches<Row extends { id: string }>(
  load: Load<Row>,
  cursorOf = (row: Row): string => row.id,
  size = BATCH_SIZE,
): AsyncGenerator<Row[]> {
  return readAhead((last) => load({ before: undefined, after: last && cursorOf(last), size }));
}

/** Looks up the rest of each batch while the one before it is written, and the one after it is read. */
export async function* completed<Found, Row>(
  batches: AsyncIterable<Found[]>,
  complete: (found: Found[]) => Promise<Iterable<Row>>,
): AsyncGenerator<Iterable<Row>> {
  let earlier: Promise<Iterable<Row>> | undefined;
  for await (const found of batches) {
    const next = complete(found);
    // If the client hangs up first, nobody awaits it.
    next.catch(() => {});
    if (earlier) yield earlier;
    earlier = next;
  }
  if (earlier) yield earlier;
}

export interface Download {
  fileName: string;
  body: ReadableStream<Uint8Array>;
}

const options = z.object({ zone: timeZone.default("UTC") });

/** Reading keeps only just ahead of the client, so hanging up ends the work. */
function streamOf(context: Context, first: string, rest: AsyncGenerator<string>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start: (controller) => controller.enqueue(Buffer.from(first)),
    async pull(controller): Promise<void> {
      const next = await rest.next().catch((error) => {
        context.log.error({ err: error }, "An export failed");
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
export function downloadOf(name: string, handler: Export<unknown>): Handler<unknown, Download> {
  return {
    permission: handler.permission,
    input: z.unknown(),
    async handle(context: Context, staff: Staff, params: unknown): Promise<Download> {
      const { zone } = parse(options, params);
      const text = (await handler.handle(context, staff, parse(handler.input, params)))(zone);
      const { value: first = "" } = await text.next();
      await appendSystemEntry(context.db.prisma, { kind: "export", actor: staff, facts: { list: name } });
      const day = new Date().toLocaleDateString("sv", { timeZone: zone });
      return { fileName: `${name}-${day}-${zone.replaceAll("/", "-")}.csv`, body: streamOf(context, first, text) };
    },
  };
}
