import { hash } from "node:crypto";
import { stayOf } from "../../orders/knowledge";
import { facetsOf } from "../../orders/listing";
import type { Order } from "../../orders/order";
import { searchText } from "../../orders/search-text";
import type { Prisma } from "../../platform/database/generated/client";

/** One narrow row for each order, with what its list filters and sorts by. A worker writes it, and no checkout does. */

type Client = Prisma.TransactionClient;

/** Stands for a name that is not known, and sorts after those in Latin letters. */
export const NO_HOTEL = "~";
/** It is part of a page's address when the list is sorted by hotel. */
const LONGEST_HOTEL = 200;

/** 52 bits, which a JavaScript number holds exactly. */
function digestOf(text: string): number {
  return Number.parseInt(hash("sha256", text).slice(0, 13), 16);
}

export function hotelText(name: string): string {
  return searchText(name).slice(0, LONGEST_HOTEL).toWellFormed() || NO_HOTEL;
}

/** Whole values, in any letter case. */
export function metadataDigests(values: string[]): number[] {
  return [...new Set(values.map(searchText))].filter(Boolean).map(digestOf);
}

/** `2027-01-31` as 20270131, which an index compares as fast as any number. */
export function dayNumber(day: string | undefined): number {
  return day && /^\d{4}-\d\d-\d\d$/.test(day) ? Number(day.replaceAll("-", "")) : 0;
}

/** The columns are named, so that one which a later release adds gets its default. */
function rowsInto(table: string, columns: string, json: string): string {
  return `${table} AS old (${columns}) SELECT ${columns} FROM json_populate_recordset(NULL::${table}, ${json}::json)`;
}

const FACETS = "id, partner_id, state, supplier, payments, currency, has_stay, arrives";

const SAVE = `
  WITH new_facets AS (
    INSERT INTO ${rowsInto("order_facets", FACETS, "$1")} ON CONFLICT DO NOTHING
  ), new_hotels AS (
    INSERT INTO ${rowsInto("hotels", "id, name, text", "$2")} ON CONFLICT DO NOTHING
  )
  INSERT INTO ${rowsInto("order_listings", "order_id, facets_id, hotel_id, amount, check_in, metadata", "$3")}
  ON CONFLICT (order_id) DO UPDATE SET (facets_id, hotel_id, amount, check_in, metadata) =
    (excluded.facets_id, excluded.hotel_id, excluded.amount, excluded.check_in, excluded.metadata)
  WHERE old IS DISTINCT FROM excluded`;

/** Gives the digest of each name, and keeps one row for it. */
class Dictionary {
  readonly rows: object[] = [];
  private readonly ids = new Map<string, number>();

  idOf(name: string, row: object): number {
    const known = this.ids.get(name);
    if (known !== undefined) return known;
    const id = digestOf(name);
    this.ids.set(name, id);
    this.rows.push({ id, ...row });
    return id;
  }
}

export async function saveListings(client: Client, orders: Order[]): Promise<void> {
  if (orders.length === 0) return;
  const [facets, hotels] = [new Dictionary(), new Dictionary()];
  const listings = orders.map((order) => {
    const { hotel: name = "", checkIn } = stayOf(order) ?? {};
    const [text, day] = [hotelText(name), dayNumber(checkIn)];
    const { partnerId, ...rest } = facetsOf(order);
    const own = { partner_id: partnerId, has_stay: day > 0, ...rest };
    const metadata = metadataDigests(Object.values(order.metadata));
    return {
      order_id: order.id,
      facets_id: facets.idOf(JSON.stringify(own), own),
      hotel_id: hotels.idOf(text, { name: name.replaceAll("\0", "").toWellFormed(), text: text.replaceAll("\0", "") }),
      amount: order.terms.price.amount,
      check_in: day,
      metadata: metadata.length > 0 ? metadata : null,
    };
  });
  await client.$executeRawUnsafe(SAVE, ...[facets.rows, hotels.rows, listings].map((rows) => JSON.stringify(rows)));
}

export function forgetListedMetadata(client: Client, id: string): Prisma.PrismaPromise<number> {
  return client.$executeRaw`UPDATE order_listings SET metadata = NULL WHERE order_id = ${id}`;
}
