import { loadOrders } from "../../engine/store/orders";
import type { Action, Instruction } from "../../orders/actions/index";
import { approvalTextOf } from "../../orders/actions/index";
import { DAY_MS } from "../../orders/durations";
import type { Order } from "../../orders/order";
import { may, type Staff } from "../../orders/roles";
import type { Database } from "../../platform/database/database";
import type { Approval } from "../../platform/database/generated/client";
import type { EngineContext } from "../context";
import { type Mask, maskFor } from "../masking/index";
import { namesOf } from "../staff/index";
import { fateOf, type WaitingApproval, waitingApprovals } from "./queries";

/** Long enough for whoever asked to be back from a weekend. */
const SHOW_UNMET_MS = 3 * DAY_MS;
const MOST_SHOWN = 20;

export interface ApprovalCard {
  id: string;
  action: Action;
  /** Everything that the approver is agreeing to. */
  text: string;
  requester: string;
  requestedAt: number;
  /** Why it was declined, or else why it was asked for. */
  reason: string | null;
  decliner: string | null;
  /** It was declined, or has lapsed. */
  isOver: boolean;
  /** Whether the reader may approve the request, withdraw it or only see it. */
  part: "approver" | "requester" | "onlooker";
}

function masked(instruction: Instruction, mask: Mask): Instruction {
  if (instruction.action === "modify") {
    const { holder, guests, remark } = instruction.changes;
    const changes = { ...instruction.changes, ...mask.value({ holder, guests, remark }) };
    return { ...instruction, changes, card: undefined };
  }
  if (!("supplierReference" in instruction)) return instruction;
  return { ...instruction, supplierReference: mask.identifier(instruction.supplierReference) };
}

/** Every request that waits, for a list that does not load their orders. */
export async function waitingRequests(db: Database, staff: Staff): Promise<WaitingApproval[]> {
  const mask = maskFor(staff, undefined);
  return (await waitingApprovals(db)).map((one) => ({ ...one, instruction: masked(one.instruction, mask) }));
}

/** Whether the order's latest request was declined or lapsed in the last few days, and nobody has acted since. */
function isUnmet(latest: Approval, order: Order, now: number): boolean {
  const since = Math.max(now - SHOW_UNMET_MS, order.progress.lastAction?.at ?? 0);
  return ["declined", "lapsed"].includes(fateOf(latest, order)) && +(latest.closedAt ?? latest.requestedAt) > since;
}

/** The requests that wait, and the latest one if it is unmet. */
export async function approvalCards(
  { db, engine }: EngineContext,
  order: Order,
  staff: Staff,
  mask: Mask,
): Promise<ApprovalCard[]> {
  const where = { orderId: order.id };
  const rows = await db.prisma.approval.findMany({ where, orderBy: { requestedAt: "desc" }, take: MOST_SHOWN });
  const isOpen = ({ version, closedAt }: Approval): boolean => version === order.version && !closedAt;
  const shown = rows.filter((row, index) => isOpen(row) || (index === 0 && isUnmet(row, order, engine.now())));
  if (shown.length === 0) return [];
  const nameOf = await namesOf(
    db,
    shown.flatMap(({ requesterId, declinerId }) => [requesterId, declinerId ?? requesterId]),
  );
  return Promise.all(
    shown.map(async (row): Promise<ApprovalCard> => {
      const { id, requesterId, requestedAt, declinerId } = row;
      const instruction = masked(row.instruction as Instruction, mask);
      const reason = await reasonForApproval(db, row, declinerId ? "declined" : "requested");
      return {
        id,
        action: instruction.action,
        text: approvalTextOf(instruction, order),
        requester: nameOf(requesterId),
        requestedAt: requestedAt.getTime(),
        reason: reason && mask.typed(reason),
        decliner: declinerId && nameOf(declinerId),
        isOver: !isOpen(row),
        part: !may(staff.role, "act") ? "onlooker" : staff.id === requesterId ? "requester" : "approver",
      };
    }),
  );
}

export interface UnmetRequest {
  id: string;
  orderId: string;
  reference: string;
  action: Action;
  requestedAt: number;
  /** Null if it lapsed. */
  decliner: string | null;
}

/**
 * The reader's own declined or lapsed requests. An order with no case is in no list, so they would not notice
 * otherwise.
 */
export async function unmetRequests({ db, engine }: EngineContext, staff: Staff): Promise<UnmetRequest[]> {
  const now = engine.now();
  const found = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM approvals a
    WHERE requester_id = ${staff.id} AND requested_at > ${new Date(now - 2 * SHOW_UNMET_MS)} AND approver_id IS NULL
      AND coalesce(decliner_id <> requester_id, version <> (SELECT version FROM orders WHERE id = order_id))
      AND NOT EXISTS (SELECT FROM approvals WHERE order_id = a.order_id AND requested_at > a.requested_at)
    ORDER BY requested_at DESC LIMIT ${MOST_SHOWN}`;
  if (found.length === 0) return [];
  const where = { id: { in: found.map(({ id }) => id) } };
  const rows = await db.prisma.approval.findMany({ where, orderBy: { requestedAt: "desc" } });
  const [orders, nameOf] = await Promise.all([
    loadOrders(
      db,
      rows.map(({ orderId }) => orderId),
    ),
    namesOf(
      db,
      rows.flatMap(({ declinerId }) => declinerId ?? []),
    ),
  ]);
  return rows.flatMap((row) => {
    const { id, orderId, instruction, requestedAt, declinerId } = row;
    const order = orders.get(orderId);
    if (!order || !isUnmet(row, order, now)) return [];
    const { action } = instruction as Instruction;
    return {
      id,
      orderId,
      reference: order.reference,
      action,
      requestedAt: +requestedAt,
      decliner: declinerId && nameOf(declinerId),
    };
  });
}

/** The reason that was given for asking, or for declining. */
async function reasonForApproval(
  { prisma }: Database,
  { orderId, id }: { orderId: string; id: string },
  step: "requested" | "declined",
): Promise<string | null> {
  const where = { stream: orderId, kind: `approval_${step}`, facts: { contains: `"${id}"` } };
  return (await prisma.historyEntry.findFirst({ where, select: { text: true } }))?.text ?? null;
}
