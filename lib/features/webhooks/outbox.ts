import { appendSystemEntry } from "../../engine/store/history";
import type { EventType } from "../../orders/event-types";
import type { EventData } from "../../orders/events";
import { ProblemError } from "../../orders/problems";
import type { Staff } from "../../orders/roles";
import { coalesce } from "../../platform/database/coalesce";
import type { Database } from "../../platform/database/database";
import type { Prisma } from "../../platform/database/generated/client";
import { addJob, addJobSql, DELIVER_TASK } from "../../platform/database/jobs";
import { stopEndpoint } from "./endpoints";
import { POST_TIMEOUT_MS } from "./post";
import type { Next } from "./schedule";
import type { Keyring } from "./secrets";

/** The rows are the truth. A job only says "look at this endpoint", so one that is late or repeated does no harm. */

/** An attempt with no recorded result by then is taken to have died with its process. */
const LEASE_MS = POST_TIMEOUT_MS + 5000;

export interface Claimed {
  id: string;
  type: EventType;
  data: EventData;
  createdAt: Date;
  started: number;
  resent: number;
  clientReference: string | null;
  idempotencyKey: string | null;
  endpoint: Keyring & { url: string };
}

export interface Attempt {
  at: number;
  tookMs: number;
  status: number | null;
  error?: string;
}

// Jobs run by the database's clock, which can be a moment ahead of this process's reading of it.
const CLAIM = `
  WITH clock AS (
    SELECT at, at + interval '${LEASE_MS} ms' AS lease_end FROM greatest(now(), $3::timestamptz) AS at
  ), endpoint AS (
    SELECT id, url, secret_version AS "secretVersion", retiring FROM webhook_endpoints, clock
    WHERE id = $1 AND status = 'enabled' AND (paused_until IS NULL OR paused_until <= at)
  ), due AS MATERIALIZED (
    SELECT id FROM webhook_deliveries
    WHERE endpoint_id = (SELECT id FROM endpoint) AND due_at <= (SELECT at FROM clock)
    ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED
  ), claimed AS (
    UPDATE webhook_deliveries d SET due_at = lease_end, started = started + 1 FROM due, clock WHERE d.id = due.id
    RETURNING d.*
  )
  SELECT id, type, data, created_at AS "createdAt", started, resent,
    (SELECT client_reference FROM orders WHERE orders.id = order_id) AS "clientReference",
    CASE WHEN type = '${"booking.recreated" satisfies EventType}' THEN (
      SELECT k.key FROM orders o JOIN idempotency_keys k ON k.id = o.key_id WHERE o.id = claimed.order_id
    ) END AS "idempotencyKey",
    (SELECT to_json(endpoint) FROM endpoint) AS endpoint,
    (SELECT ${addJobSql(DELIVER_TASK, "json_build_object('endpointId', $1::text)", "lease_end + interval '1 ms'", "$1")}
      FROM clock) AS "watchdog"
  FROM claimed ORDER BY id`;

/** A success always counts. A failure does not undo what a later attempt, a resend or a deletion has decided. */
const DECIDES = "r.status = 'delivered' OR (d.started = r.started AND d.status = 'pending')";

const recordSql = (whenLocked: "SKIP LOCKED" | ""): string => `
  WITH input AS (
    SELECT DISTINCT ON (id) *
    FROM json_to_recordset($1) AS r(position int, id text, started int, attempts jsonb, status text, "dueAt" float8)
  )
  UPDATE webhook_deliveries d
  SET attempts = CASE WHEN d.attempts @> r.attempts THEN d.attempts ELSE d.attempts || r.attempts END,
    status = CASE WHEN ${DECIDES} THEN r.status ELSE d.status END,
    due_at = CASE WHEN ${DECIDES} THEN to_timestamp(r."dueAt" / 1000) ELSE d.due_at END
  FROM input r
  WHERE d.id = r.id AND d.id = ANY (ARRAY(
    SELECT id FROM webhook_deliveries WHERE id = ANY (ARRAY(SELECT id FROM input)) FOR UPDATE ${whenLocked}
  ))
  RETURNING position`;

type Result = Pick<Claimed, "id" | "started"> & Pick<Next, "status" | "dueAt"> & { attempts: [Attempt] };

export type Recorder = (delivery: Claimed, attempt: Attempt, next: Next) => Promise<void>;

/** Takes up to `most` of the endpoint's due deliveries, and leaves a job that comes back for them after a crash. */
export async function claim({ pool }: Database, endpointId: string, most: number, now: number): Promise<Claimed[]> {
  const values = [endpointId, most, new Date(now)];
  return (await pool.query<Claimed>({ name: "claim-deliveries", text: CLAIM, values })).rows;
}

export function createRecorder(db: Database): Recorder {
  async function write(text: string, results: Result[]): Promise<boolean[]> {
    const input = results.map((result, position) => ({ ...result, position }));
    const { rows } = await db.pool.query<{ position: number }>(text, [JSON.stringify(input)]);
    const written = new Set(rows.map(({ position }) => position));
    return input.map(({ position }) => written.has(position));
  }
  // A statement that waited for one row while it held others could deadlock with an endpoint's deletion.
  const writeUnlessLocked = coalesce((results: Result[]) => write(recordSql("SKIP LOCKED"), results));
  return async (delivery, attempt, next) => {
    await followUp(db, delivery, attempt, next);
    const { id, started } = delivery;
    const result: Result = { id, started, attempts: [attempt], status: next.status, dueAt: next.dueAt };
    if (!(await writeUnlessLocked(result))) await write(recordSql(""), [result]);
  };
}

async function followUp(db: Database, delivery: Claimed, attempt: Attempt, next: Next): Promise<void> {
  const { dueAt, pausedUntil } = next;
  const endpointId = delivery.endpoint.id;
  // Before the row, so that a crash in between repeats the attempt and so comes here again.
  if (attempt.status === 410) {
    await db.prisma.$transaction((transaction) =>
      stopEndpoint(transaction, endpointId, "disabled", { type: "system" }),
    );
  } else if (pausedUntil) {
    // Another request's answer may have asked for longer.
    await db.prisma.$executeRaw`
      UPDATE webhook_endpoints SET paused_until = greatest(paused_until, ${new Date(pausedUntil)}) WHERE id = ${endpointId}`;
  }
  for (const at of new Set([dueAt, pausedUntil])) if (at) await addJob(db.prisma, DELIVER_TASK, { endpointId }, { at });
}

/** Sends it again at once, under the same id. */
export async function resend(transaction: Prisma.TransactionClient, actor: Staff, id: string): Promise<void> {
  const delivery = await transaction.webhookDelivery.findUnique({ where: { id } });
  if (!delivery) throw new ProblemError("not_found", "There is no such delivery.");
  const { endpointId, partnerId, orderId, type } = delivery;
  const where = { id: endpointId, status: "enabled" };
  if ((await transaction.webhookEndpoint.updateMany({ where, data: { pausedUntil: null } })).count === 0) {
    throw new ProblemError("invalid_request", "Its endpoint is disabled or deleted, so nothing was sent.");
  }
  // One that is already waiting to be started gets no attempt more, so there is none to count.
  await transaction.$executeRaw`
    UPDATE webhook_deliveries SET status = 'pending', due_at = created_at,
      resent = resent + (started > 0 AND due_at IS DISTINCT FROM created_at)::int
    WHERE id = ${id}`;
  await addJob(transaction, DELIVER_TASK, { endpointId });
  const facts = { partnerId, orderId, deliveryId: id, event: type };
  await appendSystemEntry(transaction, { kind: "webhook_resent", actor, facts });
}

/** Endpoints with something overdue. What was written while its endpoint was being stopped is failed here. */
export async function overdueEndpoints({ prisma }: Database, now: number): Promise<string[]> {
  await prisma.$executeRaw`
    UPDATE webhook_deliveries SET status = 'failed', due_at = NULL
    WHERE due_at IS NOT NULL AND endpoint_id IN (SELECT id FROM webhook_endpoints WHERE status <> 'enabled')`;
  const rows = await prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM webhook_endpoints e
    WHERE EXISTS (SELECT FROM webhook_deliveries WHERE endpoint_id = e.id AND due_at <= ${new Date(now)})`;
  return rows.map(({ id }) => id);
}
