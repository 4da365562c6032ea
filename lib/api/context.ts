import type { ServerResponse } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { Logger } from "pino";
import type { Engine } from "../engine/engine";
import type { Partner } from "../features/partners/partners";
import type { Database } from "../platform/database/database";
import type { DatabaseHealth } from "../platform/database/health";
import type { Labels } from "../platform/http/server";

export interface PostRoute {
  path: string;
  handle(c: ApiContext, options: ApiOptions): Promise<Response>;
}

export interface ApiOptions {
  engine: Engine;
  db: Database;
  authenticate(apiKey: string): Promise<Partner | null>;
  /** Requests a second for each partner over all processes, or 0 for no limit. */
  rateLimit: number;
  /** Webhook endpoints' secrets derive from it. */
  secret: string;
  log: Logger;
  /** Served like the others, and no part of the OpenAPI document. */
  moreRoutes?: PostRoute[];
  /** Given where the process has one that its metrics read too. */
  health?: DatabaseHealth;
  isStopping?(): boolean;
}

export type ApiEnv = {
  Bindings: HttpBindings & { outgoing: ServerResponse & Labels };
  Variables: { partner: Partner; body: Buffer; stepAside(): boolean };
};
export type ApiContext = Context<ApiEnv>;

/** Read from Node's own request. Building a web Request and Response costs a tenth of a checkout's CPU. */
export function headerOf(c: ApiContext, name: string): string | undefined {
  return c.env.incoming.headers[name]?.toString();
}
