import { randomUUID } from "node:crypto";
import { pause } from "../engine/repeat";
import type { Answer } from "../model/calls";
import { DAY_MS } from "../model/durations";
import { type Line, type Period, referenceReader, type Source } from "../model/findings";
import { providerLabel, sentence } from "../model/wording";
import type { ListedPayment, ListedRefund, ListPage, Providers, ReadPage } from "../providers/provider";
import type { ReconciliationRun } from "../store/generated/client";
import { Session, sql } from "./match/session";
import { type Context, carryOut, type Watcher } from "./runs";
import { loadSettings } from "./settings";

export const RECENT_DAYS = 7;

/** Checkouts share the provider's allowance, so a run takes little of it. Stripe allows 25 reads a second in test mode. */
const PAGE_EVERY_MS = { bookings: 500, payments: 100 };
/** Stripe says that its search can lag by a minute, and nothing of its lists. */
const PAYMENT_LAG_MS = 60_000;
const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 120_000;

type ListSource = Exclude<Source, "statement">;
type Unnumbered = Omit<Line, "line">;

/** The providers that can be asked for everything they hold. */
export function listSources({ payments, suppliers }: Providers): { provider: string; source: ListSource }[] {
  return [
    ...[...suppliers].flatMap(([provider, { list }]) => (list ? [{ provider, source: "bookings" as const }] : [])),
    ...(payments.lists ? [{ provider: payments.name, source: "payments" as const }] : []),
  ];
}

/** Reads lists a page at a time, and remembers why if it could not read everything. */
class ListReader {
  gap: string | null = null;
  private count = 0;
  private askedAt = -Infinity;

  constructor(
    private readonly provider: string,
    private readonly everyMs: number,
  ) {}

  async *lines<Row>(
    first: ReadPage<Row>,
    signal: AbortSignal,
    convert: (rows: Row[]) => Promise<Unnumbered[]>,
  ): AsyncGenerator<Line[]> {
    const name = providerLabel(this.provider);
    for (let next: ReadPage<Row> | null = first; next; ) {
      const answer: Answer<ListPage<Row>> = await this.ask(next, signal);
      if (answer.outcome !== "succeeded") {
        this.gap = `The ${name} list could not be read to its end. ${sentence(answer.detail)}`;
        return;
      }
      if (answer.value.unreadable) this.gap ??= `Some rows of the ${name} list could not be understood.`;
      yield (await convert(answer.value.rows)).map((line) => ({ ...line, line: ++this.count }));
      next = answer.value.next;
    }
  }

  private async ask<Row>(read: ReadPage<Row>, signal: AbortSignal): Promise<Answer<ListPage<Row>>> {
    for (let attempt = 1; ; attempt++) {
      await pause(Math.max(0, this.askedAt + this.everyMs - performance.now()), signal);
      signal.throwIfAborted();
      this.askedAt = performance.now();
      const answer = await read({ key: randomUUID(), maySend: () => true, signal });
      if (answer.outcome === "succeeded") return answer;
      const asked = answer.outcome === "unsent" ? (answer.retryAfterMs ?? 0) : 0;
      if (attempt === ATTEMPTS || asked > LONGEST_PAUSE_MS) return answer;
      await pause(Math.max(asked, FIRST_PAUSE_MS * 2 ** (attempt - 1)), signal);
    }
  }
}

const NO_STAY = { booked: null, checkIn: null, checkOut: null };

async function* providerLines(
  { db, engine }: Context,
  run: ReconciliationRun,
  reader: ListReader,
  since: number,
  signal: AbortSignal,
): AsyncGenerator<Line[]> {
  const ours = referenceReader(engine.installation.prefix);
  const span = { since, until: engine.now() };
  const list = engine.providers.suppliers.get(run.provider)?.list;
  const { lists } = engine.providers.payments;

  async function payments(rows: ListedPayment[]): Promise<Unnumbered[]> {
    return rows.map(({ id, reference, status, amount }) => ({
      ...NO_STAY,
      theirId: id,
      reference: ours(reference),
      ...(status === "held" || status === "captured"
        ? { ...amount, status }
        : { ...amount, amount: 0, status: "cancelled" }),
    }));
  }

  // A refund made in the provider's dashboard names only its payment.
  async function refunds(rows: ListedRefund[]): Promise<Unnumbered[]> {
    const where = { paymentId: { in: rows.map(({ paymentId }) => paymentId) } };
    const orders = await db.prisma.order.findMany({ where, select: { paymentId: true, reference: true } });
    return rows.map(({ id, reference, paymentId, status, amount: { amount, currency } }) => ({
      ...NO_STAY,
      theirId: id,
      reference: orders.find((order) => order.paymentId === paymentId)?.reference ?? ours(reference),
      currency,
      ...(status === "failed" ? { amount: 0, status: "cancelled" } : { amount: -amount, status: "refunded" }),
    }));
  }

  if (run.source === "bookings" && list) {
    yield* reader.lines(list(span), signal, async (rows) =>
      rows.map(({ supplierReference, reference, status, cost, feeUnknown, stay }) => ({
        theirId: supplierReference,
        reference: ours(reference),
        amount: feeUnknown ? 0 : cost.amount,
        currency: cost.currency,
        status,
        booked: null,
        checkIn: stay?.checkIn ?? null,
        checkOut: stay?.checkOut ?? null,
      })),
    );
  } else if (run.source === "payments" && lists) {
    yield* reader.lines(lists.payments(span), signal, payments);
    yield* reader.lines(lists.refunds(span), signal, refunds);
  } else reader.gap = `${providerLabel(run.provider)} has no list to read.`;
}

/**
 * Compares the last `days` with the provider's own list. Runs for one provider take turns, across processes, so that
 * together they keep to its rate limit.
 */
export async function compareWithList(
  context: Context,
  run: ReconciliationRun,
  days: number,
  watcher: Watcher = {},
): Promise<void> {
  const { db, engine } = context;
  const source = run.source as ListSource;
  const tolerance = source === "bookings" ? (await loadSettings(db, run.provider)).tolerance : "0";
  const session = await Session.open(db);
  const dayOf = (ago: number): string => new Date(engine.now() - ago * DAY_MS).toISOString().slice(0, 10);
  // The first day is an edge, so it is not counted among the days.
  const period: Period = { from: dayOf(days), to: dayOf(0), by: "booked" };
  const reader = new ListReader(run.provider, PAGE_EVERY_MS[source]);
  const lagMs =
    source === "bookings" ? (engine.providers.suppliers.get(run.provider)?.visibilityMs ?? null) : PAYMENT_LAG_MS;
  const lines = (signal: AbortSignal): AsyncIterable<Line[]> =>
    providerLines(context, run, reader, Date.parse(period.from), signal);
  const turn = async (signal: AbortSignal): Promise<void> => {
    const lock = sql`SELECT WHERE pg_try_advisory_lock(hashtext(${`list ${source} ${run.provider}`}))`;
    while (!signal.aborted && (await session.query(lock)).length === 0) await pause(FIRST_PAUSE_MS, signal);
  };
  await carryOut(context, session, run, { period, tolerance, lagMs, turn, lines, gap: () => reader.gap }, watcher);
}
