import { DAY_MS, dateOf } from "../catalogue";
import type { Slip } from "../commands";
import type { Movement, PayoutRecord } from "../records";
import type { PayoutOffice } from "../stand-in";
import type { OpenProvider, ProviderName } from "../stand-ins";
import { randomId, type World } from "../world";
import { currencyPaidFor, HOME_CURRENCY, movementOf, movementsOf, netOf } from "./movements";

/** How long a daily payout lets money wait. */
const SETTLES_AFTER_MS = 2 * DAY_MS;

export function payoutsOf(world: World, provider: ProviderName): PayoutRecord[] {
  return [...world.payouts.rows.values()].filter((payout) => payout.provider === provider);
}

function unpaid(world: World, { name, payments }: OpenProvider, office: PayoutOffice, until: number): Movement[] {
  const earlier = payoutsOf(world, name);
  const paid = new Map(earlier.flatMap(({ movements }) => movements.map((one) => [one.id, one])));
  const ofPayments = [...(payments?.table.rows.values() ?? [])].flatMap((payment) =>
    movementsOf(office, payments?.current(payment) ?? payment, paid.get(`capture_${payment.id}`), until),
  );
  const returned = earlier.flatMap(({ id, amount, failedAt, bankReference }) =>
    failedAt === null
      ? []
      : movementOf(office, {
          kind: "payout_failed",
          amount,
          createdAt: failedAt,
          itemId: id,
          reference: bankReference,
        }),
  );
  return [...ofPayments, ...returned].filter(({ id, createdAt }) => !paid.has(id) && createdAt <= until);
}

function withSlips(world: World, office: PayoutOffice, due: Movement[], slips: Slip[]): Movement[] {
  const withheld = world.journal.table<{ id: string }>("withheld");
  const movements = [...due];
  for (const slip of slips) {
    if (slip.kind === "stray" || slip.kind === "fee") {
      const amount = { amount: slip.kind === "fee" ? -slip.amount : slip.amount, currency: HOME_CURRENCY };
      const what =
        slip.kind === "fee"
          ? ({ kind: "fee", itemId: randomId("fee") } as const)
          : ({ kind: "capture", paymentId: office.newPaymentId() } as const);
      movements.push(movementOf(office, { ...what, amount, createdAt: world.now() }));
      continue;
    }
    const index = movements.findIndex(
      (one) => one.kind === "capture" && [one.paymentId, one.reference].includes(slip.target),
    );
    const capture = movements[index];
    if (!capture) throw new Error(`no capture for ${slip.target} waits to be paid out`);
    if (slip.kind === "withheld") withheld.put({ id: capture.id });
    else
      movements[index] = movementOf(office, {
        ...capture,
        amount: { ...capture.amount, amount: capture.amount.amount - slip.amount },
      });
  }
  return movements.filter(({ id }) => !withheld.get(id));
}

/** One payout for each currency in which there is something to pay. A balance below zero waits for the next. */
export function payOut(
  world: World,
  provider: OpenProvider,
  { manual = false, slips = [], until = world.now() }: { manual?: boolean; slips?: Slip[]; until?: number },
): PayoutRecord[] {
  const { name, payouts: office } = provider;
  if (!office) return [];
  const due = withSlips(world, office, unpaid(world, provider, office, until), slips);
  return [...new Set(due.map(({ amount }) => currencyPaidFor(amount)))].flatMap((currency) => {
    const movements = due.filter(({ amount }) => currencyPaidFor(amount) === currency);
    const amount = { amount: netOf(movements), currency };
    if (amount.amount <= 0) return [];
    const number = payoutsOf(world, name).length + 1;
    const state = { createdAt: world.now(), failedAt: null, arrived: true };
    return world.payouts.put({ ...office.names(number), provider: name, number, amount, manual, movements, ...state });
  });
}

export function payOutDaily(world: World, providers: OpenProvider[]): void {
  const days = world.journal.table<{ id: "last"; day: string }>("payoutDays");
  const [last, day] = [days.get("last")?.day, dateOf(world.now())];
  if (last === day) return;
  days.put({ id: "last", day });
  if (last) for (const provider of providers) payOut(world, provider, { until: world.now() - SETTLES_AFTER_MS });
}

export function failPayout(world: World, id: string, arrived: boolean): PayoutRecord {
  const payout = world.payouts.get(id);
  if (payout?.failedAt !== null) throw new Error(`there is no payout ${id} that has not failed`);
  return world.payouts.put({ ...payout, failedAt: world.now(), arrived });
}
