import { z } from "zod";
import { readBooks } from "./books";
import { COMMANDS, type Command, type CommandResults, matches } from "./commands";
import type { Gateway } from "./gateway";
import type { Table } from "./journal";
import { bankFile } from "./payouts/bank";
import { failPayout, payOut, payoutsOf } from "./payouts/payouts";
import { json, type Reply, type WireRequest } from "./protocol";
import type { BookingRecord, PaymentRecord } from "./records";
import { openShop } from "./shop/index";
import type { BookingOffice, PaymentOffice } from "./stand-in";
import { type OpenProvider, STAND_INS } from "./stand-ins";
import type { World } from "./world";

type Inputs = { [C in Command]: z.output<(typeof COMMANDS)[C]> };
type Handlers = { [C in Command]: (input: Inputs[C]) => CommandResults[C] | Promise<CommandResults[C]> };

const commandSchema = z.enum(Object.keys(COMMANDS) as Command[]);
const schemas: { [C in Command]: z.ZodType<Inputs[C]> } = COMMANDS;

/** The newest row with this id or reference at any provider, and that provider's office. */
function targeted<R extends PaymentRecord | BookingRecord, Office>(
  offices: (Office & { table: Table<R> })[],
  target: string,
  noun: string,
): [Office, R] {
  const found = offices.flatMap((office): [Office, R][] => {
    const row = office.table.get(target) ?? office.table.under(target).at(-1);
    return row ? [[office, row]] : [];
  });
  const newest = found.sort(([, left], [, right]) => left.createdAt - right.createdAt).at(-1);
  if (!newest) throw new Error(`there is no ${noun} for ${target}`);
  return newest;
}

function handlersFor(world: World, gateway: Gateway, providers: OpenProvider[]): Handlers {
  const { faults } = gateway;
  const paymentOffices = providers.flatMap(({ payments }) => payments ?? []);
  const bookingOffices = providers.flatMap(({ bookings }) => bookings ?? []);

  function onPayment<T>(target: string, act: (office: PaymentOffice, payment: PaymentRecord) => T): T {
    const [office, payment] = targeted<PaymentRecord, PaymentOffice>(paymentOffices, target, "payment");
    return act(office, office.current(payment));
  }

  function onBooking<T>(target: string, act: (office: BookingOffice, booking: BookingRecord) => T): T {
    return act(...targeted<BookingRecord, BookingOffice>(bookingOffices, target, "booking"));
  }

  function sellerOf(rateId: string): { office: BookingOffice; id: string } {
    for (const office of bookingOffices) {
      const id = office.rateOf(rateId);
      if (id) return { office, id };
    }
    throw new Error(`the rate ${rateId} is not one of the sandbox's`);
  }

  return {
    books: ({ reference, limit }) => readBooks(providers, reference, limit),
    requests: ({ limit = Infinity, ...filter }) =>
      gateway
        .requests()
        .filter((request) => matches(filter, request))
        .slice(-limit),
    faults: () => faults.active,
    setFault: (fault) => faults.set(fault),
    clearFaults: ({ id }) => {
      faults.clear(id);
      return null;
    },
    waitForHeld: ({ timeoutMs, ...filter }) => faults.waitForHeld(filter, timeoutMs),
    releaseHeld: ({ discard, ...filter }) => faults.release(filter, !discard),
    advanceClock: ({ ms }) => {
      world.advance(ms);
      return world.now();
    },
    heal: ({ reference }) => {
      for (const id of reference === undefined ? world.troubles.rows.keys() : [reference]) world.heal(id);
      return null;
    },
    assume: ({ provider, points }) => {
      const schema = (STAND_INS[provider].openPoints ?? z.object({})).strict();
      const all = schema.parse({ ...world.assumptions.get(provider)?.points, ...points });
      return world.assumptions.put({ id: provider, points: all }).points;
    },
    expireHold: ({ target }) => onPayment(target, (office, payment) => office.expire(payment)),
    authenticate: ({ target, passes }) => onPayment(target, (office, payment) => office.authenticate(payment, passes)),
    failCapture: ({ target }) =>
      onPayment(target, (office, payment) => {
        if (!office.failCapture) throw new Error(`a capture is final at the provider of ${target}`);
        return office.failCapture(payment);
      }),
    failRefund: ({ target }) => {
      const ownerId = world.refundOwners.get(target)?.paymentId;
      return onPayment(ownerId ?? target, (office, owner) => {
        const refund = owner.refunds.findLast(({ id, status }) => (ownerId ? id === target : status !== "failed"));
        if (!refund) throw new Error(`there is no refund to fail for ${target}`);
        return office.failRefund(owner, refund);
      });
    },
    refundInDashboard: ({ target, amount }) =>
      onPayment(target, (office, payment) => office.refundInDashboard(payment, amount)),
    dispute: ({ target, amount, inquiry }) =>
      onPayment(target, ({ disputes }, payment) => disputes.open(payment, amount, inquiry)),
    updateDispute: ({ target, step }) => onPayment(target, ({ disputes }, payment) => disputes.update(payment, step)),
    closeDispute: ({ target, outcome }) =>
      onPayment(target, ({ disputes }, payment) => disputes.close(payment, outcome)),
    sendEventsTo: ({ baseUrl }) => {
      world.events.sendTo(baseUrl);
      return null;
    },
    disturbEvents: (changes) => world.events.disturb(changes),
    events: ({ reference }) => world.events.list(reference),
    replayEvents: ({ reference }) => world.events.replay(reference),
    changeRate: ({ rateId, ...change }) => {
      world.rateChanges.put({ id: sellerOf(rateId).id, ...change });
      return null;
    },
    cancelByHotel: ({ target }) => onBooking(target, (office, booking) => office.cancelByHotel(booking)),
    revealBooking: ({ target }) => onBooking(target, ({ table }, booking) => table.put({ ...booking, visibleAt: 0 })),
    addBooking: ({ reference, rateId }) =>
      rateId
        ? sellerOf(rateId).office.book(reference, rateId)
        : onBooking(reference, (office, booking) => office.copy(booking)),
    alterCost: ({ target, amount }) =>
      onBooking(target, ({ table }, booking) => table.put({ ...booking, cost: { ...booking.cost, amount } })),
    alterBooking: ({ target, ...changes }) => onBooking(target, (office, booking) => office.alter(booking, changes)),
    openShop: () => openShop(world),
    payOut: ({ provider, ...options }) =>
      providers.filter(({ name }) => name === (provider ?? name)).flatMap((one) => payOut(world, one, options)),
    failPayout: ({ id, arrived }) => failPayout(world, id, arrived),
    payouts: () => [...world.payouts.rows.values()],
    payoutReport: ({ provider, id }) => {
      const office = providers.find(({ name }) => name === provider)?.payouts;
      if (!office) throw new Error(`${provider} makes no payouts`);
      return office.report(payoutsOf(world, provider).filter((payout) => payout.id === (id ?? payout.id)));
    },
    bankFile: ({ currency }) => bankFile(world, currency),
  };
}

export function controlServer(
  world: World,
  gateway: Gateway,
  providers: OpenProvider[],
  token: string,
): (request: WireRequest) => Promise<Reply> {
  const handlers = handlersFor(world, gateway, providers);
  const run = async <C extends Command>(command: C, input: unknown): Promise<CommandResults[C]> =>
    handlers[command](schemas[command].parse(input));

  return async ({ url, headers, body }) => {
    if (headers.authorization !== `Bearer ${token}`) return { status: 401, body: "the control token is wrong" };
    try {
      return json(200, await run(commandSchema.parse(url.pathname.split("/")[2]), JSON.parse(body)));
    } catch (error) {
      return { status: 400, body: error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message };
    }
  };
}
