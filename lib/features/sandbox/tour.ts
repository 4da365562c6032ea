import { z } from "zod";
import { may, type Permission } from "../../orders/roles";
import type { Context } from "../context";
import type { Handler } from "../feature";
import { controlOf } from "./happenings";
import { storefrontOf } from "./storefront";

/** The sandbox's guided path. Nothing is stored for it: each step is ticked by the records that doing it leaves. */

export interface TourStep {
  id: "break" | "settle" | "scan" | "close";
  isDone: boolean;
  mayDo: boolean;
}

/** Bounds the search in a sandbox that has had a load test. */
const NEWEST_ORDERS = 1000;

/** The sample orders are other partners'. */
async function hasMetFailure(context: Context): Promise<boolean> {
  const storefront = await storefrontOf(context);
  const rows = await context.db.prisma.$queryRaw<unknown[]>`
    SELECT 1 FROM (SELECT id FROM orders WHERE partner_id = ${storefront?.id ?? null} ORDER BY id DESC LIMIT ${NEWEST_ORDERS}) AS o
    JOIN calls ON order_id = o.id WHERE outcome IN ('unknown', 'unsent') LIMIT 1`;
  return rows.length > 0;
}

/**
 * A case counts if it closed while a person's action ran, and left its order with no other. So one that closed by
 * itself does not, nor one of the samples, which are dated before the sandbox was filled.
 */
async function hasSettledCase({ db }: Context): Promise<boolean> {
  const rows = await db.prisma.$queryRaw<unknown[]>`
    SELECT 1 FROM cases c JOIN idempotency_keys k ON k.order_id = c.order_id
    JOIN history h ON h.stream = c.order_id AND h.key_id = k.id
    WHERE c.closed_at >= (SELECT max(seeded_at) FROM installation) AND c.closed_at BETWEEN h.at AND k.finished_at
      AND h.kind = 'action' AND h.role IS NOT NULL
      AND NOT EXISTS (SELECT FROM cases WHERE order_id = c.order_id AND closed_at IS NULL)
    LIMIT 1`;
  return rows.length > 0;
}

async function hasScanned({ db }: Context): Promise<boolean> {
  return (await db.prisma.watchScan.count({ where: { kind: "asked", status: "complete" } })) > 0;
}

async function hasClosedMonth({ db }: Context): Promise<boolean> {
  return (await db.prisma.closedMonth.count()) > 0;
}

const STEPS: { id: TourStep["id"]; needs: Permission; happened(context: Context): Promise<boolean> }[] = [
  { id: "break", needs: "act", happened: hasMetFailure },
  { id: "settle", needs: "act", happened: hasSettledCase },
  { id: "scan", needs: "act", happened: hasScanned },
  { id: "close", needs: "keep_books", happened: hasClosedMonth },
];

export const tour: Handler<unknown, TourStep[]> = {
  permission: "read",
  input: z.unknown(),
  async handle(context, staff): Promise<TourStep[]> {
    controlOf(context);
    return Promise.all(
      STEPS.map(async ({ id, needs, happened }) => ({
        id,
        isDone: await happened(context),
        mayDo: may(staff.role, needs),
      })),
    );
  },
};
