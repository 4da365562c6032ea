import type Stripe from "stripe";
import type { z } from "zod";
import type { Answer, Payment, ProviderRefund, RequestOf } from "../../orders/calls";
import { required } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import { isLoopback } from "../../platform/setting-checks";
import { answerOf, couldNotTell, refused, unknown } from "../answers";
import { type ClientCertificate, checkCertificate } from "../client-certificate";
import type { PaymentProvider } from "../contract";
import { type Call, startCall } from "../transport";
import { amountProblem, stripeUnits, unitOf } from "./amounts";
import { cardProblem } from "./cards";
import { get, post, type StripeAccount, type StripeRequest, send } from "./client";
import { type Effect, stripeDialect } from "./errors";
import { stripeEvents } from "./events";
import { checkStripe } from "./health";
import { type Ask, stripeLists, stripeTrace } from "./look-ups";
import { stripePayouts } from "./payouts";
import {
  CLIENT_REFERENCE_TAG,
  disputePageReply,
  type Intent,
  intentReply,
  OPERATION_TAG,
  type PageReply,
  REFERENCE_TAG,
  refundPageReply,
  refundReply,
  SAFE_FIELDS,
} from "./replies";

const STRIPE_URL = "https://api.stripe.com";
/** https://docs.stripe.com/rate-limits */
const LIMITS = { live: { perSecond: 25, accountPerSecond: 100 }, test: { perSecond: 25, accountPerSecond: 25 } };
const DASHBOARD_URL = "https://dashboard.stripe.com";
/** The SDK's own default. */
const TIMEOUT_MS = 80_000;
/** Stripe keeps a key for at least 24 hours. An hour is left for clocks and slow requests. */
const REPLAY_MS = 23 * 3_600_000;
/** The charge holds the hold's deadline and the disputed flag. */
const expand = ["latest_charge"];
const INTENTS = "payment_intents";

interface StripeSettings {
  secretKey: string;
  baseUrl?: string;
  certificate?: ClientCertificate;
  webhookSecret?: string;
  timeoutMs?: number;
}

export function isLiveKey(secretKey: string): boolean {
  return /^.k_live_/.test(secretKey);
}

function paymentOf(answer: Answer<Intent>): Answer<Payment> {
  return answer.outcome === "succeeded" ? { ...answer, value: answer.value.payment } : answer;
}

function about(id: string | undefined, answer: Answer<Intent>): Answer<Intent> {
  const stray = id !== undefined && answer.outcome === "succeeded" && answer.value.payment.id !== id;
  return stray ? unknown("The answer is about another payment", answer.evidence) : answer;
}

async function withAmount<T>(money: Money, run: (amount: number) => Promise<Answer<T>>): Promise<Answer<T>> {
  const problem = amountProblem(money);
  return problem ? refused("rejected", problem) : run(stripeUnits.toTheirs(money));
}

/** A replayed body is as old as the first request, so the object is read again. */
async function present<T>(answer: Answer<T>, reread: (old: T) => Promise<Answer<T>>): Promise<Answer<T>> {
  if (answer.outcome !== "succeeded" || !answer.evidence?.replayed) return answer;
  const now = await reread(answer.value);
  if (now.outcome === "succeeded") return { ...answer, value: now.value };
  return unknown(`Stripe replayed a success, but its present state could not be read. ${now.detail}`, answer.evidence);
}

class StripeCalls {
  constructor(private readonly account: StripeAccount) {}

  create(payment: RequestOf<"create_payment">, call: Call): Promise<Answer<Payment>> {
    const { reference, amount: money, customer, clientReference, keepCard } = payment;
    return withAmount(money, (amount) => {
      const request = post<Stripe.PaymentIntentCreateParams>([INTENTS], {
        amount,
        currency: money.currency.toLowerCase(),
        capture_method: "manual",
        allowed_payment_method_types: ["card"],
        customer,
        setup_future_usage: keepCard && customer ? "off_session" : undefined,
        metadata: { [REFERENCE_TAG]: reference, ...(clientReference && { [CLIENT_REFERENCE_TAG]: clientReference }) },
      });
      return this.changeIntent(call, undefined, request, "none");
    });
  }

  authorise(payment: RequestOf<"authorise">, call: Call): Promise<Answer<Payment>> {
    const { paymentId: id, paymentMethod, returnUrl, guestAbsent } = payment;
    const withGuest = returnUrl ? { return_url: returnUrl } : { error_on_requires_action: true };
    const paymentId = required(id, "payment");
    const request = post<Stripe.PaymentIntentConfirmParams>([INTENTS, paymentId, "confirm"], {
      payment_method: paymentMethod,
      // Off session, a card that needs authentication is declined.
      ...(guestAbsent ? { off_session: true } : withGuest),
      expand,
    });
    return this.changeIntent(call, paymentId, request, "authorise");
  }

  capture({ paymentId, amount: money }: RequestOf<"capture">, call: Call): Promise<Answer<Payment>> {
    return withAmount(money, (amount) => {
      const request = post<Stripe.PaymentIntentCaptureParams>([INTENTS, paymentId, "capture"], {
        amount_to_capture: amount,
      });
      return this.changeIntent(call, paymentId, request, "capture");
    });
  }

  release({ paymentId: id }: RequestOf<"release">, call: Call): Promise<Answer<Payment>> {
    const paymentId = required(id, "payment");
    const request = post<Stripe.PaymentIntentCancelParams>([INTENTS, paymentId, "cancel"], {
      cancellation_reason: "abandoned",
    });
    return this.changeIntent(call, paymentId, request, "release");
  }

  refund({ paymentId, reference, amount: money }: RequestOf<"refund">, call: Call): Promise<Answer<ProviderRefund>> {
    const metadata = { [REFERENCE_TAG]: reference, [OPERATION_TAG]: call.key };
    return withAmount(money, async (amount) => {
      const request = post<Stripe.RefundCreateParams>(["refunds"], { payment_intent: paymentId, amount, metadata });
      const answer = await this.ask(call, refundReply, request, "refund");
      return present(answer, ({ id }) => this.ask(call, refundReply, get(["refunds", id], {})));
    });
  }

  async find(request: RequestOf<"find_payment">, call: Call): Promise<Answer<Payment>> {
    const paymentId = required(request.paymentId, "payment");
    const intent = await this.retrieve(call, paymentId);
    if (intent.outcome !== "succeeded") return couldNotTell(intent);
    const { payment, disputed } = intent.value;
    if (payment.status !== "captured") return paymentOf(intent);
    const refunds = await this.everyOne(call, "refunds", refundPageReply, paymentId);
    if (refunds.outcome !== "succeeded") return couldNotTell(refunds);
    const found = { ...payment, refunds: refunds.value, disputed };
    if (!disputed && !request.disputed) return { ...intent, value: found };

    const disputes = await this.everyOne(call, "disputes", disputePageReply, paymentId);
    // A key that may not read disputes must not hide the payment and its refunds.
    if (disputes.outcome !== "succeeded") return { ...intent, value: found };
    return {
      ...intent,
      value: { ...found, disputed: disputed || disputes.value.length > 0, disputes: disputes.value },
    };
  }

  /** Oldest first. */
  private async everyOne<Row extends { id: string }>(
    call: Call,
    resource: "refunds" | "disputes",
    reply: PageReply<Row>,
    paymentId: string,
  ): Promise<Answer<Row[]>> {
    const rows = new Map<string, Row>();
    let starting_after: string | undefined;
    for (;;) {
      const request = get<Stripe.RefundListParams & Stripe.DisputeListParams>([resource], {
        payment_intent: paymentId,
        limit: 100,
        starting_after,
      });
      const page = await this.ask(call, reply, request);
      if (page.outcome !== "succeeded") return page;
      for (const row of page.value.data) {
        if (rows.has(row.id)) return unknown(`The list of ${resource} repeats itself`, page.evidence);
        rows.set(row.id, row);
        starting_after = row.id;
      }
      if (!page.value.has_more) return { outcome: "succeeded", value: [...rows.values()].reverse() };
    }
  }

  private async retrieve(call: Call, id: string): Promise<Answer<Intent>> {
    const request = get<Stripe.PaymentIntentRetrieveParams>([INTENTS, id], { expand });
    return about(id, await this.ask(call, intentReply, request));
  }

  private async changeIntent(
    call: Call,
    id: string | undefined,
    request: StripeRequest,
    effect: Effect,
  ): Promise<Answer<Payment>> {
    const answer = about(id, await this.ask(call, intentReply, request, effect));
    return paymentOf(await present(answer, ({ payment }) => this.retrieve(call, payment.id)));
  }

  async ask<T>(call: Call, reply: z.ZodType<T>, request: StripeRequest, effect: Effect = "none"): Promise<Answer<T>> {
    return answerOf(await send(this.account, request, call), reply, stripeDialect(this.account.secretKey, effect));
  }
}

export function createStripe(settings: StripeSettings): PaymentProvider {
  const { secretKey, webhookSecret, certificate, baseUrl = STRIPE_URL, timeoutMs = TIMEOUT_MS } = settings;
  const calls = new StripeCalls({ secretKey, baseUrl, certificate });
  const ask: Ask = (context, reply, request) => calls.ask(startCall(context, timeoutMs), reply, request);
  const lists = stripeLists(ask);
  return {
    name: "stripe",
    timeoutMs,
    replayMs: REPLAY_MS,
    resultWithinMs: null,
    limits: baseUrl === STRIPE_URL ? LIMITS[isLiveKey(secretKey) ? "live" : "test"] : undefined,
    unitOf,
    amountProblem,
    cardProblem,
    events: stripeEvents(webhookSecret),
    lists,
    payouts: stripePayouts(ask),
    trace: stripeTrace(ask),
    dashboardUrl: (id) =>
      isLoopback(baseUrl)
        ? null
        : `${DASHBOARD_URL}${isLiveKey(secretKey) ? "" : "/test"}/payments/${encodeURIComponent(id)}`,
    safeFields: SAFE_FIELDS,
    check: async () => [...checkCertificate("stripe", certificate), ...(await checkStripe(ask, webhookSecret))],
    operations: {
      create_payment: (request, context) => calls.create(request, startCall(context, timeoutMs)),
      authorise: (request, context) => calls.authorise(request, startCall(context, timeoutMs)),
      capture: (request, context) => calls.capture(request, startCall(context, timeoutMs)),
      release: (request, context) => calls.release(request, startCall(context, timeoutMs)),
      refund: (request, context) => calls.refund(request, startCall(context, timeoutMs)),
      find_payment: (request, context) => calls.find(request, startCall(context, timeoutMs)),
    },
  };
}
