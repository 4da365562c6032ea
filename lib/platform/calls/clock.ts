import { DAY_MS } from "../../orders/durations";

/** Writes Unix milliseconds as `2027-01-31 18:05:00`, which spreadsheets read as a time in any locale. */
export type Clock = (at: number) => string;

const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, "0"));

function remembering<Value>(find: (day: number) => Value): (day: number) => Value {
  const known = new Map<number, Value>();
  return (day) => {
    if (!known.has(day)) known.set(day, find(day));
    return known.get(day) as Value;
  };
}

/** Throws for a zone that is not known. `Intl` is slow, so it is asked only for each day's offset, unless that changes. */
export function clockIn(zone: string): Clock {
  const { format } = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "medium" });
  const offsetAt = (at: number): number => Date.parse(`${format(at).replace(" ", "T")}Z`) - at;
  const steadyOffset = remembering((day) => {
    const offset = offsetAt(day * DAY_MS);
    return offset === offsetAt((day + 1) * DAY_MS) ? offset : null;
  });
  const dateOf = remembering((day) => `${new Date(day * DAY_MS).toISOString().slice(0, 10)} `);
  return (at) => {
    const offset = steadyOffset(Math.floor(at / DAY_MS));
    if (offset === null) return format(at);
    const day = Math.floor((at + offset) / DAY_MS);
    const second = Math.floor((at + offset - day * DAY_MS) / 1000);
    const minute = Math.floor(second / 60);
    return `${dateOf(day)}${TWO_DIGITS[Math.floor(minute / 60)]}:${TWO_DIGITS[minute % 60]}:${TWO_DIGITS[second % 60]}`;
  };
}
