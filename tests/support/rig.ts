import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { createApi } from "../../lib/api/app";
import { createAdyen } from "../../lib/connectors/adyen/index";
import type { Limits, PaymentProvider, Supplier } from "../../lib/connectors/contract";
import { createHotelbeds } from "../../lib/connectors/hotelbeds/index";
import { createRapid } from "../../lib/connectors/rapid/index";
import { createStripe } from "../../lib/connectors/stripe/index";
import { createEngine, type StaffAction } from "../../lib/engine/engine";
import { referenceFor } from "../../lib/engine/keys";
import { openInstallation } from "../../lib/engine/store/installation";
import { loadOrder } from "../../lib/engine/store/orders";
import { addPartner, createAuthenticator } from "../../lib/features/partners/partners";
import { watchEventJobs } from "../../lib/features/watch/events";
import { partnerJobs } from "../../lib/features/webhooks/jobs";
import type { Instruction } from "../../lib/orders/actions/index";
import type { Order } from "../../lib/orders/order";
import { SAMPLE_CHECKOUT } from "../../lib/orders/requests";
import { type Sandbox, type SandboxOptions, startSandbox } from "../../lib/sandbox/index";
import { sandboxRoutes } from "../../lib/sandbox/samples/routes";
import type { TestDatabase } from "./database";
import { borrowDatabase } from "./reused-database";
import { book } from "./stack";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const OLIVE = { type: "staff", id: "usr_olive", name: "Olive", role: "ops" } as const;
export const OSCAR = { type: "staff", id: "usr_oscar", name: "Oscar", role: "ops" } as const;

export interface RigOptions {
  /** The supplier's visibility window. None by default, as in production. */
  visibilityMs?: number;
  timeoutMs?: number;
  rateLimit?: number;
  /** By provider. */
  limits?: Record<string, Limits>;
  /** Runs the worker with the webhook jobs. Stripe's events arrive, and deliveries may go to loopback. */
  webhooks?: boolean;
  /** Gives the partner the `refunds` permission. */
  mayRefund?: boolean;
  /** And the `max-cost` permission. */
  trustedMaxCost?: boolean;
  /** Alters the supplier, for instance to take away its look-up. */
  supplier?: (hotelbeds: Supplier, sandbox: Sandbox) => Supplier;
  /** One more payment provider, which a checkout must name. */
  payments?: PaymentProvider;
  /** In place of a new database, books in memory and the machine's clock. */
  given?: { db?: TestDatabase; booksFolder?: string; clock?: () => number; sandbox?: SandboxOptions };
}

export type Rig = Awaited<ReturnType<typeof createRig>>;

/**
 * The engine and API in the test's own process, on a database and providers of their own, over real HTTP. No worker
 * runs: `pass` moves the clock that the engine and the providers share, and advances what is due.
 */
export async function createRig({
  visibilityMs,
  timeoutMs = 20 * SECOND,
  rateLimit = 0,
  limits = {},
  webhooks = false,
  mayRefund = false,
  trustedMaxCost = false,
  supplier = (same) => same,
  payments,
  given: { clock = () => Date.now(), ...given } = {},
}: RigOptions = {}) {
  let skippedMs = 0;
  const now = () => clock() + skippedMs;
  const [db, sandbox] = await Promise.all([
    given.db ?? borrowDatabase(),
    startSandbox({ now, dataDir: given.booksFolder, ...given.sandbox }),
  ]);
  const installation = await openInstallation(db, "test");
  const providers = {
    payments: new Map([
      ["stripe", createStripe({ ...sandbox.stripe, timeoutMs })],
      ["adyen", createAdyen({ ...sandbox.adyen, timeoutMs })],
    ]),
    defaultPayments: "stripe",
    defaultSupplier: "hotelbeds",
    suppliers: new Map([
      [
        "hotelbeds",
        { ...supplier(createHotelbeds({ ...sandbox.hotelbeds, timeoutMs, visibilityMs }), sandbox), name: "hotelbeds" },
      ],
      ["rapid", createRapid({ ...sandbox.rapid, timeoutMs, visibilityMs })],
    ]),
  };
  if (payments) providers.payments.set(payments.name, payments);
  for (const provider of [...providers.payments.values(), ...providers.suppliers.values()])
    provider.limits = limits[provider.name] ?? provider.limits;
  const log = pino({ level: "silent" });
  const engine = createEngine({ db, providers, installation, log, now });
  const secret = randomUUID();
  await engine.start({
    worker: webhooks,
    schedule: false,
    jobs: [partnerJobs({ db, engine, secret, log, allowLocal: true }), watchEventJobs({ db, engine })],
  });
  const api = createApi({
    engine,
    db,
    authenticate: createAuthenticator(db),
    rateLimit,
    secret,
    log,
    moreRoutes: sandboxRoutes(sandbox.control),
  });
  const server = serve({ fetch: api.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const partner = await addPartner(db, { name: "Storefront", mayRefund, trustedMaxCost });
  const { control } = sandbox;
  if (webhooks) await control.sendEventsTo(url);
  onTestFinished(async () => {
    await control.clearFaults();
    await engine.stop();
    server.close();
    await Promise.all([sandbox.close(), db.drop()]);
  });

  const order = async (id: string) => (await loadOrder(db, id)) as Order;

  /** No search for duplicates runs here unless a test runs it, so every order can be the sample guest's. */
  const send = (options: Parameters<typeof book>[2] = {}) =>
    book({ url }, partner.apiKey, { ...options, body: { guest: SAMPLE_CHECKOUT.guest, ...options.body } });

  async function parked(id: string) {
    await expect.poll(async () => (await order(id)).progress.pendingCall, { interval: 10 }).toBeNull();
    return order(id);
  }

  return {
    db,
    url,
    engine,
    sandbox,
    control,
    partner,
    order,
    parked,
    referenceOf: (key: string) => referenceFor(installation, partner.id, key),
    book: send,
    request(
      method: string,
      path: string,
      { body = undefined as unknown, key = randomUUID() as string, headers = {} } = {},
    ) {
      return fetch(url + path, {
        method,
        headers: { authorization: `Bearer ${partner.apiKey}`, "idempotency-key": key, ...headers },
        body:
          body === undefined || typeof body === "string" || body instanceof Uint8Array
            ? (body as BodyInit)
            : JSON.stringify(body),
      });
    },
    /** Sends a checkout, and gives the order once it has gone as far as it can without time passing. */
    async place(body = {}, key: string = randomUUID()) {
      const response = await send({ key, body, headers: { prefer: "respond-async" } });
      const answer = await response.json();
      expect(answer, JSON.stringify(answer)).toSatisfy(({ id, bookingId }) => id ?? bookingId);
      return parked(answer.id ?? answer.bookingId);
    },
    /** Lets that much time pass in `steps` equal parts, advancing the order after each. */
    async pass({ id }: { id: string }, ms: number, steps = 1) {
      for (let step = 0; step < steps; step++) {
        skippedMs += Math.ceil(ms / steps);
        await (await engine.advance(id))?.parked;
      }
      return order(id);
    },
    async act({ id }: { id: string }, instruction: Instruction, more: Partial<StaffAction> = {}) {
      const seenVersion = (await order(id)).version;
      return engine.act({
        orderId: id,
        key: randomUUID(),
        staff: OLIVE,
        instruction,
        reason: "Testing",
        seenVersion,
        ...more,
      });
    },
    /** What the providers hold for the order, by their own books. */
    async books({ reference }: { reference: string }) {
      const { totals } = await control.books(reference);
      const { liveBookings, liveHolds, captures, refunds } = totals;
      return { liveBookings, liveHolds, captures, refunds };
    },
    async history({ id }: { id: string }) {
      return db.prisma.historyEntry.findMany({ where: { stream: id }, orderBy: { seq: "asc" } });
    },
    async openCases({ id }: { id: string }) {
      const cases = await db.prisma.case.findMany({ where: { orderId: id, closedAt: null } });
      return cases.map(({ cause, needsPerson }) => ({ cause, needsPerson }));
    },
  };
}

export const PAID_ONCE = { liveBookings: 1, liveHolds: 0, captures: 1, refunds: 0 };
export const NOTHING = { liveBookings: 0, liveHolds: 0, captures: 0, refunds: 0 };
export const ONLY_HELD = { ...NOTHING, liveHolds: 1 };
export const BOOKED_AND_HELD = { ...ONLY_HELD, liveBookings: 1 };
