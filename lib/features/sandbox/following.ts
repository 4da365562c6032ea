import { z } from "zod";
import type { State } from "../../orders/states";
import { verdict } from "../../orders/verdict";
import { id } from "../../platform/calls/inputs";
import type { Totals } from "../../sandbox/records";
import type { Context } from "../context";
import type { Handler } from "../feature";
import { pathOf, requireOrder } from "../orders/index";
import { controlOf } from "./happenings";

/** Where an order has got to, by Onceover's account and by the providers' own. */
export interface Followed {
  id: string;
  state: State;
  path: State[];
  verdict: string;
  needsPerson: boolean;
  books: Pick<Totals, "liveBookings" | "captures" | "liveHolds">;
}

export async function follow(context: Context, orderId: string): Promise<Followed> {
  const { db, engine } = context;
  const control = controlOf(context);
  const order = await requireOrder(db, orderId);
  const [path, { totals }] = await Promise.all([pathOf(db, order.id), control.books(order.reference)]);
  const { liveBookings, captures, liveHolds } = totals;
  return {
    id: order.id,
    state: order.state,
    path,
    verdict: verdict(order, engine.contextOf(order)),
    needsPerson: order.progress.cases.some(({ needsPerson }) => needsPerson),
    books: { liveBookings, captures, liveHolds },
  };
}

export const sandboxOrder: Handler<{ id: string }, Followed> = {
  permission: "read",
  input: z.object({ id }),
  handle: (context, _staff, input) => follow(context, input.id),
};
