import { formatMoney, type Money } from "./money";
import type { Order } from "./order";
import { furtherPayments, type OrderPayment, upFrontOf } from "./payments/payments";
import { FinalRefusal } from "./problems";
import { isResting } from "./states";

/** A partner's credit: what an order takes of it before the ledger shows it, and what is left. Numbers are minor units. */

/** A partner's account in one currency. It owes what is charged, less what is refunded and paid. */
export interface Account {
  partnerId: string;
  currency: string;
  charged: number;
  refunded: number;
  paid: number;
  /** For checkouts and dearer changes that are under way. */
  reserved: number;
  /** Null if the partner has no limit in any currency. With one in another currency only, it is zero. */
  limit: number | null;
}

export function owedOn({ charged, refunded, paid }: Account): number {
  return charged - refunded - paid;
}

/** Below zero if the limit was set under what was already used. */
export function creditLeft(account: Account): number | null {
  return account.limit === null ? null : account.limit - owedOn(account) - account.reserved;
}

function mayBeCharged({ seen }: Pick<OrderPayment, "seen">, isWanted: boolean): boolean {
  const status = seen.payment?.status ?? "new";
  return status === "held" || (status === "new" && isWanted);
}

/** What the order may yet put on the account. It counts from the request, so that no later step has to be refused. */
export function reservedBy(order: Order | undefined): number {
  if (!order || order.terms.card || order.terms.atHotel || order.watch) return 0;
  const { terms, state, progress } = order;
  const { command } = progress;
  const first = mayBeCharged(order, !progress.ending && !isResting(state)) ? upFrontOf(terms).amount : 0;
  const further = furtherPayments(order).filter((payment) => mayBeCharged(payment, !payment.ending));
  // A person's change has no top-up until its checks are done.
  const asked = command?.action === "modify" && !command.acting ? command.price : undefined;
  const rise = asked ? Math.max(0, asked.amount - terms.price.amount) : 0;
  return further.reduce((total, { amount }) => total + amount.amount, first + rise);
}

export function overCreditLimit(needed: Money, { limit, left }: { limit: number; left: number }): FinalRefusal {
  const { currency } = needed;
  const money = (amount: number): string => formatMoney({ amount, currency });
  const why =
    limit === 0
      ? `The partner's account has no credit in ${currency}.`
      : `This needs ${money(needed.amount)} on account, and ${money(Math.max(0, left))} of the ${money(limit)} credit limit is left.`;
  return new FinalRefusal("credit_limit_exceeded", `${why} Nothing was booked or changed.`);
}
