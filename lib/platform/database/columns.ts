/**
 * Rows as one array parameter for each column, in PostgreSQL's binary form (`array_recv` in its source). As JSON, the
 * same rows took a fifth of a checkout's time to write and parse, and `pg` sends arrays only as text.
 */

const TYPE_IDS = { bool: 16, bytea: 17, int8: 20, text: 25, json: 114, timestamptz: 1184 } as const;

/** A time is in Unix milliseconds. Null and undefined are NULL. */
interface Values {
  bool: boolean;
  bytea: string | Buffer;
  int8: number;
  text: string;
  json: object;
  timestamptz: number;
}

type Type = keyof Values;
export type Columns = Readonly<Record<string, Type>>;
export type RowOf<Of extends Columns> = { [Name in keyof Of]: Values[Of[Name]] | null | undefined };

const POSTGRES_EPOCH_MS = Date.UTC(2000, 0);
const MOST_BYTES_PER_CHARACTER = 3;
const SHORT_TEXT = 32;
const HEADER_BYTES = 20;
const SLAB_BYTES = 256 * 1024;

/** Columns are written one after another and handed out as views, so a full slab is left to them, never reused. */
let slab = Buffer.alloc(0);
let view = new DataView(slab.buffer);
let start = 0;
let end = 0;

function makeRoom(bytes: number): void {
  if (end + bytes <= slab.length) return;
  const next = Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, 2 * (end - start + bytes)));
  end = slab.copy(next, 0, start, end);
  start = 0;
  slab = next;
  view = new DataView(slab.buffer);
}

function putInt32(value: number): void {
  view.setInt32(end, value);
  end += 4;
}

function putInt64(value: number): void {
  if (!Number.isInteger(value)) throw new RangeError(`${value} is not a whole number`);
  putInt32(8);
  putInt32(Math.floor(value / 2 ** 32));
  putInt32(value >>> 0);
}

/** Gives the number of bytes. A short ASCII text is copied sooner than Node's encoder can be called. */
function writeText(text: string, at: number): number {
  const { length } = text;
  const bytes = slab;
  if (length > SHORT_TEXT) return bytes.write(text, at);
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    if (code > 127) return bytes.write(text, at);
    bytes[at + index] = code;
  }
  return length;
}

function putBytes(value: string | Buffer): void {
  makeRoom(4 + value.length * MOST_BYTES_PER_CHARACTER);
  const length = typeof value === "string" ? writeText(value, end + 4) : value.copy(slab, end + 4);
  putInt32(length);
  end += length;
}

function putBoolean(value: boolean): void {
  putInt32(1);
  slab[end++] = Number(value);
}

function put(type: Type, value: unknown): void {
  makeRoom(12);
  if (value === null || value === undefined) putInt32(-1);
  else if (type === "text" || type === "bytea") putBytes(value as Values[typeof type]);
  else if (type === "json") putBytes(JSON.stringify(value));
  else if (type === "int8") putInt64(value as number);
  else if (type === "timestamptz") putInt64((Math.round(value as number) - POSTGRES_EPOCH_MS) * 1000);
  else putBoolean(value as boolean);
}

function packColumn(name: string, type: Type, rows: object[]): Buffer {
  start = end;
  makeRoom(HEADER_BYTES);
  // One dimension, which may hold NULLs, then the elements' type, their count and the first index.
  for (const field of [1, 1, TYPE_IDS[type], rows.length, 1]) putInt32(field);
  for (const row of rows) put(type, (row as Record<string, unknown>)[name]);
  return slab.subarray(start, end);
}

export function packColumns(columns: Columns, rows: object[]): Buffer[] {
  return Object.keys(columns).map((name) => packColumn(name, columns[name] as Type, rows));
}

/** The signature, no flags and no extension. */
const COPY_HEADER = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
const COPY_TRAILER = Buffer.from([0xff, 0xff]);

/** What `COPY … FROM STDIN (FORMAT binary)` takes, whose values are written as an array's are. */
export async function* packCopy(
  columns: Columns,
  batches: AsyncIterable<object[]> | object[][],
): AsyncGenerator<Buffer> {
  const [names, types] = [Object.keys(columns), Object.values(columns)];
  const pack = (rows: object[]): Buffer => {
    start = end;
    for (const row of rows as Record<string, unknown>[]) {
      makeRoom(2);
      view.setInt16(end, names.length);
      end += 2;
      for (let index = 0; index < names.length; index++) put(types[index] as Type, row[names[index] as string]);
    }
    return slab.subarray(start, end);
  };
  yield COPY_HEADER;
  for await (const rows of batches) if (rows.length > 0) yield pack(rows);
  yield COPY_TRAILER;
}

/** The query that turns those parameters, numbered from `first`, back into rows. */
export function unpackColumnsSql(columns: Columns, first: number): string {
  const arrays = Object.entries(columns).map(([name, type], at) => `unnest($${first + at}::${type}[]) AS "${name}"`);
  return `(SELECT ${arrays.join(", ")})`;
}

/** A row's list travels as JSON, since PostgreSQL has no arrays of arrays. */
export function textArraySql(column: string): string {
  return `CASE WHEN ${column} IS NOT NULL THEN ARRAY(SELECT json_array_elements_text(${column})) END`;
}
