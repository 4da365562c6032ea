import type { DateRange } from "../../connectors/contract";
import { loadOrders, toOrder } from "../../engine/store/orders";
import type { SupplierBooking } from "../../orders/calls";
import { DAY_MS } from "../../orders/durations";
import type { Prisma } from "../../platform/database/generated/client";
import type { LineReader, Unnumbered } from "./line-reader";
import { type Session, sql } from "./match/session";
import type { RunContext } from "./runs";
import { type Line, type Period, referenceReader } from "./shared";

/** Which dates to ask a supplier for, so that every live booking is compared until its stay. */

/** A booking whose supplier never told its stay is compared for this long. */
const UNDATED_FOR_MS = 366 * DAY_MS;
/** Short enough for one range of any supplier's list, with a margin. */
const RANGE_DAYS = 21;

export function dateAt(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

function liveBookings({ engine }: RunContext, supplier: string): Prisma.Sql {
  const now = engine.now();
  return sql`booking_figures WHERE supplier = ${supplier} AND status <> 'cancelled'
    AND coalesce(check_in >= ${dateAt(now)}, made_at > ${new Date(now - UNDATED_FOR_MS)})`;
}

export async function hasLiveBooking(context: RunContext, supplier: string, madeBefore: number): Promise<boolean> {
  const found = await context.db.prisma.$queryRaw<unknown[]>`
    SELECT 1 FROM ${liveBookings(context, supplier)} AND made_at < ${new Date(madeBefore)} LIMIT 1`;
  return found.length > 0;
}

/** From today to the furthest check-in or, if the supplier lists only by creation, back to the oldest live booking. */
export async function upcomingPeriod(context: RunContext, supplier: string): Promise<Period> {
  const { db, engine } = context;
  const [reach] = await db.prisma.$queryRaw<{ oldest: Date | null; furthest: string | null }[]>`
    SELECT min(made_at) AS oldest, max(check_in) AS furthest FROM ${liveBookings(context, supplier)}`;
  const today = dateAt(engine.now());
  if (engine.providers.suppliers.get(supplier)?.listByCheckIn) {
    return { from: today, to: reach?.furthest ?? today, by: "checkIn" };
  }
  // Nothing counts as missing on the period's first day, so it starts a day early.
  return { from: dateAt((reach?.oldest?.getTime() ?? engine.now()) - DAY_MS), to: today, by: "booked" };
}

/** The period's live bookings, in ranges that each begin and end on the check-in of one. */
async function rangesToAsk({ db }: RunContext, supplier: string, { from, to }: Period): Promise<DateRange[]> {
  const days = await db.prisma.$queryRaw<{ day: string }[]>`
    SELECT DISTINCT check_in AS day FROM booking_figures
    WHERE supplier = ${supplier} AND status <> 'cancelled' AND check_in BETWEEN ${from} AND ${to} ORDER BY 1`;
  const ranges: DateRange[] = [];
  for (const { day } of days) {
    const last = ranges.at(-1);
    if (last && Date.parse(day) - Date.parse(last.from) < RANGE_DAYS * DAY_MS) last.to = day;
    else ranges.push({ from: day, to: day });
  }
  return ranges;
}

/** If more bookings than this are absent, the list is at fault, so they are not looked up one by one. */
const MOST_LOOK_UPS = 100;

/** One run's reading of a supplier's list. */
export class BookingList {
  /** How many rooms are left of our live bookings that have lost one, by reference. */
  private readonly partlyCancelled = new Map<string, number>();

  constructor(
    private readonly context: RunContext,
    private readonly supplier: string,
    private readonly reader: LineReader,
    private readonly period: Period,
  ) {}

  async *lines(signal: AbortSignal): AsyncGenerator<Line[]> {
    const { context, supplier, reader, period } = this;
    const { list, listByCheckIn } = context.engine.providers.suppliers.get(supplier) ?? {};
    const convert = (rows: SupplierBooking[]): Unnumbered[] => this.linesOf(rows);
    if (period.by === "checkIn" && listByCheckIn) {
      for (const dates of await rangesToAsk(context, supplier, period)) {
        yield* reader.lines(listByCheckIn(dates), signal, convert);
      }
    } else if (list) {
      yield* reader.lines(list({ since: Date.parse(period.from), until: context.engine.now() }), signal, convert);
    } else reader.lacksList();
  }

  /**
   * A booking that the supplier has moved to other dates is absent from a list by check-in. So each absent one is looked
   * up, and is called missing only if that does not show it either.
   */
  async moved(session: Session, settledBy: Date, signal: AbortSignal): Promise<Line[]> {
    const { context, supplier, reader, period } = this;
    const find = context.engine.providers.suppliers.get(supplier)?.operations.find;
    if (!find || period.by !== "checkIn" || reader.gap) return [];
    const absent = await session.query<{ id: string; supplierReference: string }>(sql`
      SELECT order_id AS id, their_id AS "supplierReference" FROM booking_figures o
      WHERE supplier = ${supplier} AND status <> 'cancelled' AND check_in BETWEEN ${period.from} AND ${period.to}
        AND changed_at <= ${settledBy}::timestamptz
        AND NOT EXISTS (SELECT FROM lines l WHERE upper(l.their_id) = upper(o.their_id))
      ORDER BY check_in LIMIT ${MOST_LOOK_UPS}`);
    const orders = await loadOrders(
      context.db,
      absent.map(({ id }) => id),
    );
    const found: SupplierBooking[] = [];
    for (const { id, supplierReference } of absent) {
      const order = orders.get(id);
      if (!order) continue;
      const { reference, createdAt } = order;
      const { email, ip } = order.terms.guest;
      const request = { reference, email, ip, since: createdAt, until: createdAt, supplierReference };
      const answer = await reader.ask((call) => find(request, call), signal);
      if (answer.outcome === "succeeded") found.push(...answer.value.filter((one) => one.reference === reference));
    }
    return reader.numbered(this.linesOf(found));
  }

  /** A line has no rooms, and losing one need not change the cost. The order's own look-up shows the difference. */
  async tellOfCancelledRooms(): Promise<void> {
    const { db, engine } = this.context;
    const where = { reference: { in: [...this.partlyCancelled.keys()] }, state: "confirmed" };
    for (const { id, reference, seen } of (await db.prisma.order.findMany({ where })).map(toOrder)) {
      // As after a room that we dropped ourselves.
      if (seen.booking?.rooms?.live === this.partlyCancelled.get(reference)) continue;
      await (await engine.tell(id, { type: "hint", about: "booking" }))?.parked;
    }
  }

  private linesOf(rows: SupplierBooking[]): Unnumbered[] {
    const ours = referenceReader(this.context.engine.installation.prefix);
    return rows.map(({ supplierReference, status, cost, feeUnknown, stay, rooms, ...row }) => {
      const reference = ours(row.reference);
      if (reference && status !== "cancelled" && rooms && rooms.live < rooms.all)
        this.partlyCancelled.set(reference, rooms.live);
      return {
        theirId: supplierReference,
        reference,
        amount: feeUnknown ? 0 : cost.amount,
        currency: cost.currency,
        status,
        booked: null,
        checkIn: stay?.checkIn ?? null,
        checkOut: stay?.checkOut ?? null,
      };
    });
  }
}
