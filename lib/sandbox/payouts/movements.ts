import type { Money } from "../../orders/money";
import type { Movement, PaymentRecord } from "../records";
import type { PayoutOffice } from "../stand-in";
import { isInquiry } from "../sums";

/** The accounts are in euros. These currencies are converted, and any other is paid out as it is. */
export const HOME_CURRENCY = "EUR";
const RATES: Readonly<Record<string, number>> = { GBP: 1.1725, USD: 0.9214 };

export function currencyPaidFor({ currency }: Pick<Money, "currency">): string {
  return RATES[currency] ? HOME_CURRENCY : currency;
}

type Moved = Pick<Movement, "kind" | "amount" | "createdAt"> &
  Partial<Pick<Movement, "paymentId" | "reference" | "itemId">>;

export function movementOf(office: PayoutOffice, moved: Moved): Movement {
  const { kind, amount, paymentId = null, itemId = null, reference = "" } = moved;
  const rate = RATES[amount.currency] ?? null;
  const gross = Math.sign(amount.amount) * Math.round(Math.abs(amount.amount) * (rate ?? 1));
  const fee = kind === "capture" ? office.feeOf(gross) : kind === "dispute" ? office.disputeFee : 0;
  return { ...moved, id: `${kind}_${itemId ?? paymentId}`, paymentId, itemId, reference, gross, fee, rate };
}

/** All that a payment has done to the balance. `paid` is its capture, if that has been paid out. */
export function movementsOf(
  office: PayoutOffice,
  payment: PaymentRecord,
  paid: Movement | undefined,
  now: number,
): Movement[] {
  const { id: paymentId, reference, currency, captured, refunds, disputes } = payment;
  const moved = (kind: Movement["kind"], amount: number, createdAt: number, itemId?: string): Movement =>
    movementOf(office, { kind, amount: { amount, currency }, createdAt, paymentId, reference, itemId });
  return [
    ...(captured > 0 ? [moved("capture", captured, payment.createdAt)] : []),
    ...(captured === 0 && paid ? [moved("capture_failed", -paid.amount.amount, now)] : []),
    ...refunds.flatMap(({ id, amount, status, createdAt }) => [
      moved("refund", -amount, createdAt, id),
      ...(status === "failed" ? [moved("refund_failed", amount, now, id)] : []),
    ]),
    ...disputes
      .filter((dispute) => !isInquiry(dispute))
      .flatMap(({ id, amount, status, createdAt }) => [
        moved("dispute", -amount, createdAt, id),
        ...(status === "won" ? [moved("dispute_won", amount, now, id)] : []),
      ]),
  ];
}

export function netOf(movements: Movement[]): number {
  return movements.reduce((sum, { gross, fee }) => sum + gross - fee, 0);
}
