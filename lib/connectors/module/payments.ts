import { z } from "zod";
import type { Answer, Payment, ProviderRefund, RequestOf } from "../../orders/calls";
import type { Money } from "../../orders/money";
import { type Check, warning } from "../../platform/check";
import { unencryptedProblem } from "../cards";
import type { CallContext, Operation, PaymentProvider } from "../contract";
import { checkAnswers, DOCTOR_REFERENCE } from "../health";
import { authoriseResult, captureResult, findResult, refundResult, releaseResult } from "./payment-results";
import type { Authorised, FoundRefund, PaymentModule, PaymentRefusal } from "./payment-types";
import { functionsOf, ModuleRunner, type ModuleSettings } from "./runner";

const REQUIRED = ["authorise", "capture", "release", "refund"] as const;
const OPTIONAL = ["find"];
export const PAYMENT_MEMBERS = [...REQUIRED, ...OPTIONAL, "replayMs"];
const refusals: PaymentRefusal["refused"][] = ["declined", "rejected"];
/** Shorter values are words such as a card's brand. */
const SHORTEST_SECRET = 12;

export function asPaymentModule(exported: Record<string, unknown>): PaymentModule {
  const module = functionsOf(exported, REQUIRED, OPTIONAL);
  if (!z.int().positive().optional().safeParse(module.replayMs).success)
    throw new Error("must export replayMs as a whole number of milliseconds, or not at all");
  return module as unknown as PaymentModule;
}

function paymentOf(status: Payment["status"], asked: Money, given: Authorised): Payment {
  const { paymentId: id, amount = asked, holdExpiresAt: until, storedMethod } = given;
  return { id, status, amount, holdExpiresAt: until && status === "held" ? Date.parse(until) : null, storedMethod };
}

function refundOf({ refundId: id, key, amount, status = "succeeded" }: FoundRefund): ProviderRefund {
  return { id, operation: key ?? null, amount, status };
}

function secretsIn(value: unknown): string[] {
  if (typeof value === "string") return value.length >= SHORTEST_SECRET ? [value] : [];
  return typeof value === "object" && value ? Object.values(value).flatMap(secretsIn) : [];
}

class PaymentCalls extends ModuleRunner<keyof PaymentModule> {
  authorise(request: RequestOf<"authorise">, context: CallContext): Promise<Answer<Payment>> {
    if (request.paymentId !== null) throw new Error("A module's payment is authorised only as it is made");
    const { paymentId: _none, returnUrl: _unused, ...asked } = request;
    const { paymentMethod: card, browserInfo } = JSON.parse(context.browserData ?? "{}");
    return this.call("authorise", { ...asked, paymentMethod: card ?? asked.paymentMethod, browserInfo }, context, {
      refusals,
      // An error's words are kept, and the browser's card data is not.
      secrets: secretsIn(card),
      schema: authoriseResult,
      toValue: (held) => paymentOf("held", asked.amount, held),
    });
  }

  capture(request: RequestOf<"capture">, context: CallContext): Promise<Answer<Payment>> {
    const toValue = (): Payment => paymentOf("captured", request.amount, request);
    return this.call("capture", request, context, { refusals, schema: captureResult, toValue });
  }

  release(request: RequestOf<"release">, context: CallContext): Promise<Answer<Payment>> {
    const { paymentId: id, amount } = request;
    const toValue = (): Payment => ({ id, status: "released", amount, holdExpiresAt: null });
    return this.call("release", request, context, { refusals, schema: releaseResult, toValue });
  }

  refund(request: RequestOf<"refund">, context: CallContext): Promise<Answer<ProviderRefund>> {
    return this.call("refund", request, context, {
      refusals,
      schema: refundResult,
      toValue: (made) => refundOf({ ...made, key: context.key, amount: request.amount }),
    });
  }

  find({ paymentId, reference, amount }: RequestOf<"find_payment">, context: CallContext): Promise<Answer<Payment>> {
    return this.call("find", { paymentId, reference }, context, {
      schema: findResult(paymentId, reference),
      toValue: (found): Payment =>
        found
          ? { ...paymentOf(found.status, amount, found), refunds: found.refunds?.map(refundOf) }
          : { id: null, status: "new", amount, holdExpiresAt: null },
    });
  }
}

/** A request can be rejected before its key is looked at, so only a decline speaks for an earlier attempt too. */
function keyedOnlyIfDeclined<Request, Value>(
  operation: (request: Request, context: CallContext) => Promise<Answer<Value>>,
): typeof operation {
  return async (request, context) => {
    const answer = await operation(request, context);
    return answer.outcome === "refused" && answer.reason !== "declined" ? { ...answer, unkeyed: true } : answer;
  };
}

async function checkModule(name: string, find: Operation<"find_payment"> | undefined): Promise<Check> {
  const prefix = `PAYMENTS_${name.toUpperCase()}`;
  const request = { paymentId: null, reference: DOCTOR_REFERENCE, amount: { amount: 1, currency: "EUR" } };
  if (find) return checkAnswers(name, prefix, [(context) => find(request, context)]);
  const detail = "It has no look-up, so its credentials were not tried.";
  return warning(name, detail, `Export find from ${prefix}_MODULE, if the provider has one.`);
}

export function createModulePayments(module: PaymentModule, settings: ModuleSettings): PaymentProvider {
  const { name } = settings;
  const calls = new PaymentCalls(module, settings);
  const find = module.find && calls.find.bind(calls);
  return {
    name,
    timeoutMs: calls.timeoutMs,
    replayMs: module.replayMs ?? null,
    resultWithinMs: null,
    unitOf: () => 1,
    amountProblem: ({ amount }) => (amount > 0 ? null : "a card cannot be charged nothing"),
    cardProblem: ({ paymentMethod }) => unencryptedProblem(paymentMethod, "the provider's"),
    check: async () => [await checkModule(name, find)],
    operations: {
      authorise: keyedOnlyIfDeclined(calls.authorise.bind(calls)),
      capture: keyedOnlyIfDeclined(calls.capture.bind(calls)),
      release: keyedOnlyIfDeclined(calls.release.bind(calls)),
      refund: keyedOnlyIfDeclined(calls.refund.bind(calls)),
      find_payment: find,
    },
  };
}
