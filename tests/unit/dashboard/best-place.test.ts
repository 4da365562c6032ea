import { expect, test } from "vitest";
import { bestPlace } from "../../../components/shell/best-place";
import { destinationsFor } from "../../../components/shell/destinations";
import type { Found } from "../../../lib/features/search/views";

const key = { id: "key_1", order: { id: "ord_1" } };
const own = { id: "ord_1", match: "exact" };
const other = { id: "ord_2", match: "partial" };
const pages = destinationsFor({ staff: { type: "staff", id: "", name: "", role: "support" }, mode: "live" });

test.each([
  [
    "a key, though it is part of other orders' client references",
    { q: "basket-1", keys: [key], orders: [own, other] },
    "/keys/key_1",
  ],
  [
    "the guests with a name that is also someone's key",
    { q: "smith", keys: [key], orders: [own, other] },
    "/orders?q=smith",
  ],
  ["the only order, if it matches exactly", { q: "ann smith", orders: [own] }, "/orders/ord_1"],
  ["the exact match among partial ones", { q: "cart-1045", orders: [own, other] }, "/orders/ord_1"],
  ["the list, if the only order matches in part", { q: "cart-1045", orders: [other] }, "/orders?q=cart-1045"],
  ["a key that we sent to a provider", { q: "R1-book", orders: [own], sent: true }, "/keys?q=R1-book"],
  ["no orders, for an unknown number", { q: "102-1" }, "/orders?q=102-1"],
  ["the keys, for what is labelled as one", { q: "Idempotency-Key: a" }, "/keys?q=Idempotency-Key%3A+a"],
  ["no page, for a surname that starts its name", { q: "Hand" }, "/orders?q=Hand"],
  ["the guests whose surname is a page's name", { q: "Watch", orders: [other] }, "/orders?q=Watch"],
  ["a page by its whole name, if nothing else has it", { q: "handover" }, "/queue/handover"],
  ["no page that the role may not open", { q: "settings" }, "/orders?q=settings"],
  ["no orders, for an unknown email", { q: "a1@b.org" }, "/orders?q=a1%40b.org"],
])("a search leads to %s", (_, found, place) => {
  expect(bestPlace({ orders: [], keys: [], sent: false, ...found } as Found, pages)).toBe(place);
});
