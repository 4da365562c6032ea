import { HAS_ENDED, IS_DECIDED } from "../finding-states";
import { KINDS, MOST_LISTED, type Source, type Summary } from "../shared";
import { recordBills } from "./billed";
import { clearFindings } from "./clear";
import { correctedRuns } from "./corrections";
import { type MatchScope, type Session, type Sql, sql } from "./session";
import { summarise } from "./summary";
import type { Survey } from "./survey";

/** The same finding has the same id in any source, file or order of rows. Other figures make another finding. */
export function findingId(provider: string): Sql {
  // A stray hold is one finding whatever becomes of its order, and its capture is another.
  const what = sql`CASE WHEN detail -> 'extra' = 'true' AND detail #>> '{theirs,status}' IN ('held', 'captured')
    THEN detail #>> '{theirs,status}' ELSE outcome END`;
  return sql`'fnd_' || left(md5(concat_ws('|', ${provider}::text, ${what}, coalesce(order_id, row_key),
    upper(detail ->> 'supplierReference'), CASE outcome
      WHEN 'amount_differs' THEN concat(detail #>> '{theirs,amount}', detail #>> '{theirs,currency}')
      WHEN 'duplicate_booking' THEN CASE WHEN detail -> 'extra' = 'false' THEN detail #>> '{theirs,amount}' END
      WHEN 'dates_differ' THEN concat(detail #>> '{theirs,checkIn}', detail #>> '{theirs,checkOut}')
      WHEN 'status_differs' THEN CASE WHEN detail -> 'extra' = 'false' THEN detail #>> '{theirs,status}' END
    END)), 24)`;
}

/**
 * Whether finding `f` now shows something that the person who decided it did not see. If so it opens again, so that
 * accepting a false finding never accepts a later true one.
 */
function isShownAnew(source: Source, sameStatement: string[]): Sql {
  return sql`f.linked_to IS NULL AND (
    ${HAS_ENDED} OR f.seen_by = '{}'
    OR (NOT f.seen_by @> excluded.seen_by AND excluded.detail -> 'extra' = 'false'
      AND f.kind IN ('missing_at_supplier', 'status_differs', 'dates_differ'))
    OR (${source === "statement"}::bool AND NOT f.shown_in && ${sameStatement}::text[]
      AND (f.kind = 'missing_at_supplier' OR excluded.detail -> 'billedIn' IS NOT NULL))
    OR (f.kind IN ('unknown_to_us', 'status_differs') AND f.detail -> 'source' = excluded.detail -> 'source'
      AND f.detail #> '{theirs,amount}' <> excluded.detail #> '{theirs,amount}'))`;
}

/** Adds the findings among a run's items. `sameStatement` names the earlier runs of the statement that it compared. */
export function upsertFindings(
  { runId, provider, source, startedAt }: Pick<MatchScope, "runId" | "provider" | "source" | "startedAt">,
  items: Sql,
  sameStatement: string[] = [],
): Sql {
  const shownIn = source === "statement" ? [runId] : [];
  return sql`
    INSERT INTO findings AS f
      (id, provider, kind, order_id, row_key, detail, state, seen_by, shown_in, run_id, told, opened_at)
    SELECT DISTINCT ON (finding_id) finding_id, ${provider}, outcome, order_id, row_key, detail, 'open',
      ARRAY[${source}::text], ${shownIn}::text[], ${runId}, order_id IS NULL, ${startedAt}::timestamptz
    FROM ${items} items WHERE finding_id IS NOT NULL
    ON CONFLICT (id) DO UPDATE SET kind = excluded.kind, detail = excluded.detail, run_id = excluded.run_id,
      seen_by = array_remove(f.seen_by, ${source}::text) || excluded.seen_by,
      shown_in = array_remove(f.shown_in, ${runId}::text) || excluded.shown_in,
      (state, reopening, told, reason, settled_by, settled_at, opened_at) = (
        SELECT CASE WHEN anew THEN 'open' ELSE f.state END,
          coalesce(f.reopening, CASE WHEN anew AND f.order_id IS NOT NULL THEN 'shown' END),
          f.order_id IS NULL OR (f.told AND NOT anew AND (f.seen_by @> excluded.seen_by OR f.state <> 'open')),
          CASE WHEN NOT anew THEN f.reason END, CASE WHEN NOT anew THEN f.settled_by END,
          CASE WHEN NOT anew THEN f.settled_at END,
          CASE WHEN anew AND f.state <> 'open' THEN excluded.opened_at ELSE f.opened_at END
        FROM (SELECT (${isShownAnew(source, sameStatement)}) IS TRUE AS anew) shown)`;
}

/**
 * The claims made elsewhere that get no item. One that a person has decided always gets one. Then come those with a
 * missing order's amount, which a person may want to link, and then the rest in the source's order.
 */
function unlisted({ provider }: MatchScope): Sql {
  const moneyOf = (side: string): Sql =>
    sql`(detail -> ${side}::text ->> 'amount') || (detail -> ${side}::text ->> 'currency')`;
  return sql`
    SELECT claim, detail #>> '{theirs,currency}' AS currency, (detail #>> '{theirs,amount}')::bigint AS amount
    FROM verdicts v
    LEFT JOIN (SELECT DISTINCT ${moneyOf("ours")} AS money FROM verdicts WHERE claim IS NULL) missing
      ON missing.money = ${moneyOf("theirs")}
    WHERE outcomes = '{made_elsewhere}' AND NOT EXISTS (
      SELECT FROM findings f WHERE f.provider = ${provider} AND ${IS_DECIDED} AND f.row_key = v.row_key)
    ORDER BY missing.money IS NULL, claim OFFSET ${MOST_LISTED.elsewhere}`;
}

/** Writes the run's items and findings. The caller commits them with the run's result. */
export async function record(
  session: Session,
  scope: MatchScope,
  surveyed: Survey,
): Promise<Omit<Summary, "tolerance">> {
  const { runId, provider, complete } = scope;
  await session.keep("unlisted", unlisted(scope));
  await session.keep(
    "items",
    sql`
    SELECT row_number() OVER (ORDER BY claim, order_id, outcome)::int AS seq, outcome, order_id, row_key, detail,
      CASE WHEN outcome = ANY(${KINDS}::text[]) THEN ${findingId(provider)} END AS finding_id
    FROM verdicts v, unnest(outcomes) outcome WHERE NOT EXISTS (SELECT FROM unlisted WHERE claim = v.claim)`,
  );
  await session.query(sql`SELECT pg_advisory_xact_lock(hashtext(${`findings ${provider}`}))`);
  await session.query(sql`DELETE FROM reconciliation_items WHERE run_id = ${runId}`);
  await session.query(sql`
    INSERT INTO reconciliation_items (run_id, seq, outcome, finding_id, order_id, detail)
    SELECT ${runId}, seq, outcome, finding_id, order_id, detail FROM items`);
  const corrected = await correctedRuns(session, scope, surveyed);
  const sameStatement = corrected.map(({ id }) => id);
  await session.query(upsertFindings(scope, sql`items`, sameStatement));
  if (complete) await clearFindings(session, scope, corrected);
  if (scope.source === "statement") await recordBills(session, scope, surveyed, corrected);
  return summarise(session, surveyed);
}
