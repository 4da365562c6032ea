import { createHmac } from "node:crypto";
import type { DisputeRecord } from "../records";
import { isInquiry } from "../sums";
import { randomId, type World } from "../world";
import { OPEN_POINTS } from "./open-points";
import type { AdyenPayment, Modification } from "./records";
import { type Amount, amountObject, pspReference, storedData } from "./wire";

interface Item {
  eventCode: string;
  pspReference: string;
  originalReference?: string;
  merchantReference: string;
  amount: Amount;
  success: boolean;
  reason?: string;
  additionalData?: Record<string, string>;
}

/** What a modification's event is about. There is no id when `/cancels` found no payment. */
type Subject = Pick<AdyenPayment, "reference" | "merchantReference"> & { id?: string };

/** The events that bring a dispute to each status, each with its `disputeStatus`. */
const DISPUTE_EVENTS: Record<DisputeRecord["status"], Record<string, string>> = {
  warning_needs_response: { REQUEST_FOR_INFORMATION: "Unresponded" },
  warning_under_review: { INFORMATION_SUPPLIED: "Responded" },
  warning_closed: { ISSUER_RESPONSE_TIMEFRAME_EXPIRED: "Won" },
  needs_response: { NOTIFICATION_OF_CHARGEBACK: "Undefended", CHARGEBACK: "Undefended" },
  under_review: { INFORMATION_SUPPLIED: "Pending" },
  won: { CHARGEBACK_REVERSED: "Pending", ISSUER_RESPONSE_TIMEFRAME_EXPIRED: "Won" },
  lost: { DISPUTE_DEFENSE_PERIOD_ENDED: "Lost" },
};

/** To the second, with an offset. */
function timeOf(time: number): string {
  return `${new Date(time + 3_600_000).toISOString().slice(0, 19)}+01:00`;
}

/** Adyen's webhooks. Each holds one item, which carries its own signature. */
export class Notifier {
  constructor(
    private readonly world: World,
    private readonly account: { merchantAccount: string; hmacKey: string },
  ) {}

  /** An event that bears the payment's own reference. */
  ofPayment(eventCode: string, payment: AdyenPayment, amount: number, failure?: string, storedId?: string): void {
    const { id, reference, merchantReference, currency } = payment;
    const separate = eventCode === "EXPIRE" && this.world.assumed("adyen", OPEN_POINTS).expiryReference === "separate";
    this.send(reference, {
      eventCode,
      ...(separate ? { pspReference: pspReference(), originalReference: id } : { pspReference: id }),
      merchantReference,
      amount: amountObject(amount, currency),
      success: !failure,
      reason: failure,
      additionalData: storedData(storedId),
    });
  }

  /** `CAPTURE_FAILED` and `REFUND_FAILED` count as successes, with a reason. */
  ofModification(
    eventCode: string,
    subject: Subject,
    modification: Modification,
    amount: Amount,
    failure?: string,
  ): void {
    const own = this.world.assumed("adyen", OPEN_POINTS).merchantReference === "modification";
    this.send(subject.reference, {
      eventCode,
      pspReference: modification.id,
      originalReference: subject.id,
      merchantReference: (own && modification.reference) || subject.merchantReference,
      amount,
      success: !failure || eventCode.endsWith("_FAILED"),
      reason: failure,
    });
  }

  ofDispute({ id, reference, merchantReference, currency }: AdyenPayment, dispute: DisputeRecord): void {
    const style = this.world.assumed("adyen", OPEN_POINTS).disputeReference;
    const deadline = dispute.status.endsWith("needs_response") && {
      defensePeriodEndsAt: timeOf(dispute.evidenceDueAt),
    };
    for (const [eventCode, disputeStatus] of Object.entries(DISPUTE_EVENTS[dispute.status])) {
      this.send(reference, {
        eventCode,
        pspReference: { shared: dispute.id, separate: pspReference(), payment: id }[style],
        originalReference: style === "payment" ? undefined : id,
        merchantReference,
        amount: amountObject(dispute.amount, currency),
        success: true,
        reason: isInquiry(dispute) ? "The cardholder does not recognise the charge" : "Fraud, card absent",
        additionalData: { disputeStatus, ...deadline },
      });
    }
  }

  private send(reference: string, item: Item): void {
    const { merchantAccount, hmacKey } = this.account;
    const { eventCode, originalReference = "", merchantReference, amount, success, reason = "" } = item;
    const signed = [
      item.pspReference,
      originalReference,
      merchantAccount,
      merchantReference,
      amount.value,
      amount.currency,
      eventCode,
      success,
    ];
    const hmacSignature = createHmac("sha256", Buffer.from(hmacKey, "hex")).update(signed.join(":")).digest("base64");
    const NotificationRequestItem = {
      ...item,
      additionalData: { ...item.additionalData, hmacSignature },
      eventDate: timeOf(this.world.now()),
      merchantAccountCode: merchantAccount,
      paymentMethod: "visa",
      reason,
      success: String(success),
    };
    const body = JSON.stringify({ live: "false", notificationItems: [{ NotificationRequestItem }] });
    // The id is for the sandbox's own log. Adyen's events have none.
    this.world.events.emit({ provider: "adyen", id: randomId("item"), type: eventCode, reference, body });
  }
}
