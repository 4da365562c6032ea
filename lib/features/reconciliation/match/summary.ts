import type { Money } from "../../../orders/money";
import { ASIDES, KINDS, type Outcome, type Summary } from "../shared";
import { type Session, type Sql, sql } from "./session";
import type { Survey } from "./survey";

const ROW_COUNTS = sql`
  SELECT coalesce(sum(row_count) FILTER (WHERE outcomes && ${ASIDES}::text[]), 0)::int AS "setAside",
    coalesce(sum(row_count) FILTER (WHERE outcomes = '{made_elsewhere}'), 0)::int AS elsewhere,
    coalesce(sum(row_count) FILTER (WHERE outcomes && ${KINDS}::text[] AND outcomes <> '{made_elsewhere}'), 0)::int
      AS differing
  FROM verdicts`;

/** The gap between the two sides, where both have an amount for the same thing. Otherwise the whole amount. */
function inQuestion(items: Sql): Sql {
  return sql`
    SELECT coalesce(detail #>> '{theirs,currency}', detail #>> '{ours,currency}') AS currency,
      sum(abs(coalesce((detail #>> '{theirs,amount}')::bigint, 0) - CASE
        WHEN detail -> 'extra' = 'true' OR detail -> 'billedIn' IS NOT NULL
          OR detail #> '{theirs,currency}' <> detail #> '{ours,currency}' THEN 0
        ELSE coalesce((detail #>> '{ours,amount}')::bigint, 0) END))::float8 AS amount
    FROM ${items} items
    WHERE finding_id IS NOT NULL AND outcome NOT IN ('made_elsewhere', 'dates_differ', 'linked') GROUP BY 1`;
}

/** What turns their total into ours. A booking with two findings has two items, with the same detail. */
function corrections(items: Sql): Sql {
  return sql`
    SELECT side ->> 'currency' AS currency, sum(sign * (side ->> 'amount')::bigint)::float8 AS amount
    FROM (
      SELECT DISTINCT order_id, detail FROM ${items} items
      WHERE outcome <> 'linked' AND (finding_id IS NOT NULL OR detail -> 'theirs' <> 'null')
    ) bookings, LATERAL (VALUES (-1, detail -> 'theirs'),
      (1, CASE WHEN detail -> 'extra' = 'false' AND detail -> 'billedIn' IS NULL THEN detail -> 'ours' END)) sides (sign, side)
    WHERE side <> 'null' GROUP BY 1`;
}

/** A credit that matches takes back an earlier statement's charge, so it has no figure of ours beside it. */
const TOLERATED = sql`
  SELECT detail #>> '{theirs,currency}' AS currency,
    sum((detail #>> '{theirs,amount}')::bigint - (detail #>> '{ours,amount}')::bigint)::float8 AS amount
  FROM verdicts WHERE outcomes = '{}' AND detail -> 'extra' = 'false' AND (detail #>> '{theirs,amount}')::bigint > 0
    AND detail #> '{theirs,currency}' = detail #> '{ours,currency}' GROUP BY 1`;

const UNLISTED = sql`SELECT currency, sum(amount)::float8 AS amount, count(*)::int FROM unlisted GROUP BY 1`;

function amountIn(sums: Money[], currency: string): number {
  return sums.find((sum) => sum.currency === currency)?.amount ?? 0;
}

/** A link is listed and counted once, by its row. */
export const IS_LISTED = sql`(i.outcome <> 'linked' OR i.order_id IS NULL)`;

/** The part of a summary that follows from the run's items. */
export async function tallyItems(
  query: <Row extends object>(text: Sql) => Promise<Row[]>,
  items: Sql,
  { totals, unlisted }: { totals: Omit<Summary["totals"][number], "inQuestion">[]; unlisted?: number },
): Promise<Pick<Summary, "outcomes" | "totals">> {
  const outcomes = await query<{ outcome: Outcome; count: number }>(
    sql`SELECT outcome, count(*)::int FROM ${items} i WHERE ${IS_LISTED} GROUP BY outcome`,
  );
  const gaps = await query<Money>(inQuestion(items));
  const corrected = await query<Money>(corrections(items));
  const billed = totals.filter(({ rows }) => rows > 0);
  const counts: Summary["outcomes"] = Object.fromEntries(outcomes.map(({ outcome, count }) => [outcome, count]));
  if (unlisted) counts.made_elsewhere = (counts.made_elsewhere ?? 0) + unlisted;
  return {
    outcomes: counts,
    totals: [...new Set([...billed, ...gaps, ...corrected].map(({ currency }) => currency))].map((currency) => {
      const total = billed.find((one) => one.currency === currency) ?? { currency, rows: 0, theirs: 0 };
      const ours = total.theirs - (total.tolerated ?? 0) - (total.unlisted ?? 0) + amountIn(corrected, currency);
      return { ...total, ours, inQuestion: amountIn(gaps, currency) };
    }),
  };
}

export async function summarise(session: Session, { totals, period }: Survey): Promise<Omit<Summary, "tolerance">> {
  const [counts] = await session.query<Pick<Summary, "setAside" | "elsewhere" | "differing">>(ROW_COUNTS);
  const { setAside = 0, elsewhere = 0, differing = 0 } = counts ?? {};
  const rows = totals.reduce((sum, total) => sum + total.rows, 0);
  const small = await session.query<Money>(TOLERATED);
  const left = await session.query<Money & { count: number }>(UNLISTED);
  const unlisted = left.reduce((sum, { count }) => sum + count, 0) || undefined;
  const surveyed = totals.map((total) => ({
    ...total,
    tolerated: amountIn(small, total.currency) || undefined,
    unlisted: amountIn(left, total.currency) || undefined,
  }));
  const tally = await tallyItems((text) => session.query(text), sql`items`, { totals: surveyed, unlisted });
  const matched = rows - setAside - elsewhere - differing;
  return { rows, matched, differing, elsewhere, setAside, unlisted, ...tally, period };
}
