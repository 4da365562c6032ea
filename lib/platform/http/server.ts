import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import { isIP, isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { noteConnection } from "../database/coalesce";

/** A response, with what is known about its request. */
export interface Exchange extends ServerResponse, Labels {
  requestId: string;
  /** `api`, `probe` or `dashboard`, unless a handler has named it more exactly. */
  route: string;
  /** On the clock of `performance.now()`. */
  startedAt: number;
}

export interface Watcher {
  /** Runs the handler. */
  around?(exchange: Exchange, handle: () => void): void;
  /** The answer has been sent, or the client has hung up. */
  ended(exchange: Exchange): void;
}

interface WebServer {
  /** Requests that arrived earlier have been waiting for this. */
  serve(api: RequestListener, dashboard: RequestListener, watcher?: Watcher): void;
  refuseConnections(): void;
  /** Waits up to `limitMs` for the requests under way. */
  drain(limitMs: number): Promise<void>;
}

const API_PATH = /^\/(?:(?:v1|webhooks)(?:[/?]|$)|openapi\.json(?:\?|$))/;
const PROBE_PATH = /^\/(?:healthz|readyz|metrics)(?:\?|$)/;
/** What proxies generate. Anything else is replaced, since it goes into the log. */
const WELL_FORMED_ID = /^[\w.=-]{8,128}$/;
/** Longer than the 60 seconds for which common proxies keep an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 65_000;
/** Linux's own default limit. Past Node's 511, a burst's connections are dropped and their clients wait for seconds. */
const BACKLOG = 4096;

/** Next shares this process, and needs the standard Request and Response. */
export function apiListener(app: { fetch: Parameters<typeof getRequestListener>[0] }): RequestListener {
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

/** Takes the port at once, so that a busy one is reported before anything slow is started. */
export async function listen(host: string, port: number): Promise<WebServer> {
  const early: Exchange[] = [];
  let route = (exchange: Exchange): unknown => early.push(exchange);
  let watcher: Watcher | undefined;
  let underWay = 0;
  function finished(this: Exchange): void {
    underWay--;
    watcher?.ended(this);
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (_request, response) => {
    underWay++;
    response.on("close", finished);
    if (!server.listening) response.setHeader("Connection", "close");
    route(identified(response));
  });
  server.on("connection", noteConnection);
  await once(server.listen(port, host, BACKLOG), "listening").catch((error) => {
    throw new Error(explainListenError(error, host, port));
  });

  return {
    serve(api, dashboard, given): void {
      const handle = (exchange: Exchange): void => {
        const { req: request, route } = exchange;
        (route === "dashboard" ? dashboard : api)(request, exchange);
      };
      const around = given?.around;
      watcher = given;
      route = around ? (exchange) => around(exchange, () => handle(exchange)) : handle;
      for (const exchange of early.splice(0)) if (!exchange.destroyed) route(exchange);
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

function identified(response: ServerResponse): Exchange {
  const exchange = response as Exchange;
  const { headers, url = "" } = response.req;
  const given = headers[REQUEST_ID];
  exchange.requestId = typeof given === "string" && WELL_FORMED_ID.test(given) ? given : randomUUID();
  exchange.route = API_PATH.test(url) ? "api" : PROBE_PATH.test(url) ? "probe" : "dashboard";
  exchange.startedAt = performance.now();
  headers[REQUEST_ID] = exchange.requestId;
  return exchange.setHeader(REQUEST_ID, exchange.requestId);
}

function explainListenError({ code }: NodeJS.ErrnoException, host: string, port: number): string {
  if (code === "EADDRINUSE") return `PORT ${port} is already in use on ${host}. Stop what is using it, or set PORT.`;
  if (code === "EACCES") return `PORT ${port} needs privileges that this user lacks. Set PORT to 1024 or more.`;
  return `HOST ${host} is not an address of this machine (${code}).`;
}

/** Handlers note these on the response, for logs, metrics and traces. Unlike a path, none can name a guest. */
export interface Labels {
  route?: string;
  orderId?: string;
  /** Why it was shed, if it was. */
  turnedAway?: string;
}

/** The server sets it on each request and its response. */
export const REQUEST_ID = "x-request-id";

/**
 * Each proxy appends the address that called it to X-Forwarded-For. Whatever stands before their entries is the
 * client's own word, so it is never read.
 */
export function clientAddress({ headers, socket }: IncomingMessage, proxies: number): string {
  const peer = socket.remoteAddress ?? "";
  const hops = [...String(headers["x-forwarded-for"] ?? "").split(","), peer];
  // Some proxies add the port.
  const given = (hops.at(-1 - proxies) ?? "").trim().replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  return (isIP(given) ? given : peer).replace(/^::ffff:(?=\d+\.)/i, "");
}

/** One IPv6 subscriber has every address that starts with the same 64 bits. */
export function networkOf(address: string): string {
  if (!isIPv6(address)) return address;
  const [head = [], tail = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return `${groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(":")}::/64`;
}
