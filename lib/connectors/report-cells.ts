import { fromDecimal, type Money } from "../orders/money";

/** Cells of the reports that providers write. Text in place of a value says why the cell cannot be read. */

const AS_DOWNLOADED = "Use the file as it was downloaded";
const TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?(?:\.\d+)?(Z|[+-]\d\d:\d\d)?(?: [A-Z]{3,4})?)?$/;

/** A time with no offset is taken as UTC. */
export function reportTime(text: string, provider: string): number | string {
  const [, day = "", time = "00:00", seconds = ":00", offset = "Z"] = TIME.exec(text) ?? [];
  const at = Date.parse(`${day}T${time}${seconds}${offset}`);
  const exists = !Number.isNaN(at) && new Date(day).getUTCDate() === Number(day.slice(8));
  return exists ? at : `"${text}" is not a date as ${provider} writes it. ${AS_DOWNLOADED}`;
}

/** A comma is a decimal mark only where it cannot be one between thousands. */
export function reportAmount(text: string, currency: string, provider: string): Money | string {
  const decimal = text.replace(/^(-?\d+),(\d\d?)$/, "$1.$2");
  const money = /^[a-z]{3}$/i.test(currency) ? fromDecimal(decimal, currency.toUpperCase()) : null;
  // A currency with no decimals is never written with three, so such a point stands between thousands.
  const isGrouped =
    money && /^-?[1-9]\d{0,2}\.000$/.test(text) && Math.abs(money.amount) < 1000 && money.amount === Number(text);
  return money && !isGrouped
    ? money
    : `"${text} ${currency}" is not an amount as ${provider} writes it. ${AS_DOWNLOADED}`;
}

export function reportRate(text: string): string | null {
  return /^\d{1,12}(?:[.,]\d{1,30})?$/.test(text) ? text.replace(",", ".") : null;
}

/** A provider can give what the guest saw without its sign. */
export function signedAs(gross: Money, { amount, currency }: Money): Money {
  return { amount: gross.amount < 0 ? -Math.abs(amount) : Math.abs(amount), currency };
}
