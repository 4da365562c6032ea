import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { type SandboxAccess, sandboxAccess } from "./control";
import { controlServer } from "./control-server";
import type { Event } from "./events";
import { Gateway } from "./gateway";
import { payOutDaily } from "./payouts/payouts";
import { Rejection, type Reply, type WireRequest } from "./protocol";
import { type OpenProvider, openProviders } from "./stand-ins";
import { World } from "./world";

const HOST = "127.0.0.1";
const MAX_BODY_BYTES = 256 * 1024;
const CATCH_UP_EVERY_MS = 1000;

export interface SandboxOptions {
  /** Where the books are kept, for one running sandbox at a time. Without it they are in memory. */
  dataDir?: string;
  /** By default any free port. */
  port?: number;
  /** The providers' clock, before `control.advanceClock` adds to it. */
  now?: () => number;
  /** Guards the controls, and gives the providers' credentials. By default made once and kept with the books. */
  token?: string;
  /** Takes each event as it happens, to deliver it when it chooses. The sandbox then sends none. */
  courier?: (event: Event) => void;
  /** The providers pay out each day by themselves. Otherwise only `control.payOut` makes them. */
  paysOutDaily?: boolean;
  /** Is shown every request and its reply, even those that are turned away. */
  witness?: (request: WireRequest, reply: Reply) => void;
}

export interface Sandbox extends SandboxAccess {
  close(): Promise<void>;
}

type Router = (request: WireRequest) => Promise<Reply>;

function catchUp(world: World, providers: OpenProvider[]): void {
  for (const provider of providers) provider.catchUp?.();
  world.journal.commit();
}

function routerFor(world: World, gateway: Gateway, providers: OpenProvider[], token: string): Router {
  const control = controlServer(world, gateway, providers, token);
  return async (request) => {
    const { pathname } = request.url;
    catchUp(world, providers);
    // A control can move the clock or end a trouble.
    if (pathname.startsWith("/control/")) return control(request).finally(() => catchUp(world, providers));
    const protocol = providers.find(({ path }) => pathname.startsWith(`${path}/`))?.protocol;
    if (!protocol) return { status: 404, body: "" };
    const reply = await gateway.serve(protocol, request);
    return { ...reply, headers: { ...reply.headers, ...protocol.replyHeaders?.(request) } };
  };
}

async function answer(incoming: IncomingMessage, route: Router): Promise<Reply> {
  const { method = "", url = "", headers } = incoming;
  if (headers["transfer-encoding"]) return { status: 411, body: "" };
  if (Number(headers["content-length"]) > MAX_BODY_BYTES) return { status: 413, body: "" };
  return route({ method, url: new URL(url, `http://${HOST}`), headers, body: await text(incoming) });
}

function replyTo(error: unknown): Reply {
  return error instanceof Rejection ? error.reply : { status: 500, body: `The sandbox failed: ${error}` };
}

function send(response: ServerResponse, { status, headers, body, lost }: Reply): void {
  const bytes = headers?.["content-encoding"] === "gzip" ? gzipSync(body) : body;
  if (lost) response.destroy();
  else response.writeHead(status, { "content-type": "application/json", ...headers }).end(bytes);
}

export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { dataDir, port = 0, now = (): number => Date.now() } = options;
  const world = new World(now);
  world.events.courier = options.courier;
  const gateway = new Gateway(world);
  const tokens = world.journal.table<{ id: "token"; value: string }>("tokens");
  let ticking: NodeJS.Timeout | undefined;

  // The port is taken first, so that a second sandbox that loses it has not touched the books.
  const server = createServer({ keepAliveTimeout: 60_000 }).listen({ port, host: HOST, backlog: 4096 });
  await once(server, "listening");

  function staff(): { access: SandboxAccess; providers: OpenProvider[] } {
    const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
    const kept = tokens.get("token") ?? tokens.put({ id: "token", value: randomBytes(24).toString("hex") });
    const access = sandboxAccess(url, options.token ?? kept.value);
    return { access, providers: openProviders(world, access) };
  }

  async function open(): Promise<{ access: SandboxAccess; route: Router }> {
    if (dataDir) await mkdir(dataDir, { recursive: true, mode: 0o700 });
    const { access, providers } = dataDir ? await world.journal.open(join(dataDir, "books.jsonl"), staff) : staff();
    world.events.sign = (provider, body) => providers.find(({ name }) => name === provider)?.signEvent?.(body);
    // Whoever carries the events wants them at moments that can be repeated, so then only requests bring them on.
    function tick(): void {
      if (options.paysOutDaily) payOutDaily(world, providers);
      catchUp(world, providers);
    }
    if (!options.courier) ticking = setInterval(tick, CATCH_UP_EVERY_MS).unref();
    return { access, route: routerFor(world, gateway, providers, access.token) };
  }

  async function close(): Promise<void> {
    clearInterval(ticking);
    gateway.close();
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await Promise.all([closed, world.events.close()]);
    world.journal.close();
  }

  const opened = open();
  async function serve(request: WireRequest): Promise<Reply> {
    const reply = await (await opened).route(request).catch(replyTo);
    options.witness?.(request, reply);
    return reply;
  }
  server.on("request", async (incoming, response) => send(response, await answer(incoming, serve).catch(replyTo)));
  try {
    return { ...(await opened).access, close };
  } catch (error) {
    await close();
    throw error;
  }
}
