import { randomBytes, randomInt } from "node:crypto";
import { exponentOf } from "../../orders/money";
import { json, Rejection, type Reply } from "../protocol";
import type { AdyenPayment, Step } from "./records";

/** Adyen's amounts, answers and errors. */

export interface Amount {
  value: number;
  currency: string;
}

/** Where Adyen departs from ISO 4217. */
const EXPONENTS: Record<string, number> = { CLP: 2, CVE: 0, IDR: 0, ISK: 2 };

function unitsOf(currency: string): { adyen: number; iso: number } {
  return { adyen: 10 ** (EXPONENTS[currency] ?? exponentOf(currency)), iso: 10 ** exponentOf(currency) };
}

/** In ISO 4217's units, so that a caller who scales wrongly is seen to have moved the wrong sum. */
export function worthOf({ value, currency }: Amount): number {
  const { adyen, iso } = unitsOf(currency);
  return (value * iso) / adyen;
}

export function amountObject(amount: number, currency: string): Amount {
  const { adyen, iso } = unitsOf(currency);
  return { currency, value: Math.round((amount * adyen) / iso) };
}

export function pspReference(): string {
  return Array.from({ length: 16 }, () => randomInt(36).toString(36).toUpperCase()).join("");
}

export function adyenError(status: number, errorCode: string, errorType: string, message: string): Reply {
  return json(status, {
    status,
    errorCode,
    message,
    errorType,
    pspReference: status === 401 ? undefined : pspReference(),
  });
}

export function invalid(errorCode: string, message: string, status = 422): Rejection {
  return new Rejection(adyenError(status, errorCode, "validation", message));
}

/** Says that the same key may be sent again. */
export function transient(reply: Reply): Reply {
  return { ...reply, headers: { "transient-error": "true" } };
}

function actionResult({ clientSecret: token, id }: AdyenPayment, step: Step): object {
  if (step === "redirect") {
    const url = `https://bank.invalid/authenticate?session=${token}`;
    return {
      resultCode: "RedirectShopper",
      action: { type: "redirect", paymentMethodType: "scheme", method: "GET", url },
    };
  }
  const action = { type: "threeDS2", subtype: step, paymentMethodType: "scheme", authorisationToken: token };
  const opaque = { token: randomBytes(24).toString("base64"), paymentData: token };
  return step === "fingerprint"
    ? { resultCode: "IdentifyShopper", action: { ...action, ...opaque } }
    : { resultCode: "ChallengeShopper", pspReference: id, action: { ...action, ...opaque } };
}

export function storedData(id: string | undefined): Record<string, string> | undefined {
  return id ? { "tokenization.storedPaymentMethodId": id } : undefined;
}

/** The answer of `/payments` and `/payments/details`. It is a 200 even for a decline. */
export function resultOf(payment: AdyenPayment): Reply {
  const { id, merchantReference, step, decline, paymentMethod, status } = payment;
  if (step) return json(200, actionResult(payment, step));
  const known = { pspReference: id, merchantReference };
  if (decline) {
    const { code: resultCode, decline_code: refusalReasonCode, message: refusalReason } = decline;
    return json(200, { ...known, resultCode, refusalReason, refusalReasonCode });
  }
  if (status === "processing") {
    return json(200, { ...known, resultCode: paymentMethod === "adyen_received" ? "Received" : "Pending" });
  }
  if (payment.holds === 0) return json(200, { ...known, resultCode: "Cancelled" });
  return json(200, {
    ...known,
    resultCode: paymentMethod === "adyen_partial" ? "PartiallyAuthorised" : "Authorised",
    amount: amountObject(grantedOf(payment), payment.currency),
    paymentMethod: { brand: "visa", type: "scheme" },
    additionalData: storedData(payment.storedId),
  });
}

/** How much the bank holds when it approves the payment. */
export function grantedOf({ amount, currency, paymentMethod }: AdyenPayment): number {
  if (paymentMethod !== "adyen_partial") return amount;
  return worthOf({ currency, value: Math.floor(amountObject(amount, currency).value / 2) });
}
