import type { Instruction } from "../../../lib/orders/actions/index";
import type { Answer } from "../../../lib/orders/calls";
import type { Change, Fact, Reply } from "../../../lib/orders/change";
import type { decide } from "../../../lib/orders/decision/decide";
import { RETRIES_AFTER_RESTORE_MS } from "../../../lib/orders/decision/timing";
import { isPaymentStep } from "../../../lib/orders/knowledge";
import { newOrder } from "../../../lib/orders/new-order";
import type { Order, Terms } from "../../../lib/orders/order";
import { paymentsOf } from "../../../lib/orders/payments/payments";
import { isResting } from "../../../lib/orders/states";
import type { Happening } from "./happenings";
import { bankDecides, hasEvents, type Till } from "./payments";
import { type Models, serve } from "./serve";
import {
  booksOf,
  copyOf,
  EMPTY_WORLD,
  HOUR,
  live,
  type PaymentBook,
  type Posted,
  PRICE,
  REFERENCE,
  START,
  type Twist,
  type World,
} from "./world";

const PARTNER = { type: "partner", id: "par_1", name: "Storefront" } as const;
const OPERATOR = { type: "staff", id: "usr_1", name: "Operator", role: "ops" } as const;

export interface Setting extends Models {
  decide: typeof decide;
  transitions: Set<string>;
}

/** One order in one world, part of the way through one story. */
export class Story {
  order: Order;
  world: World = copyOf(EMPTY_WORLD);
  now = START;
  jitter = 0.5;
  story: string[] = [];
  replies: Reply[] = [];
  /** Keys of commands that were given. */
  asked: string[] = [];
  /** The actions by which a person overrode an unknown outcome. */
  overrides: unknown[] = [];
  /** When the checkout was last asked for, by its client or by a person. */
  askedAt = START;
  /** Each change to what is agreed that no command stands behind, and each call that was not safe to make. */
  wrongs: string[] = [];
  /** A cancellation chose its own refund. */
  isRefundNamed = false;
  restoredAt: number | null = null;
  /** Commands that the restore has lost. */
  lostRequests = 0;
  /** Waits since anything was done to the order from outside. */
  waits = 0;
  /** Spent within a minute of being throttled, when nothing is rechecked. That is a stated limit. */
  throttledMs = 0;
  /** Nothing has happened that could call for a person. */
  isCalm = false;
  /** Its partner may do at any moment all that an agency does, and its rate may move. */
  isOfAgency = false;

  constructor(
    public setting: Setting,
    onAccount = false,
  ) {
    const guest = { firstName: "Test", lastName: "Guest", email: "guest@example.com" };
    const card = onAccount
      ? null
      : { provider: setting.payments.name, unit: 1, paymentMethod: "pm", returnUrl: "https://shop.example/return" };
    const terms = {
      supplier: "supplier",
      rooms: [{ rateId: "rate", guests: [] }],
      guest,
      price: PRICE,
      costLimit: PRICE,
      card,
    };
    this.order = newOrder(
      {
        id: "ord_1",
        partnerId: PARTNER.id,
        reference: REFERENCE,
        keyId: "checkout",
        createdAt: START,
        terms,
        metadata: {},
      },
      card && !setting.payments.canCreate ? "the encrypted card" : undefined,
    );
  }

  /** Before it starts: the order has other terms, and the providers are otherwise. */
  sell(terms: Partial<Terms>, world: Partial<World> = {}) {
    this.order = { ...this.order, terms: { ...this.order.terms, ...terms } };
    if (!this.order.terms.card) this.order.progress.browserData = undefined;
    Object.assign(this.world, { amount: terms.upFront ?? PRICE }, world);
    return this;
  }

  till(at: number): Till {
    const { world, setting, now } = this;
    return { world, book: booksOf(world)[at] as PaymentBook, payments: setting.payments, now };
  }

  /** What the order knows of that payment in the books. */
  seenAt(at: number) {
    return this.seenUnder(this.till(at).book.reference);
  }

  private seenUnder(wanted: string) {
    return paymentsOf(this.order).find(({ reference }) => reference === wanted)?.seen.payment;
  }

  start() {
    this.askedAt = this.now;
    this.tell({ type: "placed", actor: PARTNER });
    return this;
  }

  fork(happening?: string) {
    const { world, story, replies, asked } = this;
    const copy = {
      world: copyOf(world),
      story: happening ? [...story, `* ${happening}`] : [...story],
      replies: [...replies],
      asked: [...asked],
      waits: 0,
    };
    return Object.assign(Object.create(Story.prototype) as Story, this, copy);
  }

  undergo([name, apply, needsNoPerson = false]: Happening) {
    this.story.push(`* ${name}`);
    this.waits = 0;
    this.isCalm &&= needsNoPerson;
    apply(this);
  }

  get context() {
    const { now, restoredAt, setting } = this;
    const isRecent = restoredAt !== null && now < restoredAt + RETRIES_AFTER_RESTORE_MS;
    return {
      now,
      jitter: this.jitter,
      supplier: setting.supplier,
      payments: setting.payments,
      restoredAt: isRecent ? restoredAt : null,
    };
  }

  tell(fact: Fact) {
    this.now += 5;
    for (const booking of this.world.bookings) {
      if (booking.status === "pending" && (booking.confirmsAt ?? Infinity) <= this.now)
        Object.assign(booking, { status: "confirmed", confirmsAt: undefined });
    }
    const change = this.setting.decide(this.order, fact, this.context);
    if (!change) return;
    this.judge(fact, change);
    this.order = change.order;
    for (const reply of change.replies) {
      if (this.replies.some(({ keyId }) => keyId === reply.keyId)) this.wrong("A key was answered twice");
      this.replies.push(reply);
    }
    for (const { kind, from, to, facts } of change.entries) {
      if (kind === "override") this.overrides = [...this.overrides, facts?.action];
      if (from) this.setting.transitions.add(`${from} > ${to}`);
    }
    this.story.push(
      `${change.ended ? `${change.ended.pendingCall.step} ${change.ended.answer.outcome}` : fact.type}: ${this.order.state}`,
    );
  }

  private wrong(what: string) {
    this.wrongs = [...this.wrongs, what];
  }

  private judge(fact: Fact, { order: after, call }: Change) {
    const { agreed, seen, progress } = this.order;
    const isCommanded =
      fact.type === "command" ||
      progress.amendment ||
      progress.givingUp ||
      (progress.command && progress.command.action !== "check");
    // A stay that the quote left out is first told by the booking.
    const isCompleted = !agreed.booking?.stay && agreed.booking?.cost === after.agreed.booking?.cost;
    // Below zero it is only a loss of ours, which ends by itself if the money comes back.
    const [was = 1, is = 1] = [agreed.keep, after.agreed.keep];
    const isSamePrice = agreed.keep === after.agreed.keep || (was < is && is <= 0);
    const isSame = (agreed.booking === after.agreed.booking || isCompleted) && isSamePrice;
    const isOfGuest = call?.step === "authorise" && !call.request.includes("guestAbsent");
    const needsCard = call?.step === "authenticate" || (isOfGuest && !this.setting.payments.canCreate);
    if (/_B\d/.test(call?.key ?? "") && this.now < (after.terms.balanceDueAt ?? Infinity))
      this.wrong("A balance was tried before its date");
    if (after.terms.atHotel && call && isPaymentStep(call.step))
      this.wrong("A payment for a stay that is paid at the hotel");
    const isUnwanted = progress.givingUp || this.now >= (after.terms.expiresAt ?? Infinity);
    if (call?.step === "book" && isUnwanted && !after.progress.task?.unknownOutcome)
      this.wrong("A booking started after the checkout was given up");
    if (needsCard && !after.progress.browserData) this.wrong("What the browser gave was dropped before it was used");
    // A refund that was counted twice after a restore is put right by its replay.
    const isRecounted = after.progress.refunds.length < progress.refunds.length;
    if (seen.booking && !isSame && !isCommanded && !isRecounted) this.wrong("What was agreed changed with no command");
    if (progress.command?.action === "retry" || (fact.type === "command" && fact.command.action === "retry"))
      this.askedAt = this.now;
    if (call?.step === "book" && this.now > this.askedAt + HOUR)
      this.wrong("A booking started by itself, over an hour late");
    if (call?.step !== "capture" || !this.setting.supplier.canFind || after.seen.booking?.attested) return;
    if (after.state === "cancelled") return;
    const own = live(this.world).find(
      ({ supplierReference }) => supplierReference === after.seen.booking?.supplierReference,
    );
    const { cost, stay } = after.agreed.booking ?? {};
    const differs =
      own?.status !== "confirmed" || own.cost.amount !== cost?.amount || (stay && own.stay?.checkIn !== stay.checkIn);
    if (differs && this.now > (own?.alteredAt ?? Infinity) + 200 + this.throttledMs)
      this.wrong("A delayed capture for a booking that has changed");
  }

  command(instruction: Instruction, by: "partner" | "staff" = "staff") {
    const keyId = `key${this.asked.length}`;
    this.asked.push(keyId);
    this.isRefundNamed ||= instruction.action === "cancel" && instruction.refund !== undefined;
    const isFromBrowser = "card" in instruction && instruction.card && !this.setting.payments.canCreate;
    this.tell({
      type: "command",
      browserData: isFromBrowser ? "another encrypted card" : undefined,
      command: { ...instruction, actor: by === "staff" ? OPERATOR : PARTNER, keyId, operation: keyId },
    });
  }

  /** The partner brings the browser's part of 3-D Secure. */
  authenticate() {
    const keyId = `guest${this.story.length}`;
    this.tell({ type: "authentication", keyId, operation: keyId, browserData: "the bank's proof" });
  }

  deliver(events: Posted[]) {
    const { world } = this;
    world.events = world.events.filter((event) => !events.includes(event));
    world.delivered = [...world.delivered, ...events];
    for (const { arrivesAt: _, ...event } of events) this.tell({ type: "payment_report", ...event });
  }

  /** When the payment provider next does or says something by itself. */
  get newsAt() {
    // The inbox keeps an event until its order has a payment.
    if (!this.order.seen.payment && !isResting(this.order.state)) return Infinity;
    const decidesAt = this.world.further.reduce((first, book) => Math.min(first, book.decidesAt), this.world.decidesAt);
    return this.deliverable.reduce((first, { arrivesAt }) => Math.min(first, arrivesAt), decidesAt);
  }

  /** The same goes for a further payment, which a restore may have lost. */
  private get deliverable() {
    return this.world.events.filter(({ reference }) => reference === REFERENCE || this.seenUnder(reference));
  }

  hearNews() {
    const { world, setting } = this;
    this.now = Math.max(this.now, this.newsAt);
    for (const [at, { decidesAt }] of booksOf(world).entries())
      if (decidesAt <= this.now) bankDecides(this.till(at), "held");
    if (hasEvents(setting.payments)) this.deliver(this.deliverable.filter(({ arrivesAt }) => arrivesAt <= this.now));
  }

  get pendingCall() {
    const { pendingCall } = this.order.progress;
    if (!pendingCall) throw new Error("No call is in flight");
    return pendingCall;
  }

  serve(twist?: Twist): Answer<unknown> {
    return serve(this.world, this.pendingCall, this.now, this.setting, twist);
  }

  answer(answer: Answer<unknown>) {
    this.tell({ type: "answered", pendingCall: this.pendingCall, answer });
  }

  /** Time runs ever faster, so that a few waits span every window and limit. */
  wait(until = 0) {
    const end = Math.max(until, this.order.dueAt ?? 0, this.now + 500 * 8 ** Math.min(this.waits, 6));
    if (this.newsAt <= end && this.newsAt <= Math.max(this.now, this.order.dueAt ?? Infinity)) return this.hearNews();
    const [before, { throttled }] = [this.now, this.order.progress];
    this.now = Math.min(end, this.newsAt);
    if (throttled && this.now < throttled.since + 60_000) this.throttledMs += this.now - before;
    this.waits += 1;
    this.tell({ type: "due", ownerGone: false });
  }
}
