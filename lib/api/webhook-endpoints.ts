import { z } from "zod";
import {
  addEndpoint,
  deleteEndpoint,
  listEndpoints,
  MAX_ENDPOINTS,
  requireEndpoint,
  rotateSecret,
} from "../features/webhooks/endpoints";
import { endpointSecret } from "../features/webhooks/secrets";
import { EVENT_TYPES } from "../orders/event-types";
import { invalidField } from "../orders/problems";
import { lineSchema } from "../orders/requests";
import type { Actor } from "../orders/roles";
import type { Prisma, WebhookEndpoint } from "../platform/database/generated/client";
import type { ApiContext, ApiOptions } from "./context";
import { type KeyedInput, keyedInput, parseBody } from "./input";
import { json, keyedResponse } from "./output";
import type { Route } from "./route";

const PATH = "/v1/webhook-endpoints";
const DAY_SECONDS = 86_400;

const createSchema = z.strictObject({
  url: lineSchema(2000)
    .pipe(z.url({ protocol: /^https?$/, normalize: true, error: "must be an http or https address" }))
    .describe("In a live installation, https."),
  events: z
    .array(z.enum(EVENT_TYPES))
    .min(1)
    .default([...EVENT_TYPES])
    .describe("By default, all of them."),
});

const rotateSchema = z.strictObject({
  overlapSeconds: z
    .int()
    .min(0)
    .max(7 * DAY_SECONDS)
    .default(DAY_SECONDS)
    .describe("How long earlier secrets go on signing beside the new one."),
});

const endpointSchema = z.object({
  id: z.string(),
  url: z.string(),
  events: z.array(z.enum(EVENT_TYPES)),
  status: z.enum(["enabled", "disabled"]).describe("An endpoint that answers 410 is disabled."),
  secretVersion: z.int().describe("Rises with each rotation."),
  createdAt: z.iso.datetime(),
});

const withSecretSchema = endpointSchema.extend({
  secret: z.string().describe("`whsec_` and base64. Only this answer and its replays show it."),
});

type Endpoint = z.infer<typeof endpointSchema>;

function endpointView(row: WebhookEndpoint): Endpoint {
  return endpointSchema.parse({ ...row, createdAt: row.createdAt.toISOString() });
}

function partnerOf({ var: { partner } }: ApiContext): Extract<Actor, { type: "partner" }> {
  return { type: "partner", id: partner.id, name: partner.name };
}

function readEndpoint({ body }: KeyedInput, live: boolean): z.output<typeof createSchema> {
  const { url, events } = parseBody(createSchema, body);
  const { protocol, username, password } = new URL(url);
  if (live && protocol !== "https:") throw invalidField("url", "must be an https address");
  if (username || password) throw invalidField("url", "must not hold a user name or password");
  return { url, events: [...new Set(events)] };
}

/** The key stores the answer without its secret, which is derived again for the first response and for each replay. */
async function answerWithSecret(
  c: ApiContext,
  { engine, db, secret }: ApiOptions,
  { route, status }: { route: string; status: number },
  work: (transaction: Prisma.TransactionClient, input: KeyedInput) => Promise<WebhookEndpoint>,
): Promise<Response> {
  const input = keyedInput(c);
  const outcome = await engine.keys.transact({ ...input, scope: c.get("partner").id, route }, async (transaction) => ({
    status,
    body: endpointView(await work(transaction, input)),
  }));
  if (outcome.kind !== "finished") return keyedResponse(db, outcome, input);
  const endpoint = endpointSchema.safeParse(JSON.parse(outcome.body)).data;
  // A purged answer no longer says which secret it gave.
  if (!endpoint) return keyedResponse(db, outcome, input);
  const body = JSON.stringify({ ...endpoint, secret: endpointSecret(secret, endpoint.id, endpoint.secretVersion) });
  return keyedResponse(db, { ...outcome, body }, input);
}

/** An id becomes part of a key's route, which must be text that the database can hold. */
function idOf(c: ApiContext): string {
  return encodeURIComponent(c.req.param("id") ?? "").slice(0, 100);
}

export const ENDPOINT_ROUTES: Route[] = [
  {
    method: "post",
    path: PATH,
    name: "createWebhookEndpoint",
    summary: `Add an address that is told of your bookings. A partner may have ${MAX_ENDPOINTS}`,
    body: createSchema,
    success: { status: 201, description: "The endpoint, with its secret.", schema: withSecretSchema },
    handle(c, options): Promise<Response> {
      const { installation, now } = options.engine;
      return answerWithSecret(c, options, { route: `POST ${PATH}`, status: 201 }, (transaction, input) =>
        addEndpoint(transaction, partnerOf(c), readEndpoint(input, installation.mode === "live"), now()),
      );
    },
  },
  {
    method: "get",
    path: PATH,
    name: "listWebhookEndpoints",
    summary: "List your webhook endpoints, newest first",
    success: { status: 200, description: "All of them.", schema: z.object({ data: z.array(endpointSchema) }) },
    handle: async (c, { db }) =>
      json({ data: (await listEndpoints(db.prisma, c.get("partner").id)).map(endpointView) }),
  },
  {
    method: "get",
    path: `${PATH}/{id}`,
    name: "getWebhookEndpoint",
    summary: "Read one webhook endpoint",
    success: { status: 200, description: "The endpoint.", schema: endpointSchema },
    handle: async (c, { db }) =>
      json(endpointView(requireEndpoint(await listEndpoints(db.prisma, c.get("partner").id), idOf(c)))),
  },
  {
    method: "post",
    path: `${PATH}/{id}/rotate-secret`,
    name: "rotateWebhookSecret",
    summary: "Give an endpoint a new secret. The old one signs too for a while",
    body: rotateSchema,
    success: { status: 200, description: "The endpoint, with its new secret.", schema: withSecretSchema },
    handle(c, options): Promise<Response> {
      const id = idOf(c);
      const route = `POST ${PATH}/${id}/rotate-secret`;
      return answerWithSecret(c, options, { route, status: 200 }, (transaction, { body }) =>
        rotateSecret(transaction, partnerOf(c), { id, ...parseBody(rotateSchema, body) }, options.engine.now()),
      );
    },
  },
  {
    method: "delete",
    path: `${PATH}/{id}`,
    name: "deleteWebhookEndpoint",
    summary: "Delete a webhook endpoint. Nothing more is sent to it",
    success: { status: 204, description: "Deleted." },
    async handle(c, { db }): Promise<Response> {
      await db.prisma.$transaction((transaction) => deleteEndpoint(transaction, partnerOf(c), idOf(c)));
      return c.body(null, 204);
    },
  },
];
