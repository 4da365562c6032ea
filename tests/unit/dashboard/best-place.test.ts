import { expect, test } from "vitest";
import { bestPlace } from "../../../components/shell/best-place";
import type { Found } from "../../../lib/runtime/desk/search";

const key = { id: "key_1", order: { id: "ord_1" } };
const [own, other] = [{ id: "ord_1" }, { id: "ord_2" }];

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
  ["the only order", { q: "smith", orders: [own] }, "/orders/ord_1"],
  ["a key that we sent to a provider", { q: "R1-book", orders: [own], sent: true }, "/keys?q=R1-book"],
  ["never seen, for an unknown key", { q: "basket-1" }, "/keys?q=basket-1"],
  ["no orders, for an unknown email", { q: "a1@b.org" }, "/orders?q=a1%40b.org"],
])("a search leads to %s", (_, found, place) => {
  expect(bestPlace({ orders: [], keys: [], sent: false, ...found } as Found)).toBe(place);
});
