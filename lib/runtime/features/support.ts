import { key } from "../desk/key";
import { keys, keysExport } from "../desk/keys";
import { orders, ordersExport } from "../desk/orders";
import { related } from "../desk/related";
import type { Feature } from "./feature";

/** Search, keys and the guest's related orders. */
export const supportFeature = {
  views: { orders, keys, key, related },
  actions: {},
  exports: { orders: ordersExport, keys: keysExport },
} satisfies Feature;
