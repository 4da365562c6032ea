import type { RoomGuest } from "../../orders/calls";
import { everyoneOn, holdersOf } from "../../orders/guests";
import type { Terms } from "../../orders/order";
import { phoneDigits, searchText } from "../../orders/search-text";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { all } from "../../platform/database/query";
import { type Candidates, idsFrom, type Match, MOST_NAMED } from "./order-search";
import { containing, holding, readings, squeezed, wordsOf } from "./spellings";

/** Spelt exactly as in `order_search_email_idx`, or the index is not used. */
export const EMAIL = Prisma.sql`substring(text FROM '[^ ]+@[^ ]+')`;

/** Orders with the same email as this one: the nearest `each` before it, and after it. */
export async function findNeighbours(
  { prisma }: Database,
  id: string,
  each: number,
): Promise<{ earlier: string[]; later: string[] }> {
  const nearest = async (range: Prisma.Sql): Promise<string[]> => {
    const rows = await prisma.$queryRaw<{ id: string }[]>`
      SELECT order_id AS id FROM order_search
      WHERE ${EMAIL} = (SELECT ${EMAIL} FROM order_search WHERE order_id = ${id}) AND ${range} LIMIT ${each}`;
    return rows.map((row) => row.id);
  };
  const [earlier, later] = await Promise.all([
    nearest(Prisma.sql`order_id < ${id} ORDER BY order_id DESC`),
    nearest(Prisma.sql`order_id > ${id} ORDER BY order_id`),
  ]);
  return { earlier, later };
}

/** Those of the orders whose card was ever authorised. */
export async function findOnceHeld({ prisma }: Database, orderIds: string[]): Promise<Set<string>> {
  const rows = await prisma.historyEntry.findMany({
    where: { stream: { in: orderIds }, toState: "payment_authorised" },
    select: { stream: true },
  });
  return new Set(rows.map(({ stream }) => stream));
}

const { sql } = Prisma;

const MOST_WORDS = 6;
const LIKE_A_PHONE = /^\+?[\d\s()./\p{Pd}]+$/u;
/** Spelt exactly as in `order_search_phone_idx`, or the index is not used. */
const PHONE_ENDING = sql`right(phone, 7)`;
const ENDING_DIGITS = 7;

/** The whole text as an address, and the address in `Name <email>` or in a sentence. */
function emailsIn(q: string): string[] {
  const found = [q, ...(/[^\s<>(),;:"]+@[^\s<>(),;:"]+/.exec(q) ?? [])].map(squeezed);
  return q.includes("@") ? [...new Set(found)] : [];
}

function phoneIn(q: string): string | undefined {
  const digits = phoneDigits(readings(q).find((text) => LIKE_A_PHONE.test(text)) ?? "");
  return digits.length >= ENDING_DIGITS ? digits : undefined;
}

function firstWith(db: Database, condition: Prisma.Sql): Promise<string[]> {
  return idsFrom(db, sql`SELECT order_id FROM order_search WHERE ${condition} LIMIT ${MOST_NAMED}`);
}

export async function byGuest(db: Database, q: string): Promise<Candidates> {
  // A whole address finds only its owner: someone who sees emails masked could not tell ann@ from joann@.
  for (const email of emailsIn(q)) {
    const owner = sql`${EMAIL} = ${email}`;
    const ids = await idsFrom(
      db,
      sql`SELECT order_id FROM order_search WHERE ${owner} ORDER BY order_id LIMIT ${MOST_NAMED}`,
    );
    if (ids.length === MOST_NAMED) return { ids: [], text: all([holding(email), owner]) };
    if (ids.length > 0) return { ids };
  }
  const phone = phoneIn(q);
  const dialled =
    phone &&
    sql`phone IS NOT NULL AND ${PHONE_ENDING} = ${phone.slice(-ENDING_DIGITS)}
      AND (phone LIKE ${`%${phone}`} OR ${phone} LIKE '%' || phone)`;
  const ids = dialled ? await firstWith(db, dialled) : [];
  if (ids.length === MOST_NAMED)
    return { ids: [], text: sql`order_id IN (SELECT order_id FROM order_search WHERE ${dialled})` };
  const words = wordsOf(readings(q).at(-1) ?? "");
  return { ids, text: words.length > 0 ? all(words.slice(0, MOST_WORDS).map(containing)) : undefined };
}

function isPhoneOf({ guest }: Terms, typed: string | undefined): boolean {
  const [shorter = "", longer = ""] = [typed ?? "", phoneDigits(guest.phone ?? "")].sort((a, b) => a.length - b.length);
  // The ending alone is a local number, which many areas have.
  return shorter === longer ? shorter !== "" : shorter.length > ENDING_DIGITS && longer.endsWith(shorter);
}

/** How far `q` is the whole of something that identifies the order's guest. */
export function guestMatcher(q: string): (terms: Terms) => Match {
  const [emails, phone] = [emailsIn(q), phoneIn(q)];
  const inOrder = (text: string): string => wordsOf(text).sort().join(" ");
  const name = inOrder(readings(q).at(-1) ?? "");
  const isNamed = ({ firstName, lastName }: RoomGuest): boolean => inOrder(`${firstName} ${lastName}`) === name;
  return (terms) => {
    const { guest } = terms;
    if (emails.includes(searchText(guest.email)) || isPhoneOf(terms, phone) || isNamed(guest)) return "exact";
    if (holdersOf(terms).some(isNamed)) return "former_name";
    return everyoneOn(terms).some(isNamed) ? "companion" : "partial";
  };
}
