import { z } from "zod";
import { putShopOrder } from "../features/watch/import/put";
import { lineSchema } from "../orders/requests";
import { MOST_CHARACTERS, watchedOrderRequestSchema, watchedOrderSchema } from "../orders/watch/shop-request";
import { orderKey } from "../orders/watch/watch";
import { bodyOf, parse, parseBody } from "./input";
import { json } from "./output";
import type { Route } from "./route";

const paramsSchema = z.object({
  orderNumber: lineSchema(MOST_CHARACTERS).refine((number) => orderKey(number) !== "", "must be more than #"),
});

export const WATCHED_ORDER_ROUTES: Route[] = [
  {
    method: "put",
    path: "/v1/watched-orders/{orderNumber}",
    name: "putWatchedOrder",
    summary: "Say all that you know of an order that your own checkout ran",
    body: watchedOrderRequestSchema,
    success: { status: 200, description: "What is stored now.", schema: watchedOrderSchema },
    async handle(c, options): Promise<Response> {
      const said = parseBody(watchedOrderRequestSchema, bodyOf(c));
      const { orderNumber } = parse(paramsSchema, c.req.param());
      return json(await putShopOrder(options, c.get("partner").id, orderNumber, said));
    },
  },
];
