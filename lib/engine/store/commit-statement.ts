import { type Columns, packColumns, type RowOf, textArraySql, unpackColumnsSql } from "../../platform/database/columns";
import { addJobSql, DELIVER_TASK } from "../../platform/database/jobs";
import { insertJournalsSql, JOURNAL_COLUMNS } from "./journals";
import { tallyCasesSql } from "./tallies";

/**
 * What a commit writes to each table. Every row names the revision of the order write that it belongs to. Updates list
 * their ids as well as joining on them, which rules out any plan that reads a whole index.
 */

interface Part<Of extends Columns = Columns> {
  /** PostgreSQL prepares every table that a statement names each time it runs, so a group with no rows is left out. */
  group: "placing" | "stepping" | "leaving" | "updating" | "recording" | "posting" | "resting" | "reserving" | "rare";
  columns: Of & { revision: "text" };
  /** Reads the rows from `r`. */
  sql(r: string): string;
}

const part = <const Of extends Columns>(
  group: Part["group"],
  columns: Of,
  sql: Part["sql"],
): Part<Of & { revision: "text" }> => ({ group, columns: { revision: "text", ...columns }, sql });

/** What any step can change. */
const STEP = {
  id: "text",
  state: "text",
  version: "int8",
  owner: "text",
  dueAt: "timestamptz",
  changedAt: "timestamptz",
  supplierReference: "text",
  paymentId: "text",
  held: "bool",
  progress: "json",
  historySeq: "int8",
  historyHash: "text",
} as const;

const STEP_COLUMNS = `revision, id, state, version, owner, due_at, changed_at, supplier_reference, payment_id, held,
  progress, history_seq, head_hash`;
const STEP_VALUES = ["revision", ...Object.keys(STEP)].map((name) => `r."${name}"`).join(", ");

const FIXED = {
  partnerId: "text",
  reference: "text",
  keyId: "text",
  createdAt: "timestamptz",
  supplier: "text",
  clientReference: "text",
  amount: "int8",
  currency: "text",
  terms: "json",
  metadata: "json",
} as const;

const FIXED_COLUMNS =
  "partner_id, reference, key_id, created_at, supplier, client_reference, amount, currency, terms, metadata";

const IS_EXPECTED = "o.id = ANY (ARRAY(SELECT id FROM input)) AND o.id = r.id AND o.revision = r.expected";

/** The amount, currency, terms and metadata. A write gives the last two only if it changes them. */
const TERMS = `coalesce((r.terms #>> '{price,amount}')::bigint, o.amount),
  coalesce(r.terms #>> '{price,currency}', o.currency), coalesce(r.terms, o.terms), coalesce(r.metadata, o.metadata)`;

/** A write is in exactly one of these. `under-way.ts` says why an order's row is in one of two tables. */
const FENCED = {
  started: part(
    "placing",
    { ...STEP, ...FIXED },
    (r) => `
    INSERT INTO orders_under_way (${STEP_COLUMNS}, ${FIXED_COLUMNS}) SELECT * FROM ${r}
    WHERE NOT EXISTS (SELECT FROM ONLY orders WHERE reference = r.reference OFFSET 0)
    ON CONFLICT DO NOTHING RETURNING revision`,
  ),
  stepped: part(
    "stepping",
    { ...STEP, expected: "text" },
    (r) => `
    WITH input AS (SELECT * FROM ${r})
    UPDATE orders_under_way o SET (${STEP_COLUMNS}) = (${STEP_VALUES}) FROM input r WHERE ${IS_EXPECTED}
    RETURNING o.revision`,
  ),
  moved: part(
    "leaving",
    { ...STEP, expected: "text", terms: "json", metadata: "json" },
    (r) => `
    WITH input AS (SELECT * FROM ${r})
    DELETE FROM orders_under_way o USING input r WHERE ${IS_EXPECTED}
    RETURNING ${STEP_VALUES}, partner_id, reference, key_id, created_at, supplier, client_reference, ${TERMS}`,
  ),
  created: part(
    "rare",
    { ...STEP, ...FIXED },
    (r) => `
    INSERT INTO orders (${STEP_COLUMNS}, ${FIXED_COLUMNS}) SELECT * FROM ${r} ON CONFLICT DO NOTHING RETURNING revision`,
  ),
  updated: part(
    "updating",
    { ...STEP, expected: "text", terms: "json", metadata: "json" },
    (r) => `
    WITH input AS (SELECT * FROM ${r})
    UPDATE ONLY orders o SET (${STEP_COLUMNS}, amount, currency, terms, metadata) = (${STEP_VALUES}, ${TERMS})
    FROM input r WHERE ${IS_EXPECTED} RETURNING o.revision`,
  ),
  postponed: part(
    "rare",
    { id: "text", dueAt: "timestamptz", expected: "text" },
    (r) => `
    WITH input AS (SELECT * FROM ${r})
    UPDATE orders o SET revision = r.revision, owner = NULL, due_at = r."dueAt"
    FROM input r WHERE ${IS_EXPECTED} RETURNING o.revision`,
  ),
};

const DEPENDENT = {
  searchable: part(
    "placing",
    { orderId: "text", text: "text", phone: "text" },
    (r) => `
    INSERT INTO order_search (order_id, text, phone) SELECT "orderId", text, phone FROM ${r}
    ON CONFLICT (order_id) DO UPDATE SET text = excluded.text, phone = excluded.phone`,
  ),
  keyed: part(
    "placing",
    {
      id: "text",
      key: "text",
      scope: "text",
      route: "text",
      fingerprint: "text",
      request: "bytea",
      orderId: "text",
      status: "int8",
      body: "bytea",
      at: "timestamptz",
    },
    (r) => `
    INSERT INTO idempotency_keys (id, key, scope, route, fingerprint, request, order_id, status, response, created_at,
      finished_at)
    SELECT id, key, scope, route, fingerprint, request, "orderId", status, body, at,
      CASE WHEN status IS NOT NULL THEN at END
    FROM ${r}`,
  ),
  journalled: part(
    "recording",
    {
      orderId: "text",
      seq: "int8",
      late: "bool",
      step: "text",
      provider: "text",
      key: "text",
      sentAt: "timestamptz",
      endedAt: "timestamptz",
      outcome: "text",
      request: "bytea",
      answer: "bytea",
      salt: "text",
    },
    (r) => `
    INSERT INTO calls (order_id, seq, late, step, provider, key, sent_at, ended_at, outcome, request, answer, salt)
    SELECT "orderId", seq, late, step, provider, key, "sentAt", "endedAt", outcome, request, answer, salt FROM ${r}
    ON CONFLICT DO NOTHING`,
  ),
  recorded: part(
    "recording",
    {
      stream: "text",
      seq: "int8",
      at: "timestamptz",
      kind: "text",
      fromState: "text",
      toState: "text",
      actor: "text",
      role: "text",
      keyId: "text",
      facts: "text",
      text: "text",
      salt: "text",
      textDigest: "text",
      hash: "text",
      routine: "bool",
    },
    (r) => `
    INSERT INTO history (stream, seq, at, kind, from_state, to_state, actor, role, key_id, facts, text, salt,
      text_digest, hash, routine)
    SELECT stream, seq, at, kind, "fromState", "toState", actor, role, "keyId", facts, text, salt, "textDigest", hash,
      routine
    FROM ${r}`,
  ),
  tallied: part(
    "resting",
    { hour: "timestamptz", state: "text", holdCurrency: "text", orders: "int8", holdAmount: "int8" },
    (r) => `
    INSERT INTO tallies (hour, state, hold_currency, orders, hold_amount)
    SELECT hour, state, "holdCurrency", sum(orders), sum("holdAmount") FROM ${r} GROUP BY 1, 2, 3`,
  ),
  replied: part(
    "resting",
    { keyId: "text", status: "int8", body: "bytea", at: "timestamptz" },
    (r) => `
    WITH replies AS (SELECT * FROM ${r})
    UPDATE idempotency_keys k SET status = r.status, response = r.body, finished_at = r.at
    FROM replies r WHERE k.id = ANY (ARRAY(SELECT "keyId" FROM replies)) AND k.id = r."keyId" AND k.status IS NULL`,
  ),
  announced: part(
    "resting",
    { id: "text", partnerId: "text", orderId: "text", type: "text", data: "json", at: "timestamptz" },
    (r) => `
    INSERT INTO webhook_deliveries (id, endpoint_id, partner_id, order_id, type, data, created_at, due_at)
    SELECT r.id || row_number() OVER (), e.id, e.partner_id, "orderId", type, data, at, now() FROM ${r}
    JOIN webhook_endpoints e ON e.partner_id = r."partnerId" AND e.status = 'enabled' AND r.type = ANY (e.events)
    RETURNING endpoint_id`,
  ),
  figured: part(
    "resting",
    {
      orderId: "text",
      supplier: "text",
      reference: "text",
      theirId: "text",
      status: "text",
      amount: "int8",
      currency: "text",
      quoted: "int8",
      extraFees: "int8",
      unquoted: "json",
      checkIn: "text",
      checkOut: "text",
      attested: "bool",
      atHotel: "bool",
      settled: "bool",
      madeAt: "timestamptz",
      changedAt: "timestamptz",
    },
    (r) => `
    INSERT INTO booking_figures (order_id, supplier, reference, their_id, status, amount, currency, quoted, extra_fees,
      unquoted, check_in, check_out, attested, at_hotel, settled, made_at, changed_at)
    SELECT "orderId", supplier, reference, "theirId", status, amount, currency, quoted, "extraFees",
      ${textArraySql("unquoted")}, "checkIn", "checkOut", attested, "atHotel", settled, "madeAt", "changedAt"
    FROM ${r}
    ON CONFLICT (order_id) DO UPDATE SET (their_id, status, amount, currency, quoted, extra_fees, unquoted, check_in,
      check_out, attested, settled, changed_at) = (excluded.their_id, excluded.status, excluded.amount,
      excluded.currency, excluded.quoted, excluded.extra_fees, excluded.unquoted, excluded.check_in, excluded.check_out,
      excluded.attested, excluded.settled, excluded.changed_at)`,
  ),
  staleFigures: part(
    "rare",
    { orderId: "text" },
    (r) => `DELETE FROM booking_figures WHERE order_id = ANY (ARRAY(SELECT "orderId" FROM ${r}))`,
  ),
  unusual: part(
    "rare",
    { orderId: "text", state: "text", held: "bool", partnerId: "text", text: "text" },
    (r) => `
    INSERT INTO unusual_search (order_id, state, held, partner_id, text)
    SELECT "orderId", state, held, "partnerId", text FROM ${r}
    ON CONFLICT (order_id) DO UPDATE SET state = excluded.state, held = excluded.held, text = excluded.text`,
  ),
  usualAgain: part(
    "rare",
    { orderId: "text" },
    (r) => `DELETE FROM unusual_search WHERE order_id = ANY (ARRAY(SELECT "orderId" FROM ${r}))`,
  ),
  queued: part(
    "rare",
    {
      id: "text",
      orderId: "text",
      cause: "text",
      provider: "text",
      needsPerson: "bool",
      amount: "int8",
      currency: "text",
      deadline: "timestamptz",
      deadlineKind: "text",
      openedAt: "timestamptz",
      closedAt: "timestamptz",
      shadowed: "bool",
      holdCurrency: "text",
      holdAmount: "int8",
      text: "text",
      follows: "json",
    },
    (r) => `
    INSERT INTO cases (id, order_id, cause, provider, needs_person, amount, currency, deadline, deadline_kind,
      opened_at, closed_at, shadowed, hold_currency, hold_amount, text, owner_id, owned_at)
    SELECT id, "orderId", cause, provider, "needsPerson", amount, currency, deadline, "deadlineKind", "openedAt",
      "closedAt", shadowed, "holdCurrency", "holdAmount", text, owner_id, owned_at
    FROM ${r} LEFT JOIN LATERAL (
      SELECT owner_id, owned_at FROM cases WHERE id = ANY (${textArraySql("follows")})
      ORDER BY owner_id IS NULL, id <> follows ->> 0 LIMIT 1
    ) AS followed ON true
    ON CONFLICT (id) DO UPDATE SET (provider, needs_person, amount, currency, deadline, deadline_kind, closed_at,
      shadowed, hold_currency, hold_amount, text) = (excluded.provider, excluded.needs_person, excluded.amount,
      excluded.currency, excluded.deadline, excluded.deadline_kind, excluded.closed_at, excluded.shadowed,
      excluded.hold_currency, excluded.hold_amount, excluded.text),
      snoozed_until = CASE WHEN excluded.deadline <= cases.snoozed_until
        AND excluded.deadline IS DISTINCT FROM cases.deadline THEN NULL ELSE cases.snoozed_until END
    RETURNING *`,
  ),
  paid: part(
    "rare",
    { reference: "text", orderId: "text", paymentId: "text", at: "timestamptz" },
    (r) => `
    INSERT INTO further_payments (reference, order_id, payment_id, made_at)
    SELECT reference, "orderId", "paymentId", at FROM ${r}
    ON CONFLICT (reference) DO UPDATE SET payment_id = excluded.payment_id`,
  ),
  entered: part("posting", JOURNAL_COLUMNS, insertJournalsSql),
  reserved: part(
    "reserving",
    { orderId: "text", partnerId: "text", currency: "text", amount: "int8" },
    (r) => `
    INSERT INTO reservations (order_id, partner_id, currency, amount)
    SELECT "orderId", "partnerId", currency, amount FROM ${r} ON CONFLICT (order_id) DO UPDATE SET amount = excluded.amount`,
  ),
  unreserved: part(
    "reserving",
    { orderId: "text" },
    (r) => `DELETE FROM reservations WHERE order_id = ANY (ARRAY(SELECT "orderId" FROM ${r}))`,
  ),
};

type Parts = typeof FENCED & typeof DEPENDENT;
type Name = keyof Parts;
export type Row<Of extends Name> = RowOf<Parts[Of]["columns"]>;
export type Rows = { [Of in Name]?: Row<Of>[] };

const PARTS: Record<Name, Part> = { ...FENCED, ...DEPENDENT };

/**
 * The statement that writes any number of changes at once. `applied` holds the revisions whose fence passed, and nothing
 * else is written.
 */

const NAMES = Object.keys(PARTS) as Name[];

const WAKE_DELIVERERS = `, (
  SELECT count(${addJobSql(DELIVER_TASK, "json_build_object('endpointId', endpoint_id)")})
  FROM (SELECT DISTINCT endpoint_id FROM announced) AS woken)`;

/** A statement does not see its own writes, so `cases` still has each row as it was. */
const TALLY_CASES = tallyCasesSql(`
  SELECT *, 1 AS sign FROM queued UNION ALL SELECT *, -1 FROM cases WHERE id = ANY (ARRAY(SELECT id FROM queued))`);

const INSERT_MOVED = `arrived AS (INSERT INTO orders (${STEP_COLUMNS}, ${FIXED_COLUMNS}) SELECT * FROM moved)`;

function statementFor(names: Name[]): string {
  let parameters = 0;
  function clause(name: Name, join = ""): string {
    const { columns, sql } = PARTS[name];
    const rows = unpackColumnsSql(columns, parameters + 1);
    parameters += Object.keys(columns).length;
    return `${name} AS (${sql(`${rows} AS r ${join}`)})`;
  }
  const fenced = names.filter((name) => name in FENCED);
  const clauses = [
    ...fenced.map((name) => clause(name)),
    `applied AS (${fenced.map((name) => `SELECT revision FROM ${name}`).join(" UNION ALL ")})`,
    ...names.filter((name) => !(name in FENCED)).map((name) => clause(name, "JOIN applied USING (revision)")),
    ...(names.includes("moved") ? [INSERT_MOVED] : []),
    ...(names.includes("queued") ? [TALLY_CASES] : []),
  ];
  return `WITH ${clauses.join(", ")} SELECT revision ${names.includes("announced") ? WAKE_DELIVERERS : ""} FROM applied`;
}

function rowsOf(name: Name, writes: Rows[]): Row<Name>[] {
  const rows: Row<Name>[] = [];
  for (const write of writes) {
    const own = write[name];
    if (own) for (const row of own) rows.push(row);
  }
  return rows;
}

const statements = new Map<string, string>();

export function commitQuery(writes: Rows[]): { name: string; text: string; values: Buffer[] } {
  const parts = NAMES.map((name) => ({ name, part: PARTS[name], rows: rowsOf(name, writes) }));
  const groups = new Set(parts.filter(({ rows }) => rows.length > 0).map(({ part }) => part.group));
  const included = parts.filter(({ part }) => groups.has(part.group));
  // PostgreSQL tells names apart by their first 63 characters, so each part gets one.
  const name = `commit ${parts.map(({ part }) => Number(groups.has(part.group))).join("")}`;
  const text = statements.get(name) ?? statementFor(included.map((one) => one.name));
  statements.set(name, text);
  const values: Buffer[] = [];
  for (const { part, rows } of included) values.push(...packColumns(part.columns, rows));
  return { name, text, values };
}
