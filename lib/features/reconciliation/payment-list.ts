import type { ListedDispute, ListedPayment, ListedRefund } from "../../connectors/contract";
import { loadOrders } from "../../engine/store/orders";
import { disputesOf } from "../../orders/balance";
import { providerLabel, sentence } from "../../orders/wording";
import type { Database } from "../../platform/database/database";
import type { LineReader, Unnumbered } from "./line-reader";
import type { RunContext } from "./runs";
import { type Line, type Period, referenceReader } from "./shared";

/** Our own orders that have these payments, be they the checkout's or further ones. */
function ownersOf(
  { prisma }: Database,
  ids: string[],
): Promise<{ paymentId: string; id: string; reference: string }[]> {
  return prisma.$queryRaw`
    SELECT payment_id AS "paymentId", id, reference FROM orders WHERE payment_id = ANY(${ids})
    UNION ALL
    SELECT f.payment_id, o.id, o.reference FROM further_payments f JOIN orders o ON o.id = f.order_id
    WHERE f.payment_id = ANY(${ids})`;
}

/**
 * One run's reading of the disputes that were opened in its period. They make no findings: an order that has not heard of
 * one is told what its event would have told it.
 */
export class DisputeList {
  /** Why some may have been missed. The payments and refunds are compared all the same. */
  caveat: string | undefined;
  /** The disputes' ids, by order. */
  private readonly news = new Map<string, string[]>();

  constructor(
    private readonly context: RunContext,
    private readonly provider: string,
    private readonly reader: LineReader,
  ) {}

  async read(since: number, signal: AbortSignal): Promise<void> {
    const { engine } = this.context;
    const lists = engine.providers.payments.get(this.provider)?.lists;
    if (!lists) return;
    for await (const page of this.reader.pages(lists.disputes({ since, until: engine.now() }), signal)) {
      if (page.outcome === "succeeded") {
        if (page.value.unreadable) this.caveat = "Some disputes could not be understood, so one may have no case.";
        await this.note(page.value.rows);
      } else {
        const forbidden = `The ${providerLabel(this.provider)} key needs read access to Disputes.`;
        const why = page.evidence?.status === 403 ? forbidden : sentence(page.detail);
        this.caveat = `Disputes were not read, so one may have no case. ${why}`;
      }
    }
  }

  async tellOrders(): Promise<void> {
    for (const [orderId, disputes] of this.news) {
      await (await this.context.engine.tell(orderId, { type: "hint", about: "payment", disputes }))?.parked;
    }
  }

  private async note(rows: ListedDispute[]): Promise<void> {
    const { db } = this.context;
    const owners = await ownersOf(
      db,
      rows.map(({ paymentId }) => paymentId),
    );
    const orders = await loadOrders(
      db,
      owners.map(({ id }) => id),
    );
    for (const stored of owners) {
      const order = orders.get(stored.id);
      const known = order ? disputesOf(order) : [];
      const unheard = rows.filter(
        ({ id, status, paymentId }) =>
          paymentId === stored.paymentId && !known.some((one) => one.id === id && one.status === status),
      );
      if (unheard.length === 0) continue;
      this.news.set(stored.id, [...(this.news.get(stored.id) ?? []), ...unheard.map(({ id }) => id)]);
    }
  }
}

const NO_STAY = { booked: null, checkIn: null, checkOut: null };

export async function* paymentLines(
  { db, engine }: RunContext,
  provider: string,
  reader: LineReader,
  disputes: DisputeList,
  period: Period,
  signal: AbortSignal,
): AsyncGenerator<Line[]> {
  const ours = referenceReader(engine.installation.prefix);
  const span = { since: Date.parse(period.from), until: engine.now() };
  const lists = engine.providers.payments.get(provider)?.lists;

  function payments(rows: ListedPayment[]): Unnumbered[] {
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
    const ids = rows.map(({ paymentId }) => paymentId);
    const watched = await db.prisma.$queryRaw<{ paymentId: string; reference: string }[]>`
      SELECT r.id AS "paymentId", reference
      FROM watched_records r JOIN watched_orders w USING (key) JOIN orders o ON o.id = w.order_id
      WHERE r.id = ANY(${ids}) AND r.provider = ${provider} AND r.kind = 'payment'`;
    const orders = [...(await ownersOf(db, ids)), ...watched];
    return rows.map(({ id, reference, paymentId, status, amount: { amount, currency } }) => ({
      ...NO_STAY,
      theirId: id,
      reference: orders.find((order) => order.paymentId === paymentId)?.reference ?? ours(reference),
      currency,
      ...(status === "failed" ? { amount: 0, status: "cancelled" } : { amount: -amount, status: "refunded" }),
    }));
  }

  if (!lists) return reader.lacksList();
  yield* reader.lines(lists.payments(span), signal, payments);
  yield* reader.lines(lists.refunds(span), signal, refunds);
  await disputes.read(span.since, signal);
}
