import { randomBytes } from "node:crypto";
import { DAY_MS } from "../catalogue";
import { Disputes } from "../disputes";
import type { Table } from "../journal";
import type { PaymentRecord, RefundRecord } from "../records";
import type { PaymentOffice } from "../stand-in";
import { refundableOf } from "../sums";
import type { World } from "../world";
import { ADYEN_CARDS, type CardId, LATER_MS } from "./cards";
import type { Notifier } from "./events";
import { Modifications } from "./modifications";
import { OPEN_POINTS } from "./open-points";
import type { AdyenPayment, Step } from "./records";
import type { PayRequest } from "./requests";
import { grantedOf, invalid, pspReference, worthOf } from "./wire";

const HOLD_MS = 28 * DAY_MS;
const OFFER_MS = DAY_MS / 2;

/** The `resultCode`, `refusalReasonCode` and `refusalReason`. */
type Decline = NonNullable<PaymentRecord["decline"]>;

const REFUSED: Decline = { code: "Refused", decline_code: "2", message: "Refused" };
const ACQUIRER_ERROR: Decline = { code: "Error", decline_code: "4", message: "Acquirer Error" };
const NOT_AUTHENTICATED: Decline = { code: "Refused", decline_code: "11", message: "3D Not Authenticated" };
const NEEDS_AUTHENTICATION: Decline = { code: "Refused", decline_code: "38", message: "Authentication required" };

const FIRST_STEPS: Partial<Record<CardId, Step>> = {
  adyen_redirect: "redirect",
  adyen_alwaysAuthenticates: "redirect",
  adyen_challenge: "fingerprint",
};

type StoredCards = Table<{ id: string; card: CardId; shopper: string | null }>;

function cardOf(request: PayRequest, storedCards: StoredCards): CardId {
  const { paymentMethod, shopperReference, recurringProcessingModel, storePaymentMethod } = request;
  if (storePaymentMethod && !recurringProcessingModel) throw invalid("217", "Storing needs recurringProcessingModel");
  const {
    storedPaymentMethodId: stored,
    encryptedCardNumber,
    encryptedExpiryMonth,
    encryptedExpiryYear,
  } = paymentMethod;
  if (stored === undefined) {
    if (!encryptedCardNumber || !encryptedExpiryMonth || !encryptedExpiryYear) {
      throw invalid("14_004", "The card's details are missing");
    }
    if (paymentMethod.holderName === "DECLINED") return "adyen_declined";
    return ADYEN_CARDS.find(({ id }) => encryptedCardNumber === `test_${id}`)?.id ?? "adyen_visa";
  }
  if (!shopperReference) throw invalid("000", "A stored method needs shopperReference");
  if (!recurringProcessingModel) throw invalid("217", "A stored method needs recurringProcessingModel");
  const kept = storedCards.get(stored);
  const card = kept?.shopper === shopperReference ? kept.card : ADYEN_CARDS.find(({ id }) => id === stored)?.id;
  if (!card) throw invalid("800", "Contract not found");
  return card;
}

function isWithoutGuest({ shopperInteraction, recurringProcessingModel }: PayRequest): boolean {
  return shopperInteraction === "ContAuth" && recurringProcessingModel !== "CardOnFile";
}

export function referenceOf({ metadata, reference }: PayRequest): string {
  return metadata.onceover_reference ?? reference;
}

/** Time or healing can still change it. */
function isUnsettled({ status, capture, queuedCapture, refunds }: AdyenPayment): boolean {
  const waits = status === "requires_action" || status === "processing" || status === "requires_capture";
  return waits || queuedCapture !== null || [capture, ...refunds].some((made) => made?.failsAt);
}

/** The life of a payment up to its hold, and what time does to it. Its reference deduplicates nothing. */
export class Payments implements PaymentOffice<AdyenPayment> {
  readonly table: Table<AdyenPayment>;
  readonly disputes: Disputes;
  readonly modifications: Modifications;
  private readonly unsettled: Set<AdyenPayment>;
  private readonly storedCards: StoredCards;

  constructor(
    private readonly world: World,
    private readonly notifier: Notifier,
  ) {
    this.table = world.journal.table("adyen.payments");
    this.storedCards = world.journal.table("adyen.storedCards");
    this.unsettled = new Set([...this.table.rows.values()].filter(isUnsettled));
    this.modifications = new Modifications(world, notifier, (payment, changes) => this.change(payment, changes));
    this.disputes = new Disputes(world, pspReference, (_, { id }, dispute) => {
      const payment = this.change(this.get(id), {});
      notifier.ofDispute(payment, dispute);
      return payment;
    });
  }

  get(id: string): AdyenPayment {
    const payment = this.table.get(id);
    if (!payment) throw invalid("167", "Original pspReference required for this operation");
    return payment;
  }

  sentAs(merchantReference: string): AdyenPayment[] {
    return [...this.table.rows.values()].filter((payment) => payment.merchantReference === merchantReference);
  }

  catchUp(): void {
    for (const payment of this.unsettled) this.current(payment);
  }

  current(payment: AdyenPayment): AdyenPayment {
    const now = this.world.now();
    const { status, createdAt, queuedCapture } = payment;
    if (status === "processing" && now >= createdAt + LATER_MS) {
      this.decide(payment, payment.paymentMethod === "adyen_received" ? REFUSED : null);
    }
    if (status === "requires_action" && now >= createdAt + OFFER_MS) {
      this.change(payment, { status: "canceled", step: null, cancellationReason: "abandoned" });
      this.notifier.ofPayment("OFFER_CLOSED", payment, payment.amount);
    }
    if (status === "requires_capture" && now >= (payment.holdExpiresAt ?? now)) this.expire(payment);
    if (queuedCapture && !this.world.troubled(payment.reference)) {
      this.modifications.capture(this.change(payment, { queuedCapture: null }), queuedCapture);
    }
    if (now >= (payment.capture?.failsAt ?? Infinity)) this.failCapture(payment);
    for (const refund of payment.refunds) if (now >= (refund.failsAt ?? Infinity)) this.failRefund(payment, refund);
    return payment;
  }

  pay(request: PayRequest, refused: boolean): AdyenPayment {
    const payment = this.create(request, cardOf(request, this.storedCards));
    const card = payment.paymentMethod;
    if (refused || card === "adyen_declined") return this.decide(payment, REFUSED);
    if (card === "adyen_acquirerError") return this.decide(payment, ACQUIRER_ERROR);
    if (card === "adyen_pending" || card === "adyen_received") return payment;
    if (isWithoutGuest(request)) {
      if (card === "adyen_declinesLater" && this.world.troubled(payment.reference))
        return this.decide(payment, REFUSED);
      return this.decide(payment, card === "adyen_alwaysAuthenticates" ? NEEDS_AUTHENTICATION : null);
    }
    const step = FIRST_STEPS[card];
    if (!step) return this.decide(payment, null);
    if (request.authenticationData?.attemptAuthentication === "never")
      return this.decide(payment, NEEDS_AUTHENTICATION);
    return this.change(payment, { status: "requires_action", step });
  }

  /** The browser's part. Adyen acts on it only when the server passes it on. */
  authenticate(payment: AdyenPayment, passes: boolean): AdyenPayment & { details: Record<string, string> } {
    const { id, step, proofs } = payment;
    if (!step) throw new Error(`${id} is not waiting for 3-D Secure`);
    const proof = Buffer.from(`${id} ${randomBytes(12).toString("hex")}`).toString("base64");
    this.change(payment, { proofs: { ...proofs, [proof]: { step, passes } } });
    return { ...payment, details: { [step === "redirect" ? "redirectResult" : "threeDSResult"]: proof } };
  }

  provenBy(proof: string): AdyenPayment {
    const [id = ""] = Buffer.from(proof, "base64").toString().split(" ");
    const payment = this.table.get(id);
    if (!payment?.proofs[proof]) throw invalid("14_018", "The details are not those of any payment");
    return payment;
  }

  /** Details that have been used change nothing, and get the payment as it stands. */
  submit(proof: string, refused: boolean): AdyenPayment {
    const payment = this.provenBy(proof);
    const { step, passes } = payment.proofs[proof] ?? {};
    if (step !== payment.step) return payment;
    if (!passes || refused) return this.decide(payment, refused ? REFUSED : NOT_AUTHENTICATED);
    return step === "fingerprint" ? this.change(payment, { step: "challenge" }) : this.decide(payment, null);
  }

  expire(payment: AdyenPayment): AdyenPayment {
    if (payment.status !== "requires_capture") throw new Error(`${payment.id} has no hold`);
    this.notifier.ofPayment("EXPIRE", payment, payment.held);
    return this.change(payment, { status: "canceled", held: 0, cancellationReason: "automatic" });
  }

  failCapture(payment: AdyenPayment): AdyenPayment {
    return this.modifications.failCapture(payment);
  }

  failRefund(payment: AdyenPayment, refund: RefundRecord): RefundRecord {
    return this.modifications.failRefund(payment, refund);
  }

  refundInDashboard(payment: AdyenPayment, amount = refundableOf(payment)): RefundRecord {
    const possible = amount > 0 && amount <= refundableOf(payment);
    const refund =
      possible && this.modifications.refund(payment, { id: pspReference(), amount, currency: payment.currency });
    if (!refund) throw new Error(`only ${refundableOf(payment)} is left to refund`);
    return refund;
  }

  private create(request: PayRequest, card: CardId): AdyenPayment {
    const payment: AdyenPayment = {
      id: pspReference(),
      reference: referenceOf(request),
      merchantReference: request.reference,
      status: "processing",
      amount: worthOf(request.amount),
      currency: request.amount.currency,
      manualCapture: request.additionalData.manualCapture === "true",
      held: 0,
      captured: 0,
      holds: 0,
      captures: 0,
      capture: null,
      queuedCapture: null,
      refunds: [],
      disputed: false,
      disputes: [],
      authorisedAt: null,
      holdExpiresAt: null,
      cancellationReason: null,
      decline: null,
      step: null,
      proofs: {},
      paymentMethod: card,
      customer: request.shopperReference ?? null,
      keepsCard: request.storePaymentMethod && request.shopperReference !== undefined,
      clientSecret: randomBytes(24).toString("base64url"),
      metadata: request.metadata,
      createdAt: this.world.now(),
    };
    return this.change(payment, {});
  }

  /** The bank's answer. An automatic capture has no event of its own. */
  private decide(payment: AdyenPayment, decline: Decline | null): AdyenPayment {
    const held = grantedOf(payment);
    const storedId = !decline && payment.keepsCard ? this.store(payment) : undefined;
    this.notifier.ofPayment("AUTHORISATION", payment, held, decline?.message, storedId);
    if (decline) return this.change(payment, { status: "requires_payment_method", step: null, decline });
    const authorisedAt = this.world.now();
    const hold = { held, holds: payment.holds + 1, authorisedAt, holdExpiresAt: authorisedAt + HOLD_MS };
    this.change(payment, { status: "requires_capture", step: null, ...hold });
    this.modifications.applyEarlyCancel(payment);
    if (!payment.manualCapture && payment.held > 0) {
      this.modifications.take(payment, { id: pspReference(), amount: held, currency: payment.currency });
    }
    return payment;
  }

  /** Gives the card's id, if its event is to bear it. */
  private store(payment: AdyenPayment): string | undefined {
    const { id } = this.storedCards.put({ id: pspReference(), card: payment.paymentMethod, shopper: payment.customer });
    const { storedIdIn } = this.world.assumed("adyen", OPEN_POINTS);
    if (storedIdIn === "both") this.change(payment, { storedId: id });
    return storedIdIn === "neither" ? undefined : id;
  }

  private change(payment: AdyenPayment, changes: Partial<AdyenPayment>): AdyenPayment {
    Object.assign(payment, changes);
    if (isUnsettled(payment)) this.unsettled.add(payment);
    else this.unsettled.delete(payment);
    return this.table.put(payment);
  }
}
