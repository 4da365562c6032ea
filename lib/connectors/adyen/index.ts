import { hash } from "node:crypto";
import { z } from "zod";
import type { Answer, Payment, ProviderRefund, RequestOf } from "../../orders/calls";
import { DAY_MS, HOUR_MS } from "../../orders/durations";
import { answerOf, refused } from "../answers";
import { type ClientCertificate, checkCertificate } from "../client-certificate";
import type { CallContext, PaymentProvider } from "../contract";
import { checkAnswers } from "../health";
import { exchange, startCall } from "../transport";
import { customerAreaUrl } from "./addresses";
import { adyenUnits, amountProblem, toAdyenAmount } from "./amounts";
import { adyenEvents } from "./events";
import { cardProblem, paymentBody, storedIdOf } from "./payment-request";
import { adyenPayouts } from "./payouts";
import { adyenDialect, receivedReply, resultReply, SAFE_FIELDS } from "./replies";
import { settlementReport } from "./report";

/** Adyen's own library's default. */
const TIMEOUT_MS = 30_000;
/** Adyen keeps a key for at least 7 days. */
const REPLAY_MS = 6 * DAY_MS;
/** Results take seconds or minutes. This also covers Adyen's first retries of a delivery that failed. */
const RESULT_WITHIN_MS = HOUR_MS;

interface AdyenSettings {
  apiKey: string;
  merchantAccount: string;
  hmacKey: string;
  baseUrl: string;
  certificate?: ClientCertificate;
  timeoutMs?: number;
  resultWithinMs?: number;
}

function mapped<From, To>(answer: Answer<From>, map: (value: From) => To): Answer<To> {
  return answer.outcome === "succeeded" ? { ...answer, value: map(answer.value) } : answer;
}

class AdyenCalls {
  constructor(private readonly account: AdyenSettings & { timeoutMs: number }) {}

  async authorise(request: RequestOf<"authorise">, context: CallContext): Promise<Answer<Payment>> {
    if (request.paymentId !== null) throw new Error("A payment at Adyen is authorised only as it is made");
    const storedId = storedIdOf(request, context.browserData);
    if (request.guestAbsent && !(storedId && request.customer))
      return refused("declined", "Adyen has given no id by which to charge this card without the guest.");
    const body = this.forMerchant(paymentBody(request, context.browserData));
    const answer = await this.post("/payments", body, resultReply(request.amount), context);
    // The browser's object is not kept, so the id in it would be lost.
    const known = request.keepCard && storedId;
    return mapped(answer, ({ payment }) => (known ? { ...payment, storedMethod: known } : payment));
  }

  async authenticate({ reference, amount }: RequestOf<"authenticate">, context: CallContext): Promise<Answer<Payment>> {
    const answer = await this.post("/payments/details", context.browserData ?? "{}", resultReply(amount), context);
    // The details alone say which payment is meant, and a storefront can mix up two guests'.
    const named = answer.outcome === "succeeded" ? answer.value.merchantReference : undefined;
    if (named && named !== reference)
      return { ...refused("rejected", "These details belong to another payment."), evidence: answer.evidence };
    // An answer that names no order waits for the signed event, which does.
    const unproven: Payment = { id: null, status: "processing", amount, holdExpiresAt: null };
    return mapped(answer, ({ payment }) => (!named && payment.status === "held" ? unproven : payment));
  }

  async capture(
    { paymentId: id, reference, amount }: RequestOf<"capture">,
    context: CallContext,
  ): Promise<Answer<Payment>> {
    const answer = await this.modify(`/payments/${id}/captures`, { amount: toAdyenAmount(amount), reference }, context);
    return mapped(answer, (acceptedAs) => ({ id, status: "captured", amount, holdExpiresAt: null, acceptedAs }));
  }

  async release(
    { paymentId: id, reference, amount }: RequestOf<"release">,
    context: CallContext,
  ): Promise<Answer<Payment>> {
    const answer = await (id
      ? this.modify(`/payments/${id}/cancels`, { reference }, context)
      : this.modify("/cancels", { paymentReference: reference, reference }, context));
    return mapped(answer, (acceptedAs) => ({ id, status: "released", amount, holdExpiresAt: null, acceptedAs }));
  }

  async refund(
    { paymentId, reference, amount }: RequestOf<"refund">,
    context: CallContext,
  ): Promise<Answer<ProviderRefund>> {
    const answer = await this.modify(
      `/payments/${paymentId}/refunds`,
      { amount: toAdyenAmount(amount), reference },
      context,
    );
    return mapped(answer, (id) => ({ id, operation: context.key, amount, status: "pending" }));
  }

  /** The one request that changes nothing and still needs both the key and the merchant account. */
  listMethods(context: CallContext): Promise<Answer<object>> {
    return this.post("/paymentMethods", this.forMerchant({}), z.object({}), context, false);
  }

  /** Gives the modification's own id. Its reference is the order's, since its event may bear either. */
  private async modify(path: string, body: object, context: CallContext): Promise<Answer<string>> {
    return mapped(
      await this.post(path, this.forMerchant(body), receivedReply, context),
      ({ pspReference }) => pspReference,
    );
  }

  private forMerchant(body: object): string {
    return JSON.stringify({ merchantAccount: this.account.merchantAccount, ...body });
  }

  private async post<T>(
    path: string,
    body: string,
    reply: z.ZodType<T>,
    context: CallContext,
    changes = true,
  ): Promise<Answer<T>> {
    const { baseUrl, certificate, apiKey, merchantAccount, timeoutMs } = this.account;
    const headers: Record<string, string> = { "x-api-key": apiKey, "content-type": "application/json" };
    // Keys have at most 64 characters, and all of a company's merchant accounts share them.
    if (changes) headers["idempotency-key"] = hash("sha256", `${merchantAccount} ${context.key}`);
    const result = await exchange(
      { baseUrl, certificate, method: "POST", path, headers, body, changes },
      startCall(context, timeoutMs),
    );
    const answer = answerOf(result, reply, adyenDialect(apiKey, path === "/payments"));
    // Adyen's word that the same key may be sent again, whatever the error looks like.
    const isTransient = result.kind === "response" && result.headers["transient-error"] === "true";
    return isTransient && answer.outcome !== "succeeded"
      ? { outcome: "unknown", detail: answer.detail, evidence: answer.evidence }
      : answer;
  }
}

export function createAdyen(settings: AdyenSettings): PaymentProvider {
  const { timeoutMs = TIMEOUT_MS, resultWithinMs = RESULT_WITHIN_MS } = settings;
  const calls = new AdyenCalls({ ...settings, timeoutMs });
  return {
    name: "adyen",
    timeoutMs,
    replayMs: REPLAY_MS,
    resultWithinMs,
    unitOf: (currency) => adyenUnits.unitOf(currency),
    amountProblem,
    cardProblem,
    events: adyenEvents(settings),
    report: settlementReport(settings.merchantAccount),
    payouts: adyenPayouts(settings.merchantAccount),
    dashboardUrl: (id) => customerAreaUrl(settings.baseUrl, id),
    safeFields: SAFE_FIELDS,
    check: async () => [
      ...checkCertificate("adyen", settings.certificate),
      await checkAnswers("adyen", "ADYEN", [(context) => calls.listMethods(context)], {
        passed: "It accepts the key and the merchant account. Whether its webhook reaches us was not tried.",
        forbidden: "Check ADYEN_API_KEY and ADYEN_MERCHANT_ACCOUNT, and that the credential has the Checkout role.",
      }),
    ],
    operations: {
      authorise: (request, context) => calls.authorise(request, context),
      authenticate: (request, context) => calls.authenticate(request, context),
      capture: (request, context) => calls.capture(request, context),
      release: (request, context) => calls.release(request, context),
      refund: (request, context) => calls.refund(request, context),
    },
  };
}
