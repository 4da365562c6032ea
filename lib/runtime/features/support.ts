import { key } from "../desk/key";
import { keys } from "../desk/keys";
import { orders } from "../desk/orders";
import type { Feature } from "./feature";

/** Search, keys and the guest's related orders. */
export const supportFeature = {
  views: { orders, keys, key },
  actions: {},
} satisfies Feature;
