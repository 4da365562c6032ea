import type { PaymentReport } from "../../orders/calls";
import { DAY_MS } from "../../orders/durations";
import { fromDecimal, type Money } from "../../orders/money";
import type { ReportLayout, ReportRow } from "../contract";
import { reportTime } from "../report-cells";
import { disputeStage } from "./events";

/** The settlement details report. */

export const HEADINGS = [
  "Merchant Account",
  "Psp Reference",
  "Merchant Reference",
  "Creation Date",
  "Type",
  "Modification Reference",
  "Gross Currency",
  "Gross Debit (GC)",
  "Gross Credit (GC)",
] as const;

/** Cards settle within days. Some take over a week. */
export const LAG_MS = 10 * DAY_MS;

type Figures = { id: string; amount: Money };

/** The report does not say whether a chargeback is being defended, so the money counts as gone until a row brings it back. */
function dispute(status: "won" | "lost", stage: number): (figures: Figures, at: number) => PaymentReport {
  return (figures, openedAt) => ({ about: "dispute", ...figures, status, stage, openedAt, evidenceDueAt: null });
}

const TYPES: Readonly<Record<string, (figures: Figures, at: number) => PaymentReport>> = {
  Settled: (figures) => ({ about: "capture", ...figures, result: "succeeded" }),
  Refunded: (figures) => ({ about: "refund", ...figures, result: "succeeded" }),
  RefundedReversed: (figures) => ({ about: "refund", ...figures, result: "reversed" }),
  Chargeback: dispute("lost", disputeStage("CHARGEBACK")),
  ChargebackReversed: dispute("won", disputeStage("CHARGEBACK_REVERSED")),
  SecondChargeback: dispute("lost", disputeStage("SECOND_CHARGEBACK")),
};

export function identityProblem(
  cell: (heading: (typeof HEADINGS)[number]) => string,
  merchantAccount: string,
): string | null {
  const paymentId = cell("Psp Reference");
  if (cell("Merchant Account") !== merchantAccount)
    return `it is for the merchant account "${cell("Merchant Account")}", and ADYEN_MERCHANT_ACCOUNT is another`;
  if (paymentId && !/^[A-Z0-9]{16}$/i.test(paymentId))
    return `"${paymentId}" is not a Psp Reference. A spreadsheet may have turned it into a number`;
  return null;
}

export function settlementReport(merchantAccount: string): ReportLayout {
  return {
    headings: HEADINGS,
    lagMs: LAG_MS,
    read(cell: (heading: (typeof HEADINGS)[number]) => string): ReportRow | null | string {
      const [type, paymentId] = [cell("Type"), cell("Psp Reference")];
      if (!paymentId) return null;
      const problem = identityProblem(cell, merchantAccount);
      if (problem) return problem;
      const reportOf = Object.hasOwn(TYPES, type) && TYPES[type];
      if (!reportOf) return `it is about a payment, and its Type "${type}" is not known`;
      const decimal = cell("Gross Credit (GC)") || cell("Gross Debit (GC)");
      const currency = cell("Gross Currency").toUpperCase();
      const amount = /^[A-Z]{3}$/.test(currency) ? fromDecimal(decimal, currency) : null;
      if (!amount || amount.amount < 0)
        return `"${decimal} ${currency}" is not an amount as Adyen writes it. Use the file as it was downloaded`;
      // Its zone is given only as an abbreviation, and the few hours are lost in the time that settling takes.
      const at = reportTime(cell("Creation Date"), "Adyen");
      if (typeof at === "string") return at;
      const report = reportOf({ id: cell("Modification Reference") || paymentId, amount }, at);
      return { paymentId, number: cell("Merchant Reference") || null, at, report };
    },
  };
}
