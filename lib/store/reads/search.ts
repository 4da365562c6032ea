import { searchText } from "../../model/search-text";
import type { Database } from "../database";
import { Prisma } from "../generated/client";
import { all, any } from "./conditions";
import { EMAIL } from "./guests";
import { findKeysNamed, referenceIn } from "./keys";
import { idsFrom, idsWithText, type OrderFilter } from "./order-search";
import { spellings, squeezed, storedSpellings, unwrap } from "./spellings";

const { sql } = Prisma;

/** What was typed, as the orders that it names and a test for the rest. An order matches by either. */
export interface Search {
  ids: string[];
  /** A condition on a row's `text` and `order_id`, which a trigram index can answer. */
  text?: Prisma.Sql;
}

const MOST_WORDS = 6;
/** An email or a client reference that this many orders share is found by its text, as a name is. */
const MOST_NAMED = 100;
/** The matches that are read to learn how a client reference is spelt. */
const MOST_SPELT = 1000;
const LETTER = /[\p{L}\p{N}]/u;

function literal(text: string): string {
  return text.replace(/[\\%_]/g, "\\$&");
}

/** Of a reference that ends in a long number, the index is asked for that alone. A start such as `web-` is in them all. */
function holding(part: string): Prisma.Sql {
  const telling = /\d{5,}$/.exec(part)?.[0] ?? part;
  return all([sql`text LIKE ${`%${literal(telling)}%`}`, telling !== part && sql`strpos(text, ${part}) > 0`]);
}

/** The trigram index needs three letters in a row, or else the start of a word. */
function containing(word: string): Prisma.Sql {
  if (/[\p{L}\p{N}]{3}/u.test(word)) return holding(word);
  return sql`(text LIKE ${`${literal(word)}%`} OR text LIKE ${`% ${literal(word)}%`})`;
}

/** The search text ends in the client reference. */
function endingIn(reference: string): Prisma.Sql {
  const end = ` ${reference}`.trimEnd();
  return sql`${holding(end)} AND right(text, length(${end})) = ${end}`;
}

async function byGuest(db: Database, q: string): Promise<Search> {
  // A whole address finds only its owner: someone who sees emails masked could not tell ann@ from joann@.
  const owner = sql`${EMAIL} = ${squeezed(q)}`;
  const owned = sql`SELECT order_id FROM order_search WHERE ${owner} ORDER BY order_id LIMIT ${MOST_NAMED}`;
  const ids = q.includes("@") ? await idsFrom(db, owned) : [];
  if (ids.length === MOST_NAMED) return { ids: [], text: all([holding(squeezed(q)), owner]) };
  if (ids.length > 0) return { ids };
  const words = searchText(unwrap(q))
    .split(/[ ,"“”]/)
    .filter((word) => LETTER.test(word));
  return { ids, text: words.length > 0 ? all(words.slice(0, MOST_WORDS).map(containing)) : undefined };
}

/** For a role that may not search by guest. The search text also holds names, so each match is checked. */
async function clientReferencesLike(db: Database, q: string, filter: OrderFilter): Promise<string[]> {
  const wanted = searchText(unwrap(q));
  if (!LETTER.test(wanted)) return [];
  const ids = await idsWithText(db, endingIn(wanted), filter, MOST_SPELT);
  const rows = await db.prisma.$queryRaw<{ text: string | null }[]>`
    SELECT DISTINCT client_reference AS text FROM orders WHERE id = ANY(${ids})`;
  return rows.flatMap(({ text }) => (text && searchText(text) === wanted ? text : []));
}

function referencedAs(reference: string): Prisma.Sql {
  const stored = sql`(SELECT client_reference FROM orders WHERE orders.id = order_id)`;
  return all([endingIn(searchText(reference)), sql`${stored} = ${reference}`]);
}

/** The ways in which `q` can name an order. Each has an index of its own. Undefined when nothing is searched for. */
export async function searchFor(db: Database, filter: OrderFilter): Promise<Search | undefined> {
  const { q } = filter;
  if (!q) return undefined;
  const [keys, supplierReferences, paymentIds, guest, alike] = await Promise.all([
    findKeysNamed(db, q),
    storedSpellings(db, "supplier_reference", q),
    storedSpellings(db, "payment_id", q),
    filter.byGuest ? byGuest(db, q) : undefined,
    filter.byGuest ? [] : clientReferencesLike(db, q, filter),
  ]);
  // An order's id can sit in a pasted link, and a case's id is built on it.
  const own = spellings(q).flatMap((text) => /(?:ord|case)_([0-9a-z]+)/.exec(text)?.[1] ?? []);
  const clientReferences = [...new Set([q, ...alike])];
  const named = await idsFrom(
    db,
    sql`SELECT id AS order_id FROM orders WHERE id = ANY(${own.map((id) => `ord_${id}`)})
        OR reference = ${referenceIn(q)} OR supplier_reference = ANY(${[unwrap(q), ...supplierReferences]})
        OR payment_id = ANY(${paymentIds})
      UNION ALL (SELECT id FROM orders WHERE client_reference = ANY(${clientReferences}) LIMIT ${MOST_NAMED})`,
  );
  return {
    ids: [...named, ...keys.flatMap(({ orderId }) => orderId ?? []), ...(guest?.ids ?? [])],
    text: named.length < MOST_NAMED ? guest?.text : any([guest?.text, ...clientReferences.map(referencedAs)]),
  };
}
