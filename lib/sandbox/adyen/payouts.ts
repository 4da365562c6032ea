import { randomInt } from "node:crypto";
import { toDecimal } from "../../orders/money";
import { csvOf, timeOf } from "../payouts/files";
import type { Movement, PayoutRecord } from "../records";
import type { PayoutOffice } from "../stand-in";
import { pspReference } from "./wire";

const HEADINGS =
  "Company Account,Merchant Account,Psp Reference,Merchant Reference,Payment Method,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Exchange Rate,Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Markup (NC),Scheme Fees (NC),Interchange (NC),Payment Method Variant,Modification Merchant Reference,Batch Number";

const TYPES: Record<Movement["kind"], string> = {
  capture: "Settled",
  capture_failed: "SettledReversed",
  refund: "Refunded",
  refund_failed: "RefundedReversed",
  dispute: "Chargeback",
  dispute_won: "ChargebackReversed",
  fee: "Fee",
  payout_failed: "MerchantPayoutReversed",
};

type Cells = Parameters<typeof csvOf>[1][number];

function sided(side: "Gross" | "Net", amount: number, currency: string): Cells {
  const heading = `${side} ${amount < 0 ? "Debit" : "Credit"} (${side[0]}C)`;
  return { [`${side} Currency`]: currency, [heading]: toDecimal({ amount: Math.abs(amount), currency }) };
}

function batchOf(merchantAccount: string, payout: PayoutRecord): Cells[] {
  const { amount, currency } = payout.amount;
  const common = {
    "Company Account": "Sandbox",
    "Merchant Account": merchantAccount,
    TimeZone: "UTC",
    "Batch Number": payout.number,
  };
  const rows = payout.movements.map((one) => ({
    "Creation Date": timeOf(one.createdAt),
    Type: TYPES[one.kind],
    "Modification Reference": one.kind === "payout_failed" ? one.reference : (one.itemId ?? one.paymentId),
    ...sided("Net", one.gross - one.fee, currency),
    ...(one.paymentId && {
      "Psp Reference": one.paymentId,
      "Merchant Reference": one.reference,
      "Payment Method": "visa",
      ...sided("Gross", one.amount.amount, one.amount.currency),
      "Exchange Rate": one.rate ?? 1,
      "Commission (NC)": toDecimal({ amount: one.fee, currency }),
    }),
  }));
  const own = {
    "Creation Date": timeOf(payout.createdAt),
    Type: "MerchantPayout",
    "Modification Reference": `${payout.bankReference} batch ${payout.number}, ${merchantAccount}`,
    ...sided("Net", -amount, currency),
  };
  return [...rows, own].map((row) => ({ ...common, ...row }));
}

export function adyenPayouts(merchantAccount: string): PayoutOffice {
  return {
    feeOf: (gross) => Math.round(gross * 0.012) + 11,
    disputeFee: 750,
    newPaymentId: pspReference,
    names: (number) => ({ id: `${merchantAccount}_batch_${number}`, bankReference: `TX${randomInt(1e10, 1e11)}XT` }),
    report: (payouts) =>
      csvOf(
        HEADINGS,
        payouts.flatMap((payout) => batchOf(merchantAccount, payout)),
      ),
  };
}
