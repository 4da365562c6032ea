import { Hono } from "hono";
import { ProblemError, TurnedAway } from "../orders/problems";
import type { Database } from "../platform/database/database";
import { REQUEST_ID } from "../platform/http/server";
import { capacityGuard } from "./admission";
import { AMENDMENT_ROUTES } from "./amendments";
import { BOOKING_ROUTES } from "./bookings";
import type { ApiEnv, ApiOptions } from "./context";
import { headerOf } from "./context";
import { MAX_BODY_BYTES, partnerGuard, sizeGuard } from "./guards";
import { openApiDocument } from "./openapi";
import { json, problemResponse } from "./output";
import { addEventRoutes } from "./provider-events";
import { QUOTE_ROUTES } from "./quotes";
import { PARAMETER } from "./route";
import { WATCHED_ORDER_ROUTES } from "./watched-orders";
import { ENDPOINT_ROUTES } from "./webhook-endpoints";

export const ROUTES = [
  ...BOOKING_ROUTES,
  ...AMENDMENT_ROUTES,
  ...QUOTE_ROUTES,
  ...ENDPOINT_ROUTES,
  ...WATCHED_ORDER_ROUTES,
];

async function isWritable({ pool }: Database): Promise<boolean> {
  const result = await pool.query("SHOW transaction_read_only").catch(() => null);
  return result?.rows[0].transaction_read_only === "off";
}

function databaseAway(): ProblemError {
  return new TurnedAway("database", "The database cannot be written to. It is safe to retry with the same key.", 2);
}

/** All that a worker serves, beside its metrics. */
export function createProbes({ db, isStopping }: Pick<ApiOptions, "db" | "isStopping">): Hono<ApiEnv> {
  return new Hono<ApiEnv>()
    .get("/healthz", () => json({ status: "ok" }))
    .get("/readyz", async (c) => {
      if (isStopping?.()) return problemResponse(c, new ProblemError("unavailable", "This server is stopping.", {}, 1));
      return (await isWritable(db)) ? json({ status: "ready" }) : problemResponse(c, databaseAway());
    });
}

export function createApi(options: ApiOptions): Hono<ApiEnv> {
  const { db, log } = options;
  const app = createProbes(options);
  let document: object | undefined;

  app.get("/openapi.json", () => {
    document ??= openApiDocument(ROUTES);
    return json(document);
  });
  addEventRoutes(app, options);
  app.use("/v1/*", capacityGuard(), partnerGuard(options), sizeGuard(MAX_BODY_BYTES));
  const more = (options.moreRoutes ?? []).map((route) => ({ ...route, method: "post" as const }));
  for (const { method, path, handle } of [...ROUTES, ...more]) {
    app[method](path.replace(PARAMETER, ":$1"), (c) => {
      c.env.outgoing.route = path;
      return handle(c, options);
    });
  }

  app.notFound((c) =>
    problemResponse(c, new ProblemError("not_found", `There is no ${c.req.method} route here. See /openapi.json.`)),
  );
  app.onError(async (error, c) => {
    if (error instanceof ProblemError) return problemResponse(c, error);
    if (!(await isWritable(db))) return problemResponse(c, databaseAway());
    const request = { requestId: headerOf(c, REQUEST_ID), route: c.req.routePath };
    log.error({ ...request, reason: error.message, stack: error.stack }, "a request failed");
    return problemResponse(c, new ProblemError("internal_error", "It is safe to retry with the same key.", {}, 1));
  });
  return app;
}
