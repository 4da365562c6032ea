import { DAY_MS } from "../../orders/durations";
import { toDecimal } from "../../orders/money";
import type { PayoutLine, PayoutRow, Payouts } from "../contract";
import { reportAmount, reportRate, reportTime, signedAs } from "../report-cells";
import { REFERENCE_TAG } from "./replies";

/** The itemised payout reconciliation report. */

const HEADINGS = [
  "automatic_payout_id",
  "balance_transaction_id",
  "currency",
  "gross",
  "fee",
  "net",
  "reporting_category",
];
const REFERENCE_HEADING = `payment_metadata[${REFERENCE_TAG}]`;

/** Funds take up to seven working days to become available, and a new account's first payout up to two weeks. */
const LAG_MS = 14 * DAY_MS;

/** By `reporting_category`. */
const KINDS = new Map<string, PayoutRow["kind"]>([
  ["charge", "payment"],
  ["charge_failure", "payment"],
  ["partial_capture_reversal", "payment"],
  ["refund", "refund"],
  ["refund_failure", "refund_returned"],
  ["dispute", "dispute"],
  ["dispute_reversal", "dispute_returned"],
  ["fee", "fee"],
  ["network_cost", "fee"],
  ["tax", "fee"],
  ["payout", "carried"],
  ["risk_reserved_funds", "carried"],
  ["payout_minimum_balance_hold", "carried"],
  ["payout_minimum_balance_release", "carried"],
  ["payout_reversal", "payout_returned"],
]);

export function kindOf(category: string): PayoutRow["kind"] {
  return KINDS.get(category) ?? "other";
}

/** A payout can be listed among its own rows. One that was made by hand meanwhile is a row like any other. */
export function isPayoutItself(payoutId: string, category: string, source: string | null): boolean {
  return category === "payout" && (source ?? payoutId) === payoutId;
}

function read(cell: (heading: string) => string, has: (heading: string) => boolean): PayoutLine | null | string {
  const [payoutId, id, category] = [
    cell("automatic_payout_id"),
    cell("balance_transaction_id"),
    cell("reporting_category"),
  ];
  const source = cell("source_id") || null;
  if (!/^po_\w{1,250}$/.test(payoutId))
    return "it names no automatic payout. Use the itemised payout reconciliation report";
  if (!/^txn_\w{1,250}$/.test(id)) return `"${id}" is not a balance_transaction_id`;
  if (isPayoutItself(payoutId, category, source)) return null;
  const gross = reportAmount(cell("gross"), cell("currency"), "Stripe");
  if (typeof gross === "string") return gross;
  const fee = reportAmount(cell("fee") || "0", gross.currency, "Stripe");
  if (typeof fee === "string") return fee;
  const net = reportAmount(cell("net"), gross.currency, "Stripe");
  if (typeof net === "string") return net;
  if (gross.amount - fee.amount !== net.amount)
    return `its gross of ${toDecimal(gross)} less its fee of ${toDecimal(fee)} is not its net of ${toDecimal(net)}`;
  const at = reportTime(cell("created_utc") || cell("created"), "Stripe");
  if (typeof at === "string") return at;
  const effective = cell("automatic_payout_effective_at_utc") || cell("automatic_payout_effective_at");
  const arrival = reportTime(effective, "Stripe");
  if (typeof arrival === "string") return effective ? arrival : "it has no automatic_payout_effective_at";
  const theirCurrency = cell("customer_facing_currency").toUpperCase();
  const converted = theirCurrency && theirCurrency !== gross.currency && cell("customer_facing_amount");
  const original = converted ? reportAmount(converted, theirCurrency, "Stripe") : null;
  if (typeof original === "string") return original;
  const kind = kindOf(category);
  // Where the column is there and empty, the charge was made without a PaymentIntent.
  const charge = has("payment_intent_id") && (cell("charge_id") || (kind === "payment" && (source ?? id)));
  const row: PayoutRow = {
    ...{ id, kind, category, at, gross, fee: fee.amount },
    original: original && signedAs(gross, original),
    rate: reportRate(cell("exchange_rate")),
    paymentId: cell("payment_intent_id") || charge || null,
    itemId: kind === "payment" ? null : source,
    reference: cell(REFERENCE_HEADING) || null,
  };
  return { payoutId, row, arrivalDate: effective.slice(0, 10) };
}

export const PAYOUT_REPORT: Payouts["report"] = {
  headings: HEADINGS,
  lagMs: LAG_MS,
  statesPayouts: false,
  hasRowIds: true,
  read,
};
