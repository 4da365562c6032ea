import { z } from "zod";
import { findKeysNamed, findProviderCall } from "../../store/reads/keys";
import { findOrders } from "../../store/reads/orders";
import type { Entry } from "./entry";
import { text } from "./inputs";
import { type KeyRow, keyRows } from "./keys";
import { maskFor, searchBy } from "./privacy";
import { type OrderSummary, summarise } from "./summary";

const MOST_SHOWN = 6;

export interface Found {
  /** The search that these answer. */
  q: string;
  orders: OrderSummary[];
  moreOrders: boolean;
  /** Keys with this text, the one that was refused most lately first. */
  keys: KeyRow[];
  /** It is a key that we sent to a provider. */
  sent: boolean;
}

/** Everything that some text names, for the palette and for deciding where Enter leads. */
export const search: Entry<{ q: string }, Found> = {
  permission: "read",
  input: z.object({ q: text(300).default("") }),
  async handle({ db }, staff, { q }): Promise<Found> {
    if (!q) return { q, orders: [], moreOrders: false, keys: [], sent: false };
    const [orders, keys, call] = await Promise.all([
      findOrders(db, { ...searchBy(staff, q), size: MOST_SHOWN + 1 }),
      findKeysNamed(db, q),
      findProviderCall(db, q),
    ]);
    return {
      q,
      orders: orders.slice(0, MOST_SHOWN).map((order) => summarise(order, maskFor(staff, order))),
      moreOrders: orders.length > MOST_SHOWN,
      keys: await keyRows(db, staff, keys.slice(0, MOST_SHOWN)),
      sent: call !== null,
    };
  },
};
