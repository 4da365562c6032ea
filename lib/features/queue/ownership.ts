import { z } from "zod";
import { loadOrder } from "../../engine/store/orders";
import type { Entry } from "../../orders/change";
import { deadlinesOf } from "../../orders/decision/cases";
import type { Order } from "../../orders/order";
import { may, type Staff } from "../../orders/roles";
import { verdict } from "../../orders/verdict";
import { id, requiredText, text } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import type { Case } from "../../platform/database/generated/client";
import type { EngineContext } from "../context";
import { defineAction, type Handler } from "../feature";
import { type Form, keyedForm, refuse, type Transaction, transactOnce } from "../keyed-forms";
import { requireOrder } from "../orders/index";
import { namesOf } from "../staff/index";
import { findOpenCases } from "./queries";
import { PARTIES, type Party, WAKE_BEFORE_DEADLINE_MS } from "./shared";

/** Who looks after an order's open cases. An owner is a signal to colleagues, and keeps nobody from acting. */
interface Ownership {
  owner: { id: string; name: string } | null;
  waitingFor: Party | null;
  snoozedUntil: number | null;
}

export const AWAKE = { snoozedUntil: null, snoozedVersion: null };

/** Null if the order has no open case. */
async function ownershipOf({ db, engine }: EngineContext, orderId: string): Promise<Ownership | null> {
  const cases = await findOpenCases(db, { tab: "all", orderIds: [orderId], userId: "", now: engine.now() });
  if (cases.length === 0) return null;
  const id = cases.find(({ ownerId }) => ownerId)?.ownerId;
  return {
    owner: id ? { id, name: (await namesOf(db, [id]))(id) } : null,
    waitingFor: cases.find(({ waitingFor }) => waitingFor)?.waitingFor ?? null,
    snoozedUntil: cases.every(({ snoozedUntil }) => snoozedUntil) ? (cases[0]?.snoozedUntil ?? null) : null,
  };
}

/** Acting on an order claims its open cases, unless someone owns one already. The action is what history records. */
export async function claim({ prisma }: Database, orderId: string, staff: Staff): Promise<void> {
  await prisma.$executeRaw`
    UPDATE cases SET owner_id = ${staff.id}, owned_at = now()
    WHERE order_id = ${orderId} AND closed_at IS NULL AND owner_id IS NULL AND NOT EXISTS (
      SELECT FROM cases WHERE order_id = ${orderId} AND closed_at IS NULL AND owner_id <> ${staff.id})`;
}

type Change = { orderId: string } & Form;
type Remark = Pick<Entry, "kind" | "facts" | "text">;

/** `work` sees the open cases locked. Sending the form again completes a history entry that a crash cut off. */
async function change(
  { engine }: EngineContext,
  staff: Staff,
  form: Change,
  { verb, text }: { verb: string; text?: string },
  work: (transaction: Transaction, cases: Case[]) => Promise<Omit<Remark, "text">>,
): Promise<Remark["facts"]> {
  const { orderId } = form;
  const route = `POST /orders/${orderId}/${verb}`;
  const remark = await transactOnce(engine, keyedForm(staff, route, form), async (transaction) => {
    // The order first, as a commit takes them.
    await transaction.$executeRaw`SELECT FROM orders WHERE id = ${orderId} FOR SHARE`;
    await transaction.$executeRaw`SELECT FROM cases WHERE order_id = ${orderId} ORDER BY id FOR UPDATE`;
    const cases = await transaction.case.findMany({ where: { orderId, closedAt: null } });
    if (cases.length === 0) refuse("This order has no open case any more.");
    return work(transaction, cases);
  });
  const entry = { ...remark, text, actor: staff };
  await engine.tellOnce(orderId, { type: "remark", entry }, keyedForm(staff, `${route}/history`, form));
  return remark.facts;
}

function ownerOf(cases: Case[]): string | null {
  return cases.find(({ ownerId }) => ownerId)?.ownerId ?? null;
}

function among(cases: Case[]): { id: { in: string[] } } {
  return { id: { in: cases.map(({ id }) => id) } };
}

interface TakeOver extends Change {
  /** The owner on the person's screen. */
  seenOwnerId: string | null;
  note?: string;
}

export async function takeOver(context: EngineContext, staff: Staff, form: TakeOver): Promise<void> {
  await change(context, staff, form, { verb: "take", text: form.note }, async (transaction, cases) => {
    const from = ownerOf(cases);
    if (from && from !== staff.id) {
      const name = (await transaction.user.findUnique({ where: { id: from } }))?.name ?? "Someone else";
      if (from !== form.seenOwnerId) refuse(`${name} has just taken this case. Nothing was changed.`);
      if (!form.note) refuse(`Say in a note why you are taking this over from ${name}.`);
    }
    await transaction.case.updateMany({
      where: among(cases),
      data: { ownerId: staff.id, ownedAt: new Date(context.engine.now()) },
    });
    return from && from !== staff.id ? { kind: "taken_over", facts: { from } } : { kind: "claimed" };
  });
}

interface Snooze extends Change {
  minutes: number;
  reason: string;
  waitingFor?: Party;
  seenVersion: number;
}

/** The latest that a snooze of the order's cases may end. A deadline that has passed holds nothing back. */
function latestWake(order: Order, now: number): number | null {
  const deadlines = order.progress.cases.flatMap(({ cause }) => deadlinesOf(order, cause, now));
  const coming = deadlines.map(({ at }) => at).filter((at) => at > now);
  return coming.length > 0 ? Math.min(...coming) - WAKE_BEFORE_DEADLINE_MS : null;
}

/** True if a deadline will end it sooner than was asked. */
export async function snooze(context: EngineContext, staff: Staff, form: Snooze): Promise<boolean> {
  const { orderId, minutes, reason, waitingFor, seenVersion } = form;
  const order = await loadOrder(context.db, orderId);
  const facts = await change(context, staff, form, { verb: "snooze", text: reason }, async (transaction, cases) => {
    const { version } = await transaction.order.findUniqueOrThrow({
      where: { id: orderId },
      select: { version: true },
    });
    if (version !== seenVersion || version !== order?.version)
      refuse("The order has changed since you opened this, so it was not snoozed.");
    const now = context.engine.now();
    const until = Math.min(now + minutes * 60_000, latestWake(order, now) ?? Infinity);
    if (until <= now) refuse("A deadline is less than an hour away, so this cannot be snoozed.");
    const owned = ownerOf(cases) ? null : { ownerId: staff.id, ownedAt: new Date(context.engine.now()) };
    const data = { ...owned, snoozedUntil: new Date(until), snoozedVersion: version, waitingFor: waitingFor ?? null };
    await transaction.case.updateMany({ where: among(cases), data });
    const cut = until < now + minutes * 60_000 && { shortened: true };
    return {
      kind: "snoozed",
      facts: { until: data.snoozedUntil.toISOString(), ...(waitingFor && { waitingFor }), ...cut },
    };
  });
  return facts?.shortened === true;
}

/** Ends a snooze, and the wait for whoever it was for. */
async function wake(context: EngineContext, staff: Staff, form: Change): Promise<void> {
  await change(context, staff, form, { verb: "wake" }, async (transaction, cases) => {
    await transaction.case.updateMany({ where: among(cases), data: { ...AWAKE, waitingFor: null } });
    return { kind: "wait_ended" };
  });
}

const WEEK_MINUTES = 7 * 24 * 60;

export interface OwnershipView extends Ownership {
  mine: boolean;
  mayChange: boolean;
  version: number;
  verdict: string;
  latestWake: number | null;
}

export const ownership: Handler<{ id: string }, OwnershipView | null> = {
  permission: "read",
  input: z.object({ id }),
  async handle(context, staff, { id }): Promise<OwnershipView | null> {
    const [order, current] = await Promise.all([requireOrder(context.db, id), ownershipOf(context, id)]);
    return (
      current && {
        ...current,
        mine: current.owner?.id === staff.id,
        mayChange: may(staff.role, "act"),
        version: order.version,
        latestWake: latestWake(order, context.engine.now()),
        verdict: verdict(order, context.engine.contextOf(order)),
      }
    );
  },
};

const form = z.object({ orderId: id, key: requiredText(255) });

export const takeInput = form.extend({ seenOwnerId: id.nullable(), note: text(2000).optional() });

export const takeCase = defineAction({
  permission: "act",
  input: takeInput,
  handle: takeOver,
});

export const snoozeInput = form.extend({
  minutes: z.int().min(1).max(WEEK_MINUTES),
  reason: requiredText(2000),
  waitingFor: z.enum(PARTIES).optional(),
  seenVersion: z.int().nonnegative(),
});

export const snoozeCase = defineAction({
  permission: "act",
  input: snoozeInput,
  handle: snooze,
});

export const wakeCase = defineAction({ permission: "act", input: form, handle: wake });
