import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Dispute, PaymentReport } from "../../orders/calls";
import { detailOf, jsonOf } from "../answers";
import type { Events, ReadEvent } from "../contract";
import { adyenUnits } from "./amounts";
import { storedMethodSchema } from "./replies";

/** Adyen states no limit. It sends one item of a few kilobytes at a time. */
const MAX_EVENT_BYTES = 1024 * 1024;

const NO_EVENT = "The body must be a standard webhook in JSON, with notificationItems.";
const BAD_SIGNATURE = "An item's hmacSignature is missing, or was not made with ADYEN_HMAC_KEY.";

/** Signed as it came, so nothing is trimmed. */
const signed = z
  .string()
  .max(1000)
  .nullish()
  .transform((text) => text ?? "");
const optionalText = z.string().optional().catch(undefined);

const itemSchema = z.object({
  pspReference: signed,
  originalReference: signed,
  merchantAccountCode: signed,
  merchantReference: signed,
  amount: z.object({ value: z.int().nullish(), currency: signed }).nullish(),
  eventCode: z.string().regex(/^\w{1,100}$/),
  success: z.enum(["true", "false"]),
  eventDate: optionalText,
  reason: optionalText,
  additionalData: z
    .looseObject({
      hmacSignature: optionalText,
      defensePeriodEndsAt: optionalText,
      "modification.action": optionalText,
    })
    .nullish(),
});

const bodySchema = z.object({ notificationItems: z.array(z.object({ NotificationRequestItem: itemSchema })).min(1) });

type Item = z.output<typeof itemSchema>;

function isSigned(item: Item, hmacKey: string): boolean {
  const { pspReference, originalReference, merchantAccountCode, merchantReference, amount, eventCode, success } = item;
  const parts = [
    pspReference,
    originalReference,
    merchantAccountCode,
    merchantReference,
    amount?.value,
    amount?.currency,
  ];
  const expected = createHmac("sha256", Buffer.from(hmacKey, "hex"))
    .update([...parts, eventCode, success].join(":"))
    .digest();
  const given = Buffer.from(item.additionalData?.hmacSignature ?? "", "base64");
  return given.length === expected.length && timingSafeEqual(given, expected);
}

type Subject = Exclude<PaymentReport["about"], "dispute">;

/** Events whose `success` is the result of a request. */
export const RESULTS: Readonly<Record<string, Subject>> = {
  AUTHORISATION: "authorise",
  CAPTURE: "capture",
  CANCELLATION: "release",
  TECHNICAL_CANCEL: "release",
  REFUND: "refund",
};

/** Events that come with `success` true, and mean something else. */
const OUTCOMES: Readonly<Record<string, [Subject, "succeeded" | "failed" | "reversed"]>> = {
  OFFER_CLOSED: ["authorise", "failed"],
  EXPIRE: ["release", "succeeded"],
  CAPTURE_FAILED: ["capture", "reversed"],
  REFUND_FAILED: ["refund", "reversed"],
  REFUNDED_REVERSED: ["refund", "reversed"],
};

/** In the order in which they can happen. A reversed chargeback can still be lost. */
const DISPUTE_STAGES: readonly [string, Dispute["status"]][] = [
  ["REQUEST_FOR_INFORMATION", "inquiry"],
  ["NOTIFICATION_OF_CHARGEBACK", "open"],
  ["CHARGEBACK", "open"],
  ["DISPUTE_DEFENSE_PERIOD_ENDED", "lost"],
  ["CHARGEBACK_REVERSED", "won"],
  ["ISSUER_RESPONSE_TIMEFRAME_EXPIRED", "won"],
  ["PREARBITRATION_OPEN", "open"],
  ["PREARBITRATION_DECLINED", "open"],
  ["PREARBITRATION_ISSUER_WITHDRAWN", "won"],
  ["PREARBITRATION_WON", "won"],
  ["PREARBITRATION_ACCEPTED", "lost"],
  ["PREARBITRATION_LOST", "lost"],
  ["SECOND_CHARGEBACK", "lost"],
  ["SCHEME_ARBITRATION", "open"],
  ["SCHEME_ARBITRATION_WON", "won"],
  ["SCHEME_ARBITRATION_LOST", "lost"],
];

export function disputeStage(eventCode: string): number {
  return DISPUTE_STAGES.findIndex(([code]) => code === eventCode);
}

/** A cancellation by our reference that found no payment can have that reference here, or nothing. */
function paymentIdOf({ eventCode, pspReference, originalReference, merchantReference }: Item): string | null {
  if (eventCode !== "TECHNICAL_CANCEL") return originalReference || pspReference;
  return originalReference && originalReference !== merchantReference ? originalReference : null;
}

function resultOf(item: Item): (typeof OUTCOMES)[string] | undefined {
  const { eventCode, success, additionalData } = item;
  // If it does not say which, taking it for a refund cannot hide a hold.
  const either = additionalData?.["modification.action"] === "cancel" ? "release" : "refund";
  const subject = eventCode === "CANCEL_OR_REFUND" ? either : RESULTS[eventCode];
  if (!subject) return success === "true" ? OUTCOMES[eventCode] : undefined;
  // A cancellation that names no payment cannot have released one that is authorised later.
  return [subject, success === "true" && paymentIdOf(item) ? "succeeded" : "failed"];
}

function reportOf(item: Item): PaymentReport | null {
  const { pspReference: id, eventCode, reason, eventDate = "", additionalData } = item;
  // An event cannot be asked for again, so one with a fraction of our smallest unit is rounded, and not dropped.
  const exact = adyenUnits.unrounded(Math.abs(item.amount?.value ?? 0), item.amount?.currency || "XXX");
  const amount = { ...exact, amount: Math.round(exact.amount) };
  const stage = disputeStage(eventCode);
  const status = DISPUTE_STAGES[stage]?.[1];
  if (status) {
    const isUndecided = status === "inquiry" || status === "open";
    const evidenceDueAt = (isUndecided && Date.parse(additionalData?.defensePeriodEndsAt ?? "")) || null;
    return {
      about: "dispute",
      id,
      amount,
      status,
      stage,
      openedAt: Date.parse(eventDate) || Date.now(),
      evidenceDueAt,
    };
  }
  const [about, result] = resultOf(item) ?? [];
  if (!about || !result) return null;
  // A success gives the card's last digits and expiry as its reason.
  const failure = result !== "succeeded" && reason ? detailOf(reason) : undefined;
  // The signature does not cover this id, but it works only with the order's own shopperReference.
  const storedMethod = about === "authorise" && result === "succeeded" && storedMethodSchema.parse(additionalData);
  return { about, id, result, amount, failure, ...(storedMethod && { storedMethod }) };
}

/** There is no event id, and these three tell one result from another. */
export function eventIdOf(pspReference: string, eventCode: string, success: string): string {
  return detailOf(`${pspReference}:${eventCode}:${success}`);
}

function idsFor(text: string): string[] {
  const pspReference = /\b[A-Z0-9]{16}\b/.exec(text.toUpperCase())?.[0];
  if (!pspReference) return [];
  const results = [...Object.keys({ ...RESULTS, ...OUTCOMES }), "CANCEL_OR_REFUND"];
  const codes = [...results, ...DISPUTE_STAGES.map(([code]) => code)];
  return codes.flatMap((code) => ["true", "false"].map((success) => eventIdOf(pspReference, code, success)));
}

function eventOf(item: Item, merchantAccount: string): ReadEvent {
  const { pspReference, eventCode: type, success, merchantAccountCode, merchantReference } = item;
  const id = eventIdOf(pspReference, type, success);
  // One webhook can serve all of a company's merchant accounts.
  if (merchantAccountCode !== merchantAccount) return { id, type, paymentId: null, reference: null, claim: null };
  const [report, paymentId] = [reportOf(item), paymentIdOf(item)];
  return {
    id,
    type,
    paymentId: paymentId && detailOf(paymentId),
    reference: detailOf(merchantReference),
    claim: report && { about: "report", report },
    // A modification's event may bear a reference of its own.
    origin:
      type === "AUTHORISATION"
        ? { number: detailOf(merchantReference), madeAt: Date.parse(item.eventDate ?? "") || undefined }
        : {},
  };
}

export function adyenEvents({ hmacKey, merchantAccount }: { hmacKey: string; merchantAccount: string }): Events {
  return {
    maxBytes: MAX_EVENT_BYTES,
    secretSetting: "ADYEN_HMAC_KEY",
    // Older webhooks need this text, and newer ones take any 2xx.
    acknowledgement: "[accepted]",
    idsFor,
    async read(body): Promise<ReadEvent[] | { problem: string }> {
      const items = bodySchema
        .safeParse(jsonOf(body.toString()))
        .data?.notificationItems.map((one) => one.NotificationRequestItem);
      if (!items) return { problem: NO_EVENT };
      if (!items.every((item) => isSigned(item, hmacKey))) return { problem: BAD_SIGNATURE };
      return items.map((item) => eventOf(item, merchantAccount));
    },
  };
}
