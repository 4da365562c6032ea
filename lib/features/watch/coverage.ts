import type { Coverage, Span } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import type { WatchCoverage } from "../../platform/database/generated/client";

/** Which times complete lists and files have shown. Nothing is called missing outside them. */

export type CoveredList = "payments" | "refunds" | "bookings" | "orders";

/** Stands for the provider of the list of orders. */
export const THE_SHOP = "";

/** Call it only once every row of the list is stored. Orders that it could newly judge are marked for that. */
export async function addCoverage(
  { prisma }: Database,
  provider: string,
  list: CoveredList,
  span: Span,
): Promise<void> {
  await prisma.$transaction(
    async (transaction) => {
      await transaction.$executeRaw`LOCK TABLE watch_coverage IN SHARE ROW EXCLUSIVE MODE`;
      const where = { provider, list, from: { lte: new Date(span.until) }, until: { gte: new Date(span.from) } };
      const touching = await transaction.watchCoverage.findMany({ where });
      const from = Math.min(span.from, ...touching.map((one) => one.from.getTime()));
      const until = Math.max(span.until, ...touching.map((one) => one.until.getTime()));
      await transaction.watchCoverage.deleteMany({ where });
      await transaction.watchCoverage.create({
        data: { provider, list, from: new Date(from), until: new Date(until) },
      });

      // A list that only goes on from where it was can settle none but the orders that wait for it.
      const goesOn = list !== "orders" && touching.length === 1 && touching[0]?.from.getTime() === from;
      const unjudged = list === "orders" ? "updated_at IS NULL" : "true";
      await transaction.$executeRawUnsafe(`UPDATE watched_orders SET due = 'changed', changes = changes + 1
      WHERE due = 'waiting' ${goesOn ? "" : `OR (coalesce(due, 'asking') = 'asking' AND ${unjudged})`}`);
    },
    { timeout: 600_000 },
  );
}

export class Covered {
  private constructor(private readonly spans: WatchCoverage[]) {}

  static async load({ prisma }: Database): Promise<Covered> {
    return new Covered(await prisma.watchCoverage.findMany({ orderBy: { from: "desc" } }));
  }

  has(list: CoveredList): boolean {
    return this.spans.some((span) => span.list === list);
  }

  /** The span that takes in that time or, failing that, the latest before it. */
  around(provider: string, list: CoveredList, at: number): Span | null {
    const span = this.spans.find((one) => one.provider === provider && one.list === list && one.from.getTime() <= at);
    return span ? { from: span.from.getTime(), until: span.until.getTime() } : null;
  }

  /** A side is covered only as far as every one of its providers is. */
  forOrder(providers: Record<"payments" | "bookings", string[]>, at: number): Coverage {
    const common = (names: string[], list: CoveredList): Span | null => {
      // A list that begins after the order still shows that the side is watched.
      const spans = names.flatMap((name) => this.around(name, list, at) ?? this.around(name, list, Infinity) ?? []);
      if (spans.length === 0 || spans.length < names.length) return null;
      return { from: Math.max(...spans.map(({ from }) => from)), until: Math.min(...spans.map(({ until }) => until)) };
    };
    return {
      payments: common(providers.payments, "payments"),
      bookings: common(providers.bookings, "bookings"),
      orders: common([THE_SHOP], "orders"),
    };
  }
}
