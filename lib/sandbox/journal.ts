import { appendFileSync, closeSync, createReadStream, createWriteStream, openSync } from "node:fs";
import { rename } from "node:fs/promises";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { orderReferenceOf } from "./references";

export interface Row {
  id: string;
  reference?: string;
}

type JournalLine = [table: string, row: Row];

export class Table<R extends Row> {
  readonly rows = new Map<string, R>();
  private readonly idsByReference = new Map<string, string[]>();

  constructor(private readonly changed: (row: Row) => void) {}

  get(id: string): R | undefined {
    return this.rows.get(id);
  }

  under(reference: string): R[] {
    return (this.idsByReference.get(reference) ?? []).flatMap((id) => this.rows.get(id) ?? []);
  }

  /** Adds a row, or records that it was changed in place. A row keeps its first reference. */
  put(row: R): R {
    this.restore(row);
    this.changed(row);
    return row;
  }

  restore(row: R): void {
    if (row.reference && !this.rows.has(row.id)) {
      for (const reference of new Set([row.reference, orderReferenceOf(row.reference)])) {
        const ids = this.idsByReference.get(reference) ?? [];
        ids.push(row.id);
        this.idsByReference.set(reference, ids);
      }
    }
    this.rows.set(row.id, row);
  }
}

/** Tables in memory, kept across restarts as one line of changed rows per request. */
export class Journal {
  private readonly tables = new Map<string, unknown>();
  private pending: JournalLine[] = [];
  private file: number | null = null;

  /** The same name always gives the same table. */
  table<R extends Row>(name: string): Table<R> {
    if (!this.tables.has(name)) this.tables.set(name, new Table<R>((row) => this.pending.push([name, row])));
    return this.tables.get(name) as Table<R>;
  }

  /** Reads the file, lets `tidy` drop or change rows, and rewrites it with only the latest version of each. */
  async open<T>(path: string, tidy: () => T): Promise<T> {
    await this.read(path);
    const tidied = tidy();
    await pipeline(this.snapshot(), createWriteStream(`${path}.new`, { mode: 0o600, flush: true }));
    await rename(`${path}.new`, path);
    this.file = openSync(path, "a");
    return tidied;
  }

  /** Synchronous, so that nothing is answered before the operating system has it. */
  commit(): void {
    if (this.file !== null && this.pending.length > 0) appendFileSync(this.file, `${JSON.stringify(this.pending)}\n`);
    this.pending = [];
  }

  close(): void {
    if (this.file !== null) closeSync(this.file);
    this.file = null;
  }

  private async read(path: string): Promise<void> {
    let number = 0;
    let torn = false;
    for await (const line of createInterface({ input: createReadStream(path, { flags: "a+", mode: 0o600 }) })) {
      // A kill can cut only the last line short, and that request was never answered.
      if (torn) throw new Error(`The sandbox's books are damaged at line ${number} of ${path}`);
      number += 1;
      try {
        for (const [name, row] of JSON.parse(line) as JournalLine[]) this.table(name).restore(row);
      } catch {
        torn = true;
      }
    }
  }

  private *snapshot(): Generator<string> {
    for (const name of this.tables.keys()) {
      for (const row of this.table(name).rows.values()) yield `${JSON.stringify([[name, row]])}\n`;
    }
  }
}
