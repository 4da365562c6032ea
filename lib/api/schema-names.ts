/**
 * Moves the OpenAPI document's schemas into `components`, so that a generated client has one `Money` and one `Booking`.
 * They are told by their shape, since zod makes a new schema of one that is described, made optional or picked from.
 */

export interface JsonSchema {
  $ref?: string;
  anyOf?: JsonSchema[];
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema;
}

interface Body {
  content?: Record<string, { schema: JsonSchema }>;
}

export interface Operation {
  operationId: string;
  requestBody?: Body;
  responses: Record<string, Body>;
}

/**
 * Each name, and one place where its schema is: a body or an earlier name, then perhaps a field. A list stands for its
 * items. Any other body keeps the name that it has here on the right. Clients are generated from these, so none may change.
 */
const NAMES: Record<string, string> = {
  Booking: "GetBookingResponse",
  BookingList: "ListBookingsResponse",
  BookingState: "Booking.state",
  Money: "Booking.price",
  Payment: "Booking.payment",
  Dispute: "Payment.disputes",
  Refund: "Booking.refunds",
  Guest: "Booking.guest",
  Room: "Booking.rooms",
  RoomGuest: "Room.guests",
  CheckoutRequest: "CreateBookingRequest",
  PositiveMoney: "CheckoutRequest.price",
  GuestRequest: "CheckoutRequest.guest",
  RoomRequest: "CheckoutRequest.rooms",
  RoomGuestRequest: "RoomRequest.guests",
  CancellationQuote: "QuoteCancellationResponse",
  RateQuote: "QuoteRateResponse",
  ChangeQuote: "QuoteModificationResponse",
  SignedMoney: "ChangeQuote.difference",
  TransitionList: "ListTransitionsResponse",
  Transition: "TransitionList.data",
  WebhookEndpoint: "GetWebhookEndpointResponse",
  WebhookEndpointList: "ListWebhookEndpointsResponse",
  WebhookEndpointWithSecret: "CreateWebhookEndpointResponse",
  WebhookEvent: "ReceiveEventRequest",
  WatchedOrder: "PutWatchedOrderResponse",
  WatchedOrderRequest: "PutWatchedOrderRequest",
  Problem: "GetBookingProblem",
  ProblemCode: "Problem.code",
};

/** Each body, under a name such as `CancelBookingRequest`. */
function bodiesOf({
  operationId,
  requestBody,
  responses,
}: Operation): { name: string; media: { schema: JsonSchema } }[] {
  const named = (ending: string, body: Body | undefined): ReturnType<typeof bodiesOf> =>
    Object.values(body?.content ?? {}).map((media) => {
      return { name: operationId.replace(/^./, (first) => first.toUpperCase()) + ending, media };
    });
  const answers = Object.entries(responses).flatMap(([status, body]) =>
    named(status.startsWith("2") ? "Response" : "Problem", body),
  );
  return [...named("Request", requestBody), ...answers];
}

/** What is the same wherever the schema is used: all but its description, its default and whether it may be null. */
function shapeOf({
  description: _description,
  default: _default,
  type,
  enum: values,
  ...rest
}: JsonSchema): JsonSchema {
  const types = [type ?? []].flat().filter((name) => name !== "null");
  return { type: types.length > 1 ? types : types[0], enum: values?.filter((value) => value !== null), ...rest };
}

function keyOf(schema: JsonSchema): string {
  return JSON.stringify(shapeOf(schema));
}

function namedSchemas(bodies: ReturnType<typeof bodiesOf>): Map<string, [name: string, JsonSchema]> {
  const known = new Map(bodies.toReversed().map(({ name, media }) => [name, media.schema]));
  const chosen = Object.entries(NAMES).map(([name, place]): [string, JsonSchema] => {
    const [owner = "", field] = place.split(".");
    const found = field ? known.get(owner)?.properties?.[field] : known.get(owner);
    if (!found) throw new Error(`The API has no ${place} to call ${name}.`);
    known.set(name, found.items ?? found);
    return [name, found.items ?? found];
  });
  const byShape = new Map<string, [string, JsonSchema]>();
  for (const [name, schema] of [...chosen, ...known]) {
    if (!byShape.has(keyOf(schema))) byShape.set(keyOf(schema), [name, shapeOf(schema)]);
  }
  return byShape;
}

/** Puts references in place of the operations' schemas, and gives what they refer to. */
export function nameSchemas(operations: Operation[]): Record<string, JsonSchema> {
  const bodies = operations.flatMap(bodiesOf);
  const named = namedSchemas(bodies);

  function refer(schema: JsonSchema): JsonSchema {
    const [name] = named.get(keyOf(schema)) ?? [];
    if (!name) return referWithin(schema);
    const reference = { $ref: `#/components/schemas/${name}` };
    const isNullable = [schema.type].flat().includes("null");
    const own = { description: schema.description, default: schema.default };
    return { ...(isNullable ? { anyOf: [reference, { type: "null" }] } : reference), ...own };
  }

  function referWithin(schema: JsonSchema): JsonSchema {
    const { properties, items, anyOf } = schema;
    const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, refer(field)]);
    const inner = { properties: properties && Object.fromEntries(fields), items: items && refer(items) };
    return { ...schema, ...inner, anyOf: anyOf?.map(refer) };
  }

  for (const { media } of bodies) media.schema = refer(media.schema);
  return Object.fromEntries([...named.values()].map(([name, schema]) => [name, referWithin(schema)]));
}
