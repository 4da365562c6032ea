import { DAY_MS, HOUR_MS } from "@/lib/orders/durations";
import { formatMoney, type Money } from "@/lib/orders/money";
import { wholeUnits } from "@/lib/orders/wording";
import { clockAt } from "@/lib/orders/zones";

const counts = new Intl.NumberFormat("en-GB");

export function formatCount(count: number): string {
  return counts.format(count);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

function formatSpan(ms: number): string {
  const seconds = Math.round(Math.abs(ms) / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  const days = wholeUnits(Math.abs(ms), DAY_MS);
  return days < 2 ? `${wholeUnits(Math.abs(ms), HOUR_MS)} h` : `${days} days`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : formatSpan(ms);
}

export function formatRelative(at: number, now: number): string {
  if (Math.abs(at - now) < 2000) return "now";
  return at > now ? `in ${formatSpan(at - now)}` : `${formatSpan(now - at)} ago`;
}

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** A hotel's calendar date. Not `Intl`, whose month names differ between Node and browsers. */
export function formatDay(date: string): string {
  const [year, month, day] = date.split("-").map(Number);
  return `${day} ${MONTHS[Number(month) - 1]} ${year}`;
}

/** Of `YYYY-MM`. */
export function formatMonth(month: string): string {
  return formatDay(`${month}-01`).slice(2);
}

export function formatMoment(at: number, zone = "UTC"): string {
  const [day = "", time] = clockAt(at, zone).split("T");
  return `${formatDay(day)}, ${time}`;
}

export function formatStay({ checkIn, checkOut }: { checkIn: string; checkOut: string }): string {
  return `${formatDay(checkIn)}, ${plural((Date.parse(checkOut) - Date.parse(checkIn)) / 86_400_000, "night")}`;
}

/** `supplierReference` as "Supplier reference". */
export function camelWords(name: string): string {
  return sentenceCase(name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));
}

export function sentenceCase(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
}

/** One sum for each currency, since currencies are never added together. */
export function formatSums(amounts: Money[]): string {
  const sums = new Map<string, number>();
  for (const { currency, amount } of amounts) sums.set(currency, (sums.get(currency) ?? 0) + amount);
  return [...sums].map(([currency, amount]) => formatMoney({ currency, amount })).join(" + ");
}
