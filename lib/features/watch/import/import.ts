import { appendSystemEntry } from "../../../engine/store/history";
import { DAY_MS } from "../../../orders/durations";
import type { Actor } from "../../../orders/roles";
import type { Span } from "../../../orders/watch/watch";
import { type Layout, sheetNotes } from "../../../platform/tables/reading/layout";
import type { Moment } from "../../../platform/tables/reading/moments";
import { linesOf } from "../../../platform/tables/reading/pass";
import { type Problem, problemOf } from "../../../platform/tables/reading/questions";
import type { Remainder } from "../../../platform/tables/reading/terminal";
import { FileError, type SourceFile } from "../../../platform/tables/table";
import type { EngineContext } from "../../context";
import { addCoverage, THE_SHOP } from "../coverage";
import { isAnyErased, removeErased } from "../erased";
import { matchAll } from "../match";
import { saveWatching } from "../settings";
import type { OrderSkipReason } from "../shared";
import { type Stored, saidRow, supplierNamed } from "../shop-orders";
import type { OrderField } from "./choices";
import { findOrderLayout } from "./columns";
import type { OrderMapping, OrderOptions } from "./options";
import { type OrderLine, OrderReader } from "./reader";
import { joinLines, type StagedLine } from "./several-lines";
import { FileSpan } from "./span";
import { Staging } from "./staging";

const PREVIEW_ROWS = 6;
const MOST_NAMED = 5;
const MOST_SUPPLIERS = 1000;

export interface OrderFile {
  file: SourceFile;
  options: OrderOptions;
  /** When it was exported. A time that has yet to come is taken as now. */
  asOf: number;
}

export interface Imported extends Omit<Stored, "others">, Remainder<OrderSkipReason> {
  /** Lines. One order can have several. */
  rows: number;
  /** The time in which a payment or booking with no order is a fault. */
  covers: Span | null;
}

export interface OrdersPreview extends Imported {
  headings: string[];
  sheets: string[];
  understood: OrderMapping;
  /** With no guest's details. */
  first: Omit<OrderLine, "email" | "name">[];
  /** Whether to offer the answers that only some files need. */
  asks: { zone: boolean; repeats: boolean };
  problem: Problem | null;
}

function some(names: string[], count = names.length): string {
  return names.slice(0, MOST_NAMED).join(", ") + (count > MOST_NAMED ? ` and ${count - MOST_NAMED} more` : "");
}

const LEFT = {
  nothing: "Nothing was imported.",
  some: "Some of the orders may be stored. Import the file again to finish.",
  unmatched: "The orders are stored, and not all are matched. Import the file again to finish.",
};

/** Says what an import that ended early has left behind. A refusal of the file speaks for itself. */
function cutShort(error: unknown, left: keyof typeof LEFT, signal?: AbortSignal): unknown {
  if (error instanceof FileError) return error;
  const reason = error instanceof Error ? error.message : String(error);
  const ending = signal?.aborted && error === signal.reason ? "was stopped" : `failed (${reason.replace(/\.$/, "")})`;
  return new Error(`The import ${ending}. ${LEFT[left]}`, { cause: error });
}

/** One reading of one file. */
class Reading {
  readonly first: OrdersPreview["first"] = [];
  readonly reader: OrderReader;
  rows = 0;
  private readonly asOf: number;
  private readonly now: number;
  private readonly span: FileSpan;
  private readonly suppliers = new Map<string, string>();
  private readonly unclear = { count: 0, first: [] as StagedLine[] };
  private joined = 0;
  private lacksZone = false;

  constructor(
    private readonly context: EngineContext,
    private readonly given: OrderFile,
    private readonly layout: Layout<OrderField>,
  ) {
    this.now = context.engine.now();
    this.asOf = Math.min(Math.floor(given.asOf), this.now);
    this.reader = new OrderReader(layout, given.options.mapping, given.file.name);
    this.span = new FileSpan(given.options, this.asOf);
  }

  /** Throws a `FileError` unless every line is accounted for. `finish` stores the orders, or only counts them. */
  run(finish: (staging: Staging) => Promise<Stored>, signal?: AbortSignal): Promise<Imported> {
    return Staging.during(this.context.db, this.given.file.size, async (staging) => {
      await staging.load(this.batches(signal));
      await staging.join((lines) => this.join(lines));
      const covers = await this.span.covered(staging);
      signal?.throwIfAborted();
      const { added, updated, older } = await finish(staging);
      return { rows: this.rows, added, updated, older, covers, ...this.remainder };
    });
  }

  private async *batches(signal?: AbortSignal): AsyncGenerator<StagedLine[]> {
    const { prisma } = this.context.db;
    // A guest who is erased while the file is read is taken out again when their order is told.
    const mayNameErased = await isAnyErased(prisma);
    for await (const lines of linesOf(this.layout, this.reader)) {
      signal?.throwIfAborted();
      const rows = lines.map((line) => this.staged(line));
      if (mayNameErased) await removeErased(prisma, rows);
      yield rows;
    }
  }

  get asks(): OrdersPreview["asks"] {
    return { zone: this.lacksZone, repeats: this.unclear.count > 0 };
  }

  /** A vague time is no later than the export, and a day alone counts to its end. */
  private timeOf(updated: Moment | null): number {
    if (!updated) return this.asOf;
    if (updated.hasZone && updated.hasTime) return updated.at > this.now ? this.asOf : updated.at;
    return Math.min(updated.at + (updated.hasTime ? 0 : DAY_MS - 1), this.asOf);
  }

  private supplierOf(written: string): string {
    const name = this.suppliers.get(written) ?? supplierNamed(this.context.engine.providers, written);
    if (this.suppliers.size < MOST_SUPPLIERS) this.suppliers.set(written, name);
    return name;
  }

  private staged(line: OrderLine): StagedLine {
    const { created, updated, supplier } = line;
    line.createdAt = created?.at;
    line.updatedAt = this.timeOf(updated);
    line.supplier = supplier && this.supplierOf(supplier);
    if (created) this.span.add(created);
    this.lacksZone ||= created?.hasZone === false || updated?.hasZone === false;
    if (this.rows++ < PREVIEW_ROWS) {
      const { email: _email, name: _name, ...shown } = line;
      this.first.push(shown);
    }
    const row = saidRow(line, this.now) as StagedLine;
    row.line = line.line;
    row.is_dated = updated !== null;
    return row;
  }

  private join(lines: StagedLine[]): StagedLine {
    const { order, replaced, isAmountUnclear } = joinLines(lines, this.given.options.mapping.repeats);
    for (const { line, number } of replaced) this.reader.account.skip({ line, cells: [number ?? ""] }, "replaced");
    if (lines.length - replaced.length > 1) this.joined++;
    if (isAmountUnclear) {
      this.unclear.count++;
      // The parts of a large file take turns, and a preview should name the same orders as its import.
      this.unclear.first = [...this.unclear.first, order].sort((a, b) => a.line - b.line).slice(0, MOST_NAMED);
    }
    return order;
  }

  private get remainder(): Remainder<OrderSkipReason> {
    const { joined, unclear } = this;
    const { suppliers } = this.context.engine.providers;
    const unknown = [...new Set(this.suppliers.values())].filter((name) => !suppliers.has(name));
    const numbers = unclear.first.map(({ number }) => number ?? "");
    const notes = [
      joined > 0 && `Orders whose several lines are joined: ${joined}.`,
      unclear.count > 0 &&
        `The amount is not compared where an order's lines leave it unclear: ${some(numbers, unclear.count)}.`,
      unknown.length > 0 &&
        `No booking is looked for at a supplier that is not set up: ${some(unknown.map((name) => `"${name}"`))}.`,
      this.lacksZone &&
        "The file's times name no zone, so they are taken as UTC, and it covers less time than it could.",
    ].filter((note) => typeof note === "string");
    return { skipped: this.reader.account.skipped, notes: [...notes, ...sheetNotes(this.layout)] };
  }
}

/** Reads the whole file as an import would, and keeps nothing. */
export async function previewOrders(
  context: EngineContext,
  given: OrderFile,
  signal?: AbortSignal,
): Promise<OrdersPreview> {
  const { mapping } = given.options;
  const layout = await findOrderLayout(given.file, mapping);
  const reading = new Reading(context, given, layout);
  const nothing = { rows: 0, added: 0, updated: 0, older: 0, covers: null, skipped: [], notes: [] };
  const outcome = await reading
    .run((staging) => staging.count(), signal)
    .then(
      (counted) => ({ ...counted, problem: null }),
      (error) => ({ ...nothing, problem: problemOf(cutShort(error, "nothing", signal)) }),
    );
  const { first, asks, reader } = reading;
  const understood = { ...mapping, ...reader.fields.understood };
  return { ...outcome, headings: layout.headings, sheets: layout.sheets, understood, first, asks };
}

/** Stores nothing if it throws a `FileError`. `unlisted` is how many sound orders are left for the workers to list. */
export async function importOrders(
  context: EngineContext,
  actor: Actor,
  given: OrderFile,
  signal?: AbortSignal,
): Promise<Imported & { unlisted: number }> {
  const { db } = context;
  const reading = new Reading(context, given, await findOrderLayout(given.file, given.options.mapping));
  const record = ({ added, updated, older }: Stored): Promise<unknown> =>
    appendSystemEntry(db.prisma, {
      kind: "orders_imported",
      actor,
      facts: { rows: reading.rows, added, updated, older },
    });
  let left: keyof typeof LEFT = "nothing";
  try {
    const imported = await reading.run(async (staging) => {
      await saveWatching(db.prisma);
      left = "some";
      return staging.store(record);
    }, signal);
    left = "unmatched";
    const { covers } = imported;
    const onceLinked = async (): Promise<unknown> => covers && addCoverage(db, THE_SHOP, "orders", covers);
    const unlisted = await matchAll(context, { signal, onceLinked });
    signal?.throwIfAborted();
    return { ...imported, unlisted };
  } catch (error) {
    throw cutShort(error, left, signal);
  }
}
