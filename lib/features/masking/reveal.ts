import { upgradeTerms } from "../../engine/store/progress-upgrade";
import type { Order, Terms } from "../../orders/order";
import { may, type Staff } from "../../orders/roles";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import { type Mask, maskOf, NO_MASK } from "./masks";
import { hideLikelyDetails } from "./text-masks";

const REVEAL_MS = 10 * 60_000;

export function maskFor(staff: Staff, order: Pick<Order, "terms"> | undefined): Mask {
  return may(staff.role, "see_personal_data") ? NO_MASK : maskOf(order ? [order.terms] : []);
}

/** The mask for each of those orders, made when it is asked for. Nothing is read for someone who sees everything. */
export async function masksFor(
  db: Database,
  staff: Staff,
  orderIds: string[],
): Promise<(orderId: string | null) => Mask> {
  const orderless = maskFor(staff, undefined);
  if (!orderless.hides || orderIds.length === 0) return () => orderless;
  const query = Prisma.sql`SELECT id, terms::text FROM orders WHERE id = ANY(${orderIds})`;
  const stored = new Map((await rowsOf<{ id: string; terms: string }>(db, query)).map(({ id, terms }) => [id, terms]));
  return (orderId) => {
    const terms = orderId && stored.get(orderId);
    return terms ? maskFor(staff, { terms: upgradeTerms(JSON.parse(terms) as Terms) }) : orderless;
  };
}

/** A reason that was given in the books, about no order. */
export function maskTyped(staff: Staff, text: string): string {
  return may(staff.role, "see_personal_data") ? text : hideLikelyDetails(text);
}

/** For an order's own pages, where the logged reveal is itself what lifts the mask, for a while. */
export async function maskUnlessRevealed(db: Database, staff: Staff, order: Order | undefined): Promise<Mask> {
  const mask = maskFor(staff, order);
  if (!order || !mask.hides || !may(staff.role, "reveal")) return mask;
  return (await hasRevealed(db, order.id, staff.id, new Date(Date.now() - REVEAL_MS))) ? NO_MASK : mask;
}

export type Privacy = "clear" | "masked" | "revealable";

export function privacyOf(staff: Staff, mask: Mask): Privacy {
  if (!mask.hides) return "clear";
  return may(staff.role, "reveal") ? "revealable" : "masked";
}

async function hasRevealed({ prisma }: Database, orderId: string, userId: string, since: Date): Promise<boolean> {
  const where = { stream: orderId, kind: "reveal", actor: userId, at: { gt: since } };
  return (await prisma.historyEntry.findFirst({ where, select: { seq: true } })) !== null;
}
