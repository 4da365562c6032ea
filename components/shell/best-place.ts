import { address } from "@/components/ui/address";
import type { Found } from "@/lib/runtime/desk/search";

/** Names have no digits, and emails have an at sign. */
const LIKE_A_KEY = /^[^@]*\d[^@]*$/;

/** The page that answers a search: the one thing that it names, or else the list of them. */
export function bestPlace({ q, orders, keys, sent }: Found): string {
  const [[order, another], [key]] = [orders, keys];
  const onlyByKey = orders.every(({ id }) => keys.some((one) => one.order?.id === id));
  if (key && (onlyByKey || LIKE_A_KEY.test(q))) return `/keys/${key.id}`;
  if (sent || (!order && LIKE_A_KEY.test(q))) return address("/keys", { q });
  return order && !another ? `/orders/${order.id}` : address("/orders", { q });
}
