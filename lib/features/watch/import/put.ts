import type { z } from "zod";
import { ProblemError } from "../../../orders/problems";
import type { WatchedOrder, watchedOrderRequestSchema } from "../../../orders/watch/shop-request";
import { orderKey, type ShopOrder } from "../../../orders/watch/watch";
import type { EngineContext } from "../../context";
import { removeErased } from "../erased";
import { matchOne } from "../match";
import { shopOf } from "../observations";
import { saveShopOrders, supplierNamed } from "../shop-orders";

function timeOf(text: string | undefined): number | null {
  return text ? Date.parse(text) : null;
}

/** Stores one order that a partner sends, and matches it. */
export async function putShopOrder(
  context: EngineContext,
  partnerId: string,
  number: string,
  said: z.output<typeof watchedOrderRequestSchema>,
): Promise<WatchedOrder> {
  const { db, engine } = context;
  const times = { createdAt: timeOf(said.createdAt), updatedAt: timeOf(said.updatedAt) };
  const supplier = said.supplier && supplierNamed(engine.providers, said.supplier);
  // An order whose number was erased is kept under another key.
  const stored = { key: orderKey(number) };
  await removeErased(db.prisma, [stored]);
  const { key } = stored;
  const { older } = await saveShopOrders(db, [{ ...said, ...times, number, supplier }], engine.now(), partnerId);
  const row = await db.prisma.watchedOrder.findUniqueOrThrow({ where: { key } });
  if (row.partnerId && row.partnerId !== partnerId)
    throw new ProblemError("not_found", "You have no order of this number, and cannot take it.");
  await matchOne(context, key);

  const { createdAt, updatedAt, ...shop } = shopOf(row) as ShopOrder;
  // A guest who is known only from a file is not shown to a partner.
  const { email, name } = row.partnerId === partnerId ? row : { email: null, name: null };
  return {
    orderNumber: row.number ?? number,
    applied: older === 0,
    createdAt: createdAt === null ? null : new Date(createdAt).toISOString(),
    updatedAt: new Date(updatedAt).toISOString(),
    ...shop,
    email,
    name,
  };
}
