import { DAY_MS } from "../../orders/durations";
import { type Figures, mayBeOneSale, needsUsualPrice } from "../../orders/watch/doubts";
import { chargesOf, isLive } from "../../orders/watch/sums";
import type { Candidate, Evidence, Observation } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import { MAY_ASK } from "./due";
import { STRAY } from "./links";

const { sql } = Prisma;

/** Adds what the shop's other records say about an order. Few orders need it, and the others cost no query. */

/** A usual price is that of this many plain orders, among so many payments of this long before. */
const SAMPLE = { least: 20, most: 200, payments: 5000, ms: 90 * DAY_MS };
const MOST_REMEMBERED = 500;
/** A name is common if this many orders bear it, and this share of those among so many bookings. */
const COMMON_NAME = { orders: 3, share: 0.05, bookings: 5000 };

const STANDS = sql`status IN ('held', 'captured', 'confirmed', 'pending')`;

type Remembered<Found> = (db: Database, name: string, find: () => Promise<Found>) => Promise<Found>;

/** For what is found by reading thousands of records. A name holds how far scans have read, so it lasts until they read further. */
function remembered<Found>(): Remembered<Found> {
  const all = new WeakMap<Database, Map<string, Promise<Found>>>();
  return (db, name, find) => {
    const known = all.get(db) ?? new Map<string, Promise<Found>>();
    all.set(db, known);
    if (known.size > MOST_REMEMBERED) known.clear();
    const finding = known.get(name) ?? find();
    known.set(name, finding);
    finding.catch(() => known.delete(name));
    return finding;
  };
}

const usualPrices = remembered<PerCost>();
const namesInCommon = remembered<string[]>();

interface Nearby extends Omit<Candidate, "isSuggested">, Figures {
  key: string | null;
  suggestedKey: string | null;
  rejectedKeys: string[];
}

function recordsWhere(db: Database, condition: Prisma.Sql): Promise<Nearby[]> {
  return rowsOf<Nearby>(
    db,
    sql`
    SELECT kind, provider, id, json_build_object('amount', amount, 'currency', currency) AS amount,
      details ->> 'holder' AS holder, key, suggested_key AS "suggestedKey", rejected_keys AS "rejectedKeys",
      (extract(epoch FROM made_at) * 1000)::float8 AS "madeAt", (extract(epoch FROM made_by) * 1000)::float8 AS "madeBy"
    FROM watched_records r WHERE ${condition} ORDER BY id`,
  );
}

/** The records of an order that has none of the other kind. Where a failed attempt bears its number, a later one would too. */
function unpaired(said: Evidence): (Figures & Pick<Candidate, "kind">)[] {
  const { payments, bookings, coverage } = said;
  if (bookings.length === 0 && coverage.bookings) return chargesOf(said).map((one) => ({ ...one, kind: "payment" }));
  if (payments.length > 0 || !coverage.payments) return [];
  return bookings.filter(isLive).map((one) => ({ ...one, amount: one.cost, kind: "booking" }));
}

/** Such as a test shop's one guest, or an agent who books in their own name. It tells no record from another. */
async function commonNames(db: Database): Promise<string[]> {
  const rows = await rowsOf<{ holder: string }>(
    db,
    sql`
    WITH named AS (
      SELECT DISTINCT key, details ->> 'holder' AS holder FROM (
        SELECT key, details FROM watched_records WHERE kind = 'booking' LIMIT ${COMMON_NAME.bookings}) sample
    )
    SELECT holder FROM named WHERE holder IS NOT NULL GROUP BY holder
    HAVING count(*) >= greatest(${COMMON_NAME.orders}::int, (SELECT count(*) FROM named) * ${COMMON_NAME.share}::float8)`,
  );
  return rows.map(({ holder }) => holder);
}

/** By order: what is suggested for it, and the likely matches that bear no number. A stray's are in orders that lack one. */
async function candidatesOf(db: Database, keys: string[], all: Evidence[]): Promise<Candidate[][]> {
  const lacking = all.map(unpaired);
  const isStray = keys.map((key) => key.startsWith(STRAY));
  const marksOf = (ofStrays: boolean): string[] =>
    lacking.flatMap((records, index) =>
      isStray[index] === ofStrays ? records.flatMap((one) => one.holder ?? []) : [],
    );
  const find = async (values: string[], condition: (values: string[]) => Prisma.Sql): Promise<Nearby[]> =>
    values.length > 0 ? recordsWhere(db, condition(values)) : [];
  const named = (marks: string[]): Prisma.Sql => sql`details ->> 'holder' = ANY(${marks}::text[]) AND ${STANDS}`;
  const [suggested, strays, ofOrders] = await Promise.all([
    find(
      keys.filter((_, index) => all[index]?.hasSuggestion),
      (some) => sql`suggested_key = ANY(${some}::text[])`,
    ),
    find(
      marksOf(false),
      (marks) =>
        sql`number IS NULL AND payment_id IS NULL AND (key IS NULL OR starts_with(key, ${STRAY})) AND ${named(marks)}`,
    ),
    find(
      marksOf(true),
      (marks) => sql`${named(marks)}
        AND key = ANY(ARRAY(SELECT key FROM watched_orders WHERE due = ANY(${MAY_ASK}::text[]) AND updated_at IS NOT NULL
          AND (payment_id IS NULL OR supplier_reference IS NULL)))
        AND NOT EXISTS (SELECT FROM watched_records other WHERE other.key = r.key AND other.kind <> r.kind)`,
    ),
  ]);
  const own = await find(
    ofOrders.length > 0 ? keys.filter((_, index) => isStray[index]) : [],
    (some) => sql`key = ANY(${some}::text[])`,
  );
  const readUntil = Math.max(...all.map(({ coverage }) => coverage.bookings?.until ?? 0));
  const findCommon = (): Promise<string[]> => commonNames(db);
  const common =
    strays.length + ofOrders.length === 0
      ? []
      : await (readUntil > 0 ? namesInCommon(db, `${readUntil}`, findCommon) : findCommon());
  return keys.map((key, index) => {
    const isRejected = (one: Nearby): boolean =>
      one.rejectedKeys.includes(key) ||
      own.some((mine) => mine.key === key && mine.rejectedKeys.includes(one.key ?? ""));
    const fits = (one: Nearby): boolean =>
      !common.includes(one.holder ?? "") &&
      (lacking[index] ?? []).some(
        (mine) =>
          mine.kind !== one.kind && (one.kind === "payment" ? mayBeOneSale(one, mine) : mayBeOneSale(mine, one)),
      );
    return [
      ...suggested.filter(({ suggestedKey }) => suggestedKey === key),
      ...(isStray[index] ? ofOrders : strays).filter(
        (one) => fits(one) && one.suggestedKey !== key && !isRejected(one),
      ),
    ].map(({ kind, provider, id, amount, suggestedKey }) => ({
      kind,
      provider,
      id,
      amount,
      isSuggested: suggestedKey === key,
    }));
  });
}

/** By the currency of the cost. */
type PerCost = Map<string, number>;

/** Of orders with one charge and one booking, 19 in 20 were charged no more than this for each unit of cost. */
async function usualPerCost(db: Database, price: string, until: number): Promise<PerCost> {
  const found = await rowsOf<{ currency: string; perCost: number }>(
    db,
    sql`
    SELECT currency, percentile_disc(0.95) WITHIN GROUP (ORDER BY per_cost) AS "perCost" FROM (
      SELECT currency, paid.amount::float8 / booked.amount AS per_cost, row_number() OVER (PARTITION BY currency) AS place
      FROM (
        SELECT key, amount FROM watched_records WHERE kind = 'payment' AND status = 'captured' AND currency = ${price}
          AND made_at > ${new Date(until - SAMPLE.ms)} LIMIT ${SAMPLE.payments}
      ) paid, LATERAL (
        SELECT min(amount) FILTER (WHERE kind = 'booking' AND status = 'confirmed') AS amount,
          min(currency) FILTER (WHERE kind = 'booking') AS currency
        FROM watched_records WHERE key = paid.key HAVING count(*) = 2
      ) booked
      WHERE booked.amount > 0
    ) plain WHERE place <= ${SAMPLE.most} GROUP BY currency HAVING count(*) >= ${SAMPLE.least}`,
  );
  return new Map(found.map(({ currency, perCost }) => [currency, perCost]));
}

async function usualPriceFor(db: Database, said: Evidence): Promise<Evidence["usualPrice"]> {
  const [currencies, until] = [needsUsualPrice(said), said.coverage.payments?.until];
  if (!currencies || !until) return undefined;
  const [currency, ofCost] = currencies;
  const perCost = (await usualPrices(db, `${currency} ${until}`, () => usualPerCost(db, currency, until))).get(ofCost);
  return perCost ? { currency, perCost } : undefined;
}

/** `all` is in the order of `rows`. */
export async function withSurroundings(
  db: Database,
  rows: { key: string }[],
  all: Observation[],
): Promise<Observation[]> {
  const found = await candidatesOf(
    db,
    rows.map(({ key }) => key),
    all,
  );
  const observations: Observation[] = [];
  for (const [index, said] of all.entries()) {
    const [candidates, usualPrice] = [found[index]?.length ? found[index] : undefined, await usualPriceFor(db, said)];
    observations.push(candidates || usualPrice ? { ...said, candidates, usualPrice } : said);
  }
  return observations;
}
