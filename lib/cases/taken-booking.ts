import type { Instruction, Order } from "../model/order";
import type { Database } from "../store/database";
import { type BookingClaim, Prisma } from "../store/generated/client";
import { squeezed, storedSpellings } from "../store/reads/spellings";

export type OtherOrder = Pick<Order, "id" | "reference"> | null;

/** A number heard on the phone is typed in any letter case, and kept as it was typed. */
export async function otherOrderWith(db: Database, { id, terms }: Order, typed: string): Promise<OtherOrder> {
  const spellings = [typed, ...(await storedSpellings(db, "supplier_reference", typed))];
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
export function claimOf({ id, terms }: Order, typed: string, key: string, version: number): BookingClaim {
  return { supplier: terms.supplier, number: squeezed(typed), orderId: id, key, version };
}

const IS_CONFIRMING = Prisma.sql`coalesce(o.progress -> 'command' ->> 'action' = 'confirm', false)`;

/**
 * Keeps the number for this Confirm, or says why another order has it. The engine takes a Confirm only at the version
 * that was claimed, so a claim that has lapsed can never be acted on, however long its process was paused.
 */
export async function claimBooking({ prisma }: Database, claim: BookingClaim, typed: string): Promise<string | null> {
  const { supplier, number, orderId } = claim;
  return prisma.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`booking ${supplier} ${number}`}))`;
    const [rival] = await transaction.$queryRaw<{ reference: string; isRunning: boolean }[]>`
      SELECT o.reference, ${IS_CONFIRMING} AS "isRunning" FROM booking_claims c JOIN orders o ON o.id = c.order_id
      WHERE c.supplier = ${supplier} AND c.number = ${number} AND o.id <> ${orderId}
        AND (o.version = c.version OR ${IS_CONFIRMING})`;
    if (rival) {
      // A process that died before it sent its Confirm cannot be told from one that is about to send it.
      const remedy = rival.isRunning
        ? ""
        : " If that Confirm was cut short, settle that order first to free the number.";
      return `${typed} is being confirmed as the booking of order ${rival.reference}.${remedy}`;
    }
    await transaction.bookingClaim.createMany({ data: claim, skipDuplicates: true });
    return null;
  });
}

/** For when the engine has answered. A Confirm that is still running keeps its claim. */
export async function releaseBooking({ prisma }: Database, claim: BookingClaim): Promise<void> {
  const { supplier, number, orderId, key } = claim;
  await prisma.$executeRaw`
    DELETE FROM booking_claims c USING orders o
    WHERE (c.supplier, c.number, c.order_id, c.key) = (${supplier}, ${number}, ${orderId}, ${key})
      AND o.id = c.order_id AND NOT ${IS_CONFIRMING}`;
}
