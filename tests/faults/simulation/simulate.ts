import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { vi } from "vitest";
import type { Providers } from "../../../lib/connectors/contract";
import type { Engine } from "../../../lib/engine/engine";
import { toOrder } from "../../../lib/engine/store/orders";
import { foldSome } from "../../../lib/features/finance/ledger/fold";
import { applyEvents } from "../../../lib/features/webhooks/apply";
import type { Guest } from "../../../lib/orders/calls";
import { isCaptured } from "../../../lib/orders/knowledge";
import { furtherPayments } from "../../../lib/orders/payments/payments";
import { orderReferenceOf } from "../../../lib/sandbox/references";
import { type Call, CHECK_IN, HOUR, MINUTE, openSite, type Site, tapProviders, type Wiretap } from "../support/site";
import { Random } from "./random";
import { storiesOf } from "./story";
import { type Storm, Subject, type Weather } from "./subject";

const ROUNDS = 14;
const LAST_ARRIVAL = 7;
const WORKERS = 3;
const WINDOW_MS = 10 * MINUTE;

/** Mostly moments. Sometimes past a deadline and the window, a key's lifetime, or a hold's. */
const GAPS_MS = [1000, 1000, 2000, 2000, 10_000, MINUTE, 20 * MINUTE, 2 * HOUR, 2 * HOUR, 25 * HOUR, 2000, 180 * HOUR];
const HEALING_GAPS_MS = [MINUTE, 8 * HOUR, 8 * HOUR];

/** An event can prompt a call, which causes another event. */
const LAST_DELIVERIES = 3;

/** A fault in our own code, planted from outside it. */
export interface Bug extends Wiretap {
  providers?(sound: Providers): Providers;
}

/** Looks at the world while nothing in it moves. */
export interface Visitor {
  /** The guest of the order with this number. By default all are one. */
  guestOf?(index: number): Guest;
  /** Calls can be in flight, and providers' news can still be on its way. */
  afterRound?(site: Site, engine: Engine, round: number): Promise<void>;
  /** The world has healed, and the run has been judged. */
  atEnd?(site: Site, engine: Engine, pass: (gapMs: number) => Promise<void>): Promise<void>;
}

/** Everything that happened to each order, without what differs between runs of one seed, such as ids. */
async function traceOf({ db }: Site, subjects: Subject[]) {
  const { rows } = await db.pool.query(`
    SELECT reference,
      (SELECT string_agg(concat_ws(' ', at, kind, to_state), ',' ORDER BY seq) FROM history WHERE stream = o.id) ||
      (SELECT string_agg(concat_ws(' ', sent_at, step, outcome), ',' ORDER BY seq, late) FROM calls WHERE order_id = o.id) ||
      (SELECT coalesce(string_agg(line, ',' ORDER BY line), '') FROM provider_events,
        concat_ws(' ', received_at, type, outcome, copies) AS line WHERE order_id = o.id) AS trace
    FROM orders o`);
  const traces = new Map(rows.map(({ reference, trace }) => [reference, trace]));
  return subjects
    .reduce((digest, { reference }) => digest.update(`${traces.get(reference)}\n`), createHash("sha256"))
    .digest("hex");
}

/** Only an order that has not heard of that payment yet, and is with a person, may keep its events waiting. */
async function neglectedEvents({ db }: Site) {
  const { rows } = await db.pool.query(`
    SELECT type, reference FROM provider_events e WHERE outcome NOT IN ('known', 'applied', 'unused', 'noted') AND NOT EXISTS (
      SELECT FROM orders o JOIN cases c ON c.order_id = o.id AND c.closed_at IS NULL
      WHERE o.id = e.order_id AND e.outcome = 'parked' AND strpos(concat(o.payment_id, o.progress), e.payment_id) = 0)`);
  return rows.map(({ type, reference }) => `4: ${type} was never applied to its order (${reference})`);
}

/** How much of each kind of trouble a run met, so that a test can tell that none has quietly stopped happening. */
async function countsOf({ db }: Site): Promise<Record<string, number>> {
  const { rows } = await db.pool.query(`SELECT
    (SELECT count(*) FROM cases)::int AS cases,
    (SELECT sum(copies) FROM provider_events)::int AS "event deliveries",
    (SELECT sum(copies - 1) FROM provider_events)::int AS "repeated events",
    (SELECT count(*) FROM provider_events WHERE outcome = 'applied')::int AS "events that were news",
    (SELECT count(*) FROM cases WHERE cause = 'disputed')::int AS disputes,
    (SELECT count(*) FROM cases WHERE cause = 'dispute_lost')::int AS "lost disputes",
    (SELECT count(*) FROM cases WHERE cause = 'booking_changed')::int AS "changed bookings",
    (SELECT count(*) FROM cases WHERE cause = 'checkout_overdue')::int AS "overdue checkouts",
    (SELECT count(*) FROM cases WHERE cause = 'capture_failed')::int AS "failed captures",
    (SELECT count(*) FROM cases WHERE cause = 'result_overdue')::int AS "overdue results",
    (SELECT count(*) FROM calls WHERE step = 'authenticate')::int AS "second steps of 3-D Secure",
    (SELECT count(*) FROM calls WHERE step = 'cancel' AND provider = 'rapid')::int AS "cancellations at Rapid",
    count(*) FILTER (WHERE kind = 'loss')::int AS "recorded losses",
    (SELECT count(*) FROM orders WHERE payment_id IS NULL AND state = 'confirmed')::int AS "orders confirmed on account",
    count(*) FILTER (WHERE kind = 'refund' AND facts::json ->> 'external' = 'true')::int AS "dashboard refunds",
    count(*) FILTER (WHERE from_state = 'payment_action_required' AND to_state = 'payment_authorised')::int
      AS "3-D Secure passes",
    count(*) FILTER (WHERE kind = 'override' AND facts::json ->> 'action' = 'resolve')::int AS "cases resolved by hand"
    FROM history`);
  return rows[0];
}

/** The same for an agency's orders. */
async function salesOf({ db }: Site): Promise<Record<string, number>> {
  const orders = (await db.prisma.order.findMany()).map(toOrder);
  const payments = orders.flatMap(furtherPayments);
  const charged = (wanted: string) => payments.filter((one) => one.purpose === wanted && isCaptured(one)).length;
  const { rows } = await db.pool.query(`SELECT
    count(*) FILTER (WHERE from_state = 'supplier_pending' AND to_state = 'supplier_booked')::int AS "requests confirmed",
    count(*) FILTER (WHERE from_state = 'supplier_pending' AND to_state = 'voiding')::int AS "requests given up",
    (SELECT count(*) FROM calls WHERE step = 'book' AND key LIKE '%repriced%')::int AS "bookings at a moved price",
    (SELECT count(*) FROM cases WHERE cause = 'balance_unpaid')::int AS "unpaid balances"
    FROM history`);
  return {
    ...rows[0],
    "balances charged": charged("balance"),
    "top-ups charged": charged("top_up"),
    "top-ups given up": payments.filter(({ purpose, ending }) => purpose === "top_up" && ending).length,
    collections: charged("collection"),
    "refunds by partners": orders.flatMap(({ progress }) => progress.refunds).filter(({ byPartner }) => byPartner)
      .length,
    "dropped rooms": orders.filter(({ agreed }) => agreed.booking?.cancelledRooms).length,
    expiries: orders.filter(({ progress }) => progress.ending?.detail.includes("expired")).length,
    "stays paid at the hotel": orders.filter(({ state, terms }) => terms.atHotel && state === "confirmed").length,
  };
}

/** Runs that many orders through the real engine, database, adapters and sandbox, then heals everything and judges. */
export async function simulate(seed: number, orders: number, storm: Storm = {}, bug: Bug = {}, visitor: Visitor = {}) {
  const random = new Random(`${seed}`);
  // Every third world has a supplier with no stated window.
  const site = await openSite(seed % 3 === 0 ? null : WINDOW_MS, (event) =>
    byReference.get(orderReferenceOf(event.reference))?.post.add(event),
  );
  const jitter = vi.spyOn(Math, "random").mockReturnValue(0.5);
  const weather: Weather = { storm, healed: false, lateMs: WINDOW_MS, held: 0 };
  const subjects = Array.from(
    { length: orders },
    (_, index) => new Subject(site, weather, `${seed}/${index}`, LAST_ARRIVAL, visitor.guestOf?.(index)),
  );
  const byReference: Map<string, Subject> = new Map(subjects.map((subject) => [subject.reference, subject]));
  let calls = 0;
  const call = (given: Call) => {
    calls += 1;
    return (byReference.get(given.context.key.slice(0, 20)) as Subject).carry(given);
  };
  const unlucky = tapProviders(site.providers, { call });
  const engines = Array.from({ length: WORKERS }, () => site.engine(bug, bug.providers?.(unlucky) ?? unlucky));
  const intakes = await Promise.all(engines.map((engine) => site.intake(engine)));

  /** Starts something for many orders at once, and waits until every call still in flight is one that is held up. */
  async function together<Item>(items: Item[], start: (item: Item) => unknown) {
    for (let from = 0; from < items.length; from += 200) {
      await Promise.all(items.slice(from, from + 200).map(start));
      while (engines.reduce((sum, engine) => sum + engine.running, 0) > weather.held) await sleep(2);
    }
  }
  async function withOrders(where: object, start: (subject: Subject, order: ReturnType<typeof toOrder>) => unknown) {
    const rows = await site.db.prisma.order.findMany({ where });
    await together(rows, (row) => start(byReference.get(row.reference) as Subject, toOrder(row)));
  }
  /** Posts the events that arrive now, and runs the jobs that they and earlier ones have left. */
  async function deliverEvents() {
    const arrivals = subjects.flatMap(({ post }) => post.arrivals(weather.healed));
    await together(arrivals, (event) => random.pick(intakes)(event));
    // A worker can die before it marks its job done, so some jobs run twice.
    const jobs = [await site.takeEventJobs()].flatMap((ids) => (random.chance(0.2) ? [ids, ids] : [ids]));
    for (const ids of jobs) await together([random.pick(engines)], (engine) => applyEvents(site.db, engine, ids));
  }
  async function pass(gapMs: number) {
    await deliverEvents();
    for (let released = true, first = true; released; first = false) {
      released = false;
      await together(subjects, (subject) => {
        released = subject.releaseSlowCall(site.clock.now + gapMs, first) || released;
      });
    }
    site.clock.now += gapMs;
    await withOrders({ dueAt: { not: null } }, (subject, order) => subject.advance(engines, order));
  }

  try {
    for (let round = 0; round < ROUNDS; round++) {
      const cases = await site.db.prisma.case.findMany({ where: { closedAt: null }, select: { orderId: true } });
      const queued = new Set(cases.map(({ orderId }) => orderId));
      const restless = subjects.filter((one) => one.orderId && one.isRestless(queued.has(one.orderId)));
      await together(
        subjects.filter(({ arrivesAt }) => arrivesAt === round),
        (subject) => subject.checkOut(engines),
      );
      await withOrders({ reference: { in: restless.map(({ reference }) => reference) } }, (subject, order) =>
        subject.stir(engines, order),
      );
      await withOrders({ state: "payment_action_required" }, (subject, order) => subject.authenticate(engines, order));
      if (storm.isOfAgency)
        await withOrders({ progress: { path: ["guestKeyId"], string_starts_with: "key" } }, (subject, order) =>
          subject.authenticate(engines, order),
        );
      await Promise.all([pass(random.pick(GAPS_MS)), foldSome(site.db)]);
      await visitor.afterRound?.(site, engines[0] as Engine, round);
    }
    weather.healed = true;
    await site.control.clearFaults();
    await pass(3 * HOUR);
    for (const gapMs of HEALING_GAPS_MS) await pass(gapMs);
    // A hold that was left behind would lapse in the time that is about to pass.
    const holds = (await site.check()).filter((line) => line.includes("a hold outlives"));
    // Nothing tells of what a supplier has changed, so the orders must look for themselves before the stay.
    await pass(Date.parse(CHECK_IN) - 20 * HOUR - site.clock.now);
    // The sandbox lets time act on a payment only when it is read.
    await site.control.books(undefined, 1);
    for (let times = 0; times < LAST_DELIVERIES; times++) await deliverEvents();
    await together(subjects, (subject) => subject.checkOut(engines));
    const counts = { "provider calls": calls, ...(await (storm.isOfAgency ? salesOf : countsOf)(site)) };
    const violations = [...holds, ...(await site.check()), ...(await neglectedEvents(site))];
    const trace = await traceOf(site, subjects);
    const stories = await storiesOf(site, violations);
    await visitor.atEnd?.(site, engines[0] as Engine, pass);
    return { violations, stories, trace, counts };
  } finally {
    jitter.mockRestore();
    await site.close();
  }
}
