import { expect, onTestFinished, test } from "vitest";
import type { Engine } from "../../lib/engine/engine";
import { toOrder } from "../../lib/engine/store/orders";
import { applyEvents } from "../../lib/features/webhooks/apply";
import { awaitedResults } from "../../lib/orders/operations";
import type { Order as OrderRow } from "../../lib/platform/database/generated/client";
import type { Event } from "../../lib/sandbox/events";
import { LONG, report, TIME_LIMIT_MS } from "./support/scale";
import {
  ANOTHER_CARD,
  AT_HOTEL,
  AT_RAPID,
  atAdyen,
  LONGER,
  MINUTE,
  ON_ACCOUNT,
  ONE_ROOM,
  openSite,
  PRICE,
  type Rate,
  type Request,
  SHORTER,
  type Site,
  TIMEOUT_MS,
  type Wiretap,
  withDeposit,
} from "./support/site";

/** Whose checkouts go to one payment provider and one supplier, and whose events are posted on request. */
type Shop = Site & { postEvents(): Promise<string[]> };

const PAIRS = {
  "Stripe and Hotelbeds": {},
  "Stripe and Rapid": AT_RAPID,
  "Adyen and Hotelbeds": atAdyen("adyen_visa"),
  "Adyen and Rapid": { ...atAdyen("adyen_visa"), ...AT_RAPID },
};

type Pair = keyof typeof PAIRS;

async function openShop(pair: Pair): Promise<Shop> {
  const waiting: Event[] = [];
  // Only Adyen's events are evidence. Without the others' hints, every recovery has to do its own asking.
  const site = await openSite(MINUTE, (event) => event.provider === "adyen" && waiting.push(event));
  const intake = await site.intake(site.engine({}));
  return {
    ...site,
    checkout: (engine, key, behaviour?: Rate, more = {}) =>
      site.checkout(engine, key, behaviour, { ...PAIRS[pair], ...more }),
    async postEvents() {
      if (waiting.length === 0) return [];
      for (const event of waiting.splice(0)) await intake(event);
      return site.takeEventJobs();
    },
  };
}

interface Operation {
  pairs: Pair[];
  /** How many of them the quick form runs. By default one, and none of a sale's. */
  quick?: number;
  /** Brings a new order to where the operation starts, with no crash. */
  prepare?(site: Site, engine: Engine, key: string): Promise<string>;
  /** The client's request, which it repeats after every crash. */
  send(site: Site, engine: Engine, key: string, orderId: string): Promise<unknown>;
  state: string;
  books: object;
  /** For a change: the books if it was made. A change is never sent twice, so a crash can lose it. */
  changed?: object;
}

const PAID = { bookings: 1, liveBookings: 1, liveHolds: 0, captures: 1, refunds: 0 };
const confirmed: Operation["prepare"] = (site, engine, key) => site.checkout(engine, key);

/** Booked at the supplier, and unknown to us until the supplier's look-up works again. */
const isOutcomeUnknown: Operation["prepare"] = (site, engine, key) => site.checkout(engine, key, "lookup_down");

const asking =
  (...request: Request): Operation["send"] =>
  (site, engine, key, id) =>
    site.request(engine, id, key, request);

/** The order goes on by itself. */
const nothing: Operation["send"] = async () => {};

const onDeposit: Operation["prepare"] = (site, engine, key) =>
  site.checkout(engine, key, "ok", withDeposit(site.clock.now + MINUTE));

const keeping = (captured: number, refunded = 0) => ({
  liveBookings: 1,
  liveHolds: 0,
  money: { EUR: { captured, refunded } },
});
const BOTH_CARDS: Pair[] = ["Stripe and Hotelbeds", "Adyen and Hotelbeds"];
const OPPOSITES: Pair[] = ["Stripe and Hotelbeds", "Adyen and Rapid"];

/** The orders that agencies sell. The quick form runs only the first. */
const SALES: Record<string, Operation> = {
  balance: {
    pairs: OPPOSITES,
    quick: 1,
    prepare: onDeposit,
    send: nothing,
    state: "confirmed",
    books: { ...keeping(PRICE.amount), captures: 2 },
  },
  "dearer change": {
    pairs: BOTH_CARDS,
    prepare: (site, engine, key) => site.checkout(engine, key, "ok", { customer: "cus_guest" }),
    send: asking("modify", { ...LONGER, paymentMethod: ANOTHER_CARD }),
    state: "confirmed",
    books: keeping(PRICE.amount),
    changed: keeping(LONGER.price.amount),
  },
  "refused dearer change": {
    pairs: BOTH_CARDS,
    prepare: (site, engine, key) => site.checkout(engine, key, "change_refused", { customer: "cus_guest" }),
    send: asking("modify", { ...LONGER, paymentMethod: ANOTHER_CARD }),
    state: "confirmed",
    books: keeping(PRICE.amount),
  },
  "cheaper change": {
    pairs: BOTH_CARDS,
    prepare: confirmed,
    send: asking("modify", SHORTER),
    state: "confirmed",
    books: keeping(PRICE.amount),
    changed: keeping(PRICE.amount, PRICE.amount / 2),
  },
  "dropped room": {
    pairs: OPPOSITES,
    prepare: (site, engine, key) => site.checkout(engine, key, "two_rooms"),
    send: asking("modify", ONE_ROOM),
    state: "confirmed",
    books: keeping(PRICE.amount),
    changed: keeping(PRICE.amount, PRICE.amount / 2),
  },
  "new card after a refused capture": {
    pairs: ["Stripe and Hotelbeds"],
    prepare: (site, engine, key) => site.checkout(engine, key, "ok", { paymentMethod: "pm_sandbox_captureRefused" }),
    send: asking("collect", { paymentMethod: ANOTHER_CARD }),
    state: "confirmed",
    books: PAID,
  },
  "new card after a failed capture": {
    pairs: ["Adyen and Rapid"],
    prepare: (site, engine, key) => site.checkout(engine, key, "ok", atAdyen("adyen_captureFails")),
    send: asking("collect", { paymentMethod: ANOTHER_CARD }),
    state: "confirmed",
    books: PAID,
  },
  "partner's refund over two payments": {
    pairs: BOTH_CARDS,
    async prepare(site, engine, key) {
      const id = await onDeposit(site, engine, key);
      await engine.idle();
      site.clock.now += MINUTE;
      await engine.advance(id);
      return id;
    },
    send: asking("refund", { amount: { ...PRICE, amount: 15_000 } }),
    state: "confirmed",
    books: { ...keeping(PRICE.amount, 15_000), refunds: 2 },
  },
  "checkout on request": {
    pairs: OPPOSITES,
    send: (site, engine, key) => site.checkout(engine, key, "on_request"),
    state: "confirmed",
    books: PAID,
  },
  "giving up a request": {
    pairs: OPPOSITES,
    prepare: (site, engine, key) => site.checkout(engine, key, "on_request_unanswered"),
    send: asking("cancel"),
    state: "voided",
    books: { liveBookings: 0, liveHolds: 0, captures: 0 },
  },
  "expiry of a request": {
    pairs: OPPOSITES,
    prepare: (site, engine, key) =>
      site.checkout(engine, key, "on_request_unanswered", {
        expiresAt: new Date(site.clock.now + MINUTE).toISOString(),
      }),
    send: nothing,
    state: "voided",
    books: { liveBookings: 0, liveHolds: 0, captures: 0 },
  },
  "checkout at the hotel": {
    pairs: ["Stripe and Hotelbeds"],
    send: (site, engine, key) => site.checkout(engine, key, "pay_at_hotel", AT_HOTEL),
    state: "confirmed",
    books: { bookings: 1, liveBookings: 1, payments: 0 },
  },
  "checkout at a moved price": {
    pairs: OPPOSITES,
    send: (site, engine, key) => site.checkout(engine, key, "price_change"),
    state: "confirmed",
    books: PAID,
  },
};

const OPERATIONS: Record<string, Operation> = {
  checkout: {
    pairs: ["Stripe and Hotelbeds", "Adyen and Rapid", "Stripe and Rapid", "Adyen and Hotelbeds"],
    quick: 2,
    send: (site, engine, key) => site.checkout(engine, key),
    state: "confirmed",
    books: PAID,
  },
  "refused checkout": {
    pairs: ["Adyen and Hotelbeds", "Stripe and Hotelbeds", "Stripe and Rapid"],
    send: (site, engine, key) => site.checkout(engine, key, "sold_out_at_booking"),
    state: "voided",
    books: { bookings: 0, liveHolds: 0, captures: 0 },
  },
  "checkout on account": {
    pairs: ["Stripe and Rapid", "Stripe and Hotelbeds"],
    send: (site, engine, key) => site.checkout(engine, key, "ok", ON_ACCOUNT),
    state: "confirmed",
    books: { bookings: 1, liveBookings: 1, payments: 0 },
  },
  void: {
    pairs: ["Stripe and Hotelbeds", "Stripe and Rapid"],
    prepare: (site, engine, key) => site.checkout(engine, key, "ok", { paymentMethod: "pm_sandbox_captureRefused" }),
    send: (site, engine, key, id) => site.act(engine, id, key, { action: "void" }),
    state: "voided",
    books: { bookings: 1, liveBookings: 0, liveHolds: 0, captures: 0 },
  },
  confirm: {
    pairs: ["Stripe and Hotelbeds", "Adyen and Hotelbeds"],
    quick: 0,
    prepare: isOutcomeUnknown,
    async send(site, engine, key, id) {
      const [booking] = (await site.control.books(site.referenceOf(key))).bookings;
      return site.act(engine, id, key, { action: "confirm", supplierReference: booking?.id ?? "" });
    },
    state: "confirmed",
    books: PAID,
  },
  cancel: {
    pairs: ["Adyen and Rapid", "Stripe and Hotelbeds"],
    prepare: confirmed,
    send: (site, engine, key, id) => site.amend(engine, id, key, { action: "cancel" }),
    state: "cancelled",
    books: { ...PAID, liveBookings: 0, refunds: 1, money: { EUR: { refunded: PRICE.amount } } },
  },
  modify: {
    pairs: ["Stripe and Hotelbeds"],
    prepare: confirmed,
    send: (site, engine, key, id) =>
      site.amend(engine, id, key, { action: "modify", changes: { checkOut: "2029-06-02" } }),
    state: "confirmed",
    books: PAID,
    changed: PAID,
  },
  refund: {
    pairs: ["Stripe and Hotelbeds", "Adyen and Hotelbeds"],
    prepare: confirmed,
    send: (site, engine, key, id) =>
      site.act(engine, id, key, { action: "refund", amount: { ...PRICE, amount: 1000 } }),
    state: "confirmed",
    books: { ...PAID, refunds: 1, money: { EUR: { refunded: 1000 } } },
  },
};

/** Counts the moments before and after each commit and call. At the chosen one the process dies, or loses an acknowledgement. */
function fuse(at: number, blow: "die" | "lose acknowledgement") {
  const state = { points: 0, dead: false, blown: false };
  let announce = () => {};
  const death = new Promise<void>((resolve) => {
    announce = resolve;
  });
  async function pass(isAcknowledgement = false) {
    const blows = (blow === "die" || isAcknowledgement) && !state.dead && state.points++ === at;
    state.blown ||= blows;
    if (blows && blow !== "die") throw new Error("Connection terminated unexpectedly");
    state.dead ||= blows;
    if (!state.dead) return;
    announce();
    await new Promise(() => {});
  }
  async function around<Result>(work: () => Promise<Result>, isCommit: boolean) {
    await pass();
    const result = await work();
    await pass(isCommit);
    return result;
  }
  const tap: Wiretap = {
    call: ({ send, request, context }) => around(() => send(request as never, context), false),
    commit: ({ send, query }) => around(() => send(query), true),
  };
  return { tap, state, death };
}

/** Short enough that three recoveries fit in the hour within which a checkout books by itself. */
const PAST_THE_WINDOW_MS = TIMEOUT_MS + 2 * MINUTE;

/** Runs the operation through one process for each fuse, then a sound one. Gives how many of the fuses blew. */
async function runThrough(site: Shop, operation: Operation, key: string, fuses: ReturnType<typeof fuse>[]) {
  const sound = site.engine({});
  const prepared = (await operation.prepare?.(site, sound, key)) ?? "";
  // A job that dies is run again, so each event's id is kept.
  const events: string[] = [];
  async function hear(engine: Engine) {
    await engine.idle();
    events.push(...(await site.postEvents()));
    if (events.length > 0) await applyEvents(site.db, engine, events);
    await engine.idle();
  }
  await hear(sound);
  const find = () => site.db.prisma.order.findUnique({ where: { reference: site.referenceOf(key) } });

  async function work(engine: Engine) {
    site.clock.now += PAST_THE_WINDOW_MS;
    await operation.send(site, engine, key, prepared);
    for (const waitMs of [0, MINUTE, PAST_THE_WINDOW_MS, MINUTE]) {
      await hear(engine);
      const order = await find();
      if (!order?.dueAt) break;
      site.clock.now += waitMs;
      await engine.advance(order.id);
    }
    await hear(engine);
    await operation.send(site, engine, key, prepared);
  }

  for (const { tap, death } of fuses) await Promise.race([work(site.engine(tap)), death]);
  await work(sound);
  const { totals, bookings } = await site.control.books(site.referenceOf(key));
  const order = toOrder((await find()) as OrderRow);
  const { state, seen } = order;
  expect(awaitedResults(order), key).toEqual([]);
  const blown = fuses.filter((one) => one.state.blown).length;
  // Two crashes can each lose a booking attempt, and after the second the order is voided.
  const gaveUp = !operation.prepare && blown === 2 && state === "voided";
  const unbooked = { bookings: 0, liveHolds: 0, captures: 0 };
  const [booking] = bookings;
  const changes = booking?.modifications || (state === "confirmed" && booking?.cancelledRooms) || 0;
  const books = changes > 0 ? operation.changed : operation.books;
  expect([state, totals], key).toMatchObject(gaveUp ? ["voided", unbooked] : [operation.state, books]);
  expect(!operation.changed ? [0] : blown > 0 ? [0, 1] : [1], key).toContain(changes);
  expect(seen.booking?.stay?.checkOut, key).toBe(bookings[0]?.checkOut);
  return blown;
}

function runsOf(operations: Record<string, Operation>, quick: number) {
  return Object.entries(operations).flatMap(([name, operation]) =>
    operation.pairs
      .slice(0, LONG ? undefined : (operation.quick ?? quick))
      .map((pair) => [name, pair, operation] as const),
  );
}

const RUNS = [...runsOf(OPERATIONS, 1), ...runsOf(SALES, 0)];

test.each(RUNS)(
  "%s at %s survives a crash at every point, another during recovery, and the loss of any commit's acknowledgement",
  async (name, pair, operation) => {
    const site = await openShop(pair);
    onTestFinished(async () => void (await site.close()));
    const counts = { single: 0, double: 0, lost: 0 };
    while (
      await runThrough(site, operation, `${name} loses ${counts.lost}`, [fuse(counts.lost, "lose acknowledgement")])
    )
      counts.lost++;

    for (let first = 0; counts.single === first; first++) {
      // The quick form, and any form of a sale, tries one second crash for each first, at a point that moves along.
      const triesAll = LONG && !(name in SALES);
      for (let second = triesAll ? 0 : (first * 5) % 11; ; second++) {
        const fuses = [fuse(first, "die"), fuse(second, "die")];
        const blown = await runThrough(site, operation, `${name} dies at ${first} and ${second}`, fuses);
        if (fuses[0]?.state.blown) counts.single = first + 1;
        if (blown === 2) counts.double++;
        if (blown < 2 || !triesAll) break;
      }
    }

    expect(await site.check()).toEqual([]);
    expect(Math.min(...Object.values(counts))).toBeGreaterThanOrEqual(3);
    report(
      `${name} at ${pair}: ${counts.single} crash points, ${counts.double} pairs of crashes, ${counts.lost} lost acknowledgements`,
    );
  },
  TIME_LIMIT_MS,
);
