/** ISO 4217 minor units where they are not 2. `Intl` follows cash usage, which differs for a dozen currencies. */
const CURRENCIES_BY_EXPONENT: Readonly<Record<number, string>> = {
  0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
  3: "BHD IQD JOD KWD LYD OMR TND",
  4: "CLF UYW",
};

export const EXPONENTS: ReadonlyMap<string, number> = new Map(
  Object.entries(CURRENCIES_BY_EXPONENT).flatMap(([exponent, codes]) =>
    codes.split(" ").map((code) => [code, Number(exponent)] as const),
  ),
);

export interface Money {
  /** In minor units. */
  amount: number;
  currency: string;
}

export function exponentOf(currency: string): number {
  return EXPONENTS.get(currency) ?? 2;
}

export function sameMoney(left: Money, right: Money): boolean {
  return left.amount === right.amount && left.currency === right.currency;
}

/** Amounts in different currencies are never within each other. */
export function isWithin(cost: Money, limit: Money): boolean {
  return cost.currency === limit.currency && cost.amount <= limit.amount;
}

/** How far `cost` is over `limit`. In another currency, all of it is. */
export function excessOver(cost: Money, limit: Money): Money {
  return cost.currency === limit.currency ? { ...cost, amount: Math.max(0, cost.amount - limit.amount) } : cost;
}

/** `limit` stands if the two cannot be compared. */
export function lesserOf(money: Money, limit: Money): Money {
  return money.amount === 0 || isWithin(money, limit) ? money : limit;
}

/** Major units as exact decimal text: 18400 EUR is "184.00". */
export function toDecimal({ amount, currency }: Money): string {
  const exponent = exponentOf(currency);
  const digits = String(Math.abs(amount)).padStart(exponent + 1, "0");
  const text = exponent === 0 ? digits : `${digits.slice(0, -exponent)}.${digits.slice(-exponent)}`;
  return amount < 0 ? `-${text}` : text;
}

/** Reads decimal major units. Gives null rather than round. */
export function fromDecimal(decimal: string, currency: string): Money | null {
  const [, sign, whole, fraction = ""] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(decimal) ?? [];
  const exponent = exponentOf(currency);
  if (whole === undefined || /[1-9]/.test(fraction.slice(exponent))) return null;
  const amount = Number(whole + fraction.slice(0, exponent).padEnd(exponent, "0"));
  if (!Number.isSafeInteger(amount)) return null;
  return { amount: sign && amount ? -amount : amount, currency };
}

const formats = new Map<string, Intl.NumberFormat>();

export function formatMoney(money: Money): string {
  const { currency } = money;
  const format =
    formats.get(currency) ??
    new Intl.NumberFormat("en-GB", { style: "currency", currency, minimumFractionDigits: exponentOf(currency) });
  formats.set(currency, format);
  return format.format(toDecimal(money) as Intl.StringNumericLiteral);
}

/** For a watched order that nothing has priced. ISO 4217 keeps this code for no currency. */
export const NO_AMOUNT: Money = { amount: 0, currency: "XXX" };

export function ifPriced({ amount, currency }: Money): Money | null {
  return currency === NO_AMOUNT.currency ? null : { amount, currency };
}
