import { type Account, creditLeft, owedOn } from "../../orders/credit";
import type { Money } from "../../orders/money";

/** An account as pages show it. */
export type Balance = Record<"owed" | "charged" | "refunded" | "paid" | "reserved", Money> &
  Record<"limit" | "left", Money | null>;

export function balanceOf(account: Account): Balance {
  const money = (amount: number): Money => ({ amount, currency: account.currency });
  const left = creditLeft(account);
  return {
    owed: money(owedOn(account)),
    charged: money(account.charged),
    refunded: money(account.refunded),
    paid: money(account.paid),
    reserved: money(account.reserved),
    limit: account.limit === null ? null : money(account.limit),
    left: left === null ? null : money(left),
  };
}
