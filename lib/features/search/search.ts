import type { PaymentProvider, Providers } from "../../connectors/contract";
import type { Traffic } from "../../engine/traffic/traffic";
import type { Answer } from "../../orders/calls";
import type { Order } from "../../orders/order";
import { may, type Staff } from "../../orders/roles";
import { searchText } from "../../orders/search-text";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { all, any } from "../../platform/database/query";
import type { Context } from "../context";
import { byGuest, guestMatcher } from "./guests";
import { findKeysNamed, referenceIn } from "./keys";
import { byMetadata } from "./metadata";
import { type Candidates, idsFrom, idsWithText, type Match, MOST_NAMED } from "./order-search";
import {
  endingIn,
  gapsAgree,
  pieces,
  readings,
  spellings,
  storedGroupings,
  storedSpellings,
  withoutGaps,
} from "./spellings";
import { watchedNamedBy } from "./watched";

const { sql } = Prisma;

export interface Search extends Candidates {
  /** Of an order that it found. */
  matchOf(order: Order): Match;
}

export interface Query {
  q: string;
  /** Whether `q` may match guests' names, emails and phone numbers, and metadata, which is masked as they are. */
  byGuest: boolean;
  /** The payment that its provider says `q` is a charge or a refund of. */
  paymentId?: string;
}

/** The matches that are read to learn how a client reference is spelt. */
const MOST_SPELT = 1000;

/** For a role that may not search by guest. The search text also holds names, so each match is checked. */
async function clientReferencesLike(db: Database, text: string): Promise<string[]> {
  const wanted = searchText(text);
  if (!/[\p{L}\p{N}]/u.test(wanted)) return [];
  const ids = await idsWithText(db, endingIn(wanted), {}, MOST_SPELT);
  const rows = await db.prisma.$queryRaw<{ text: string | null }[]>`
    SELECT DISTINCT client_reference AS text FROM orders WHERE id = ANY(${ids})`;
  return rows.flatMap(({ text }) => (text && searchText(text) === wanted ? text : []));
}

function referencedAs(reference: string): Prisma.Sql {
  const stored = sql`(SELECT client_reference FROM orders WHERE orders.id = order_id)`;
  return all([endingIn(searchText(reference)), sql`${stored} = ${reference}`]);
}

/** The orders with a further payment of that id. */
async function paidFurtherBy(db: Database, text: string): Promise<string[]> {
  const ids = await storedSpellings(db, "further_payments.payment_id", text);
  return ids.length > 0 ? idsFrom(db, sql`SELECT order_id FROM further_payments WHERE payment_id = ANY(${ids})`) : [];
}

/** By an identifier that Onceover or a provider gave. Each has an index of its own. */
async function identifiedBy(db: Database, text: string): Promise<{ id: string; isExact: boolean }[]> {
  const [groupings, paymentIds, further, watched] = await Promise.all([
    storedGroupings(db, text),
    storedSpellings(db, "orders.payment_id", text),
    paidFurtherBy(db, text),
    watchedNamedBy(db, [text, text.replaceAll(" ", "")]),
  ]);
  // An order's id can sit in a pasted link, and a case's id is built on it.
  const own = spellings(text).flatMap((one) => /(?:ord|case)_([0-9a-z]+)/.exec(one)?.[1] ?? []);
  const regrouped = groupings.filter((stored) => !gapsAgree(text, stored));
  return db.prisma.$queryRaw`
    SELECT id, coalesce(supplier_reference <> ALL(${regrouped}::text[]), true) AS "isExact" FROM orders
    WHERE id = ANY(${[...own.map((id) => `ord_${id}`), ...further, ...watched]}) OR reference = ANY(${[referenceIn(text), withoutGaps(text).toUpperCase()]})
      OR supplier_reference = ANY(${[text, ...groupings]}) OR payment_id = ANY(${paymentIds})`;
}

async function inEach<Found>(texts: string[], find: (text: string) => Promise<Found[]>): Promise<Found[]> {
  return (await Promise.all(texts.map(find))).flat();
}

/** Every way in which some text can name an order. */
export async function searchFor(db: Database, query: Query): Promise<Search> {
  const { q, paymentId } = query;
  const whole = readings(q);
  const [keys, identified, guest, tagged, alike] = await Promise.all([
    findKeysNamed(db, q),
    inEach([...whole, ...(paymentId ? [paymentId] : [])], (text) => identifiedBy(db, text)),
    query.byGuest ? byGuest(db, q) : undefined,
    query.byGuest ? byMetadata(db, q) : undefined,
    query.byGuest ? [] : inEach(whole, (text) => clientReferencesLike(db, text)),
  ]);
  const clientReferences = [...new Set([q, ...whole, ...alike])];
  const [referenced, mentioned] = await Promise.all([
    idsFrom(
      db,
      sql`SELECT id AS order_id FROM orders WHERE client_reference = ANY(${clientReferences}) LIMIT ${MOST_NAMED}`,
    ),
    identified.length > 0 ? [] : inEach(pieces(q), (text) => identifiedBy(db, text)),
  ]);
  const exact = [
    ...identified.flatMap(({ id, isExact }) => (isExact ? id : [])),
    ...keys.flatMap(({ orderId }) => orderId ?? []),
    ...referenced,
  ];
  const matchOfGuest = query.byGuest ? guestMatcher(q) : (): Match => "partial";
  return {
    ids: [
      ...new Set([
        ...exact,
        ...[...identified, ...mentioned].map(({ id }) => id),
        ...(guest?.ids ?? []),
        ...(tagged?.ids ?? []),
      ]),
    ],
    metadata: tagged?.metadata,
    text: referenced.length < MOST_NAMED ? guest?.text : any([guest?.text, ...clientReferences.map(referencedAs)]),
    matchOf({ id, terms, metadata }): Match {
      const reference = searchText(terms.clientReference ?? "");
      if (exact.includes(id) || whole.some((text) => searchText(text) === reference)) return "exact";
      const match = matchOfGuest(terms);
      return match === "partial" && tagged?.isIn({ metadata }) ? "metadata" : match;
    },
  };
}

const TRACE_LIMIT_MS = 3000;
/** Lists ask again every two seconds. A charge's payment never changes, but a provider that failed may recover. */
const [ANSWER_KEPT_MS, FAILURE_KEPT_MS] = [10 * 60_000, 5000];

type Traces = Map<string, Promise<Answer<string | null>>>;

const traces = new WeakMap<PaymentProvider, Traces>();

/** The provider is asked, because keeping these ids would cost every checkout a write, and old orders lack them. */
function tracePayment(
  traffic: Traffic,
  payments: PaymentProvider,
  q: string,
): Promise<Answer<string | null>> | undefined {
  const { name, trace } = payments;
  const id = trace?.ids.exec(q)?.[0];
  if (!trace || !id) return undefined;
  const kept: Traces = traces.get(payments) ?? new Map();
  traces.set(payments, kept);
  if (!kept.has(id)) {
    const how = { purpose: "quote", signal: AbortSignal.timeout(TRACE_LIMIT_MS) } as const;
    const forgetLater = (answer: Answer<string | null>): Answer<string | null> => {
      setTimeout(() => kept.delete(id), answer.outcome === "succeeded" ? ANSWER_KEPT_MS : FAILURE_KEPT_MS).unref();
      return answer;
    };
    kept.set(id, traffic.read(name, (call) => trace.paymentOf(id, call), how).then(forgetLater));
  }
  return kept.get(id);
}

/** For a provider that cannot be asked, its stored events say which payment a refund or a dispute belongs to. */
async function reportedPayment({ prisma }: Database, { payments }: Providers, q: string): Promise<string | undefined> {
  const ids = [...payments.values()].flatMap(({ events }) => events?.idsFor?.(q) ?? []);
  if (ids.length === 0) return undefined;
  const event = await prisma.providerEvent.findFirst({ where: { id: { in: ids }, paymentId: { not: null } } });
  return event?.paymentId ?? undefined;
}

/** Searching by name would let a role that may never see names spell them out, one guess at a time. */
export function maySearchByGuest({ role }: Staff): boolean {
  return may(role, "reveal");
}

export interface DeskSearch extends Search {
  /** The provider that had to be asked and did not answer, so that finding nothing proves nothing. */
  silent: string | null;
}

/** What every list's `q` means. Undefined when nothing is searched for. */
export async function searchOf(
  { db, engine }: Context,
  staff: Staff,
  q: string | undefined,
): Promise<DeskSearch | undefined> {
  if (!q) return undefined;
  const payments = [...engine.providers.payments.values()].find(({ trace }) => trace?.ids.test(q));
  const traced = payments && (await tracePayment(engine.traffic, payments, q));
  const paymentId =
    (traced?.outcome === "succeeded" && traced.value) || (await reportedPayment(db, engine.providers, q));
  const search = await searchFor(db, { q, byGuest: maySearchByGuest(staff), paymentId });
  return { ...search, silent: payments && traced?.outcome !== "succeeded" ? payments.name : null };
}
