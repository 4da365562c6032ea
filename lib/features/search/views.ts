import { z } from "zod";
import { text } from "../../platform/calls/inputs";
import type { Handler } from "../feature";
import { findProviderCall, type KeyRow, keyRows } from "../keys/index";
import { type FoundOrder, findOrders, foundOrder } from "../orders/index";
import { findHotels } from "./hotels";
import { findKeysNamed } from "./keys";
import { type DeskSearch, searchOf } from "./search";

const MOST_SHOWN = 6;
const MOST_HOTELS_SHOWN = 3;

export interface Found {
  /** The search that these answer. */
  q: string;
  /** Exact matches first. */
  orders: FoundOrder[];
  moreOrders: boolean;
  hotels: string[];
  /** Keys with this text, the one that was refused most lately first. */
  keys: KeyRow[];
  /** It is a key that we sent to a provider. */
  sent: boolean;
  silent: DeskSearch["silent"];
}

/** Everything that some text names, for the palette and for deciding where Enter leads. */
export const search: Handler<{ q: string }, Found> = {
  permission: "read",
  input: z.object({ q: text(300).default("") }),
  async handle(context, staff, { q }): Promise<Found> {
    const { db } = context;
    const search = await searchOf(context, staff, q);
    if (!search) return { q, orders: [], moreOrders: false, hotels: [], keys: [], sent: false, silent: null };
    const size = MOST_SHOWN + 1;
    const [newest, named, keys, call, hotels] = await Promise.all([
      findOrders(db, { search, size }),
      // An old order with this very reference must not be lost behind newer ones that hold it in part.
      (search.text || search.metadata) && search.ids.length > 0
        ? findOrders(db, { search: { ids: search.ids }, size })
        : [],
      findKeysNamed(db, q),
      findProviderCall(db, q),
      findHotels(db, q),
    ]);
    const orders = [...new Map([...named, ...newest].map((order) => [order.id, order])).values()]
      .map((order) => foundOrder(order, staff, search))
      .sort((left, right) => Number(right.match === "exact") - Number(left.match === "exact"));
    return {
      q,
      orders: orders.slice(0, MOST_SHOWN),
      moreOrders: orders.length > MOST_SHOWN,
      hotels: hotels.slice(0, MOST_HOTELS_SHOWN).map(({ name }) => name),
      keys: await keyRows(db, staff, keys.slice(0, MOST_SHOWN)),
      sent: call !== null,
      silent: search.silent,
    };
  },
};
