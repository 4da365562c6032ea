import type { Engine } from "../../../lib/engine/engine";
import type { Instruction } from "../../../lib/orders/actions/index";
import { resolutionsFor } from "../../../lib/orders/actions/resolve";
import type { Answer, Guest, Step } from "../../../lib/orders/calls";
import { questionOf } from "../../../lib/orders/decision/results";
import { acceptable } from "../../../lib/orders/differences";
import { extraBookings, isPaymentStep } from "../../../lib/orders/knowledge";
import type { Cause, Order } from "../../../lib/orders/order";
import type { CardId } from "../../../lib/sandbox/adyen/cards";
import type { Behaviour } from "../../../lib/sandbox/rapid/rates";
import { showsChange } from "../support/agreements";
import { AT_RAPID, atAdyen, type Call, HOUR, ON_ACCOUNT, PRICE, type Site, TIMEOUT_MS } from "../support/site";
import { type Checkout, requestOf, saleOf } from "./agency";
import { Post } from "./post";
import { Random } from "./random";

const RESET: Answer<unknown> = { outcome: "unknown", detail: "The connection was reset." };
const RATES: Behaviour[] = [
  "ok",
  "ok",
  "ok",
  "ok",
  "ok",
  "ok",
  "non_refundable",
  "sold_out",
  "sold_out_at_booking",
  "price_change",
];
/** Null is the partner's account. */
const CARDS = [
  "pm_card_visa",
  "pm_card_visa",
  "pm_card_visa",
  "pm_card_visa",
  "pm_card_visa_chargeDeclined",
  "pm_sandbox_shortHold",
  "pm_sandbox_refundFails",
  "pm_card_threeDSecure2Required",
  null,
  null,
];
const RAPID_RATES: Behaviour[] = [...RATES, "two_rooms", "two_rooms", "half_cancels", "half_cancels", "cancel_unknown"];
const ADYEN_CARDS: CardId[] = [
  "adyen_visa",
  "adyen_visa",
  "adyen_visa",
  "adyen_visa",
  "adyen_declined",
  "adyen_redirect",
  "adyen_challenge",
  "adyen_pending",
  "adyen_received",
  "adyen_captureFails",
  "adyen_captureFailsLater",
  "adyen_refundFails",
];
const MISHAPS = [
  "lost request",
  "lost answer",
  "lost answer",
  "unsent",
  "paused",
  "slow request",
  "slow answer",
  "stored error",
  "refused",
  "late",
  "throttled",
  "unfamiliar error",
  "ignored",
] as const;

/** How often one of its calls goes wrong. Some orders meet no trouble at all. */
const BAD_LUCK = [0, 0, 0.1, 0.2, 0.4];

/** The calls that no provider makes safe to repeat get more than their share. */
const RISKY_STEPS = ["book", "refund"];

/** The sandbox refuses news that cannot be, such as the expiry of a hold that was captured. */
function impossible(error: Error) {
  if (!error.message.startsWith("The sandbox refused")) throw error;
}

/** What mostly goes wrong at these steps, on top of each order's own luck. */
export type Storm = Partial<Record<Step, (typeof MISHAPS)[number]>> & {
  /** The share of card orders that are at Adyen, and of all orders that are at Rapid. By default 0.4. */
  secondShare?: number;
  /** Every order is one of an agency's. */
  isOfAgency?: boolean;
};

export interface Weather {
  storm: Storm;
  /** No more mishaps. */
  healed: boolean;
  /** How late the supplier may show a booking. */
  lateMs: number;
  /** Calls that are being held up, across all orders. */
  held: number;
}

/**
 * One order, with its client, its operators and its luck. One thing happens to it at a time, while its slow calls stay
 * in flight, so its choices follow from its seed however orders interleave.
 */
export class Subject {
  readonly reference: string;
  readonly arrivesAt: number;
  readonly post: Post;
  orderId: string | undefined;
  private readonly random: Random;
  private readonly badLuck: number;
  private request: Checkout;
  private readonly slow: { by: number; release(): void }[] = [];
  private readonly sent: ((engine: Engine) => Promise<unknown>)[] = [];
  private readonly isAtAdyen: boolean;
  private authentications = 0;
  private versionSeen: number | undefined;

  constructor(
    private readonly site: Site,
    private readonly weather: Weather,
    private readonly key: string,
    lastArrival: number,
    guest?: Guest,
  ) {
    this.random = new Random(key);
    this.reference = site.referenceOf(key);
    this.arrivesAt = Math.floor(this.random.next() * lastArrival);
    this.badLuck = this.random.pick(BAD_LUCK);
    const paymentMethod = this.random.pick(CARDS);
    const rate = this.random.pick(RATES);
    // These are drawn apart, so that an order at Stripe and Hotelbeds has the same luck in any mix.
    const [choice, { secondShare = 0.4 }] = [new Random(`${key} providers`), weather.storm];
    this.isAtAdyen = choice.chance(secondShare) && paymentMethod !== null;
    const card = this.isAtAdyen ? atAdyen(choice.pick(ADYEN_CARDS)) : { paymentMethod };
    const more = { guest, ...(paymentMethod ? { ...card, returnUrl: "https://shop.example/return" } : ON_ACCOUNT) };
    this.request = choice.chance(secondShare) ? [choice.pick(RAPID_RATES), { ...more, ...AT_RAPID }] : [rate, more];
    this.post = new Post(key);
  }

  /** Stands between the engine and the provider. */
  async carry({ step, request, context, send }: Call): Promise<Answer<unknown>> {
    const { site, weather, random, reference } = this;
    const mishap = weather.healed ? null : this.mishapAt(step);
    const deadline = site.clock.now + TIMEOUT_MS;
    if (mishap === "lost request") return RESET;
    if (mishap === "unsent") return { outcome: "unsent", detail: "The connection was refused." };
    if (mishap === "paused") await this.holdUp(Infinity);
    if (mishap === "slow request") await this.holdUp(deadline);
    const isKeyed = isPaymentStep(step) && step !== "find_payment";
    const fault = { operation: step, reference, times: 1 };
    if (mishap === "stored error" && isKeyed)
      await site.control.setFault({ ...fault, kind: random.pick(["stored_error_before", "stored_error_after"]) });
    if (mishap === "refused" && step !== "price") await site.control.setFault({ ...fault, kind: "refuse" });
    if (mishap === "throttled" && step !== "price")
      await site.control.setFault({ ...fault, kind: "throttle", ms: 24 * HOUR });
    if (mishap === "unfamiliar error" && step === "book")
      await site.control.setFault({ ...fault, kind: "unfamiliar_error_after" });
    const isOnlyAccepted = this.isAtAdyen && ["capture", "release", "refund"].includes(step);
    if (mishap === "ignored" && (step === "modify" || isOnlyAccepted))
      await site.control.setFault({ ...fault, kind: "ignore" });
    if (mishap === "late" && step === "book")
      await site.control.setFault({ ...fault, kind: "late", ms: TIMEOUT_MS + weather.lateMs });
    // A slow request left in time, and it is the network that has kept it.
    const answer = await send(
      request as never,
      mishap === "slow request" ? { ...context, maySend: () => true } : context,
    );
    if (mishap === "slow answer") await this.holdUp(Infinity);
    return mishap === "lost answer" || mishap === "late" ? RESET : answer;
  }

  private mishapAt(step: Step) {
    const { random, weather } = this;
    if (weather.storm[step] && random.chance(0.7)) return weather.storm[step];
    return random.chance(this.badLuck * (RISKY_STEPS.includes(step) ? 2 : 1)) ? random.pick(MISHAPS) : null;
  }

  private holdUp(by: number) {
    this.weather.held += 1;
    return new Promise<void>((release) => this.slow.push({ by, release }));
  }

  /** Lets one slow call go on: at random, or because the provider would have given it up by `nextTime`. */
  releaseSlowCall(nextTime: number, mayLinger: boolean) {
    const index = this.slow.findIndex(
      ({ by }) => this.weather.healed || by < nextTime || (mayLinger && this.random.chance(0.3)),
    );
    const [call] = index < 0 ? [] : this.slow.splice(index, 1);
    if (!call) return false;
    this.weather.held -= 1;
    call.release();
    return true;
  }

  async checkOut(engines: Engine[]) {
    if (this.weather.storm.isOfAgency && !this.orderId)
      this.request = saleOf(this.random, this.request, this.site.clock.now);
    this.orderId = await this.site.checkout(this.random.pick(engines), this.key, ...this.request);
  }

  /** A sweep's job. If another process has a slow call in flight, this is also a takeover. */
  async advance(engines: Engine[], order: Order) {
    const isDue = order.dueAt !== null && order.dueAt <= this.site.clock.now;
    if (isDue || (order.progress.pendingCall && this.random.chance(0.5)))
      await this.random.pick(engines).advance(order.id);
  }

  isRestless(hasCase: boolean) {
    return this.random.chance(hasCase || this.weather.storm.isOfAgency ? 0.6 : this.badLuck > 0 ? 0.3 : 0.01);
  }

  /** The guest mostly passes 3-D Secure, sometimes fails it, and sometimes walks away. */
  async authenticate(engines: Engine[], order: Order) {
    const { site, random } = this;
    if (!random.chance(0.6)) return;
    const done = await site.control.authenticate(this.reference, random.chance(0.8)).catch(impossible);
    const key = `${this.key} authentication ${this.authentications++}`;
    if (done?.details) await site.authenticate(random.pick(engines), order, key, done.details);
  }

  /** A client, an operator or a provider does something. */
  async stir(engines: Engine[], order: Order) {
    const { site, random } = this;
    const engine = random.pick(engines);
    const key = `${this.key} ${this.sent.length}`;
    const who = random.pick(["client", "again", "partner", "operator", "operator", "operator", "provider", "provider"]);
    if (who === "client") return this.checkOut(engines);
    if (who === "again") return this.sent.at(-1)?.(engine);
    if (this.weather.storm.isOfAgency && random.chance(0.5)) {
      const request = requestOf(random, order, this.request);
      this.sent.push((to) => site.request(to, order.id, key, request));
      return this.sent.at(-1)?.(engine);
    }
    if (who === "provider") return this.providerNews();
    const instruction = who === "partner" ? this.amendment() : await this.instruction(order);
    // A third of operators act on the page that the one before them saw.
    const seen = random.chance(0.33) ? this.versionSeen : order.version;
    this.versionSeen = order.version;
    const send = (to: Engine) =>
      who === "partner" ? site.amend(to, order.id, key, instruction) : site.act(to, order.id, key, instruction, seen);
    this.sent.push(send);
    return send(engine);
  }

  private amendment(): Instruction {
    return this.random.pick([
      { action: "cancel" },
      // An agency's changes of dates have a price.
      ...(this.weather.storm.isOfAgency ? [] : [{ action: "modify", changes: { checkOut: "2029-06-02" } } as const]),
      { action: "modify", changes: { holder: { firstName: `Guest${this.sent.length}`, lastName: "Changed" } } },
    ]);
  }

  private async instruction(order: Order): Promise<Instruction> {
    const [difference] = acceptable(order);
    if (difference && this.random.chance(0.4)) return { action: "accept", cause: difference.cause };
    const closable = order.progress.cases.filter(({ cause }) => resolutionsFor(order, cause).length > 0);
    if (closable.length > 0 && this.random.chance(0.5)) return this.resolution(order, this.random.pick(closable).cause);
    const action = this.random.pick([
      "check",
      "retry",
      "void",
      "confirm",
      "cancel",
      "refund",
      "refund",
      "cancel_extra",
      ...(this.weather.storm.isOfAgency ? (["collect", "collect"] as const) : []),
    ]);
    if (action === "refund") return { action, amount: { ...PRICE, amount: 3000 } };
    if (action === "retry") return { action, newKey: this.random.chance(0.2) };
    if (action === "void") return { action, maxFee: this.random.pick([undefined, PRICE]) };
    if (action === "check" || action === "cancel" || action === "collect") return { action };
    // Operators make mistakes of timing, but they do not invent bookings.
    const real =
      action === "confirm"
        ? (await this.site.control.books(this.reference)).bookings.find(({ status }) => status === "confirmed")?.id
        : extraBookings(order)[0]?.supplierReference;
    return real ? { action, supplierReference: real } : { action: "check" };
  }

  /** Of a change in doubt, an operator reports what the supplier says on the phone once no call is on its way. */
  private async resolution(order: Order, cause: Cause): Promise<Instruction> {
    const { amendment } = order.progress;
    if (questionOf(order, cause)) return this.result(order, cause);
    if (cause !== "change_unknown" || !amendment)
      return {
        action: "resolve",
        cause,
        resolution: this.random.pick(resolutionsFor(order, cause).filter((one) => one !== "booking_gone")),
      };
    if (this.slow.length > 0) return { action: "check" };
    const { bookings } = await this.site.control.books(this.reference);
    const booking = bookings.find(({ id }) => id === amendment.before.supplierReference);
    const isApplied =
      amendment.action === "cancel" ? booking?.status === "cancelled" : showsChange(booking, amendment.changes);
    return { action: "resolve", cause, resolution: isApplied ? "change_applied" : "change_not_applied" };
  }

  /** The same for a call whose result has not come, which they look up in the provider's own dashboard. */
  private async result(order: Order, cause: Cause): Promise<Instruction> {
    const question = questionOf(order, cause);
    const { payments } = await this.site.control.books(this.reference);
    const payment = payments.find(({ reference }) => reference === question?.reference);
    if (this.slow.length > 0 || !question || payment?.status === "processing") return { action: "check" };
    const { held = 0, captured = 0, refunds = [] } = payment ?? {};
    const named = order.progress.refunds.find(({ id }) => id === question.id)?.providerId;
    const isIt = ({ id }: { id: string }) =>
      named ? id === named : !order.progress.refunds.some((one) => one.providerId === id);
    const succeeded = {
      authorise: held > 0,
      capture: captured > 0,
      release: held + captured === 0,
      refund: refunds.some((one) => isIt(one) && "reference" in one && one.status !== "failed"),
    };
    return { action: "resolve", cause, resolution: succeeded[question.step] ? "result_succeeded" : "result_failed" };
  }

  /** Every provider but Hotelbeds tells of its own news by events. */
  private async providerNews() {
    const { site, random, reference } = this;
    const { control } = site;
    const amount = random.pick([3000, undefined]);
    const outcome = random.pick(["won", "lost"] as const);
    const alteration = random.pick([
      { checkOut: "2029-06-02" },
      { checkOut: "2029-06-09" },
      { status: "pending" as const },
    ]);
    const news = random.pick([
      () => control.expireHold(reference),
      () => control.failRefund(reference),
      () => control.refundInDashboard(reference, amount),
      () => this.dispute(amount),
      () => this.dispute(amount).then(() => control.closeDispute(reference, outcome)),
      () => control.closeDispute(reference, outcome),
      () => control.cancelByHotel(reference),
      () => this.whileLive(() => control.alterCost(reference, 19_000)),
      () => this.whileLive(() => control.alterBooking(reference, alteration)),
      ...(this.isAtAdyen ? [() => this.whileWhole(() => control.failCapture(reference))] : []),
    ]);
    await news().catch(impossible);
  }

  /** Events that overtake each other cannot always tell apart two disputes of the whole charge. That is a stated limit. */
  private async dispute(amount: number | undefined) {
    const { payments } = await this.site.control.books(this.reference);
    const hasWhole = payments.some((one) => one.disputes.some((dispute) => dispute.amount === one.amount));
    if (this.isAtAdyen && hasWhole && amount === undefined) return;
    await this.site.control.dispute(this.reference, amount);
  }

  /** A scheme rejects a capture before any of it can have gone back. */
  private async whileWhole(change: () => Promise<unknown>) {
    const payment = (await this.site.control.books(this.reference)).payments.at(-1);
    if (payment?.refunds.length === 0 && !payment.disputed) await change();
  }

  /** What a supplier does to a booking that has ended shows only in its list or its statement. */
  private async whileLive(change: () => Promise<unknown>) {
    if ((await this.site.control.books(this.reference)).bookings.at(-1)?.status === "confirmed") await change();
  }
}
