import { historyExport } from "../desk/audit";
import { key } from "../desk/key";
import { keys, keysExport } from "../desk/keys";
import { orders, ordersExport } from "../desk/orders";
import { related } from "../desk/related";
import { search } from "../desk/search";
import type { Feature } from "./feature";

/** Search, keys and the guest's related orders. */
export const supportFeature = {
  views: { orders, keys, key, related, search },
  actions: {},
  exports: { orders: ordersExport, keys: keysExport, history: historyExport },
} satisfies Feature;
