import { z } from "zod";
import { appendSystemEntry } from "../../engine/store/history";
import { loadOrders } from "../../engine/store/orders";
import type { Stay } from "../../orders/calls";
import type { Money } from "../../orders/money";
import { may, type Staff } from "../../orders/roles";
import { orderKey, type ShopOrder } from "../../orders/watch/watch";
import { id, requiredText } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import { withoutLimits } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { PAGE_SIZE } from "../../platform/database/paging";
import { rowsOf } from "../../platform/database/query";
import { recordOnce } from "../casework/index";
import type { Context, EngineContext } from "../context";
import { defineAction, type Handler } from "../feature";
import { keyedForm, refuse, transactOnce } from "../keyed-forms";
import { maskFor } from "../masking/index";
import { markDueSql } from "./due";
import { adoptStrays, decideSuggestion, type RecordName, suggestLinks } from "./links";
import { matchOne } from "./match";
import type { Details } from "./records";

const { sql } = Prisma;

/** A record that belongs to no order, beside the one order of the shop's that it fits. */
export interface Suggestion {
  record: {
    provider: string;
    kind: "payment" | "booking";
    id: string;
    status: string;
    amount: Money;
    madeAt: number;
    stay: Stay | null;
  };
  order: { id: string; number: string | null; shop: ShopOrder };
}

/** A person's word on a suggestion, which still stands. */
export interface Decided {
  id: string;
  record: RecordName & { kind: Suggestion["record"]["kind"]; amount: Money };
  order: { id: string; number: string | null };
  isRight: boolean;
  at: number | null;
}

export interface Suggestions {
  /** The oldest, up to a page. */
  rows: Suggestion[];
  total: number;
  /** The latest, up to a page. */
  decided: Decided[];
  mayAct: boolean;
}

/** `q` is an order's number or a record's id. */
async function decidedLinks({ db }: Context, staff: Staff, q = ""): Promise<Decided[]> {
  const rows = await rowsOf<Decided["record"] & Pick<Decided, "isRight" | "at"> & { orderId: string }>(
    db,
    sql`
    SELECT r.provider, r.kind, r.id, json_build_object('amount', r.amount, 'currency', r.currency) AS amount,
      o.order_id AS "orderId", word.is_right AS "isRight", (
        SELECT (extract(epoch FROM max(at)) * 1000)::float8 FROM history
        WHERE stream = o.order_id AND kind IN ('link_accepted', 'link_rejected')) AS at
    FROM watched_records r, LATERAL (
      SELECT r.key, true AS is_right WHERE r.linked_by = 'suggestion' UNION ALL SELECT unnest(r.rejected_keys), false
    ) word JOIN watched_orders o ON o.key = word.key
    WHERE r.number IS NULL AND r.payment_id IS NULL AND (r.linked_by = 'suggestion' OR r.rejected_keys <> '{}')
      AND o.order_id IS NOT NULL AND (${q} = '' OR r.id = ${q} OR o.key = ${orderKey(q)})
    ORDER BY at DESC NULLS LAST, r.id LIMIT ${PAGE_SIZE}`,
  );
  const orders = await loadOrders(
    db,
    rows.map(({ orderId }) => orderId),
  );
  return rows.map(({ orderId, isRight, at, ...record }) => {
    const order = orders.get(orderId);
    const number = order?.watch?.number ? maskFor(staff, order).identifier(order.watch.number) : null;
    return { id: `${record.provider} ${record.id} ${orderId}`, record, order: { id: orderId, number }, isRight, at };
  });
}

const filter = z.object({ q: requiredText(255).optional() });

export const watchSuggestions: Handler<z.output<typeof filter>, Suggestions> = {
  permission: "read",
  input: filter,
  async handle(context, staff, { q }): Promise<Suggestions> {
    const { db } = context;
    const where = { suggestedKey: { not: null } };
    const [records, total] = await Promise.all([
      db.prisma.watchedRecord.findMany({ where, orderBy: [{ madeAt: "asc" }, { id: "asc" }], take: PAGE_SIZE }),
      db.prisma.watchedRecord.count({ where }),
    ]);
    const keys = await db.prisma.watchedOrder.findMany({
      where: { key: { in: records.flatMap(({ suggestedKey }) => suggestedKey ?? []) } },
      select: { key: true, orderId: true },
    });
    const orders = await loadOrders(
      db,
      keys.flatMap(({ orderId }) => orderId ?? []),
    );
    const rows = records.flatMap(({ provider, kind, id, status, amount, currency, madeAt, details, suggestedKey }) => {
      const order = orders.get(keys.find(({ key }) => key === suggestedKey)?.orderId ?? "");
      if (!order?.watch?.shop) return [];
      const { number, shop } = order.watch;
      const mask = maskFor(staff, order);
      return {
        record: {
          ...{ provider, kind: kind as Suggestion["record"]["kind"], id, status, madeAt: madeAt.getTime() },
          amount: { amount: Number(amount), currency },
          stay: (details as Details["booking"]).stay ?? null,
        },
        order: { id: order.id, number: number && mask.identifier(number), shop: mask.value(shop) },
      };
    });
    return { rows, total, decided: await decidedLinks(context, staff, q), mayAct: may(staff.role, "act") };
  },
};

const linkForm = z.object({
  key: requiredText(255),
  orderId: id,
  record: z.object({ provider: id, kind: z.enum(["payment", "booking"]), id }),
  /** For an undoing, the word that is taken back. */
  isRight: z.boolean(),
  reason: requiredText(2000),
});

interface LinkChange {
  kind: string;
  path: string;
  /** False if the link no longer stands as the person saw it. */
  apply: typeof decideSuggestion;
  refusal: string;
}

/** Gives the order's key. */
async function changeLink(
  { db, engine }: EngineContext,
  staff: Staff,
  form: z.output<typeof linkForm>,
  { kind, path, apply, refusal }: LinkChange,
): Promise<string> {
  const { key, orderId, record, isRight, reason } = form;
  const order = await db.prisma.watchedOrder.findFirst({ where: { orderId }, select: { key: true } });
  if (!order) throw new RequestError("not_found", "There is no such watched order.");
  const facts = { provider: record.provider, about: record.kind, recordId: record.id };
  const entry = { kind, actor: staff, facts };
  await transactOnce(engine, keyedForm(staff, `POST /watch/suggestions${path}`, form), async (transaction) => {
    if (!(await apply(transaction, record, order.key, isRight))) refuse(`Nothing was changed: ${refusal}.`);
    await appendSystemEntry(transaction, { ...entry, facts: { ...facts, orderId } });
    return null;
  });
  // The reason can name the guest, so it is kept with the order, where it can be erased.
  const remark = { type: "remark", entry: { ...entry, text: reason } } as const;
  await recordOnce(engine, { orderId, key, staff }, `links${path}`, { reason }, remark);
  return order.key;
}

export const decideLink = defineAction({
  permission: "act",
  input: linkForm,
  async handle(context, staff, form): Promise<null> {
    const key = await changeLink(context, staff, form, {
      kind: form.isRight ? "link_accepted" : "link_rejected",
      path: "",
      apply: decideSuggestion,
      refusal: "that link has been decided on, or is no longer suggested",
    });
    if (!form.isRight) await adoptStrays(context.db);
    await matchOne(context, key);
    return null;
  },
});

async function forgetDecision(
  client: Prisma.TransactionClient,
  { provider, kind, id }: RecordName,
  key: string,
  wasRight: boolean,
): Promise<boolean> {
  const [change, stands] = wasRight
    ? [sql`key = NULL, linked_by = NULL, number = NULL`, sql`key = ${key} AND linked_by = 'suggestion'`]
    : [sql`rejected_keys = array_remove(rejected_keys, ${key})`, sql`${key} = ANY(rejected_keys)`];
  const marked = await client.$executeRaw`
    WITH undone AS (
      UPDATE watched_records SET ${change} WHERE (id, provider, kind) = (${id}, ${provider}, ${kind}) AND ${stands} RETURNING key
    )
    ${markDueSql(sql`SELECT unnest(ARRAY[key, ${key}::text]) FROM undone`, "suspect")}`;
  return marked > 0;
}

/** The link is suggested again, if it is still the one clear match. */
export const undoLink = defineAction({
  permission: "act",
  input: linkForm,
  async handle(context, staff, form): Promise<null> {
    const key = await changeLink(context, staff, form, {
      kind: "link_undone",
      path: "/undo",
      apply: forgetDecision,
      refusal: "that decision no longer stands",
    });
    await withoutLimits(context.db, async (bulk) => {
      await suggestLinks(bulk);
      await adoptStrays(bulk);
    });
    await matchOne(context, key);
    return null;
  },
});
