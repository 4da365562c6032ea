import { address } from "@/components/ui/address";
import type { Found } from "@/lib/features/search/views";
import type { Destination } from "./destinations";

/** Names have no digits, and emails have an at sign. */
const LIKE_A_KEY = /^[^@]*\d[^@]*$/;
const LABELLED_AS_KEY = /^\W*idempotency[- ]key\W/i;

/** The page that answers a search: the one thing that it names exactly, or else the list of what it matches. */
export function bestPlace({ q, orders, keys, sent, hotels }: Found, pages: Destination[]): string {
  const [key] = keys;
  const onlyByKey = orders.every(({ id }) => keys.some((one) => one.order?.id === id));
  if (key && (onlyByKey || LIKE_A_KEY.test(q))) return `/keys/${key.id}`;
  if (sent || LABELLED_AS_KEY.test(q)) return address("/keys", { q });
  const [order, another] = orders.filter(({ match }) => match === "exact");
  // A word can be one order's reference and other guests' name.
  if (order && !another && (orders.length === 1 || /[\d@]/.test(q))) return `/orders/${order.id}`;
  if (orders.length === 1 && orders[0]?.match === "metadata" && hotels.length === 0) return `/orders/${orders[0].id}`;
  const page = orders.length === 0 && pages.find(({ label }) => label.toLowerCase() === q.toLowerCase());
  return page ? page.href : address("/orders", { q });
}
