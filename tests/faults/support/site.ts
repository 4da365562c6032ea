import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type pg from "pg";
import { pino } from "pino";
import { Pool } from "undici";
import { createApi } from "../../../lib/api/app";
import { authenticatePayment, placeBooking } from "../../../lib/api/checkout";
import { readCancel, readCollect, readModify, readRefund } from "../../../lib/api/commands";
import { createAdyen } from "../../../lib/connectors/adyen/index";
import type { CallContext, Providers } from "../../../lib/connectors/contract";
import { createHotelbeds } from "../../../lib/connectors/hotelbeds/index";
import { createRapid } from "../../../lib/connectors/rapid/index";
import { createStripe } from "../../../lib/connectors/stripe/index";
import { createEngine, type Engine } from "../../../lib/engine/engine";
import { readBody, referenceFor } from "../../../lib/engine/keys";
import { openInstallation } from "../../../lib/engine/store/installation";
import { toOrder } from "../../../lib/engine/store/orders";
import type { Instruction } from "../../../lib/orders/actions/index";
import type { Answer, Modification, Step } from "../../../lib/orders/calls";
import type { Order } from "../../../lib/orders/order";
import { APPLY_EVENTS_TASK } from "../../../lib/platform/database/jobs";
import type { CardId } from "../../../lib/sandbox/adyen/cards";
import { HOTELS, type RateBehaviour, rateId } from "../../../lib/sandbox/catalogue";
import type { Event } from "../../../lib/sandbox/events";
import { startSandbox } from "../../../lib/sandbox/index";
import { type Behaviour, rapidRateId } from "../../../lib/sandbox/rapid/rates";
import { borrowDatabase } from "../../support/reused-database";
import { type Agreements, agreementOf, noteChange } from "./agreements";
import { checkPromise, recordTold, type Told } from "./checker";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** It is a real timer too, so it is far longer than any call, and only the virtual clock ever passes it. */
export const TIMEOUT_MS = 5 * MINUTE;
export const PRICE = { amount: 18_400, currency: "EUR" };
export const ON_ACCOUNT = { settlement: "partner", paymentMethod: undefined };

export const AT_HOTEL = { settlement: "hotel", paymentMethod: undefined };

/** With the customer that a card is kept under. */
export function withDeposit(dueAt: number) {
  return { deposit: { ...PRICE, amount: 6000 }, balanceDueAt: new Date(dueAt).toISOString(), customer: "cus_guest" };
}

/** A room for a night sells for half of the first price. */
export const LONGER = { checkOut: "2029-06-04", price: { ...PRICE, amount: 27_600 } };
export const SHORTER = { checkOut: "2029-06-02", price: { ...PRICE, amount: 9200 } };
export const ONE_ROOM = { dropRoom: 1, price: SHORTER.price };

/** Stands for a good card at the order's own provider. */
export const ANOTHER_CARD = "another card";

export const AT_RAPID = { supplier: "rapid" };

/** As the browser gives it, so that there is something to drop once it is used. */
export function atAdyen(card: CardId) {
  const expiry = { encryptedExpiryMonth: "test_03", encryptedExpiryYear: "test_2030" };
  return {
    paymentProvider: "adyen",
    paymentMethod: { type: "scheme", encryptedCardNumber: `test_${card}`, ...expiry },
  };
}

export const CHECK_IN = "2029-06-01";

const START = Date.parse("2027-03-02T09:00:00Z");
const PARTNER = { id: "par_faults", name: "Storefront", trustedMaxCost: false, mayUseAccount: true, mayRefund: true };

const HOTEL = HOTELS[0] as (typeof HOTELS)[number];
const GUEST = { firstName: "Test", lastName: "Guest", email: "guest@example.com" };
const WHEREABOUTS = { phone: "+44 20 7946 0123", ip: "192.0.2.7", country: "PT" };

export type Rate = Behaviour | RateBehaviour;

/** Two rooms are for one night, so that every order has the same cost. */
function rateAt(supplier: string | undefined, behaviour: Rate) {
  const isTwo = behaviour === "two_rooms" || behaviour === "half_cancels";
  if (supplier === "rapid") {
    const link = rapidRateId(HOTEL, CHECK_IN, isTwo ? 1 : 2, behaviour as Behaviour);
    return { rateId: isTwo ? `${link}&occupancy=2&occupancy=2` : link };
  }
  if (!isTwo) return { rateId: rateId(HOTEL, CHECK_IN, 2, behaviour as RateBehaviour) };
  return { rooms: (["non_refundable", "ok"] as const).map((one) => ({ rateId: rateId(HOTEL, CHECK_IN, 1, one) })) };
}

const READERS = { cancel: readCancel, modify: readModify, collect: readCollect, refund: readRefund };

/** What a partner asks of a booking, with the body that it sends. */
export type Request = [
  keyof typeof READERS,
  body?: Modification & { price?: { amount: number } } & Record<string, unknown>,
];

const log = pino({ level: "silent" });

type Send = (request: never, context: CallContext) => Promise<Answer<unknown>>;
export type Call = { step: Step; request: unknown; context: CallContext; send: Send };
type Commit = { query: pg.QueryConfig; send(query: pg.QueryConfig): Promise<unknown> };

/** Stands between an engine and the world. Production code has no switch for any of this. */
export interface Wiretap {
  call?(call: Call): Promise<Answer<unknown>>;
  commit?(commit: Commit): Promise<unknown>;
}

export function tapProviders(providers: Providers, { call }: Wiretap): Providers {
  const { payments, suppliers } = providers;
  if (!call) return providers;
  const tap = <Provider extends { operations: object }>(provider: Provider): Provider => {
    const entries = Object.entries(provider.operations as Record<Step, Send>);
    const tapped = entries.map(([step, send]) => [
      step,
      (request: unknown, context: CallContext) => call({ step: step as Step, request, context, send }),
    ]);
    return { ...provider, operations: Object.fromEntries(tapped) };
  };
  return {
    ...providers,
    payments: new Map([...payments].map(([name, provider]) => [name, tap(provider)])),
    suppliers: new Map([...suppliers].map(([name, supplier]) => [name, tap(supplier)])),
  };
}

/** A turn never comes on a clock that stands still, so every call goes at once. Orders still wait out a 429. */
function unpaced(engine: Engine) {
  const pass = (_: unknown, send: () => unknown) => send();
  Object.assign(engine.traffic, { gateOf: () => ({ pass }), accept: () => null, note() {} });
  return engine;
}

export type Site = Awaited<ReturnType<typeof openSite>>;

/** A database and the sandbox on a virtual clock. Its engines have no heartbeat, so each sees the others as dead. */
export async function openSite(visibilityMs: number | null, courier?: (event: Event) => void) {
  const clock = { now: START };
  const now = () => clock.now;
  const [db, sandbox] = await Promise.all([borrowDatabase(), startSandbox({ now, courier })]);
  const installation = await openInstallation(db, "test");
  const intakes: { server: Server; pool: Pool }[] = [];
  const told: Told = new Map();
  const agreements: Agreements = new Map();
  const connectors: Providers = {
    payments: new Map([
      ["stripe", createStripe({ ...sandbox.stripe, timeoutMs: TIMEOUT_MS })],
      ["adyen", createAdyen({ ...sandbox.adyen, timeoutMs: TIMEOUT_MS })],
    ]),
    suppliers: new Map([
      ["hotelbeds", createHotelbeds({ ...sandbox.hotelbeds, timeoutMs: TIMEOUT_MS, visibilityMs })],
      ["rapid", createRapid({ ...sandbox.rapid, timeoutMs: TIMEOUT_MS, visibilityMs })],
    ]),
    defaultPayments: "stripe",
    defaultSupplier: "hotelbeds",
  };
  const providers = tapProviders(connectors, {
    async call({ step, request, context, send }) {
      const answer = await send(request as never, context);
      const reference = context.key.slice(0, 20);
      const agreement = step === "modify" ? agreements.get(reference) : undefined;
      if (agreement?.offers.length) {
        const { changes } = request as { changes: Modification };
        noteChange(agreement, changes, (await sandbox.control.books(reference)).bookings);
      }
      return answer;
    },
  });
  const referenceOf = (key: string) => referenceFor(installation, PARTNER.id, key);

  return {
    db,
    clock,
    providers,
    control: sandbox.control,
    referenceOf,
    agreements,
    engine(tap: Wiretap, behind = providers) {
      const send = (query: pg.QueryConfig) => db.hot.query(query);
      const query = (given: pg.QueryConfig, values?: unknown[]) =>
        given.name?.startsWith("commit") && tap.commit
          ? tap.commit({ query: given, send })
          : db.hot.query(given, values);
      const tapped = { ...db, hot: { query } as unknown as pg.Pool };
      return unpaced(createEngine({ db: tapped, providers: tapProviders(behind, tap), installation, log, now }));
    },
    /** Gives a function that posts a signed event to that engine's own route. */
    async intake(engine: Engine) {
      const unused = { authenticate: async () => null, rateLimit: 0, secret: "" };
      const api = createApi({ ...unused, engine, db, log });
      const listener = getRequestListener(api.fetch, { overrideGlobalObjects: false });
      // It never closes an idle connection, so no event can be lost to a race with that.
      const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, "127.0.0.1");
      await once(server, "listening");
      const pool = new Pool(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, { connections: 32 });
      intakes.push({ server, pool });
      return async (event: Event) => {
        const answer = await pool.request({
          method: "POST",
          path: event.path,
          headers: event.headers(),
          body: event.body,
        });
        const text = await answer.body.text();
        if (answer.statusCode >= 300) throw new Error(`An event was refused: ${text}`);
      };
    },
    /** Takes every job that applies events off the queue, as a worker would, and gives the events that they name. */
    async takeEventJobs() {
      const { rows } = await db.pool.query<{ payload: { ids: string[] } }>(
        `DELETE FROM graphile_worker._private_jobs j USING graphile_worker._private_tasks t
        WHERE t.id = j.task_id AND t.identifier = $1 RETURNING payload`,
        [APPLY_EVENTS_TASK],
      );
      return rows.flatMap(({ payload }) => payload.ids);
    },
    /** Sends the checkout without waiting for it, and notes any final answer. Gives the order's id. */
    async checkout(
      engine: Engine,
      key: string,
      behaviour: Rate = "ok",
      more: { supplier?: string; guest?: object } = {},
    ) {
      const guest = { ...(more.supplier === "rapid" && WHEREABOUTS), ...GUEST, ...more.guest };
      const request = {
        ...rateAt(more.supplier, behaviour),
        paymentMethod: "pm_card_visa",
        price: PRICE,
        ...more,
        guest,
      };
      if (!agreements.has(referenceOf(key))) agreements.set(referenceOf(key), agreementOf(request));
      const body = readBody(Buffer.from(JSON.stringify(request)));
      const outcome = await placeBooking(engine, PARTNER, { key, body, waitMs: 0 });
      if (outcome.kind === "finished") recordTold(told, referenceOf(key), outcome.status);
      return outcome.orderId as string;
    },
    authenticate(engine: Engine, order: Order, key: string, details: object) {
      const body = readBody(Buffer.from(JSON.stringify({ details })));
      const route = `POST /v1/hotels/bookings/${order.id}/authentication`;
      return authenticatePayment(engine, PARTNER, order, { key, route, body, waitMs: 0 });
    },
    amend(engine: Engine, orderId: string, key: string, instruction: Instruction) {
      const body = readBody(Buffer.from(JSON.stringify(instruction)));
      const request = { key, route: `POST /v1/hotels/bookings/${orderId}/${instruction.action}`, body, waitMs: 0 };
      return engine.amend({ type: "partner", ...PARTNER }, orderId, request, async () => ({ instruction }));
    },
    /** As `amend`, but the body is read as the API reads it. */
    async request(engine: Engine, id: string, key: string, [action, given = {}]: Request) {
      const order = toOrder(await db.prisma.order.findUniqueOrThrow({ where: { id } }));
      if (given.price) agreements.get(order.reference)?.offers.push({ changes: given, price: given.price.amount });
      const good = order.terms.card?.provider === "adyen" ? atAdyen("adyen_visa").paymentMethod : "pm_card_mastercard";
      const card = given.paymentMethod === ANOTHER_CARD && { paymentMethod: order.terms.card ? good : undefined };
      const body = readBody(Buffer.from(JSON.stringify({ ...given, ...card })));
      const request = { key, route: `POST /v1/bookings/${id}/${action}`, body, waitMs: 0 };
      const read = async () => READERS[action](body, order, PARTNER, { engine, db });
      return engine.amend({ type: "partner", ...PARTNER }, id, request, read);
    },
    act(engine: Engine, orderId: string, key: string, instruction: Instruction, seenVersion?: number) {
      const staff = { type: "staff", id: "usr_faults", name: "Operator", role: "ops" } as const;
      return engine.act({ orderId, key, staff, instruction, reason: "Testing", seenVersion, waitMs: 0 });
    },
    check: async () => checkPromise(db, await sandbox.control.books(), told, clock.now, agreements),
    async close() {
      await Promise.all(intakes.map(({ server, pool }) => pool.destroy().then(() => server.close())));
      await Promise.all([sandbox.close(), db.drop()]);
    },
  };
}
