import type { Instruction, Order } from "../model/order";
import type { Database } from "../store/database";
import { storedSpellings } from "../store/reads/spellings";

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
