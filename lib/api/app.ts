import { Hono } from "hono";
import { ProblemError, TurnedAway } from "../orders/problems";
import { DatabaseHealth } from "../platform/database/health";
import { REQUEST_ID } from "../platform/http/server";
import { createAdmission } from "./admission";
import { AMENDMENT_ROUTES } from "./amendments";
import { BOOKING_ROUTES } from "./bookings";
import type { ApiEnv, ApiOptions } from "./context";
import { headerOf } from "./context";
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

const DATABASE_AWAY = new TurnedAway(
  "database",
  "The database cannot be written to. It is safe to retry with the same key.",
  2,
);

/** All that a worker serves, beside its metrics. */
export function createProbes(health: DatabaseHealth, isStopping?: () => boolean): Hono<ApiEnv> {
  return new Hono<ApiEnv>()
    .get("/healthz", () => json({ status: "ok" }))
    .get("/readyz", async (c) => {
      if (isStopping?.()) return problemResponse(c, new ProblemError("unavailable", "This server is stopping.", {}, 1));
      return (await health.check()) ? problemResponse(c, DATABASE_AWAY) : json({ status: "ready" });
    });
}

export function createApi(options: ApiOptions): Hono<ApiEnv> {
  const { db, log, health = new DatabaseHealth(db, log) } = options;
  const app = createProbes(health, options.isStopping);
  let document: object | undefined;

  app.get("/openapi.json", () => {
    document ??= openApiDocument(ROUTES);
    return json(document);
  });
  addEventRoutes(app, options);
  app.use("/v1/*", createAdmission(options));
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
    if (await health.explain(error)) return problemResponse(c, DATABASE_AWAY);
    const request = { requestId: headerOf(c, REQUEST_ID), route: c.req.routePath };
    log.error({ ...request, reason: error.message, stack: error.stack }, "a request failed");
    return problemResponse(c, new ProblemError("internal_error", "It is safe to retry with the same key.", {}, 1));
  });
  return app;
}
