import { CARDS, type CardBehaviour, DAY_MS } from "../catalogue";
import { Disputes, EVIDENCE_WITHIN_MS } from "../disputes";
import type { Table } from "../journal";
import { Rejection } from "../protocol";
import type { PaymentRecord, RefundRecord } from "../records";
import type { PaymentOffice } from "../stand-in";
import { refundableOf, refundedOf } from "../sums";
import { randomId, type World } from "../world";
import { emit } from "./events";
import { disputeObject, intentObject, invalid, refundObject, stripeError } from "./wire";

const HOLD_MS = 7 * DAY_MS;
const SHORT_HOLD_MS = DAY_MS / 4;
const REFUND_FAILS_AFTER_MS = 60_000;

/** Unlike a test token, it is one card, as those from Stripe.js are. */
const REAL_CARD = /^pm_once_\w+$/;

type Decline = NonNullable<PaymentRecord["decline"]>;

export const DECLINED: Decline = {
  code: "card_declined",
  decline_code: "generic_decline",
  message: "The bank declined the card.",
};
const NO_FUNDS: Decline = { ...DECLINED, decline_code: "insufficient_funds", message: "The card lacks the funds." };
const NEEDS_AUTHENTICATION: Decline = {
  code: "authentication_required",
  decline_code: "authentication_required",
  message: "The card needs authentication, which this payment does not allow.",
};
const FAILED_AUTHENTICATION: Decline = {
  code: "payment_intent_authentication_failure",
  decline_code: "authentication_required",
  message: "The cardholder did not pass authentication.",
};

export function behaviourOf(paymentMethod: string | null): CardBehaviour | undefined {
  return REAL_CARD.test(paymentMethod ?? "") ? "ok" : CARDS.find((card) => card.id === paymentMethod)?.behaviour;
}

function expectStatus(payment: PaymentRecord, ...allowed: PaymentRecord["status"][]): void {
  if (allowed.includes(payment.status)) return;
  throw invalid(400, `That cannot be done to a PaymentIntent whose status is ${payment.status}.`, {
    code: "payment_intent_unexpected_state",
    payment_intent: intentObject(payment),
  });
}

function cardError(payment: PaymentRecord, decline: Decline): Rejection {
  const more = { ...decline, payment_intent: intentObject(payment) };
  return new Rejection(stripeError(402, "card_error", decline.message, more));
}

/** The life of a PaymentIntent and its refunds. */
export class Payments implements PaymentOffice {
  readonly table: Table<PaymentRecord>;
  readonly disputes: Disputes;
  /** Each such card that has been used, and the customer who has it, if any does. */
  private readonly usedCards: Table<{ id: string; customer: string | null }>;

  constructor(private readonly world: World) {
    this.table = world.payments;
    this.usedCards = world.journal.table("stripe.usedCards");
    this.disputes = new Disputes(
      world,
      () => randomId("du"),
      (happening, payment, dispute) => {
        emit(world, `charge.dispute.${happening}`, payment.reference, disputeObject(payment, dispute));
        return this.table.put(payment);
      },
    );
  }

  /** Books saved by 0.1.0 have only the flag. It stood for one chargeback in full, whose events bore this id. */
  upgradeBooks(): void {
    for (const payment of this.table.rows.values()) {
      const { id, disputed, captured: amount, createdAt } = payment;
      const evidenceDueAt = this.world.now() + EVIDENCE_WITHIN_MS;
      payment.disputes ??= disputed
        ? [{ id: id.replace("pi_", "du_"), amount, status: "needs_response", createdAt, evidenceDueAt }]
        : [];
    }
  }

  /** Applies what time alone has done to the payment. */
  current(payment: PaymentRecord): PaymentRecord {
    const now = this.world.now();
    if (payment.status === "requires_capture" && (payment.holdExpiresAt ?? now) <= now) this.expire(payment);
    for (const refund of payment.refunds) {
      if (refund.status === "pending" && (refund.failsAt ?? Infinity) <= now) this.failRefund(payment, refund);
    }
    return payment;
  }

  get(id: string): PaymentRecord {
    const payment = this.world.payments.get(id);
    if (!payment) throw invalid(404, `There is no PaymentIntent ${id}.`, { code: "resource_missing" });
    return this.current(payment);
  }

  create(
    terms: Pick<PaymentRecord, "reference" | "amount" | "currency" | "customer" | "metadata" | "keepsCard">,
  ): PaymentRecord {
    const id = randomId("pi");
    const payment = this.world.payments.put({
      id,
      ...terms,
      status: "requires_payment_method",
      held: 0,
      captured: 0,
      holds: 0,
      captures: 0,
      refunds: [],
      disputed: false,
      disputes: [],
      holdExpiresAt: null,
      cancellationReason: null,
      decline: null,
      paymentMethod: null,
      clientSecret: randomId(`${id}_secret`),
      createdAt: this.world.now(),
    });
    return this.announce("created", payment);
  }

  confirm(
    payment: PaymentRecord,
    paymentMethod: string,
    mayAuthenticate: boolean,
    isOffSession = false,
  ): PaymentRecord {
    expectStatus(payment, "requires_payment_method", "requires_action");
    const behaviour = behaviourOf(paymentMethod);
    if (!behaviour) {
      throw invalid(400, `There is no card ${paymentMethod}.`, { code: "resource_missing", param: "payment_method" });
    }
    if (isOffSession && payment.keepsCard) {
      throw invalid(400, "A card cannot be set up off session.", { param: "off_session" });
    }
    if (REAL_CARD.test(paymentMethod)) this.spend(paymentMethod, payment);
    const isExempt = (): boolean => isOffSession && this.isKept(paymentMethod, payment.customer);
    const needsGuest = behaviour === "authenticate" || (behaviour === "authenticate_until_kept" && !isExempt());
    const declines: Partial<Record<CardBehaviour, Decline>> = { declined: DECLINED, insufficient_funds: NO_FUNDS };
    if (behaviour === "declines_later" && isOffSession && this.world.troubled(payment.reference)) {
      declines.declines_later = NO_FUNDS;
    }
    const decline = needsGuest && !mayAuthenticate ? NEEDS_AUTHENTICATION : declines[behaviour];
    if (decline) throw cardError(this.decline(payment, decline), decline);
    this.change(payment, { paymentMethod, decline: null, status: "requires_action" });
    return needsGuest ? this.announce("requires_action", payment) : this.hold(payment);
  }

  authenticate(payment: PaymentRecord, passes: boolean): PaymentRecord {
    expectStatus(payment, "requires_action");
    return passes ? this.hold(payment) : this.decline(payment, FAILED_AUTHENTICATION);
  }

  capture(payment: PaymentRecord, amount = payment.held): PaymentRecord {
    expectStatus(payment, "requires_capture");
    if (amount > payment.held) throw invalid(400, "That is more than is held.", { code: "amount_too_large" });
    if (behaviourOf(payment.paymentMethod) === "capture_refused" && this.world.troubled(payment.reference)) {
      throw cardError(payment, DECLINED);
    }
    this.change(payment, { status: "succeeded", held: 0, captured: amount, captures: payment.captures + 1 });
    return this.announce("succeeded", payment);
  }

  cancel(payment: PaymentRecord, cancellationReason: string | null): PaymentRecord {
    expectStatus(payment, "requires_payment_method", "requires_action", "requires_capture");
    return this.announce("canceled", this.change(payment, { status: "canceled", held: 0, cancellationReason }));
  }

  expire(payment: PaymentRecord): PaymentRecord {
    expectStatus(payment, "requires_capture");
    return this.cancel(payment, "automatic");
  }

  refund(payment: PaymentRecord, wanted: number | undefined, metadata: Record<string, string>): RefundRecord {
    if (payment.status !== "succeeded") throw invalid(400, "This PaymentIntent has no captured charge to refund.");
    if (refundedOf(payment) === payment.captured) {
      throw invalid(400, "The whole charge has been refunded.", { code: "charge_already_refunded" });
    }
    const left = refundableOf(payment);
    if (left === 0) throw invalid(400, "A disputed charge cannot be refunded.", { code: "charge_disputed" });
    const amount = wanted ?? left;
    if (amount > left) throw invalid(400, `Only ${left} is left to refund.`, { param: "amount" });

    const createdAt = this.world.now();
    const fails = behaviourOf(payment.paymentMethod) === "refund_fails" && payment.refunds.length === 0;
    const refund: RefundRecord = {
      id: randomId("re"),
      amount,
      status: fails ? "pending" : "succeeded",
      metadata,
      createdAt,
      failsAt: fails ? createdAt + REFUND_FAILS_AFTER_MS : null,
    };
    this.world.refundOwners.put({ id: refund.id, paymentId: payment.id });
    this.change(payment, { refunds: [...payment.refunds, refund] });
    emit(this.world, "refund.created", payment.reference, refundObject(payment, refund));
    return refund;
  }

  refundInDashboard(payment: PaymentRecord, amount: number | undefined): RefundRecord {
    return this.refund(payment, amount, {});
  }

  failRefund(payment: PaymentRecord, refund: RefundRecord): RefundRecord {
    refund.status = "failed";
    this.world.payments.put(payment);
    emit(this.world, "refund.failed", payment.reference, refundObject(payment, refund));
    return refund;
  }

  private spend(id: string, { customer, keepsCard }: PaymentRecord): void {
    const used = this.usedCards.get(id);
    if (used?.customer === null) throw invalid(400, "No customer has this card, so it may not be used again.");
    if (used && used.customer !== customer) {
      throw invalid(400, "This card belongs to a customer that the payment does not name.", {
        param: "payment_method",
      });
    }
    if (!used) this.usedCards.put({ id, customer: keepsCard ? customer : null });
  }

  private isKept(card: string, customer: string | null): boolean {
    const keeps = (one: PaymentRecord): boolean =>
      Boolean(one.keepsCard) && one.holds > 0 && one.paymentMethod === card;
    return customer !== null && [...this.table.rows.values()].some((one) => one.customer === customer && keeps(one));
  }

  private hold(payment: PaymentRecord): PaymentRecord {
    const lifeMs = behaviourOf(payment.paymentMethod) === "short_hold" ? SHORT_HOLD_MS : HOLD_MS;
    this.change(payment, {
      status: "requires_capture",
      held: payment.amount,
      holds: payment.holds + 1,
      holdExpiresAt: this.world.now() + lifeMs,
    });
    return this.announce("amount_capturable_updated", payment);
  }

  private decline(payment: PaymentRecord, decline: Decline): PaymentRecord {
    this.change(payment, { status: "requires_payment_method", paymentMethod: null, decline });
    return this.announce("payment_failed", payment);
  }

  private announce(happening: string, payment: PaymentRecord): PaymentRecord {
    emit(this.world, `payment_intent.${happening}`, payment.reference, intentObject(payment));
    return payment;
  }

  private change(payment: PaymentRecord, changes: Partial<PaymentRecord>): PaymentRecord {
    return this.world.payments.put(Object.assign(payment, changes));
  }
}
