import { figures } from "./examine";
import { isWithin, otherStatements } from "./other-statements";
import { type MatchScope, type Session, type Sql, sql } from "./session";

/** Rows that none of our checkouts made, and that belong to a watched order. `c` is the claim, and `w` what is known. */

/** An order can know more than the scans have stored, from its own look-ups and repairs. */
function known({ provider }: MatchScope): Sql {
  return sql`
    SELECT DISTINCT ON (c.claim) c.claim, o.id AS order_id, o.reference, r.id, r.kind, r.check_in, r.check_out,
      coalesce(b ->> 'status', r.status) AS status, coalesce((b #>> '{cost,amount}')::bigint, r.amount) AS amount,
      coalesce(b #>> '{cost,currency}', r.currency) AS currency, b ->> 'feeUnknown' IS NOT NULL AS fee_unknown,
      to_timestamp(coalesce(b ->> 'cancelledAt', b ->> 'at')::float8 / 1000) AS cancelled_by
    FROM claims c
    JOIN watched_records r ON r.id IN (c.their_id, upper(c.their_id), lower(c.their_id)) AND r.provider = ${provider}
    JOIN watched_records main ON (main.id, main.provider) = (coalesce(r.payment_id, r.id), r.provider)
    JOIN watched_orders ON watched_orders.key = main.key
    LEFT JOIN orders o ON o.id = watched_orders.order_id
    LEFT JOIN LATERAL (
      SELECT b FROM json_array_elements(CASE WHEN r.kind = 'booking' THEN o.progress #> '{watch,bookings}' END) b
      WHERE b ->> 'id' = r.id AND b ->> 'provider' = r.provider
    ) own ON true
    WHERE c.order_id IS NULL ORDER BY c.claim`;
}

/** Scans judge what a list shows. */
const LISTED = sql`CASE WHEN CASE w.kind
    WHEN 'refund' THEN c.amount = CASE WHEN w.status = 'failed' THEN 0 ELSE -w.amount END
    ELSE c.status = w.status AND (c.amount = w.amount OR c.status = 'cancelled')
      OR w.kind = 'payment' AND c.status = 'cancelled' AND w.status NOT IN ('held', 'captured') END
  THEN '{}' ELSE '{watched}' END`;

/** The shop can change or cancel a booking unseen, so only a bill for the booking as it is known can be wrong. */
function billed({ tolerances, currentAt }: MatchScope): Sql {
  return sql`CASE
    WHEN c.amount = 0 AND w.amount = 0 OR c.currency = w.currency
      AND abs(c.amount - w.amount) <= coalesce((${JSON.stringify(tolerances)}::jsonb ->> c.currency)::bigint, 0) THEN '{}'
    WHEN w.order_id IS NULL OR c.amount <= 0 THEN '{watched}'
    WHEN w.status = 'cancelled' THEN CASE WHEN w.fee_unknown THEN '{fee_unknown}'
      WHEN w.cancelled_by <= ${currentAt}::timestamptz THEN '{amount_differs}' ELSE '{changed_since}' END
    WHEN c.charges > 1 AND c.currency = w.currency AND c.amount >= w.amount * 1.9 THEN '{duplicate_booking}'
    WHEN c.status = 'cancelled' OR c.check_in <> w.check_in OR c.check_out <> w.check_out THEN '{watched}'
    ELSE '{amount_differs}' END`;
}

/** The live bookings that this statement bills at their cost, and that no other has. */
const BILLS = sql`
  SELECT w.id, w.claim FROM watched w JOIN claims c USING (claim) JOIN verdicts v USING (claim)
  WHERE w.kind = 'booking' AND w.status <> 'cancelled' AND c.amount > 0 AND v.outcomes = '{}'`;

/** As for our own orders, a reissue or an overlap repeats at least half, and a separate bill does not. */
async function findBilledBefore(session: Session, { provider, period }: MatchScope): Promise<void> {
  if (!period) return;
  for (const other of await otherStatements(session, provider, period)) {
    await session.query(sql`
      WITH theirs AS (
        SELECT again.claim, ${isWithin(period)} AS shared
        FROM (
          SELECT r.id, r.made_at + (r.made_by - r.made_at) / 2 AS made_at, r.check_in, r.check_out
          FROM watched_bills b, unnest(b.booking_ids) billed (id)
          JOIN watched_records r ON (r.id, r.provider, r.kind) = (billed.id, ${provider}, 'booking')
          WHERE b.run_id = ${other.id}
        ) o LEFT JOIN (${BILLS}) again USING (id)
      )
      UPDATE verdicts v SET outcomes = '{duplicate_booking}',
        detail = v.detail || jsonb_build_object('billedIn', ${JSON.stringify(other.period)}::jsonb)
      FROM theirs t WHERE v.claim = t.claim AND v.order_id IS NOT NULL
        AND (SELECT count(claim) * 2 FROM theirs) < (SELECT count(*) FROM lines WHERE amount > 0)
        AND (SELECT count(claim) * 2 < greatest(count(*), 1) FROM theirs WHERE shared)`);
  }
}

/** For the statements that come later. */
export async function recordWatchedBills(session: Session, { runId, source }: MatchScope): Promise<void> {
  if (source !== "statement") return;
  await session.query(sql`
    INSERT INTO watched_bills (run_id, booking_ids) SELECT ${runId}, array_agg(id) FROM (${BILLS}) bills HAVING count(*) > 0
    ON CONFLICT (run_id) DO UPDATE SET booking_ids = excluded.booking_ids`);
}

/** Gives those rows their verdicts. No watched order counts as missing, since it may be on another account's statement. */
export async function examineWatched(session: Session, scope: MatchScope): Promise<void> {
  await session.keep("watched", known(scope));
  await session.query(sql`
    UPDATE verdicts v SET order_id = w.order_id, outcomes = (${scope.source === "statement" ? billed(scope) : LISTED})::text[],
      detail = v.detail || jsonb_build_object('reference', w.reference, 'ours', ${figures(sql`w`)})
    FROM watched w JOIN claims c USING (claim) WHERE v.claim = w.claim`);
  if (scope.source === "statement") await findBilledBefore(session, scope);
  if (scope.source !== "payments") return;
  // A refund that no scan has read yet, our own repair's included, bears the reference of its payment's order.
  await session.query(sql`
    UPDATE verdicts v SET order_id = o.id, outcomes = '{watched}' FROM orders o
    WHERE v.order_id IS NULL AND o.reference = v.detail ->> 'reference' AND o.partner_id = ''`);
}
