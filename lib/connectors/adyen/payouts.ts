import { HOUR_MS } from "../../orders/durations";
import type { Money } from "../../orders/money";
import type { PayoutLine, PayoutRow, Payouts } from "../contract";
import { reportAmount, reportRate, reportTime } from "../report-cells";
import { HEADINGS, identityProblem, LAG_MS } from "./report";

/** The settlement details report, read for its money. Each batch is one payout. */

type Cell = (heading: string) => string;

const FEES = ["Commission (NC)", "Markup (NC)", "Scheme Fees (NC)", "Interchange (NC)"];

const KINDS = new Map<string, PayoutRow["kind"]>([
  ["Settled", "payment"],
  ["SettledReversed", "payment"],
  ["CaptureFailed", "payment"],
  ["Refunded", "refund"],
  ["RefundedReversed", "refund_returned"],
  ["RefundFailed", "refund_returned"],
  ["Chargeback", "dispute"],
  ["SecondChargeback", "dispute"],
  ["ChargebackReversed", "dispute_returned"],
  ["Fee", "fee"],
  ["MiscCosts", "fee"],
  ["PaymentCost", "fee"],
  ["InvoiceDeduction", "fee"],
  ["Balancetransfer", "carried"],
  ["BalanceTransfer", "carried"],
  ["DepositCorrection", "carried"],
  ["ReserveAdjustment", "carried"],
  ["MerchantPayoutReversed", "payout_returned"],
]);

/** Hours ahead of UTC. An abbreviation that several zones share is left out, and its times are taken as UTC. */
const ZONES = new Map(
  Object.entries({ WEST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3, EST: -5, EDT: -4, PST: -8, PDT: -7, SGT: 8, JST: 9 }),
);

/** The cells' sum, each with its sign. An empty one is nothing. */
function sumOf(cell: Cell, currency: string, signs: [heading: string, sign: number][]): Money | string {
  let amount = 0;
  for (const [heading, sign] of signs) {
    const money = reportAmount(cell(heading) || "0", currency, "Adyen");
    if (typeof money === "string") return money;
    amount += sign * money.amount;
  }
  return { amount, currency: currency.toUpperCase() };
}

function transferOf(description: string): string | null {
  return /\bTX\w+XT\b/.exec(description)?.[0] ?? (description.slice(0, 200) || null);
}

function lineOf(cell: Cell, merchantAccount: string): PayoutLine | string {
  const [type, batch, modification] = [cell("Type"), cell("Batch Number"), cell("Modification Reference")];
  const problem = identityProblem(cell, merchantAccount);
  if (problem) return problem;
  if (!/^\d{1,9}$/.test(batch)) return `"${batch}" is not a Batch Number`;
  const local = reportTime(cell("Creation Date"), "Adyen");
  if (typeof local === "string") return local;
  const at = local - (ZONES.get(cell("TimeZone")) ?? 0) * HOUR_MS;
  const net = sumOf(cell, cell("Net Currency"), [
    ["Net Credit (NC)", 1],
    ["Net Debit (NC)", -1],
  ]);
  if (typeof net === "string") return net;
  const sequence = Number(batch);
  const payoutId = `${merchantAccount}_batch_${sequence}`;
  if (type === "MerchantPayout") {
    const amount = { ...net, amount: 0 - net.amount };
    const descriptor = modification.slice(0, 200) || null;
    return { payoutId, sequence, payout: { amount, madeAt: at, bankReference: transferOf(modification), descriptor } };
  }
  const kind = KINDS.get(type) ?? "other";
  const fees = sumOf(
    cell,
    net.currency,
    FEES.map((heading) => [heading, 1]),
  );
  if (typeof fees === "string") return fees;
  const hasGross = kind !== "fee" && Boolean(cell("Gross Credit (GC)") || cell("Gross Debit (GC)"));
  const seen = hasGross
    ? sumOf(cell, cell("Gross Currency"), [
        ["Gross Credit (GC)", 1],
        ["Gross Debit (GC)", -1],
      ])
    : null;
  if (typeof seen === "string") return seen;
  const original = seen && seen.currency !== net.currency ? seen : null;
  // An account can have fee columns of its own, so the fee is what lies between gross and net wherever they compare.
  const gross = seen && !original ? seen : { ...net, amount: net.amount + fees.amount };
  const paymentId = cell("Psp Reference") || null;
  const row: PayoutRow = {
    id: [sequence, type, paymentId, paymentId && modification].filter(Boolean).join(":").slice(0, 200),
    ...{ kind, category: type.slice(0, 100), at, gross, fee: gross.amount - net.amount, original, paymentId },
    rate: original && reportRate(cell("Exchange Rate")),
    itemId: kind === "payout_returned" ? transferOf(modification) : (paymentId && modification.slice(0, 200)) || null,
    reference: (paymentId && cell("Merchant Reference").slice(0, 80)) || null,
  };
  return { payoutId, sequence, row };
}

export function adyenPayouts(merchantAccount: string): Payouts {
  return {
    report: {
      headings: [...HEADINGS, "Net Currency", "Net Debit (NC)", "Net Credit (NC)", "Batch Number"],
      lagMs: LAG_MS,
      statesPayouts: true,
      hasRowIds: false,
      read: (cell) => lineOf(cell, merchantAccount),
    },
  };
}
