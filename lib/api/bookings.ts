import { z } from "zod";
import { CHECKOUT_ROUTE } from "../engine/keys";
import { loadOrder } from "../engine/store/orders";
import { listBookings, listTransitions } from "../features/orders/bookings";
import { bookingSchema, bookingView } from "../orders/booking-view";
import { DAY_MS } from "../orders/durations";
import { referenceStartIn } from "../orders/ids";
import { formerKey, readKey } from "../orders/key-text";
import type { Order } from "../orders/order";
import { ProblemError } from "../orders/problems";
import { authenticationSchema, checkoutSchema, listSchema, patchSchema, SAMPLE_CHECKOUT } from "../orders/requests";
import { CHECKOUT_STATES } from "../orders/states";
import type { Database } from "../platform/database/database";
import { authenticatePayment, placeBooking } from "./checkout";
import type { ApiContext, ApiOptions } from "./context";
import { bodyOf, keyedInput, parse, parseBody, queryOf } from "./input";
import { json, keyedResponse } from "./output";
import type { Route } from "./route";

/** Another partner's booking reads the same as one that does not exist. */
export async function ownOrder(c: ApiContext, db: Database): Promise<Order> {
  const id = c.req.param("id") ?? "";
  const order = /^\w+$/.test(id) ? await loadOrder(db, id) : null;
  if (order?.partnerId !== c.get("partner").id) throw new ProblemError("not_found", "There is no such booking.");
  return order;
}

/**
 * The same, but an id that a restore lost leads to the order that its key's retry has made. Only reading does this: a
 * change that is repeated under the old id may have been lost too, and would be sent to providers under a new key.
 */
async function ownOrderOrSuccessor(c: ApiContext, { engine, db }: ApiOptions): Promise<Order> {
  try {
    return await ownOrder(c, db);
  } catch (error) {
    const id = c.req.param("id") ?? "";
    const start = error instanceof ProblemError && referenceStartIn(id);
    if (!start) throw error;
    const from = engine.installation.prefix + start;
    // The range lets the index be used under any collation.
    const where = { reference: { startsWith: from, gte: from, lte: `${from}ZZ` }, partnerId: c.get("partner").id };
    const found = await db.prisma.order.findFirst({ where, select: { id: true } });
    const order = found && found.id > id ? await loadOrder(db, found.id) : null;
    if (!order) throw error;
    return order;
  }
}

/** The order that a checkout with this header would be answered from. */
async function orderUnder({ engine, db }: ApiOptions, scope: string, header: string): Promise<Order | null> {
  const key = readKey(header) ?? header;
  const record = await engine.keys.find({ key, formerKey: formerKey(header, key), scope, route: CHECKOUT_ROUTE });
  return record?.orderId ? loadOrder(db, record.orderId) : null;
}

export const BOOKING_ROUTES: Route[] = [
  {
    method: "post",
    path: "/v1/hotels/bookings",
    name: "createBooking",
    summary: "Run a checkout: price, authorise, book and capture",
    body: checkoutSchema.meta({ example: SAMPLE_CHECKOUT }),
    success: { status: 201, description: "Booked and paid.", schema: bookingSchema },
    problems: [
      "payment_declined",
      "credit_limit_exceeded",
      "rate_unavailable",
      "price_changed",
      "currency_mismatch",
      "supplier_refused",
      "booking_voided",
    ],
    waits: true,
    async handle(c, { engine, db }): Promise<Response> {
      const input = keyedInput(c);
      return keyedResponse(db, await placeBooking(engine, c.get("partner"), input), input);
    },
  },
  {
    method: "post",
    path: "/v1/hotels/bookings/{id}/authentication",
    name: "authenticatePayment",
    summary: "Send what the guest's browser made of `payment.action`. It answers as the checkout does",
    body: authenticationSchema.meta({ example: { details: { redirectResult: "X6XtfGC3" } } }),
    success: { status: 201, description: "Booked and paid.", schema: bookingSchema },
    problems: [
      "payment_declined",
      "rate_unavailable",
      "price_changed",
      "supplier_refused",
      "booking_voided",
      "invalid_state",
      "not_possible",
    ],
    waits: true,
    async handle(c, { engine, db }): Promise<Response> {
      const input = keyedInput(c);
      const outcome = await authenticatePayment(engine, c.get("partner"), await ownOrder(c, db), input);
      return keyedResponse(db, outcome, input);
    },
  },
  {
    method: "get",
    path: "/v1/bookings",
    name: "listBookings",
    summary: "List bookings, newest first. This is the authority on what exists",
    query: listSchema,
    success: {
      status: 200,
      description: "One page.",
      schema: z.object({ data: z.array(bookingSchema), nextCursor: z.string().nullable() }),
    },
    async handle(c, options): Promise<Response> {
      const { id } = c.get("partner");
      const { idempotencyKey: key, createdFrom: from, createdTo: to, ...filter } = parse(listSchema, queryOf(c));
      const keyed = key === undefined ? undefined : await orderUnder(options, id, key);
      if (keyed === null) return json({ data: [], nextCursor: null });
      const { orders, nextCursor } = await listBookings(options.db, id, {
        ...filter,
        reference: keyed?.reference,
        createdFrom: from === undefined ? undefined : Date.parse(from),
        createdTo: to === undefined ? undefined : Date.parse(to) + (to.includes("T") ? 0 : DAY_MS - 1),
      });
      return json({ data: orders.map(bookingView), nextCursor });
    },
  },
  {
    method: "get",
    path: "/v1/bookings/{id}",
    name: "getBooking",
    summary: "Read one booking",
    success: { status: 200, description: "The booking as it stands.", schema: bookingSchema },
    handle: async (c, options) => json(bookingView(await ownOrderOrSuccessor(c, options))),
  },
  {
    method: "patch",
    path: "/v1/bookings/{id}",
    name: "updateBooking",
    summary: "Set a booking's metadata",
    body: patchSchema.meta({ example: { metadata: { basket: "b_1042" } } }),
    success: { status: 200, description: "The booking as it stands.", schema: bookingSchema },
    async handle(c, { engine, db }): Promise<Response> {
      const order = await ownOrder(c, db);
      const { metadata } = parseBody(patchSchema, bodyOf(c));
      const { id, name } = c.get("partner");
      const run = await engine.tell(order.id, { type: "metadata", metadata, actor: { type: "partner", id, name } });
      return json(bookingView(run?.order ?? order));
    },
  },
  {
    method: "get",
    path: "/v1/bookings/{id}/transitions",
    name: "listTransitions",
    summary: "Read a booking's changes of state, oldest first",
    success: {
      status: 200,
      description: "Every transition. The first is from null.",
      schema: z.object({
        data: z.array(
          z.object({ from: z.enum(CHECKOUT_STATES).nullable(), to: z.enum(CHECKOUT_STATES), at: z.iso.datetime() }),
        ),
      }),
    },
    handle: async (c, { db }) => json({ data: await listTransitions(db, (await ownOrder(c, db)).id) }),
  },
];
