import { readPostedOrders } from "../../../lib/features/finance/ledger/earlier-orders";
import { type LedgerAccount, sumsIn } from "../../../lib/orders/accounts";
import type { Cause, Order } from "../../../lib/orders/order";
import { orderReferenceIn } from "../../../lib/orders/payments/payments";
import { isResting } from "../../../lib/orders/states";
import type { Database } from "../../../lib/platform/database/database";
import type { Books, PaymentRecord } from "../../../lib/sandbox/records";

/** The cases that say that the provider's last word on the money has not come. */
const MONEY_UNKNOWN: Cause[] = [
  "payment_unknown",
  "result_overdue",
  "provider_unreachable",
  "account_fault",
  "look_up_failing",
  "disputed",
  "refund_overdue",
];

/** The cases that say that the supplier's bill is not known, or is not what was agreed. */
const BILL_IN_QUESTION: Cause[] = [
  "booking_unknown",
  "change_unknown",
  "booking_mismatch",
  "booking_changed",
  "booking_cancelled",
  "paid_unbooked",
  "duplicate_booking",
  "booked_after_void",
  "request_overdue",
  "fee_differs",
  "fee_waived",
  "fee_unknown",
  "look_up_failing",
];

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** What a provider holds for us of one payment. It takes a chargeback's money until we win. */
function heldFor({ captured, refunds, disputes }: PaymentRecord) {
  const taken = disputes.filter(({ status }) => ["needs_response", "under_review", "lost"].includes(status));
  const gone = [...refunds.filter(({ status }) => status !== "failed"), ...taken];
  return captured - sum(gone.map(({ amount }) => amount));
}

function isExcused({ state, progress }: Order, causes: Cause[]) {
  return !isResting(state) || progress.task !== null || progress.cases.some(({ cause }) => causes.includes(cause));
}

/** Holds each order's journals to its record, and to the providers' own books. */
export async function ledgerViolations(db: Database, books: Books): Promise<string[]> {
  const broken: string[] = [];
  for (let after = ""; ; ) {
    const orders = await readPostedOrders(db.prisma, after);
    if (orders.length === 0) return broken;
    for (const { order, journals, missing } of orders) {
      const { id, reference, terms, watch } = order;
      after = id;
      if (watch) continue;
      const say = (text: string) => broken.push(`3: ${text} (${reference})`);
      const posted = (account: LedgerAccount) => sum(sumsIn(journals, account).map(({ amount }) => amount));
      if (missing.length > 0) say("the order's journals are not what its record says");
      const held = sum(books.payments.filter((one) => orderReferenceIn(one.reference) === reference).map(heldFor));
      const collected = terms.card ? posted(`provider:${terms.card.provider}`) : 0;
      if (collected !== held && !isExcused(order, MONEY_UNKNOWN))
        say(`the ledger has ${collected} at the payment provider, whose books have ${held}`);
      // A booking that has fallen back to pending is still billed, and one on request is not yet.
      const isBilled = ({ status }: { status: string }) => status !== "pending" || order.state === "confirmed";
      const bookings = books.bookings.filter((one) => one.reference === reference && isBilled(one));
      const billed = terms.atHotel ? 0 : sum(bookings.map(({ cost }) => cost.amount));
      const owed = -posted(`supplier:${terms.supplier}`);
      if (owed !== billed && !isExcused(order, BILL_IN_QUESTION))
        say(`the ledger owes the supplier ${owed}, whose books have ${billed}`);
    }
  }
}
