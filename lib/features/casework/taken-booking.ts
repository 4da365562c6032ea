import type { Instruction } from "../../orders/actions/index";
import type { Order } from "../../orders/order";
import type { Database } from "../../platform/database/database";
import { type BookingClaim, Prisma } from "../../platform/database/generated/client";
import type { EngineContext } from "../context";
import { squeezed, storedSpellings } from "../search/index";

type Claim = Omit<BookingClaim, "claimedAt">;

/** A Confirm reaches its order moments after its claim. */
const CLAIM_LASTS_MS = 30_000;

export type OtherOrder = Pick<Order, "id" | "reference"> | null;

/** A number heard on the phone is typed in any letter case, and kept as it was typed. */
export async function otherOrderWith(db: Database, { id, terms }: Order, typed: string): Promise<OtherOrder> {
  const spellings = [typed, ...(await storedSpellings(db, "orders.supplier_reference", typed))];
  return db.prisma.order.findFirst({
    where: { supplier: terms.supplier, supplierReference: { in: spellings }, id: { not: id } },
    select: { id: true, reference: true },
  });
}

/** Why a Confirm would make two orders pay for one room. */
export async function bookingTaken(db: Database, order: Order, instruction: Instruction): Promise<string | null> {
  if (instruction.action !== "confirm") return null;
  const other = await otherOrderWith(db, order, instruction.supplierReference);
  return other && `${instruction.supplierReference} is already the booking of order ${other.reference}.`;
}

/** What one Confirm asks for: this number, for this version of the order. */
export function claimOf({ id, terms }: Order, typed: string, key: string, version: number): Claim {
  return { supplier: terms.supplier, number: squeezed(typed), orderId: id, key, version };
}

const IS_CONFIRMING = Prisma.sql`coalesce(o.progress -> 'command' ->> 'action' = 'confirm', false)`;

interface Rival {
  id: string;
  reference: string;
  version: number;
  claimedAt: Date;
  isRunning: boolean;
}

function tryClaim({ db, engine }: EngineContext, claim: Claim): Promise<Rival | undefined> {
  const { supplier, number, orderId } = claim;
  return db.prisma.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`booking ${supplier} ${number}`}))`;
    const [rival] = await transaction.$queryRaw<Rival[]>`
      SELECT o.id, o.reference, o.version, c.claimed_at AS "claimedAt", ${IS_CONFIRMING} AS "isRunning"
      FROM booking_claims c JOIN orders o ON o.id = c.order_id
      WHERE c.supplier = ${supplier} AND c.number = ${number} AND o.id <> ${orderId}
        AND (o.version = c.version OR ${IS_CONFIRMING})
      ORDER BY c.claimed_at DESC`;
    const data = { ...claim, claimedAt: new Date(engine.now()) };
    if (!rival) await transaction.bookingClaim.createMany({ data, skipDuplicates: true });
    return rival;
  });
}

/**
 * Keeps the number for this Confirm, or says why another order has it. The engine takes a Confirm only at the version
 * that was claimed. So moving an order's version on ends its claim, whether that process has died or is only paused.
 */
export async function claimBooking(context: EngineContext, claim: Claim, typed: string): Promise<string | null> {
  const { engine } = context;
  let rival = await tryClaim(context, claim);
  if (rival && !rival.isRunning && engine.now() > rival.claimedAt.getTime() + CLAIM_LASTS_MS) {
    const text = "A Confirm of this order was cut short, and did nothing. Its booking number is free again.";
    await engine.tell(rival.id, { type: "outdate", version: rival.version, text });
    rival = await tryClaim(context, claim);
  }
  if (!rival) return null;
  const remedy = rival.isRunning ? "" : " If that Confirm was cut short, the number is free again in half a minute.";
  return `${typed} is being confirmed as the booking of order ${rival.reference}.${remedy}`;
}

/** For when the engine has answered. A Confirm that is still running keeps its claim. */
export async function releaseBooking({ prisma }: Database, claim: Claim): Promise<void> {
  const { supplier, number, orderId, key } = claim;
  await prisma.$executeRaw`
    DELETE FROM booking_claims c USING orders o
    WHERE (c.supplier, c.number, c.order_id, c.key) = (${supplier}, ${number}, ${orderId}, ${key})
      AND o.id = c.order_id AND NOT ${IS_CONFIRMING}`;
}
