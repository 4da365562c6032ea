import type { Answer, Payment, ProviderRefund, RequestOf, ValueOf } from "../../orders/calls";
import { formatMoney, type Money } from "../../orders/money";
import { pause } from "../../platform/repeat";
import type { GivenCard, PaymentProvider } from "../contract";
import { insist, need, newReference, type Sending, succeeded, TEST_GUEST, Trial } from "./trial";

const LOOK_EVERY_MS = 100;

export type Card = GivenCard["paymentMethod"];
export type MoneyStep = "authorise" | "capture" | "release" | "refund";

/** Where the results of accepted calls are read. */
export interface Results {
  /** Whether the call with this id of the provider's succeeded. Null while no event has come. */
  read(step: MoneyStep, id: string): Promise<boolean | null>;
  withinMs: number;
}

export interface PaymentTrialOptions {
  /** One that is authorised with no 3-D Secure. */
  card: Card;
  declinedCard?: Card;
  customer?: string;
  amount: Money;
}

/** A payment that the run has made, or may have. */
export interface TestPayment {
  reference: string;
  id: string | null;
  amount: Money;
  status: Payment["status"];
  /** For a deposit, or a later charge of its card. */
  marks?: { keepCard: true } | { guestAbsent: true };
  /** Amounts by the provider's id, without those that failed. */
  refunds: Map<string, number>;
  /** The calls that were only accepted, by id, with how to take each back. Null once its result has come. */
  accepted: Map<string, { step: MoneyStep; undo(): void } | null>;
  /** The calls whose outcome is unknown, by key, with how to send each again. */
  doubts: Map<string, () => Promise<unknown>>;
}

export function leftToRefund({ amount, refunds }: TestPayment): Money {
  return { ...amount, amount: [...refunds.values()].reduce((rest, one) => rest - one, amount.amount) };
}

export class PaymentTrial extends Trial<PaymentProvider> {
  /** The first one, once it has been held. */
  payment?: TestPayment;
  private readonly made: TestPayment[] = [];

  /** `results` is text if they cannot be read, and says why. */
  constructor(
    provider: PaymentProvider,
    readonly options: PaymentTrialOptions,
    private results: Results | string = "Its events cannot be read.",
    stop?: AbortSignal,
  ) {
    super(provider, stop);
  }

  /** A refusal or an empty answer means something only from a provider that has shown that it can hold money. */
  paid(): TestPayment {
    return need(this.payment, "No card has been authorised.");
  }

  get isByEvent(): boolean {
    return this.provider.resultWithinMs !== null;
  }

  /** Ends the check if it would rest on an event that cannot be read. */
  needResults(): void {
    need(!this.isByEvent || typeof this.results !== "string", `${this.results}`);
  }

  newPayment(amount = this.options.amount, reference = newReference()): TestPayment {
    const [refunds, accepted, doubts] = [new Map(), new Map(), new Map()];
    const payment: TestPayment = { reference, id: null, amount, status: "new", refunds, accepted, doubts };
    this.made.push(payment);
    return payment;
  }

  create(payment: TestPayment): Promise<Answer<Payment>> {
    const { reference, amount } = payment;
    const request = { reference, amount, customer: this.options.customer, clientReference: reference };
    return this.change(payment, "create_payment", { ...request, ...payment.marks }, { key: `${reference}-create` });
  }

  /** For the same payment it sends the same keys again. */
  async authorise(payment: TestPayment, card = this.options.card, returnUrl?: string): Promise<Answer<Payment>> {
    const { reference, amount } = payment;
    const paymentId = this.has("create_payment") ? succeeded(await this.create(payment)).id : null;
    const isStored = typeof card === "string";
    const given = { paymentMethod: isStored ? card : "", returnUrl, ...payment.marks };
    const made = { reference, amount, customer: this.options.customer, clientReference: reference };
    const request = paymentId
      ? { ...given, paymentId }
      : { ...given, ...made, paymentId: null, guest: { email: TEST_GUEST.email } };
    const browserData = isStored ? undefined : JSON.stringify({ paymentMethod: card });
    return this.change(payment, "authorise", request, { key: `${reference}-authorise`, browserData });
  }

  /** Another hold, for a check that uses one up. */
  async hold(): Promise<TestPayment> {
    this.paid();
    const payment = this.newPayment();
    const { status } = succeeded(await this.authorise(payment));
    insist(status === "held", `The payment is ${status}.`);
    return payment;
  }

  capture(payment: TestPayment): Promise<Answer<Payment>> {
    const { id, reference, amount } = payment;
    const request = { paymentId: id ?? "", reference, amount };
    return this.change(payment, "capture", request, { key: `${reference}-capture` });
  }

  release(payment: TestPayment, paymentId = payment.id): Promise<Answer<Payment>> {
    const { reference, amount } = payment;
    return this.change(payment, "release", { paymentId, reference, amount }, { key: newReference() });
  }

  refund(payment: TestPayment, amount: Money, key = newReference()): Promise<Answer<ProviderRefund>> {
    return this.change(
      payment,
      "refund",
      { paymentId: payment.id ?? "", reference: payment.reference, amount },
      { key },
    );
  }

  async find(payment: TestPayment, paymentId = payment.id): Promise<Payment> {
    const { reference, amount } = payment;
    const found = succeeded(await this.call("find_payment", { paymentId, reference, amount }));
    if (found.id === null || found.id !== (payment.id ?? found.id)) return found;
    Object.assign(payment, { id: found.id, status: found.status });
    const standing = found.refunds?.filter(({ status }) => status !== "failed");
    if (standing) payment.refunds = new Map(standing.map(({ id, amount }) => [id, amount.amount]));
    return found;
  }

  async resultOf(step: MoneyStep, id: string): Promise<boolean> {
    const { results } = this;
    const why = `It was accepted, but only an event gives its result. ${results}`;
    const { read, withinMs } = need(typeof results !== "string" && results, why);
    for (const giveUpAt = Date.now() + withinMs; ; await pause(LOOK_EVERY_MS, this.stop)) {
      this.goOn();
      const result = await read(step, id);
      if (result !== null) {
        this.shown += 1;
        return result;
      }
      if (Date.now() < giveUpAt) continue;
      // Each later check would only wait as long again.
      this.results = "Events are not arriving.";
      throw new Error(`No event about ${id} came within ${withinMs / 1000} s. Check the webhook and its signing key.`);
    }
  }

  /** Waits for the result of each accepted call. False if one has failed. */
  async settle(payment: TestPayment): Promise<boolean> {
    let isSound = true;
    for (const [id, call] of payment.accepted) {
      if (!call) continue;
      const result = await this.resultOf(call.step, id);
      payment.accepted.set(id, null);
      if (!result) call.undo();
      isSound &&= result;
    }
    return isSound;
  }

  private async change<S extends MoneyStep | "create_payment">(
    payment: TestPayment,
    step: S,
    request: RequestOf<S>,
    sending: Sending & { key: string },
  ): Promise<Answer<ValueOf<S>>> {
    const answer = await this.call(step, request, sending);
    if (answer.outcome === "unknown" && step !== "create_payment")
      payment.doubts.set(sending.key, () => this.change(payment, step, request, sending));
    if (answer.outcome !== "succeeded") return answer;
    payment.doubts.delete(sending.key);
    const value: Payment | ProviderRefund = answer.value;
    if ("operation" in value) this.learnRefund(payment, value);
    else this.learnPayment(payment, value);
    return answer;
  }

  private learnPayment(payment: TestPayment, { id, status, acceptedAs }: Payment): void {
    // A key that was not honoured has made a second payment.
    const about = id && payment.id && id !== payment.id ? this.newPayment(payment.amount, payment.reference) : payment;
    if (acceptedAs && about.accepted.has(acceptedAs)) return;
    const before = about.status;
    const undo = (): unknown => Object.assign(about, { status: before });
    if (acceptedAs) about.accepted.set(acceptedAs, { step: status === "captured" ? "capture" : "release", undo });
    Object.assign(about, { id: id ?? about.id, status });
  }

  private learnRefund(payment: TestPayment, { id, amount, status }: ProviderRefund): void {
    if (status === "failed" || payment.accepted.has(id)) return;
    payment.refunds.set(id, amount.amount);
    if (this.isByEvent) payment.accepted.set(id, { step: "refund", undo: () => payment.refunds.delete(id) });
  }

  protected async undo(): Promise<string[]> {
    const left: string[] = [];
    for (const payment of this.made) {
      await this.giveBack(payment).catch((error) => {
        const { id, reference, amount, status } = payment;
        const what = `${id ? `Payment ${id}` : "A payment"} of ${formatMoney(amount)}, under our reference ${reference},`;
        left.push(`${what} may still be ${status === "captured" ? "charged" : "held"}. ${error.message}`);
      });
    }
    return left;
  }

  private needsRelease({ id, status, doubts }: TestPayment): boolean {
    if (status === "released" || status === "captured") return false;
    if (this.has("create_payment")) return id !== null;
    return status === "new" ? doubts.size > 0 : status !== "declined";
  }

  private async giveBack(payment: TestPayment): Promise<void> {
    // What cannot be learnt is no reason not to try.
    const ignore = (): void => {};
    if (this.provider.replayMs !== null) for (const again of [...payment.doubts.values()]) await again().catch(ignore);
    if (payment.doubts.size > 0) await this.find(payment).catch(ignore);
    await this.settle(payment).catch(ignore);

    const needsUndoing = (): boolean =>
      this.needsRelease(payment) || (payment.status === "captured" && leftToRefund(payment).amount > 0);
    const undoes = needsUndoing();
    if (this.needsRelease(payment)) succeeded(await this.release(payment));
    else if (undoes) succeeded(await this.refund(payment, leftToRefund(payment)));
    await this.settle(payment);
    if (undoes && this.has("find_payment")) await this.find(payment);
    insist(!needsUndoing(), "The provider does not show it as undone.");
  }
}
