import { z } from "zod";
import { loadOrders } from "../../engine/store/orders";
import { HOUR_MS } from "../../orders/durations";
import { may, ROLES, type Role, type Staff } from "../../orders/roles";
import { id, listInput, requiredText } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { type Page, toPage } from "../../platform/database/paging";
import { type WaitingApproval, waitingRequests } from "../approvals/index";
import { type BatchSummary, findBatches, UNFINISHED } from "../batches/index";
import type { EngineContext } from "../context";
import { defineAction, type Handler } from "../feature";
import { type Form, keyedForm, refuse, transactOnce } from "../keyed-forms";
import { maskFor } from "../masking/index";
import { countWorkers } from "../orders/index";
import { named, namesOf } from "../staff/index";
import { type SupplierState, supplierStates } from "./pauses";
import { FOR_OPERATIONS, queueOrder } from "./queries";
import { type CaseRow, caseRows } from "./rows";
import { PARTIES, type Party } from "./shared";

/** Each order's history records the move, which bounds how many one form can make. */
const MOST_HANDED_OVER = 1000;

const NOBODY = "nobody";

interface HandoverForm extends Form {
  /** The ids of the owners, and `NOBODY` for cases that need a person and have none. */
  from: string[];
  to: string;
  /** A case that somebody took after the page was read stays with them. */
  seenAt: number;
}

interface Move {
  orderId: string;
  from: string | null;
}

/** Gives the number of orders that moved. Sending the form again completes history entries that a crash cut off. */
async function handOver({ engine }: EngineContext, staff: Staff, form: HandoverForm): Promise<number> {
  const { from, to, seenAt } = form;
  const moves = await transactOnce(engine, keyedForm(staff, "POST /handover", form), async (transaction) => {
    const heir = await transaction.user.findUnique({ where: { id: to } });
    if (!heir || heir.disabledAt || !may(heir.role as Role, "act"))
      refuse("Give them to somebody who can act on cases.");
    const unowned = from.includes(NOBODY)
      ? Prisma.sql`OR (owner_id IS NULL AND needs_person AND ${FOR_OPERATIONS})`
      : Prisma.empty;
    return transaction.$queryRaw<Move[]>`
      WITH chosen AS (
        SELECT id, owner_id FROM cases
        WHERE closed_at IS NULL
          AND ((owner_id = ANY(${from}) AND owner_id <> ${to} AND owned_at <= ${new Date(seenAt)}) ${unowned})
        ORDER BY ${queueOrder()} LIMIT ${MOST_HANDED_OVER} FOR UPDATE
      ), moved AS (
        UPDATE cases SET owner_id = ${to}, owned_at = ${new Date(engine.now())} FROM chosen WHERE cases.id = chosen.id
        RETURNING order_id, chosen.owner_id
      )
      SELECT order_id AS "orderId", max(owner_id) AS "from" FROM moved GROUP BY order_id`;
  });
  await Promise.all(
    moves.map(({ orderId, from }) => {
      const entry = { kind: "handed_over", actor: staff, facts: { to, ...(from && { from }) } };
      return engine.tellOnce(
        orderId,
        { type: "remark", entry },
        keyedForm(staff, `POST /orders/${orderId}/handover`, form),
      );
    }),
  );
  return moves.length;
}

async function countTurnover({ prisma }: Database, since: Date): Promise<{ opened: number; closed: number }> {
  const [opened, closed] = await Promise.all([
    prisma.case.count({ where: { openedAt: { gte: since } } }),
    prisma.case.count({ where: { closedAt: { gte: since } } }),
  ]);
  return { opened, closed };
}

interface Holding {
  ownerId: string | null;
  waitingFor: Party | null;
  cases: number;
}

/** A case that is still being checked, and that nobody has taken, is nobody's to hand over. */
export function countHoldings({ prisma }: Database): Promise<Holding[]> {
  return prisma.$queryRaw`
    WITH taken AS (
      SELECT owner_id, waiting_for, needs_person, count(*) AS cases, count(*) FILTER (WHERE ${FOR_OPERATIONS}) AS tallied
      FROM cases
      WHERE closed_at IS NULL AND (owner_id IS NOT NULL OR waiting_for IS NOT NULL) GROUP BY 1, 2, 3
    )
    SELECT owner_id AS "ownerId", waiting_for AS "waitingFor", sum(cases)::int AS cases FROM (
      SELECT owner_id, waiting_for, needs_person, cases FROM taken
      UNION ALL SELECT NULL, NULL, needs_person, -tallied FROM taken
      UNION ALL SELECT NULL, NULL, needs_person, cases FROM case_tallies WHERE ${FOR_OPERATIONS}
    ) AS parts
    WHERE needs_person OR owner_id IS NOT NULL GROUP BY 1, 2 HAVING sum(cases) > 0 ORDER BY cases DESC`;
}

interface LastNote {
  orderId: string;
  actor: string;
  text: string;
}

/** The latest thing that a person wrote on each order. */
function lastNotes({ prisma }: Database, orderIds: string[]): Promise<LastNote[]> {
  return prisma.$queryRaw`
    SELECT wanted.id AS "orderId", actor, text FROM (SELECT DISTINCT unnest(${orderIds}::text[]) AS id) AS wanted, LATERAL (
      SELECT actor, text FROM history WHERE stream = wanted.id AND text IS NOT NULL AND actor <> 'system'
        AND kind NOT IN ('refusal', 'override', 'notice', 'transition')
      ORDER BY seq DESC LIMIT 1
    ) AS last`;
}

const MOST_PEOPLE = 500;

export interface HandoverRow extends CaseRow {
  note: { by: string; text: string } | null;
}

interface Person {
  id: string;
  name: string;
}

export interface Handover extends Page<HandoverRow> {
  seenAt: number;
  hours: number;
  opened: number;
  closed: number;
  owners: (Person & { cases: number })[];
  waiting: { party: Party; cases: number }[];
  approvals: WaitingApproval[];
  batches: BatchSummary[];
  suppliers: SupplierState[];
  workers: number;
  me: string;
  /** Who can be given cases. Empty for a reader who cannot hand any over. */
  colleagues: Person[];
}

async function withNotes(db: Database, staff: Staff, rows: CaseRow[]): Promise<HandoverRow[]> {
  const notes = await lastNotes(
    db,
    rows.map(({ order }) => order.id),
  );
  const [orders, nameOf] = await Promise.all([
    loadOrders(
      db,
      notes.map(({ orderId }) => orderId),
    ),
    namesOf(
      db,
      notes.map(({ actor }) => actor),
    ),
  ]);
  return rows.map((row) => {
    const note = notes.find(({ orderId }) => orderId === row.order.id);
    const mask = maskFor(staff, orders.get(row.order.id));
    return { ...row, note: note ? { by: nameOf(note.actor), text: mask.typed(note.text) } : null };
  });
}

function casesIn(holdings: Holding[], counts: (holding: Holding) => boolean): number {
  return holdings.filter(counts).reduce((sum, { cases }) => sum + cases, 0);
}

async function ownersOf(db: Database, holdings: Holding[]): Promise<Handover["owners"]> {
  const ids = [...new Set(holdings.map(({ ownerId }) => ownerId ?? NOBODY))];
  const nameOf = await namesOf(db, ids);
  return ids.map((id) => ({
    id,
    name: id === NOBODY ? "Nobody" : nameOf(id),
    cases: casesIn(holdings, ({ ownerId }) => (ownerId ?? NOBODY) === id),
  }));
}

async function colleaguesOf(db: Database): Promise<Person[]> {
  const users = await db.prisma.user.findMany({
    where: { disabledAt: null, role: { in: ROLES.filter((role) => may(role, "act")) } },
    select: { id: true },
    orderBy: { name: "asc" },
    take: MOST_PEOPLE,
  });
  return named(db, users);
}

const input = listInput.omit({ q: true }).extend({ hours: z.coerce.number().int().min(1).max(168).default(8) });

export const handover: Handler<z.output<typeof input>, Handover> = {
  permission: "read",
  input,
  async handle(context, staff, { hours, ...cursor }): Promise<Handover> {
    const { db, engine } = context;
    const now = engine.now();
    const [rows, turnover, holdings, approvals, batches, suppliers, workers, colleagues] = await Promise.all([
      caseRows(context, staff, { ...cursor, tab: "all", userId: staff.id, now }),
      countTurnover(db, new Date(now - hours * HOUR_MS)),
      countHoldings(db),
      waitingRequests(db, staff),
      findBatches(db, UNFINISHED),
      supplierStates(context),
      countWorkers(db),
      may(staff.role, "act") ? colleaguesOf(db) : [],
    ]);
    const waiting = PARTIES.map((party) => ({ party, cases: casesIn(holdings, (one) => one.waitingFor === party) }));
    return {
      ...toPage(await withNotes(db, staff, rows), cursor),
      ...turnover,
      ...{ hours, approvals, batches, suppliers, workers, colleagues, me: staff.id, seenAt: Math.ceil(now) },
      owners: await ownersOf(db, holdings),
      waiting: waiting.filter(({ cases }) => cases > 0),
    };
  },
};

export const handOverCases = defineAction({
  permission: "act",
  input: z.object({
    key: requiredText(255),
    from: z.array(id).min(1, "Tick whose cases to move").max(MOST_PEOPLE),
    to: id,
    seenAt: z.int().min(0).max(8e15),
  }),
  handle: handOver,
});
