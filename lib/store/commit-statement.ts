import { addJobSql, DELIVER_TASK } from "./jobs";

const time = (column: string): string => `to_timestamp(${column} / 1000.0)`;
const bytes = (column: string): string => `convert_to(${column}, 'UTF8')`;

/**
 * Writes any number of changes at once. Each parameter is a JSON array of rows, and every row names the revision of
 * the order write that it belongs to. `applied` holds the revisions whose fence passed, and nothing else is written.
 * Updates list their ids as well as joining on them, which rules out any plan that reads a whole index.
 */
export const COMMIT_STATEMENT = `
WITH input AS (
  SELECT * FROM json_to_recordset($1) AS r(
    id text, revision text, expected text, "partnerId" text, reference text, "keyId" text, state text, version int,
    owner text, "dueAt" float8, "createdAt" float8, "changedAt" float8, supplier text, "supplierReference" text,
    "paymentId" text, "clientReference" text, amount bigint, currency text, held boolean, terms json, metadata json,
    progress json, "historySeq" int, "historyHash" text, search text, "leftRest" text, "reachedRest" text)
), created AS (
  INSERT INTO orders (id, revision, partner_id, reference, key_id, state, version, owner, due_at, created_at, changed_at,
    supplier, supplier_reference, payment_id, client_reference, amount, currency, held, terms, metadata, progress,
    history_seq, history_hash)
  SELECT id, revision, "partnerId", reference, "keyId", state, version, owner, ${time('"dueAt"')},
    ${time('"createdAt"')}, ${time('"changedAt"')}, supplier, "supplierReference", "paymentId", "clientReference",
    amount, currency, held, terms, metadata, progress, "historySeq", "historyHash"
  FROM input WHERE expected IS NULL
  ON CONFLICT DO NOTHING RETURNING revision
), updated AS (
  UPDATE orders o SET revision = r.revision, state = r.state, version = r.version, owner = r.owner,
    due_at = ${time('r."dueAt"')}, changed_at = ${time('r."changedAt"')}, supplier_reference = r."supplierReference",
    payment_id = r."paymentId", held = r.held, terms = coalesce(r.terms, o.terms),
    metadata = coalesce(r.metadata, o.metadata), progress = r.progress, history_seq = r."historySeq",
    history_hash = r."historyHash"
  FROM input r WHERE o.id = ANY (ARRAY(SELECT id FROM input)) AND o.id = r.id AND o.revision = r.expected
  RETURNING o.revision
), applied AS (
  SELECT revision FROM created UNION ALL SELECT revision FROM updated
), written AS (
  SELECT revision, id, search, "createdAt", "leftRest", "reachedRest" FROM input JOIN applied USING (revision)
), searchable AS (
  INSERT INTO order_search (order_id, text) SELECT id, search FROM written WHERE search IS NOT NULL
  ON CONFLICT (order_id) DO UPDATE SET text = excluded.text
), tallied AS (
  INSERT INTO tallies (hour, state, orders)
  SELECT to_timestamp(floor("createdAt" / 3600000) * 3600), state, sum(orders)
  FROM written, LATERAL (VALUES ("leftRest", -1), ("reachedRest", 1)) AS delta(state, orders)
  WHERE state IS NOT NULL GROUP BY 1, 2
), keyed AS (
  INSERT INTO idempotency_keys (id, key, scope, route, fingerprint, request, order_id, status, response, created_at,
    finished_at)
  SELECT id, key, scope, route, fingerprint, decode(request, 'base64'), "orderId", status, ${bytes("body")},
    ${time("at")}, CASE WHEN status IS NOT NULL THEN ${time("at")} END
  FROM json_to_recordset($2) AS r(revision text, id text, key text, scope text, route text, fingerprint text,
    request text, "orderId" text, status int, body text, at float8)
  JOIN applied USING (revision)
), replies AS (
  SELECT * FROM json_to_recordset($3) AS r(revision text, "keyId" text, status int, body text, at float8)
  JOIN applied USING (revision)
), replied AS (
  UPDATE idempotency_keys k SET status = r.status, response = ${bytes("r.body")}, finished_at = ${time("r.at")}
  FROM replies r WHERE k.id = ANY (ARRAY(SELECT "keyId" FROM replies)) AND k.id = r."keyId" AND k.status IS NULL
), journalled AS (
  INSERT INTO calls (order_id, seq, late, step, provider, key, sent_at, ended_at, outcome, request, answer, salt)
  SELECT "orderId", seq, late, step, provider, key, ${time('"sentAt"')}, ${time('"endedAt"')}, outcome,
    ${bytes("request")}, ${bytes("answer")}, salt
  FROM json_to_recordset($4) AS r(revision text, "orderId" text, seq int, late boolean, step text, provider text,
    key text, "sentAt" float8, "endedAt" float8, outcome text, request text, answer text, salt text)
  JOIN applied USING (revision)
  ON CONFLICT DO NOTHING
), recorded AS (
  INSERT INTO history (stream, seq, at, kind, from_state, to_state, actor, role, key_id, facts, text, salt,
    text_digest, hash)
  SELECT stream, seq, ${time("at")}, kind, "fromState", "toState", actor, role, "keyId", facts, text, salt,
    "textDigest", hash
  FROM json_to_recordset($5) AS r(revision text, stream text, seq int, at float8, kind text, "fromState" text,
    "toState" text, actor text, role text, "keyId" text, facts text, text text, salt text, "textDigest" text, hash text)
  JOIN applied USING (revision)
), queued AS (
  INSERT INTO cases (id, order_id, cause, provider, needs_person, amount, currency, deadline, deadline_kind, opened_at,
    closed_at)
  SELECT id, "orderId", cause, provider, "needsPerson", amount, currency, ${time("deadline")}, "deadlineKind",
    ${time('"openedAt"')}, ${time('"closedAt"')}
  FROM json_to_recordset($6) AS r(revision text, id text, "orderId" text, cause text, provider text,
    "needsPerson" boolean, amount bigint, currency text, deadline float8, "deadlineKind" text, "openedAt" float8,
    "closedAt" float8)
  JOIN applied USING (revision)
  ON CONFLICT (id) DO UPDATE SET provider = excluded.provider, needs_person = excluded.needs_person,
    amount = excluded.amount, currency = excluded.currency, deadline = excluded.deadline,
    deadline_kind = excluded.deadline_kind, closed_at = excluded.closed_at
), announced AS (
  INSERT INTO webhook_deliveries (id, endpoint_id, partner_id, order_id, type, data, created_at, due_at)
  SELECT r.id || row_number() OVER (), e.id, e.partner_id, "orderId", type, data, ${time("at")}, now()
  FROM json_to_recordset($7) AS r(revision text, id text, "partnerId" text, "orderId" text, type text, data json,
    at float8)
  JOIN applied USING (revision)
  JOIN webhook_endpoints e ON e.partner_id = r."partnerId" AND e.status = 'enabled' AND r.type = ANY (e.events)
  RETURNING endpoint_id
), posted AS (
  INSERT INTO account_movements (partner_id, currency, reserved, charged, refunded)
  SELECT "partnerId", currency, reserved, charged, refunded
  FROM json_to_recordset($8) AS r(revision text, "partnerId" text, currency text, reserved bigint, charged bigint,
    refunded bigint)
  JOIN applied USING (revision)
)
SELECT revision, (
  SELECT count(${addJobSql(DELIVER_TASK, "json_build_object('endpointId', endpoint_id)")})
  FROM (SELECT DISTINCT endpoint_id FROM announced) AS woken
) FROM applied`;
