import type { Claim } from "../../connectors/contract";
import type { Engine } from "../../engine/engine";
import { toOrder } from "../../engine/store/orders";
import { isRefundOf, refunded } from "../../orders/balance";
import type { Payment } from "../../orders/calls";
import type { Fact } from "../../orders/change";
import { isNews } from "../../orders/decision/results";
import { isPaymentStep } from "../../orders/knowledge";
import { formatMoney } from "../../orders/money";
import type { Order } from "../../orders/order";
import { type OrderPayment, openPayment, orderReferenceIn, paymentNamed } from "../../orders/payments/payments";
import { isResting } from "../../orders/states";
import { providerLabel } from "../../orders/wording";
import type { Database } from "../../platform/database/database";
import type { ProviderEvent } from "../../platform/database/generated/client";
import { APPLY_EVENTS_TASK, addJob } from "../../platform/database/jobs";
import type { EventOutcome } from "./inbox";

const SHORTEST_PARK_MS = 250;
const LONGEST_PARK_MS = 60_000;

/** After a restore, a storefront's retry can still bring the order back. */
const AWAIT_ORDER_MS = 24 * 3_600_000;

type Stored = Omit<ProviderEvent, "claim"> & { claim: Claim | null };
type PaymentClaim = Extract<Claim, { about: "payment" }>;

const REPORTED_STATUS = { authorise: "held", capture: "captured", release: "released" } as const;

/** The status that the event gives its payment, if any. */
function paymentClaimOf({ claim }: Stored): PaymentClaim | null {
  if (claim?.about !== "report") return claim?.about === "payment" ? claim : null;
  const { report } = claim;
  if (report.about === "dispute" || report.about === "refund" || report.result !== "succeeded") return null;
  return { about: "payment", status: REPORTED_STATUS[report.about], amount: report.amount };
}

/** A payment never returns to an earlier stage, so an event from one is merely late. */
const STAGES: Readonly<Record<Payment["status"], number>> = {
  new: 0,
  action_required: 1,
  processing: 1,
  declined: 1,
  held: 2,
  captured: 3,
  released: 3,
};

function isKnown({ claim, paymentId, reference }: Stored, order: Order, own: OrderPayment, engine: Engine): boolean {
  const { payment } = own.seen;
  if (!claim || !payment) return false;
  switch (claim.about) {
    case "payment":
      return claim.status === payment.status || STAGES[claim.status] < STAGES[payment.status];
    case "refund": {
      const status = order.progress.refunds.find(({ providerId }) => providerId === claim.id)?.status;
      return status !== undefined && (status === claim.status || status === "failed" || claim.status === "pending");
    }
    case "refunded":
      return claim.amount.amount <= refunded(order, (one) => one.providerId !== null && isRefundOf(order, one, own));
    case "report":
      return !isNews(order, { paymentId, reference, report: claim.report }, engine.contextOf(order));
    case "booking":
    case "dispute":
      // Any of its events can bring a new deadline or its end, and there are few.
      return false;
  }
}

/** A report can come before any answer has named the payment, and one of a release by reference may name none. */
function isAboutPayment({ provider, paymentId, reference, claim }: Stored, order: Order): boolean {
  if (provider !== order.terms.card?.provider) return false;
  const id = paymentNamed(order, paymentId, reference)?.seen.payment?.id;
  return id === paymentId || (claim?.about === "report" && (id === null || paymentId === null));
}

function judge(event: Stored, order: Order | undefined, ageMs: number, engine: Engine): EventOutcome {
  if (!order) return ageMs < AWAIT_ORDER_MS ? "parked" : "orphaned";
  const own = paymentNamed(order, event.paymentId, event.reference);
  const payment = own?.seen.payment;
  const { pendingCall } = order.progress;
  const status = paymentClaimOf(event)?.status;
  if (event.claim?.about === "booking") return event.provider === order.terms.supplier ? "applied" : "unused";
  if (own && !payment && (!isResting(order.state) || own === openPayment(order))) return "parked";
  if (!own || !payment || !isAboutPayment(event, order))
    return status === "held" || status === "captured" ? "stray" : "unused";
  if (!event.claim && order.seen.operations) return "noted";
  if (isKnown(event, order, own, engine)) return "known";
  // A release is final too, so one of the two reports is wrong, and a look-up may only repeat the first.
  if (status === "captured" && payment.status === "released" && event.claim?.about !== "report") return "stray";
  // The answer to the call in flight most likely says the same.
  return pendingCall && isPaymentStep(pendingCall.step) ? "parked" : "applied";
}

/** How far the payment has gone, by every event about it, so that the order in which they came does not matter. */
async function furthestClaim(db: Database, orderId: string, paymentId: string): Promise<PaymentClaim | undefined> {
  const events = (await db.prisma.providerEvent.findMany({ where: { orderId, paymentId } })) as Stored[];
  const said = (status: PaymentClaim["status"]): PaymentClaim | undefined =>
    events.map(paymentClaimOf).find((claim) => claim?.status === status) ?? undefined;
  return said("captured") ?? said("released") ?? said("held");
}

function strayFact(provider: string, paymentId: string, { status, amount }: PaymentClaim): Fact {
  const isReleased = status === "released";
  const label = providerLabel(provider);
  const text = isReleased
    ? `${label} reports that the hold on ${paymentId} was released.`
    : `${label} reports ${formatMoney(amount)} ${status} on ${paymentId}, which this order does not account for.`;
  return {
    type: "flags",
    raise: isReleased
      ? []
      : [{ cause: "payment_differs", finding: `${status}:${paymentId}`, provider, atRisk: amount }],
    lower: status === "held" ? [] : [`held:${paymentId}`],
    entry: { kind: "notice", actor: { type: "system" }, text },
  };
}

async function reviewStray(
  db: Database,
  engine: Engine,
  { id, progress }: Order,
  { provider, paymentId }: Stored,
): Promise<void> {
  if (!paymentId) return;
  // A comparison has shown the capture, so any other event about the payment is older.
  const findings = [...progress.resolved, ...progress.flags.map(({ finding }) => finding)];
  const isCharged = findings.includes(`captured:${paymentId}`);
  // Another job may have told the order of a later event meanwhile, so the events are read again afterwards.
  for (let told: PaymentClaim | undefined; ; ) {
    const claim = await furthestClaim(db, id, paymentId);
    if (!claim || claim.status === told?.status || (isCharged && claim.status === "held")) return;
    await engine.tell(id, strayFact(provider, paymentId, claim));
    told = claim;
  }
}

/** Every report, but only one hint for each order, however many of the events are about it. */
async function tellOrders(engine: Engine, news: { event: Stored; order?: Order }[]): Promise<Stored[]> {
  const hints = new Map<string, { orderId: string; about: "payment" | "booking"; disputes: string[] }>();
  const misplaced: Stored[] = [];
  for (const { event, order } of news) {
    const { claim, paymentId, reference } = event;
    if (!order) continue;
    if (claim?.about === "report") {
      const told = await engine.tell(order.id, { type: "payment_report", paymentId, reference, report: claim.report });
      if (told && !isAboutPayment(event, told.order)) misplaced.push(event);
      continue;
    }
    const about = claim?.about === "booking" ? "booking" : "payment";
    const hint = hints.get(order.id + about) ?? { orderId: order.id, about, disputes: [] };
    if (claim?.about === "dispute" && claim.id) hint.disputes.push(claim.id);
    hints.set(order.id + about, hint);
  }
  for (const { orderId, ...hint } of hints.values()) await engine.tell(orderId, { type: "hint", ...hint });
  return misplaced;
}

async function ordersOf({ prisma }: Database, events: Stored[]): Promise<(event: Stored) => Order | undefined> {
  const ids = events.flatMap(({ orderId }) => orderId ?? []);
  const references = events.flatMap(({ orderId, reference }) =>
    orderId || !reference ? [] : orderReferenceIn(reference),
  );
  const rows = await prisma.order.findMany({ where: { OR: [{ id: { in: ids } }, { reference: { in: references } }] } });
  const orders = rows.map(toOrder);
  const byName = new Map(orders.flatMap((order) => [[order.id, order] as const, [order.reference, order] as const]));
  return ({ orderId, reference }) => byName.get(orderId ?? orderReferenceIn(reference ?? ""));
}

async function mark(
  { pool }: Database,
  judged: { event: Stored; order?: Order; outcome: EventOutcome }[],
): Promise<void> {
  const rows = judged.map(({ event, order, outcome }) => ({ id: event.id, orderId: order?.id, outcome }));
  const text = `
    UPDATE provider_events e SET order_id = r."orderId", outcome = r.outcome
    FROM json_to_recordset($1) AS r(id text, "orderId" text, outcome text) WHERE e.id = r.id`;
  if (rows.length > 0) await pool.query({ name: "mark-events", text, values: [JSON.stringify(rows)] });
}

/** Safe to repeat. An event is marked last, so a crash can cost a second look-up but never the event. */
export async function applyEvents(db: Database, engine: Engine, ids: string[]): Promise<void> {
  const where = { id: { in: ids }, outcome: { in: ["waiting", "parked"] } };
  const events = (await db.prisma.providerEvent.findMany({ where, orderBy: { id: "asc" } })) as Stored[];
  const orderOf = await ordersOf(db, events);
  const now = engine.now();
  const judged = events.map((event) => {
    const order = orderOf(event);
    const ageMs = now - event.receivedAt.getTime();
    return { event, order, ageMs, outcome: judge(event, order, ageMs, engine) };
  });
  const having = (...outcomes: EventOutcome[]): typeof judged =>
    judged.filter(({ outcome }) => outcomes.includes(outcome));

  // The order may have learnt its payment's id meanwhile. An event about another payment is then judged again.
  const misplaced = await tellOrders(engine, having("applied"));
  for (const one of judged) if (misplaced.includes(one.event)) one.outcome = "parked";
  const strays = having("stray", "unused");
  await mark(
    db,
    strays.map((stray) => ({ ...stray, outcome: "waiting" })),
  );
  for (const { order, event } of strays) if (order) await reviewStray(db, engine, order, event);

  await mark(db, judged);
  const parked = having("parked");
  if (parked.length === 0) return;
  const afterMs = Math.min(LONGEST_PARK_MS, Math.max(SHORTEST_PARK_MS, (parked[0]?.ageMs ?? 0) / 4));
  await addJob(db.prisma, APPLY_EVENTS_TASK, { ids: parked.map(({ event }) => event.id) }, { afterMs });
}
