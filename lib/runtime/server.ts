import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";

export interface WebServer {
  /** Requests that arrived earlier have been waiting for this. */
  serve(api: RequestListener, dashboard: RequestListener): void;
  refuseConnections(): void;
  /** Waits up to `limitMs` for the requests under way. */
  drain(limitMs: number): Promise<void>;
}

const API_PATH = /^\/(?:(?:v1|webhooks)(?:[/?]|$)|(?:openapi\.json|healthz|readyz)(?:\?|$))/;
/** Longer than the 60 seconds for which common proxies keep an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 65_000;

/** Next shares this process, and needs the standard Request and Response. */
export function apiListener(app: { fetch: Parameters<typeof getRequestListener>[0] }): RequestListener {
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

/** Takes the port at once, so that a busy one is reported before anything slow is started. */
export async function listen(host: string, port: number): Promise<WebServer> {
  const early: Parameters<RequestListener>[] = [];
  let route: RequestListener = (...exchange) => early.push(exchange);
  let underWay = 0;
  const finished = (): number => underWay--;

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    underWay++;
    response.on("close", finished);
    if (!server.listening) response.setHeader("Connection", "close");
    route(request, response);
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new Error(explainListenError(error, host, port));
  });

  return {
    serve(api, dashboard): void {
      route = (request, response) => (API_PATH.test(request.url ?? "") ? api : dashboard)(request, response);
      for (const [request, response] of early.splice(0)) if (!response.destroyed) route(request, response);
    },
    refuseConnections(): void {
      server.close();
    },
    async drain(limitMs): Promise<void> {
      const deadline = Date.now() + limitMs;
      while (underWay > 0 && Date.now() < deadline) await sleep(20);
    },
  };
}

function explainListenError({ code }: NodeJS.ErrnoException, host: string, port: number): string {
  if (code === "EADDRINUSE") return `PORT ${port} is already in use on ${host}. Stop what is using it, or set PORT.`;
  if (code === "EACCES") return `PORT ${port} needs privileges that this user lacks. Set PORT to 1024 or more.`;
  return `HOST ${host} is not an address of this machine (${code}).`;
}
