import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import { z } from "zod";
import { bookingSchema } from "../orders/booking-view";
import { webhookSchema } from "../orders/events";
import { PROBLEMS, type ProblemCode, problemSchema } from "../orders/problems";
import { PARAMETER, type Route } from "./route";
import { type JsonSchema, nameSchemas, type Operation } from "./schema-names";

const EVENT = "receiveEvent";

const keyHeader = z.object({
  "Idempotency-Key": z
    .string()
    .min(1)
    .max(255)
    .describe("Printable ASCII, bare or quoted. Repeated copies must be alike. Send the same one on every retry."),
});

const waitHeaders = keyHeader.extend({
  Prefer: z.string().optional().describe("`wait=N` (seconds, to 25) or `respond-async`, to get 202 in place of 503."),
});

const webhookHeaders = z.object({
  "webhook-id": z.string().describe("The same on every attempt."),
  "webhook-timestamp": z.string().describe("Unix seconds of this attempt."),
  "webhook-signature": z.string().describe("By the Standard Webhooks specification. Several during a rotation."),
});

function problemsOf({ method, path, body, query, problems = [], waits, keyless }: Route): ProblemCode[] {
  const when = (condition: unknown, ...codes: ProblemCode[]): ProblemCode[] => (condition ? codes : []);
  return [
    ...when(body ?? query, "invalid_request"),
    ...when(body, "body_too_large"),
    ...when(
      method === "post" && !keyless,
      "idempotency_key_missing",
      "idempotency_key_invalid",
      "idempotency_key_reused",
    ),
    ...when(PARAMETER.test(path), "not_found"),
    ...when(waits, "booking_in_progress"),
    ...problems,
    ...when(true, "unauthorised", "rate_limited", "internal_error", "unavailable"),
  ];
}

function responsesOf(route: Route): RouteConfig["responses"] {
  const { status, description, schema } = route.success;
  const responses: Record<number, { description: string; content?: Record<string, { schema: z.ZodType }> }> = {
    [status]: { description, content: schema && { "application/json": { schema } } },
  };
  if (route.waits) {
    const pending = "Not settled yet. Only with `Prefer`, or for 3-D Secure with `returnUrl`.";
    responses[202] = { description: pending, content: { "application/json": { schema: bookingSchema } } };
  }
  for (const code of problemsOf(route)) {
    const { status, title } = PROBLEMS[code];
    const description = [responses[status]?.description, `\`${code}\`: ${title}.`].filter(Boolean).join(" ");
    responses[status] = { description, content: { "application/problem+json": { schema: problemSchema } } };
  }
  return responses;
}

/** Says of a request's schema what `parseNullAsAbsent` does to it. */
function allowingNulls(schema: JsonSchema, optional = false): JsonSchema {
  const { type, required = [], properties, additionalProperties: entries, items } = schema;
  const fields = Object.entries(properties ?? {});
  return {
    ...schema,
    type: optional && type ? [...new Set([type, "null"].flat())] : type,
    enum: optional && schema.enum ? [...schema.enum, null] : schema.enum,
    properties:
      properties &&
      Object.fromEntries(fields.map(([name, field]) => [name, allowingNulls(field, !required.includes(name))])),
    additionalProperties: typeof entries === "object" ? allowingNulls(entries, true) : entries,
    items: items && allowingNulls(items),
  };
}

export function openApiDocument(routes: Route[]): object {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent("securitySchemes", "apiKey", { type: "http", scheme: "bearer" });
  for (const route of routes) {
    const { method, path, name, summary, body, query, waits, keyless } = route;
    const parameter = PARAMETER.exec(path)?.[1];
    app.openAPIRegistry.registerPath({
      method,
      path,
      operationId: name,
      summary,
      request: {
        query,
        params: parameter ? z.object({ [parameter]: z.string() }) : undefined,
        headers: method === "post" && !keyless ? (waits ? waitHeaders : keyHeader) : undefined,
        body: body && { required: true, content: { "application/json": { schema: body } } },
      },
      responses: responsesOf(route),
    });
  }
  app.openAPIRegistry.registerWebhook({
    method: "post",
    path: "event",
    operationId: EVENT,
    summary: "What Onceover sends to a webhook endpoint",
    security: [],
    request: {
      headers: webhookHeaders,
      body: { required: true, content: { "application/json": { schema: webhookSchema } } },
    },
    responses: {
      "2XX": { description: "Delivered." },
      410: { description: "Disables the endpoint." },
      default: { description: "Tried again later, for about three days." },
    },
  });
  const document = app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: {
      title: "Onceover partner API",
      version: "1",
      description: [
        "Retry 429 and 5xx with the same Idempotency-Key and body. Any other 4xx is final.",
        "In a request, `null` for an optional field means that it is absent.",
        "While a supplier is paused, a new checkout for it gets 503 `unavailable`, and its key stays unused.",
        "Once a key's bodies are purged or its guest is erased, it replays its status with `redacted: true` and, of the " +
          "fields below, only the ids, references, state, price, override and problem code.",
      ].join("\n\n"),
    },
    security: [{ apiKey: [] }],
  });
  const operations = Object.values({ ...document.paths, ...document.webhooks }).flatMap(Object.values) as Operation[];
  for (const { operationId, requestBody } of operations) {
    if (operationId === EVENT) continue;
    for (const media of Object.values(requestBody?.content ?? {})) media.schema = allowingNulls(media.schema);
  }
  return { ...document, components: { ...document.components, schemas: nameSchemas(operations) } };
}
