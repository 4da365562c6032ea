import { expect, test } from "vitest";
import { recommend } from "../../../../lib/features/orders/recommendation";
import { moneyStanding } from "../../../../lib/features/orders/standing";
import type { Instruction } from "../../../../lib/orders/actions/index";
import { offerFor } from "../../../../lib/orders/actions/index";
import { balanceOf } from "../../../../lib/orders/balance";
import { bookingView } from "../../../../lib/orders/booking-view";
import type { Answer, Step as Call, Dispute } from "../../../../lib/orders/calls";
import { decide } from "../../../../lib/orders/decision/decide";
import { verdict } from "../../../../lib/orders/verdict";
import { Story } from "../../../faults/search/run";
import { booksOf, kept, live, PAYMENTS, STAY, SUPPLIERS, type Twist, type World } from "../../../faults/search/world";

/**
 * The words that scenarios are written in. Each runs the real decision against a model of the providers' books, with no
 * database. The order sells for €184 a room that costs €160, for 20 to 22 March, and is placed on 2 March.
 */

export type Step = (run: Story) => void;

export const MINUTES = 60_000;
export const HOURS = 60 * MINUTES;
export const DAYS = 24 * HOURS;
export const euros = (whole: number) => ({ amount: whole * 100, currency: "EUR" });

export function answerCalls(run: Story, until?: Call) {
  while (run.order.progress.pendingCall && run.pendingCall.step !== until) run.answer(run.serve());
}

/** The order is placed, and every call is answered truthfully. */
export const checkout: Step = (run) => answerCalls(run.start());

/** Before the checkout: the order has other terms, or the providers are otherwise. */
export const sold =
  (...given: Parameters<Story["sell"]>): Step =>
  (run) =>
    void run.sell(...given);

/** The same as a checkout, but one call goes otherwise. */
export const checkoutWhere =
  (call: Call, goes: Step): Step =>
  (run) => {
    answerCalls(run.start(), call);
    goes(run);
    answerCalls(run);
  };

export const is =
  (answer: Answer<unknown>): Step =>
  (run) =>
    run.answer(answer);

export const isTwisted =
  (twist: Twist): Step =>
  (run) =>
    run.answer(run.serve(twist));

export const neverArrives = is({ outcome: "unknown", detail: "504", evidence: { target: "", status: 504 } });

export const isDown: Step = (run) => void run.world.down.push(run.pendingCall.step);

export const outage =
  (...calls: Call[]): Step =>
  (run) =>
    void Object.assign(run.world, { down: calls });

export const outageEnds = outage();

/** The order wakes whenever it is due, and at no other time. */
export const passes =
  (ms: number): Step =>
  (run) => {
    const end = run.now + ms;
    while ((run.order.dueAt ?? Infinity) <= end) {
      run.now = Math.max(run.now, run.order.dueAt ?? 0);
      run.tell({ type: "due", ownerGone: false });
      answerCalls(run);
    }
    run.now = Math.max(run.now, end);
  };

function command(by: "staff" | "partner") {
  return (instruction: Instruction, twisted?: [Call, Twist]): Step =>
    (run) => {
      run.command(instruction, by);
      answerCalls(run, twisted?.[0]);
      if (twisted) run.answer(run.serve(twisted[1]));
      answerCalls(run);
    };
}

export const staff = command("staff");
export const partner = command("partner");
export const checkNow = staff({ action: "check" });

/** The supplier changes its record, and tells nobody. */
export const supplierSets =
  (change: Partial<World["bookings"][number]>): Step =>
  (run) =>
    void Object.assign(run.world.bookings[0] ?? {}, change);

export const hotelCancels = supplierSets({ status: "cancelled", cost: euros(0) });

export const stay = (checkIn: string, checkOut: string) => ({ ...STAY, checkIn, checkOut });

export const books =
  (change: Partial<World>): Step =>
  (run) =>
    void Object.assign(run.world, change);

export const nonRefundable = books({ feeApplies: true });

export const refundedAtStripe =
  (whole: number): Step =>
  ({ world }) =>
    void world.refunds.push({
      id: `re_${world.refunds.length}`,
      operation: null,
      amount: euros(whole),
      status: "succeeded",
    });

export const disputed =
  (whole: number, status: Dispute["status"] = "open"): Step =>
  (run) => {
    const id = `dp_${run.world.disputes.length}`;
    run.world.disputes.push({ id, amount: euros(whole), status, openedAt: run.now, evidenceDueAt: run.now + 7 * DAYS });
    run.tell({ type: "hint", about: "payment", disputes: [id] });
    answerCalls(run);
  };

/** No event says so. */
export const disputeEnds =
  (status: Dispute["status"]): Step =>
  ({ world }) =>
    void Object.assign(world.disputes.at(-1) ?? {}, { status, evidenceDueAt: null });

function standing({ order, world, replies, context }: Story) {
  const booking = bookingView(order);
  const reply = JSON.parse(replies.at(-1)?.body ?? "{}");
  const accepting = offerFor("accept", order, context);
  return {
    state: order.state,
    cases: order.progress.cases.map(({ cause }) => cause),
    atRisk: order.progress.cases.map(({ atRisk }) => atRisk.amount / 100),
    deadline: order.progress.cases[0]?.deadline?.kind,
    recommended: recommend(order, context)?.action,
    /** What the Accept dialog says. */
    accepting: accepting.available ? accepting.effect : accepting.why,
    /** As the API gives them. */
    cost: (booking.cost?.amount ?? Number.NaN) / 100,
    checkOut: booking.checkOut,
    cancelledRooms: booking.cancelledRooms,
    balance: balanceOf(order) / 100,
    losses: (order.agreed.losses ?? []).map(({ kind, amount }) => `${kind} ${amount.amount / 100}`),
    /** By the providers' books. */
    rooms: live(world).length,
    card: world.payment,
    cards: booksOf(world).map(({ payment }) => payment),
    guestPays: kept(world) / 100,
    /** The latest command's or request's answer. */
    answer: reply.code ?? reply.state,
    message: reply.message ?? reply.detail,
    /** The word for the money on the order's page. */
    money: moneyStanding(order).word,
    headline: verdict(order, context),
  };
}

type Standing = ReturnType<typeof standing>;

export const shows =
  (expected: { [Name in keyof Standing]?: Standing[Name] | RegExp }): Step =>
  (run) => {
    const wanted = Object.entries(expected).map(([name, value]) => [
      name,
      value instanceof RegExp ? expect.stringMatching(value) : value,
    ]);
    expect(standing(run), run.story.slice(-12).join("\n")).toMatchObject(Object.fromEntries(wanted));
  };

export function scenarios(
  table: Record<string, Step[]>,
  supplier: keyof typeof SUPPLIERS = "look-up without a window",
  payments: keyof typeof PAYMENTS = "card",
) {
  test.each(Object.entries(table))("%s", (_name, steps) => {
    const run = new Story({
      supplier: SUPPLIERS[supplier],
      payments: PAYMENTS[payments],
      decide,
      transitions: new Set(),
    });
    for (const step of steps) step(run);
    expect(run.wrongs).toEqual([]);
  });
}
