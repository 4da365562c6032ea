import type { Feature } from "../feature";
import { ordersExport } from "./list-export";
import { orders, ordersCount } from "./list-view";
import { order } from "./order-view";
import { removeView, saveView } from "./saved-views";

/** The list of orders, and one order's page. */
export const ordersFeature = {
  views: { order, orders, ordersCount },
  actions: { saveView, removeView },
  exports: { orders: ordersExport },
} satisfies Feature;
