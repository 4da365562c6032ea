import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { declareRestore } from "../../../lib/platform/database/continuity";
import { createLog } from "../../../lib/platform/telemetry/log";
import { logObserver } from "../../../lib/platform/telemetry/observer";
import { readFields, serverSettings } from "../../../lib/server/settings/settings";
import { temporaryFolder } from "../../support/folders";
import { serveLoopback } from "../../support/loopback";
import { book, createStack } from "../../support/stack";

const TOKEN = "a-token-for-the-scraper";
const SELECTOR = /onceover_(\w+)(?:\{(\w+)=~?"([^"]*)")?/g;
const STUCK = { body: { rateId: "sandbox-supplier-error" }, headers: { prefer: "respond-async" } };

async function newStack(settings: Record<string, string> = {}) {
  const stack = await createStack(settings);
  onTestFinished(stack.close);
  return stack;
}

const linesOf = (log: string) => log.split("\n").flatMap((line) => (line.endsWith("}") ? JSON.parse(line) : []));

async function scrape({ url }: { url: string }): Promise<Record<string, number>> {
  const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })).text();
  const samples = [...text.matchAll(/^onceover_(\S+) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, value === "+Inf" ? Infinity : Number(value)]));
}

test("by default each answer has a request id, only trouble is logged, and no telemetry is loaded", async () => {
  const stack = await newStack();
  const probe = join(temporaryFolder(), "probe.cjs");
  writeFileSync(probe, "process.on('exit', () => console.log(Object.keys(require.cache).join()))");
  const env = { NODE_OPTIONS: `--require=${probe}` };
  const server = await stack.start({ args: ["--role", "web"], env, asShipped: true });
  const idFor = async (id: string) =>
    (await book(server, stack.partner.apiKey, { headers: { "x-request-id": id } })).headers.get("x-request-id");
  expect(await idFor("from-the-proxy-1")).toBe("from-the-proxy-1");
  for (const id of ["guest@example.com", "a".repeat(129)]) expect(await idFor(id)).toMatch(/^[\da-f-]{36}$/);
  const metrics = await fetch(`${server.url}/metrics`);
  expect([metrics.status, metrics.headers.has("x-request-id")]).toEqual([404, true]);
  expect(linesOf(server.stderr()).filter(({ orderId, requestId }) => orderId ?? requestId)).toEqual([]);

  const waiting = book(server, stack.partner.apiKey, { body: STUCK.body, headers: { "x-request-id": "stuck-one" } });
  await expect.poll(() => stack.db.prisma.case.count()).toBe(1);
  const { stdout, stderr } = await server.stop();
  const { bookingId: orderId } = await (await waiting).json();
  expect(linesOf(stderr)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ orderId, provider: "hotelbeds", step: "book", outcome: "unknown", status: 500 }),
      expect.objectContaining({ orderId, cause: "booking_unknown" }),
      expect.objectContaining({ orderId, requestId: "stuck-one", route: "/v1/hotels/bookings", status: 503 }),
    ]),
  );
  expect(stdout).toContain("node_modules/pino/");
  expect(stdout).not.toContain("@opentelemetry");
});

test("a flood of refusals is not a flood of log lines, and a browser that moves on is no warning", () => {
  const lines: string[] = [];
  const { ended } = logObserver(createLog("info", { write: (line) => lines.push(line) }));
  const exchange = { req: { method: "POST" }, requestId: "request-1", startedAt: 0, statusCode: 503 };
  ended({ ...exchange, route: "dashboard", headersSent: false } as never);
  expect(lines).toEqual([]);
  const clock = vi.spyOn(performance, "now").mockReturnValue(5000);
  onTestFinished(() => clock.mockRestore());
  for (let refusal = 0; refusal < 100; refusal++) ended({ ...exchange, route: "api", headersSent: true } as never);
  clock.mockReturnValue(6000);
  ended({ ...exchange, route: "api", headersSent: false } as never);
  expect(lines.map((line) => JSON.parse(line).status)).toEqual([...Array(20).fill(503), 499]);
});

test("metrics need the token, follow the orders and workers, and cover what the alert rules use", async () => {
  const stack = await newStack({ ONCEOVER_METRICS_TOKEN: TOKEN, HOTELBEDS_DAILY_QUOTA: "100000" });
  const web = await stack.start({ args: ["--role", "web"] });
  for (const authorization of ["", `Bearer ${stack.partner.apiKey}`]) {
    expect((await fetch(`${web.url}/metrics`, { headers: { authorization } })).status).toBe(401);
  }
  expect((await book(web, stack.partner.apiKey)).status).toBe(201);
  await book(web, stack.partner.apiKey, STUCK);
  await expect
    .poll(() => scrape(web), { interval: 200 })
    .toMatchObject({
      database_up: 1,
      'orders{state="confirmed"}': 1,
      'orders{state="pending_reconciliation"}': 1,
      'orders{state="voided"}': 0,
      unknown_outcomes: 1,
      'provider_calls_total{provider="hotelbeds",outcome="unknown"}': 1,
      'provider_calls_total{provider="stripe",outcome="unknown"}': 0,
      'provider_call_duration_seconds_count{provider="stripe",step="capture"}': 1,
      'http_request_duration_seconds_count{method="POST",route="/v1/hotels/bookings",status="201"}': 1,
      workers: 0,
      worker_heartbeat_age_seconds: Infinity,
    });
  await stack.db.pool.query("UPDATE cases SET opened_at = now() - interval '1 hour'");
  const backlogIn = (samples: Record<string, number>) =>
    [
      "open_restores",
      `webhooks_pending{partner="${stack.partner.id}"}`,
      'unapplied_events{outcome="waiting"}',
      'unapplied_events{outcome="parked"}',
    ].map((name) => samples[name]);
  const hoursIn = (samples: Record<string, number>) =>
    [
      `oldest_webhook_age_seconds{partner="${stack.partner.id}"}`,
      "webhook_overdue_seconds",
      'oldest_unapplied_event_age_seconds{outcome="waiting"}',
      'oldest_unapplied_event_age_seconds{outcome="parked"}',
    ].map((name) => Math.round(Number(samples[name]) / 3600));
  const calm = await scrape(web);
  expect([backlogIn(calm), hoursIn(calm)]).toEqual([Array(4).fill(0), Array(4).fill(0)]);
  await stack.db.pool.query(`
    INSERT INTO webhook_endpoints (id, partner_id, url, events, status, secret_version, retiring, paused_until, created_at)
    VALUES ('whe_1', '${stack.partner.id}', '${web.url}/healthz', '{}', 'enabled', 1, '[]', now() - interval '1 hour', now());
    INSERT INTO webhook_deliveries (id, endpoint_id, partner_id, order_id, type, data, created_at, due_at, status)
    SELECT 'msg_' || hours, 'whe_1', '${stack.partner.id}', '', '', '{}', now() - hours * interval '1 hour',
      CASE WHEN status = 'pending' THEN now() - interval '2 hours' END, status
    FROM (VALUES (9, 'delivered'), (3, 'pending')) AS made (hours, status);
    INSERT INTO provider_events (id, provider, type, outcome, copies, received_at)
    SELECT 'evt_' || hours, 'stripe', '', outcome, 1, now() - hours * interval '1 hour'
    FROM (VALUES (9, 'applied'), (4, 'waiting'), (5, 'parked'), (1, 'parked')) AS made (hours, outcome)`);
  await declareRestore(stack.db, new Date());
  const samples = await scrape(web);
  expect([backlogIn(samples), hoursIn(samples)]).toEqual([
    [1, 1, 1, 2],
    [3, 1, 4, 5],
  ]);
  expect(samples.oldest_case_age_seconds).toBeGreaterThanOrEqual(3599);
  const selectors = [...readFileSync(join(ROOT, "docs/alert-rules.yml"), "utf8").matchAll(SELECTOR)];
  const isServed = ([, name, label, value]: RegExpMatchArray) =>
    // A status has no series until a request has ended in it.
    Object.keys(samples).some((sample) =>
      new RegExp(`^${name}({|$)${label ? `.*${label}="(${label === "status" ? ".*" : value})"` : ""}`).test(sample),
    );
  expect(selectors.length).toBeGreaterThan(20);
  expect(selectors.filter((selector) => !isServed(selector)).map(([text]) => text)).toEqual([]);

  const worker = await stack.start({ args: ["--role", "worker"] });
  await expect.poll(async () => (await scrape(worker)).workers, { interval: 200 }).toBe(1);
  expect((await scrape(worker)).worker_heartbeat_age_seconds).toBeLessThan(Infinity);
  expect([(await fetch(`${worker.url}/readyz`)).status, (await book(worker, "")).status]).toEqual([200, 404]);

  await stack.db.goAway();
  expect((await book(web, stack.partner.apiKey)).status).toBe(503);
  const away = await scrape(web);
  expect(away).toMatchObject({ 'refusals_total{reason="database"}': 1, 'refusals_total{reason="rate_limited"}': 0 });
  expect([away.database_up, away.workers, away.unknown_outcomes]).toEqual([0, undefined, undefined]);
});

describe("traces", () => {
  const guest = { firstName: "Zuleika", lastName: "Quillfeather", email: "xanthe@example.org" };
  const [traceId, callerSpan] = ["4bf92f3577b34da6a3ce929d0e0e4700", "00f067aa0ba90200"];

  async function traceCheckout(more: string) {
    const [stack, collector] = await Promise.all([newStack(), serveLoopback(() => ({ status: 200 }))]);
    const cwd = temporaryFolder();
    writeFileSync(join(cwd, ".env"), `OTEL_EXPORTER_OTLP_ENDPOINT=${collector.url}\n${more}`);
    const server = await stack.start({ cwd });
    const headers = { traceparent: `00-${traceId}-${callerSpan}-01` };
    const response = await book(server, stack.partner.apiKey, { key: guest.email, body: { guest }, headers });
    const { id } = await response.json();
    await fetch(`${server.url}/v1/bookings?clientReference=${guest.lastName}`);
    await fetch(`${server.url}/${guest.lastName}`);
    await expect.poll(() => collector.received.map(({ body }) => body).join()).toContain("GET dashboard");
    await server.stop();
    for (const { body } of collector.received) expect(body).not.toMatch(/zuleika|quillfeather|xanthe|ok_\w{8}/i);
    return { id, received: collector.received };
  }

  test("continue the caller's, with a span for each provider call and nothing about the guest", async () => {
    const { id, received } = await traceCheckout("OTEL_EXPORTER_OTLP_PROTOCOL=http/json\nOTEL_BSP_SCHEDULE_DELAY=50");
    const spans = received.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
    const request = spans.find(({ name }) => name === "POST /v1/hotels/bookings");
    expect(request).toMatchObject({ traceId, parentSpanId: callerSpan });
    const calls = spans.filter(({ parentSpanId }) => parentSpanId === request.spanId);
    expect(calls.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["hotelbeds price", "stripe authorise", "hotelbeds book", "stripe capture"]),
    );
    for (const { attributes } of [request, ...calls]) {
      expect(attributes).toContainEqual({ key: "onceover.order.id", value: { stringValue: id } });
    }
  });

  test("are protobuf by default, and follow the SDK's other variables", async () => {
    const more = "OTEL_SERVICE_NAME=checkout-eu\nOTEL_EXPORTER_OTLP_HEADERS=team=hotels\nOTEL_BSP_SCHEDULE_DELAY=50";
    expect((await traceCheckout(more)).received[0]).toMatchObject({
      path: "/v1/traces",
      headers: { "content-type": "application/x-protobuf", team: "hotels" },
      body: expect.stringContaining("checkout-eu"),
    });
  });

  test("are off when disabled, and a setting that would lose them is refused", () => {
    const tracesFor = (more: object) => {
      const variables = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:4318", ...more };
      return serverSettings(readFields(variables, join(temporaryFolder(), ".env")), { sandbox: true }).traces;
    };
    expect(tracesFor({ OTEL_SDK_DISABLED: "TRUE" })).toBeNull();
    expect(tracesFor({ OTEL_TRACES_EXPORTER: "none", OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" })).toBeNull();
    expect(() => tracesFor({ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" })).toThrow("OTEL_EXPORTER_OTLP_PROTOCOL must be");
    expect(() => tracesFor({ OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4318" })).toThrow("_ENDPOINT must be");
  });
});
