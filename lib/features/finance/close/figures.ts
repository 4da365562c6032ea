import type { JournalKind } from "../../../orders/accounts";
import type { Balance, MonthTotal } from "../ledger/totals";

/** One month's figures in one currency. Each carries the filter that lists its journals. */

export interface Rows {
  account?: string;
  kind?: JournalKind;
  supplier?: string;
  partner?: string;
}

export interface Step {
  /** `sales`, `received` and `bank` are sums so far. Each of the others comes off the sum before it. */
  name: "sales" | "refunds" | "charge" | "supplier_write_offs" | "held" | "received" | "paid" | "bank";
  amount: number;
  rows: Rows;
  /** For money that is `held`: all that the account holds at the month's end. */
  balance?: number;
}

export interface Margin {
  /** The supplier's name or the partner's id. Empty for journals that name none. */
  id: string;
  sales: number;
  cost: number;
  disputes: number;
  writeOffs: number;
  margin: number;
}

export interface Figures {
  currency: string;
  /** Less refunds. */
  sales: number;
  /** What reached the bank, before any payment to a supplier. */
  received: number;
  steps: Step[];
  bySupplier: Margin[];
  byPartner: Margin[];
}

/** In the order that money passes through them. */
const HOLDERS = ["guests", "partner:", "provider:", "in_transit"];

function sumOf(totals: MonthTotal[], holds: (total: MonthTotal) => boolean): number {
  return totals.reduce((sum, total) => (holds(total) ? sum + total.amount : sum), 0);
}

function movedIn(totals: MonthTotal[], wanted: string): number {
  return sumOf(totals, ({ account }) => account === wanted);
}

/** Every journal sums to zero, so these lead exactly from the sales to the bank. */
function stepsOf(totals: MonthTotal[], balances: Balance[]): Step[] {
  const refunds = sumOf(totals, ({ account, kind }) => account === "sales" && kind === "refund");
  const charges = ["fees", "disputes", "write_offs", "exchange"].map(
    (account): Step => ({ name: "charge", amount: movedIn(totals, account), rows: { account } }),
  );
  const ofSuppliers = sumOf(totals, ({ account, kind }) => kind === "write_off" && /^(cost$|supplier:)/.test(account));
  const held = HOLDERS.flatMap((start) => balances.filter(({ account }) => account.startsWith(start))).map(
    ({ account, amount: balance }): Step => ({
      name: "held",
      amount: movedIn(totals, account),
      balance,
      rows: { account },
    }),
  );
  const paid = totals
    .filter(({ account, kind, amount }) => kind === "bank" && account.startsWith("supplier:") && amount !== 0)
    .map(({ account, amount }): Step => ({ name: "paid", amount, rows: { account, kind: "bank" } }));
  const bank = movedIn(totals, "bank");
  const steps: Step[] = [
    { name: "sales", amount: refunds - movedIn(totals, "sales"), rows: { account: "sales", kind: "sale" } },
    { name: "refunds", amount: refunds, rows: { account: "sales", kind: "refund" } },
    ...charges,
    { name: "supplier_write_offs", amount: ofSuppliers, rows: { kind: "write_off" } },
    ...held,
    { name: "received", amount: paid.reduce((sum, { amount }) => sum + amount, bank), rows: { account: "bank" } },
  ];
  if (paid.length > 0) steps.push(...paid, { name: "bank", amount: bank, rows: { account: "bank" } });
  return steps.filter(
    ({ amount, rows: { account = "" } }) => amount !== 0 || /^(sales|bank|fees|in_transit|provider:.*)$/.test(account),
  );
}

function marginsBy(totals: MonthTotal[], key: "supplier" | "partnerId"): Margin[] {
  return [...new Set(totals.map((total) => total[key]))]
    .map((id) => {
      const own = totals.filter((total) => total[key] === id);
      const [sales, cost] = [0 - movedIn(own, "sales"), movedIn(own, "cost")];
      const [disputes, writeOffs] = [movedIn(own, "disputes"), movedIn(own, "write_offs")];
      return { id, sales, cost, disputes, writeOffs, margin: sales - cost - disputes - writeOffs };
    })
    .filter(({ sales, cost, disputes, writeOffs }) => sales || cost || disputes || writeOffs)
    .sort((left, right) => right.sales - left.sales);
}

/** The currency with the largest figure for sales comes first. */
export function figuresOf(all: MonthTotal[], balances: Balance[]): Figures[] {
  return [...new Set(all.map(({ currency }) => currency))]
    .map((currency) => {
      const totals = all.filter((total) => total.currency === currency);
      const steps = stepsOf(
        totals,
        balances.filter((balance) => balance.currency === currency),
      );
      return {
        currency,
        sales: 0 - movedIn(totals, "sales"),
        received: steps.find(({ name }) => name === "received")?.amount ?? 0,
        steps,
        bySupplier: marginsBy(totals, "supplier"),
        byPartner: marginsBy(totals, "partnerId"),
      };
    })
    .sort((left, right) => right.sales - left.sales);
}
