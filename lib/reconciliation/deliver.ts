import { staffOf } from "../access/users";
import type { SupplierBooking } from "../model/calls";
import type { Entry, Fact } from "../model/change";
import type { Detail, Kind } from "../model/findings";
import { extraBookings, isBooked, knownBooking } from "../model/knowledge";
import type { Cause, Order } from "../model/order";
import type { Actor } from "../model/roles";
import type { Finding, Prisma, ReconciliationRun } from "../store/generated/client";
import { loadOrder } from "../store/orders";
import { amountInQuestion, explain } from "./explain";
import type { Match } from "./match/match";
import type { Context } from "./runs";

/** Findings reach their orders through the engine, as facts that call no provider and move no money. */

const BATCH = 200;
const AT_ONCE = 8;
const SYSTEM: Actor = { type: "system" };

function bookingOf(
  { reference, progress, terms }: Order,
  { supplierReference, theirs }: Detail,
): SupplierBooking | null {
  const stay = progress.quote?.stay ?? null;
  if (!supplierReference) return null;
  const { amount, currency } = theirs ?? terms.price;
  return {
    supplierReference,
    reference,
    status: theirs?.status === "pending" ? "pending" : "confirmed",
    cost: { amount, currency },
    stay: stay && {
      hotel: stay.hotel,
      checkIn: theirs?.checkIn ?? stay.checkIn,
      checkOut: theirs?.checkOut ?? stay.checkOut,
    },
  };
}

/** A live booking that the order does not pay for. The order then knows it as its own trouble, and can cancel it. */
export function isExtraBooking(kind: string, { source, extra, supplierReference }: Detail): boolean {
  return source !== "payments" && extra && supplierReference !== null && kind !== "amount_differs";
}

function flagCause(kind: string, { source }: Detail): Cause {
  if (source === "payments") return "payment_differs";
  return kind === "duplicate_booking" ? "billed_twice" : (kind as Cause);
}

/** A hold or charge that the order does not account for is named as its event names it, so it is resolved once. */
function flagName(id: string, { supplierReference, theirs, ours, extra }: Detail): string {
  const stray = (theirs?.status === "held" || theirs?.status === "captured") && (extra || ours?.status === "cancelled");
  return stray ? `${theirs.status}:${supplierReference}` : id;
}

async function open({ engine }: Context, order: Order, finding: Finding): Promise<Cause> {
  const { id, provider, kind, runId, seenBy } = finding;
  const detail = finding.detail as unknown as Detail;
  const text = explain({ provider, outcome: kind as Kind, detail });
  const entry = { kind: "finding", actor: SYSTEM, facts: { finding: id, found: kind, run: runId }, text };
  const booking = isExtraBooking(kind, detail) ? bookingOf(order, detail) : null;
  // One that we have cancelled cannot be cancelled again, so it is only a wrong bill.
  if (booking && knownBooking(order, booking.supplierReference)?.status !== "cancelled") {
    await engine.tell(order.id, {
      type: "compared",
      result: "extra",
      booking,
      listed: seenBy.includes("bookings"),
      entry,
    });
    return isBooked(order) ? "duplicate_booking" : "booked_after_void";
  }
  const cause = flagCause(kind, detail);
  const flag = {
    cause,
    finding: flagName(id, detail),
    provider,
    atRisk: amountInQuestion(detail) ?? order.terms.price,
  };
  await engine.tell(order.id, { type: "flags", raise: [flag], entry });
  return cause;
}

async function actorOf({ db }: Context, { settledBy, state }: Finding): Promise<Actor> {
  const user = settledBy && state !== "cleared" ? await db.prisma.user.findUnique({ where: { id: settledBy } }) : null;
  return user ? staffOf(user) : SYSTEM;
}

async function close(context: Context, order: Order, finding: Finding): Promise<void> {
  const { id, kind, state, runId, reason } = finding;
  const detail = finding.detail as unknown as Detail;
  const entry: Omit<Entry, "at"> = {
    kind: `finding_${state}`,
    actor: await actorOf(context, finding),
    facts: { finding: id, found: kind, run: runId },
    text: state === "cleared" ? "A later comparison no longer shows it." : (reason ?? undefined),
  };
  const named = [flagName(id, detail)];
  let fact: Fact = { type: "flags", ...(state === "cleared" ? { lower: named } : { resolve: named }), entry };
  const booking = extraBookings(order).find((one) => one.supplierReference === detail.supplierReference);
  if (booking && isExtraBooking(kind, detail)) {
    const run = await context.db.prisma.reconciliationRun.findUnique({ where: { id: runId } });
    // Disputing the bill leaves the room booked, so its case stays.
    fact =
      state === "cleared"
        ? { type: "compared", result: "gone", booking, listed: run?.source === "bookings", entry }
        : { type: "remark", entry };
  }
  await context.engine.tell(order.id, fact);
}

async function deliver(context: Context, finding: Finding): Promise<void> {
  const order = await loadOrder(context.db, finding.orderId ?? "");
  const cause = order && finding.state === "open" ? await open(context, order, finding) : finding.cause;
  if (order && finding.state !== "open") await close(context, order, finding);
  // If its state changed meanwhile, the two tellings may have crossed, so it is told again.
  await context.db.prisma.$executeRaw`
    UPDATE findings SET told = state = ${finding.state}, cause = ${cause} WHERE id = ${finding.id}`;
}

/** Tells orders of every finding that has changed. Telling twice does no harm, so whoever comes by can finish it. */
export async function deliverFindings(context: Context, where: Prisma.FindingWhereInput = {}): Promise<void> {
  for (;;) {
    const waiting = await context.db.prisma.finding.findMany({ where: { ...where, told: false }, take: BATCH });
    if (waiting.length === 0) return;
    const lane = async (): Promise<void> => {
      for (let finding = waiting.pop(); finding; finding = waiting.pop()) await deliver(context, finding);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, lane));
  }
}

export async function tellVouched(
  { db, engine }: Context,
  run: ReconciliationRun,
  vouched: Match["vouched"],
): Promise<void> {
  for (const { orderId, detail } of vouched) {
    const order = await loadOrder(db, orderId);
    const booking = order && bookingOf(order, detail);
    if (!booking) continue;
    const listed = run.source === "bookings";
    const text = `The supplier's ${listed ? "list" : "statement"} shows the attested booking, as ${booking.supplierReference}.`;
    const entry = { kind: "booking_verified", actor: SYSTEM, facts: { run: run.id }, text };
    await engine.tell(orderId, { type: "compared", result: "verified", booking, listed, entry });
  }
}
