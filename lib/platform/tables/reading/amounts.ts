import { exponentOf, fromDecimal } from "../../../orders/money";
import { currencySchema } from "../../../orders/money-schema";
import { roundedAsShown, shown } from "../cells";
import type { Formatted } from "../table";
import type { DecimalMark } from "./answers";
import { BadValue, type Convention } from "./questions";

/** Symbols that mean one currency. `$`, `¥` and `kr` mean several, so they say nothing. */
const SYMBOLS: Readonly<Record<string, string | null>> = {
  "€": "EUR",
  EURO: "EUR",
  EUROS: "EUR",
  "£": "GBP",
  "₹": "INR",
  "₩": "KRW",
  "₺": "TRY",
  "฿": "THB",
  "₪": "ILS",
  ZŁ: "PLN",
  KČ: "CZK",
  US$: "USD",
  A$: "AUD",
  AU$: "AUD",
  CA$: "CAD",
  NZ$: "NZD",
  HK$: "HKD",
  S$: "SGD",
  R$: "BRL",
  MX$: "MXN",
  "JP¥": "JPY",
  "CN¥": "CNY",
  $: null,
  C$: null,
  "¥": null,
  KR: null,
  "KR.": null,
  "FR.": null,
};

const codes = new Map<string, string | null>(Object.entries(SYMBOLS));

/** Null for a symbol that several currencies share, and undefined for text that is no currency. */
export function currencyIn(text: string): string | null | undefined {
  const known = codes.get(text);
  if (known !== undefined || text.length > 5) return known;
  const code = text.normalize("NFKC").toUpperCase();
  if (!codes.has(code) && currencySchema.safeParse(code).success) codes.set(code, code);
  return codes.get(code);
}

export interface Written {
  negative: boolean;
  /** Digits with whatever marks they had, or a workbook's number. Neither has a sign. */
  digits: string | number;
  /** What a workbook's format rounds the number to. */
  rounded?: number;
  /** Null for a symbol that several currencies share. */
  currency?: string | null;
}

const PLAIN = /^-?\d+[.,]\d\d$/;
const WHOLE = /^-?\d{1,11}$/;
const SCIENTIFIC = /^(-?)(\d)[.,](\d{1,15})e([+-]\d\d?)$/i;
const PARTS = /^(\D*?)([.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-{0,2})?(\D*)$/;

/** Takes the sign and the currency from around the number. */
function takeApart(text: string): Written {
  const negative = text[0] === "-";
  if (PLAIN.test(text) || WHOLE.test(text)) return { negative, digits: negative ? text.slice(1) : text };
  const [, sign, unit, fraction = "", power] = SCIENTIFIC.exec(text) ?? [];
  // With fewer digits than reach the cents, a spreadsheet has rounded it.
  if (unit && fraction.length >= Number(power) + 2) return writtenIn(Number(`${sign}${unit}.${fraction}e${power}`));
  const usual = text.length > 60 ? "" : text.normalize("NFKC").replace(/[−–]/g, "-").replace(/’/g, "'");
  const [, before = "", digits, after = ""] = PARTS.exec(usual.replace(/^'/, "")) ?? [];
  const around = `${before} ${after}`;
  const signs = around.match(/-|\(.*\)|\bCR\b/gi) ?? [];
  const words = around
    .replace(/[-+()]|\b[CD]R\b/gi, " ")
    .split(" ")
    .filter(Boolean)
    .map(currencyIn);
  const named = new Set(words.filter(Boolean));
  if (
    !digits ||
    signs.length > 1 ||
    words.includes(undefined) ||
    named.size > 1 ||
    around.includes("(") !== around.includes(")")
  ) {
    throw new BadValue("is not an amount");
  }
  return { negative: signs.length > 0, digits, currency: [...named][0] ?? words[0] };
}

/** A format can show a currency, and can show a credit as such whatever the number's own sign. */
function takeApartShown(cell: Formatted): Written {
  const { value, format } = cell;
  const [digits, rounded] = [Math.abs(value), Math.abs(roundedAsShown(cell))];
  if (rounded === 0 || /^[#0,.]+$/.test(format)) return { negative: value < 0, digits, rounded };
  const text = shown(cell);
  const { negative, currency } = takeApart(text);
  return { negative: negative || (value < 0 && !/\bDR\b/i.test(text)), digits, rounded, currency };
}

export function writtenIn(cell: string | number | Formatted): Written {
  if (typeof cell === "string") return takeApart(cell);
  return typeof cell === "number" ? { negative: cell < 0, digits: Math.abs(cell) } : takeApartShown(cell);
}

/** Groups of three, or of two as in India. */
const NUMBERS: Readonly<Record<DecimalMark, RegExp>> = {
  point: /^(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  comma: /^(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?$/,
};

function decimalAs(mark: DecimalMark, digits: string): string | null {
  const [, whole, fraction] = NUMBERS[mark].exec(digits) ?? [];
  return whole === undefined ? null : `${whole.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}`;
}

/** The number with a point for its decimal mark and no other marks. */
export function decimalOf(digits: string, marks: Convention<DecimalMark>): string {
  const [point, comma] = [decimalAs("point", digits), decimalAs("comma", digits)];
  if (point && comma) return point === comma || marks.choose(`${point} or ${comma}`) === "point" ? point : comma;
  const decimal = point ?? comma;
  if (!decimal) throw new BadValue("is not an amount");
  marks.show(point ? "point" : "comma", digits);
  return decimal;
}

/** Of digits with one mark before the last two. */
function centsOf(digits: string): number {
  let cents = 0;
  for (let index = 0; index < digits.length; index++)
    if (index !== digits.length - 3) cents = cents * 10 + digits.charCodeAt(index) - 48;
  return cents;
}

/** Minor units. Only a workbook's own format ever rounds them. */
export function amountOf(written: Written, currency: string, marks: Convention<DecimalMark>): number {
  const { digits, negative, rounded } = written;
  let amount: number;
  if (typeof digits === "number") {
    // A spreadsheet's sums are binary, and off in the last places.
    amount = fromDecimal(digits.toFixed(8), currency)?.amount ?? exact((rounded ?? digits).toFixed(8), currency);
  } else if (exponentOf(currency) === 2 && digits.length < 16 && PLAIN.test(digits)) {
    marks.show(digits[digits.length - 3] === "." ? "point" : "comma", digits);
    amount = centsOf(digits);
  } else if (WHOLE.test(digits)) amount = Number(digits) * 10 ** exponentOf(currency);
  else amount = exact(decimalOf(digits, marks), currency);
  return negative ? 0 - amount : amount;
}

function exact(decimal: string, currency: string): number {
  const money = fromDecimal(decimal, currency);
  if (!money) throw new BadValue(`is too large, or has more decimals than ${currency} has`);
  return money.amount;
}
