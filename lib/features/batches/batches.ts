import { appendSystemEntry } from "../../engine/store/history";
import { loadOrders } from "../../engine/store/orders";
import type { Entry } from "../../orders/change";
import { newId } from "../../orders/ids";
import { upFrontOf } from "../../orders/payments/payments";
import type { Staff } from "../../orders/roles";
import { verdict } from "../../orders/verdict";
import type { Batch } from "../../platform/database/generated/client";
import type { EngineContext } from "../context";
import { type Form, keyedForm, refuse, type Transaction, transactOnce } from "../keyed-forms";
import { type CaseFilter, matching, queueOrder } from "../queue/index";
import { groupOf } from "./items";
import { type BatchPhase, DEFAULT_BATCH_RATE, type PlanGroup } from "./shared";

/** What people do to batches. Each is one transaction, which also queues the job that carries it out. */

export const BATCH_TASK = "run_batch";

export interface BatchId {
  id: string;
}

export async function lockBatch(transaction: Transaction, id: string): Promise<Batch> {
  await transaction.$executeRaw`SELECT FROM batches WHERE id = ${id} FOR UPDATE`;
  return (await transaction.batch.findUnique({ where: { id } })) ?? refuse("There is no such batch.");
}

async function record(transaction: Transaction, id: string, entry: Omit<Entry, "at">): Promise<BatchId> {
  await transaction.$executeRaw`
    SELECT FROM graphile_worker.add_job(${BATCH_TASK}, ${JSON.stringify({ id })}::json, job_key := ${id})`;
  await appendSystemEntry(transaction, { ...entry, facts: { batch: id, ...entry.facts } });
  return { id };
}

function newBatch(staff: Staff, now: number): Pick<Batch, "id" | "actorId" | "createdAt" | "nextAt"> {
  return { id: newId("bat", now), actorId: staff.id, createdAt: new Date(now), nextAt: new Date(now) };
}

/** Freezes the orders that match now, and starts asking the providers about each. */
export function checkAll(
  { engine }: EngineContext,
  staff: Staff,
  form: Form & { perSecond: number },
  { title, filter }: { title: string; filter: CaseFilter },
): Promise<BatchId> {
  return transactOnce(engine, keyedForm(staff, "POST /batches", form), async (transaction) => {
    const data = { ...newBatch(staff, engine.now()), title, phase: "checking", perSecond: form.perSecond };
    const { id } = await transaction.batch.create({ data });
    const orders = await transaction.$executeRaw`
      INSERT INTO batch_items (batch_id, order_id, position, status, amount, currency)
      SELECT DISTINCT ON (order_id) ${id}, order_id, position, 'waiting', amount, currency
      FROM (
        SELECT *, row_number() OVER (ORDER BY ${queueOrder()}) AS position FROM cases WHERE ${matching(filter)}
      ) AS ranked
      ORDER BY order_id, position`;
    if (orders === 0) refuse("No open case matches any more, so there is nothing to check.");
    // Somebody who picked orders is told of each one.
    if (filter.orderIds)
      await transaction.$executeRaw`
        INSERT INTO batch_items (batch_id, order_id, position, status, message, amount, currency)
        SELECT ${id}, id, row_number() OVER (ORDER BY id) + (SELECT max(position) FROM batch_items WHERE batch_id = ${id}),
          'skipped', 'It had no open case any more.', amount, currency
        FROM orders WHERE id = ANY(${filter.orderIds}) ON CONFLICT DO NOTHING`;
    return record(transaction, id, { kind: "batch_checked", actor: staff, facts: { orders } });
  });
}

export interface CaptureForm extends Form {
  reason: string;
  /** As they were on the person's screen, most urgent first. */
  orders: { id: string; version: number }[];
}

/** For orders that are known to be booked, which need no round of checks before the preview. */
export async function captureBooked({ db, engine }: EngineContext, staff: Staff, form: CaptureForm): Promise<BatchId> {
  const { reason, orders: seen } = form;
  const orders = await loadOrders(
    db,
    seen.map(({ id }) => id),
  );
  const batch = { ...newBatch(staff, engine.now()), reason, perSecond: DEFAULT_BATCH_RATE };
  const items = seen.map(({ id, version }, position) => {
    const order = orders.get(id) ?? refuse("One of these orders does not exist.");
    const context = engine.contextOf(order);
    const outcome =
      order.version === version && groupOf(order, context) === "capture"
        ? { status: "waiting" }
        : { status: "skipped", message: `It is not as it was shown. ${verdict(order, context)}` };
    const item = { batchId: batch.id, orderId: id, position, group: "capture", seenVersion: version };
    return { ...item, ...upFrontOf(order.terms), ...outcome };
  });
  return transactOnce(engine, keyedForm(staff, "POST /batches/capture", form), async (transaction) => {
    await transaction.batch.create({ data: { ...batch, title: "Capture booked orders", phase: "running" } });
    const { count } = await transaction.batchItem.createMany({ data: items, skipDuplicates: true });
    const facts = { orders: count, groups: "capture" };
    return record(transaction, batch.id, { kind: "batch_run", actor: staff, facts });
  });
}

export interface PlanForm extends Form, BatchId {
  /** Including `absent` accepts that those orders' first attempts booked nothing. */
  groups: PlanGroup[];
  reason: string;
  perSecond: number;
}

export function runPlan({ engine }: EngineContext, staff: Staff, form: PlanForm): Promise<BatchId> {
  const { id, groups, reason, perSecond } = form;
  return transactOnce(engine, keyedForm(staff, "POST /batches/run", form), async (transaction) => {
    const { phase } = await lockBatch(transaction, id);
    if (phase === "checking") refuse("The checks are not finished, so there is no plan yet.");
    if (phase !== "preview") refuse("This plan has already been run or ended, so nothing more was done.");
    const where = { batchId: id, status: "previewed" };
    const { count } = await transaction.batchItem.updateMany({
      where: { ...where, group: { in: groups } },
      data: { status: "waiting", message: null },
    });
    if (count === 0) refuse("Tick at least one group that has orders.");
    await transaction.batchItem.updateMany({ where, data: { status: "left" } });
    await transaction.batch.update({ where: { id }, data: { phase: "running", actorId: staff.id, reason, perSecond } });
    const facts = { orders: count, groups: groups.join(" "), perSecond };
    return record(transaction, id, { kind: "batch_run", actor: staff, facts });
  });
}

export interface SteerForm extends Form, BatchId {
  command: "stop" | "resume" | "end";
}

const STEERED = { stop: "batch_stopped", resume: "batch_resumed", end: "batch_ended" } as const;

/** Orders that are already under way finish, whatever the command. */
export function steer({ engine }: EngineContext, staff: Staff, form: SteerForm): Promise<BatchId> {
  const { id, command } = form;
  return transactOnce(engine, keyedForm(staff, "POST /batches/steer", form), async (transaction) => {
    const batch = await lockBatch(transaction, id);
    const phase = batch.phase as BatchPhase;
    if (phase === "done" || (phase === "preview" && command !== "end")) refuse("This batch is not running any more.");
    if (command === "end") {
      const unsent = { batchId: id, status: { in: ["waiting", "previewed"] } };
      await transaction.batchItem.updateMany({ where: unsent, data: { status: "left" } });
    }
    const data = {
      stop: { stoppedAt: new Date(engine.now()) },
      resume: { stoppedAt: null, actorId: staff.id },
      end: { stoppedAt: null, phase: "running" },
    }[command];
    await transaction.batch.update({ where: { id }, data });
    return record(transaction, id, { kind: STEERED[command], actor: staff });
  });
}
