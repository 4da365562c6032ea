import { isExpected, type MatchScope, type Session, type Sql, sql } from "./session";

/** Each row gets its order: by a person's link, then by the provider's reference, then by ours. Never by amount. */
function placed({ provider }: MatchScope): Sql {
  return sql`
    SELECT DISTINCT ON (l.line) l.*, o.order_id, link.linked_to IS NOT NULL AS linked,
      CASE WHEN o.order_id IS NULL THEN l.row_key
        ELSE coalesce(upper(l.their_id), o.their_key, '') END AS booking
    FROM their_rows l
    LEFT JOIN findings link ON link.provider = ${provider} AND link.row_key = l.row_key AND link.linked_to IS NOT NULL
    LEFT JOIN our_rows by_id ON by_id.their_key = upper(l.their_id)
    LEFT JOIN our_rows by_reference ON by_reference.reference = l.reference AND by_reference.main
    LEFT JOIN our_rows o ON o.order_id = coalesce(link.linked_to, by_id.order_id, by_reference.order_id) AND o.main
    ORDER BY l.line, o.reference = l.reference DESC NULLS LAST`;
}

/**
 * The rows of one booking (its charge, changes and credits) are added up into one claim, which is what the source says
 * of that booking.
 */
const CLAIMS = sql`
  SELECT row_number() OVER (ORDER BY min(l.line)) AS claim, l.order_id, l.booking, min(l.row_key) AS row_key,
    min(l.their_id) AS their_id, min(l.reference) AS reference, count(*)::int AS row_count,
    (array_agg(jsonb_build_object('line', l.line, 'amount', l.amount) ORDER BY l.line))[1:20] AS rows,
    sum(l.amount) AS amount, count(*) FILTER (WHERE l.amount > 0) AS charges,
    coalesce(min(l.currency) FILTER (WHERE l.currency <> o.currency), min(l.currency)) AS currency,
    CASE WHEN bool_or(l.status = 'cancelled') AND (sum(l.amount) < max(l.amount) OR bool_and(l.status = 'cancelled'))
        THEN 'cancelled'
      WHEN count(*) = 1 OR min(l.amount) >= 0 THEN max(l.status) END AS status,
    CASE WHEN bool_or(l.check_in = o.check_in) THEN min(o.check_in) ELSE max(l.check_in) END AS check_in,
    CASE WHEN bool_or(l.check_out = o.check_out) THEN min(o.check_out) ELSE max(l.check_out) END AS check_out,
    coalesce(bool_or(l.linked), false) AS linked
  FROM placed l LEFT JOIN our_rows o ON o.order_id = l.order_id AND o.main
  GROUP BY l.order_id, l.booking`;

/**
 * A file can know a booking by another number, and a hotel reads out its own. So where no claim bears the number that
 * we hold, the closest under our reference stands in for it.
 */
function paired({ source }: MatchScope): Sql {
  return sql`
    SELECT c.*, CASE
      WHEN own.order_id IS NOT NULL THEN own.their_key
      WHEN (${source === "statement"}::bool OR o.attested) AND o.status <> 'cancelled'
        AND NOT bool_or(c.booking = o.their_key) OVER of_order
        AND row_number() OVER (of_order ORDER BY c.status IS NOT DISTINCT FROM 'cancelled', abs(c.amount - o.amount), c.booking) = 1
        THEN o.their_key END AS own_key
    FROM claims c
    LEFT JOIN our_rows own ON own.order_id = c.order_id AND own.their_key = c.booking
    LEFT JOIN our_rows o ON o.order_id = c.order_id AND o.main
    WINDOW of_order AS (PARTITION BY c.order_id)`;
}

export function figures(side: Sql): Sql {
  return sql`jsonb_build_object('amount', ${side}.amount, 'currency', ${side}.currency, 'status', ${side}.status,
    'checkIn', ${side}.check_in, 'checkOut', ${side}.check_out)`;
}

const OURS = sql`CASE WHEN o.amount IS NOT NULL THEN ${figures(sql`o`)} END`;

/** The claim is the booking's whole cost, which another statement has already billed. */
const AGAIN = sql`o.billed_in IS NOT NULL AND c.own_key IS NOT NULL AND c.amount > 0 AND agreed.amount`;

function billedIn(condition: Sql): Sql {
  return sql`CASE WHEN ${condition} THEN jsonb_build_object('billedIn', o.billed_in) ELSE '{}' END`;
}

/** `o` is the order's own record of the claim or, for an extra one, its main row. No outcome means a match. */
function outcomes({ source, currentAt }: MatchScope): Sql {
  // A list does not always give the fee of a cancelled booking. The statement will.
  const feeless = sql`${source === "bookings"}::bool AND c.status = 'cancelled'`;
  const unquoted = sql`coalesce(c.own_key, c.booking) = ANY(o.unquoted) AND c.status IS DISTINCT FROM 'confirmed'`;
  const moved = sql`o.status <> 'cancelled' AND (c.check_in <> o.check_in OR c.check_out <> o.check_out)`;
  const twice = sql`c.charges > 1 AND o.amount > 0 AND c.currency = o.currency AND c.amount >= o.amount * 1.9`;
  // The hotel can take a cancellation's fee from the guest itself.
  const leftToHotel = sql`o.unbilled AND o.status = 'cancelled' AND c.amount = 0 AND c.status IS DISTINCT FROM 'confirmed'`;
  return sql`CASE
    WHEN c.order_id IS NULL THEN ARRAY[CASE WHEN c.reference IS NULL THEN 'made_elsewhere'
      WHEN c.amount = 0 AND c.status IS DISTINCT FROM 'confirmed' THEN 'ended' ELSE 'unknown_to_us' END]
    WHEN o.in_flight THEN '{in_flight}'
    WHEN ${feeless} AND (c.own_key IS NULL OR o.status = 'cancelled') THEN '{}'
    WHEN (${unquoted} AND c.amount = 0) OR (${leftToHotel}) THEN '{}'
    WHEN ${unquoted} AND c.currency = o.currency
      AND abs(c.amount) <= CASE WHEN c.own_key IS NULL THEN o.extra_fees ELSE o.amount END THEN '{fee_unknown}'
    WHEN c.own_key IS NULL THEN CASE
      WHEN c.status = 'refunded' THEN '{status_differs}'
      WHEN c.amount <= 0 OR (c.amount <= o.extra_fees AND coalesce(c.status, 'cancelled') = 'cancelled') THEN '{}'
      WHEN c.status = 'cancelled' THEN '{amount_differs}'
      WHEN o.status = 'cancelled' THEN '{status_differs}'
      ELSE '{duplicate_booking}' END::text[]
    WHEN o.status = 'cancelled' AND c.amount < 0 AND c.currency = o.currency AND c.amount = o.amount - o.quoted THEN '{}'
    WHEN o.status = 'cancelled' AND (c.status <> o.status OR NOT agreed.amount)
      AND o.made_at <= ${currentAt}::timestamptz AND o.changed_at > ${currentAt}::timestamptz THEN '{changed_since}'
    WHEN c.status <> o.status THEN '{status_differs}'
    WHEN o.modified AND o.made_at <= ${currentAt}::timestamptz AND (${moved} OR NOT agreed.amount) AND NOT (${twice})
      THEN '{changed_since}'
    ELSE array_remove(ARRAY[
      CASE WHEN ${AGAIN} THEN 'duplicate_booking' WHEN agreed.amount THEN NULL
        WHEN ${twice} THEN 'duplicate_booking' ELSE 'amount_differs' END,
      CASE WHEN ${moved} THEN 'dates_differ' END], NULL)
    END`;
}

function verdicts(scope: MatchScope, nearEdge: Sql): Sql {
  const { source, tolerances } = scope;
  return sql`
    SELECT c.claim, c.order_id, c.row_key, c.row_count, ${outcomes(scope)} AS outcomes,
      o.attested AND c.own_key IS NOT NULL AND c.amount > 0 AS vouches,
      c.amount > 0 OR ${source !== "statement"}::bool AS telling,
      jsonb_build_object('source', ${source}::text, 'reference', coalesce(o.reference, c.reference),
        'supplierReference', coalesce(c.their_id, o.their_id), 'rows', c.rows, 'theirs', ${figures(sql`c`)},
        'ours', ${OURS}, 'extra', c.order_id IS NOT NULL AND c.own_key IS NULL) || ${billedIn(AGAIN)} AS detail
    FROM paired c
    LEFT JOIN our_rows o ON o.order_id = c.order_id AND coalesce(o.their_key = c.own_key, c.own_key IS NULL AND o.main),
    LATERAL (SELECT (c.amount = 0 AND o.amount = 0) OR (c.currency = o.currency AND abs(c.amount - o.amount)
      <= coalesce((${JSON.stringify(tolerances)}::jsonb ->> c.currency)::bigint, 0)) AS amount) agreed
    UNION ALL
    SELECT NULL, o.order_id, '', 0,
      ARRAY[CASE WHEN o.in_flight THEN 'in_flight' WHEN o.billed_in IS NOT NULL OR ${nearEdge} THEN 'near_edge'
        ELSE 'missing_at_supplier' END], false, true,
      jsonb_build_object('source', ${source}::text, 'reference', o.reference, 'supplierReference', o.their_id,
        'rows', '[]'::jsonb, 'theirs', NULL, 'ours', ${OURS}, 'extra', false) || ${billedIn(sql`o.billed_in IS NOT NULL`)}
    FROM our_rows o
    WHERE ${isExpected(scope)} AND NOT EXISTS (
      SELECT FROM paired c WHERE c.order_id = o.order_id AND (c.own_key = o.their_key OR o.in_flight))`;
}

/** Fills `verdicts` with one row for each booking that the sieve left, and for each order that has none. */
export async function examine(session: Session, scope: MatchScope, nearEdge: Sql): Promise<void> {
  await session.keep("placed", placed(scope));
  await session.keep("claims", CLAIMS);
  await session.keep("paired", paired(scope));
  await session.keep("verdicts", verdicts(scope, nearEdge));
}
