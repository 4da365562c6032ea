import { z } from "zod";
import { isAlive } from "../../engine/lease";
import type { Action } from "../../orders/actions/index";
import { captured, inPriceCurrency, marginOf } from "../../orders/balance";
import { type Booking, bookingView } from "../../orders/booking-view";
import { isHalted } from "../../orders/decision/interruptions";
import type { Money } from "../../orders/money";
import type { OpenCase, Order, Refund } from "../../orders/order";
import { may } from "../../orders/roles";
import type { State } from "../../orders/states";
import { verdict } from "../../orders/verdict";
import { id } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import { type ApprovalCard, approvalCards, loadThresholds } from "../approvals/index";
import { type Changeable, changeableOf, repairsBarred } from "../casework/index";
import type { Handler } from "../feature";
import { loadKey } from "../keys/index";
import { type Mask, maskUnlessRevealed, type Privacy, privacyOf } from "../masking/index";
import { namesOf } from "../staff/index";
import { type HistoryLine, historyLine, latestNotes, pathOf, peopleIn } from "./history";
import { type Choices, choicesOf } from "./offers";
import { type PaymentLine, paymentLines } from "./payment-lines";
import { type PaymentLink, paymentLinks } from "./payment-links";
import { requireOrder } from "./queries";
import { type Recommendation, recommendAll } from "./recommendation";
import { moneyStanding, roomStanding, type Standing } from "./standing";
import { type ThreeViews, threeViews } from "./three-views";
import { type Timeline, timelineOf } from "./timeline";
import { type WatchedEvidence, watchedEvidence } from "./watched-view";

export interface OrderPage extends Choices {
  booking: Booking;
  version: number;
  verdict: string;
  room: Standing;
  money: Standing;
  dueAt: number | null;
  cases: OpenCase[];
  running: { action: Action; by: string } | null;
  abandoned: boolean;
  recommendations: Recommendation[];
  /** A watched order has this, and no `views`. */
  watched: WatchedEvidence | null;
  views: ThreeViews | null;
  payments: PaymentLine[];
  paymentLinks: PaymentLink[];
  charged: Money;
  margin: Money | null;
  changeable: Changeable;
  refunds: Refund[];
  approvals: ApprovalCard[];
  notes: HistoryLine[];
  may: { act: boolean; note: boolean };
  path: State[];
  timeline: Timeline;
  partner: { id: string; name: string };
  checkoutKey: { id: string; text: string } | null;
  privacy: Privacy;
}

async function notesOn(db: Database, order: Order, mask: Mask): Promise<HistoryLine[]> {
  const rows = await latestNotes(db, order.id);
  if (rows.length === 0) return [];
  const nameOf = await namesOf(db, rows.flatMap(peopleIn));
  return rows.map((row) => historyLine(row, nameOf, mask));
}

/** Whether the process that was making the order's call has stopped, and no other has taken over. */
async function isAbandoned(db: Database, { id, progress }: Order): Promise<boolean> {
  const row = progress.pendingCall && (await db.prisma.order.findUnique({ where: { id }, select: { owner: true } }));
  return !!row?.owner && !(await isAlive(db, row.owner));
}

function maskedVoucher({ voucher }: Booking, mask: Mask): Booking["voucher"] {
  if (!voucher) return null;
  const rooms = voucher.rooms.map((room) => ({
    ...room,
    confirmationNumber: room.confirmationNumber && mask.identifier(room.confirmationNumber),
  }));
  return { ...voucher, comments: voucher.comments.map(mask.text), rooms };
}

/** What the guest's browser needs for 3-D Secure lets its holder act on the payment. */
function maskedPayment<Payment extends Booking["payments"][number]>(payment: Payment, mask: Mask): Payment {
  return { ...payment, clientSecret: undefined, action: undefined, failure: mask.value(payment.failure) };
}

function maskedBooking(order: Order, mask: Mask): Booking {
  const booking = bookingView(order);
  const { guest, rooms, remark, metadata, failure, clientReference } = booking;
  const personal = mask.value({ guest, rooms, remark, metadata, failure, clientReference });
  return {
    ...booking,
    ...personal,
    voucher: maskedVoucher(booking, mask),
    payment: maskedPayment(booking.payment, mask),
    payments: booking.payments.map((payment) => maskedPayment(payment, mask)),
  };
}

export const order: Handler<{ id: string }, OrderPage> = {
  permission: "read",
  input: z.object({ id }),
  async handle({ db, engine }, staff, input): Promise<OrderPage> {
    const order = await requireOrder(db, input.id);
    const mask = await maskUnlessRevealed(db, staff, order);
    const [timeline, path, key, nameOf, thresholds, approvals, notes, abandoned, barred] = await Promise.all([
      timelineOf(db, engine.providers, order, mask),
      pathOf(db, order.id),
      loadKey(db, order.keyId),
      namesOf(db, [order.partnerId]),
      loadThresholds(db),
      approvalCards({ db, engine }, order, staff, mask),
      notesOn(db, order, mask),
      isAbandoned(db, order),
      order.watch ? repairsBarred(db, { action: "repair" }) : null,
    ]);
    const context = engine.contextOf(order);
    const { command, cases, refunds } = order.progress;
    const booking = maskedBooking(order, mask);
    const changeable = changeableOf(engine.providers, order);
    const choices = choicesOf(staff, order, context, thresholds, barred);
    if (choices.offers.modify.available && changeable.detailsProblem && changeable.rooms.length === 0)
      choices.offers.modify = { available: false, why: changeable.detailsProblem };
    return {
      booking,
      version: order.version,
      verdict: verdict(order, context),
      room: roomStanding(order, context),
      money: moneyStanding(order),
      // A halted order wakes, but checks nothing.
      dueAt: isHalted(order) ? null : order.dueAt,
      cases,
      running: command && {
        action: command.action,
        by: command.actor.type === "system" ? "Onceover" : command.actor.name,
      },
      abandoned,
      recommendations: recommendAll(order, context, !barred),
      watched: order.watch ? watchedEvidence(order, order.watch, mask) : null,
      views: order.watch ? null : threeViews(order, context),
      payments: paymentLines(order, mask),
      paymentLinks: paymentLinks(engine.providers, order),
      charged: inPriceCurrency(order, captured(order)),
      margin: marginOf(order, booking.cost),
      changeable,
      refunds: refunds.map((refund) => ({ ...refund, failure: refund.failure && mask.text(refund.failure) })),
      approvals,
      notes,
      may: { act: may(staff.role, "act"), note: may(staff.role, "note") },
      ...choices,
      path,
      timeline,
      partner: { id: order.partnerId, name: nameOf(order.partnerId) },
      checkoutKey: key && { id: key.id, text: mask.identifier(key.key) },
      privacy: privacyOf(staff, mask),
    };
  },
};
