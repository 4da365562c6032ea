import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../orders/durations";
import { momentIn } from "../../../orders/zones";
import { BadValue } from "./questions";

/** A written time. With no zone or no time of day, it stands for any moment from `earliest` to `latest`. */
export interface Moment {
  /** In UTC if no zone is known, and the start of the day if there is no time. */
  at: number;
  earliest: number;
  latest: number;
  hasTime: boolean;
  hasZone: boolean;
}

/** How far clocks anywhere are from UTC. */
const MOST_AHEAD_MS = 14 * HOUR_MS;
const MOST_BEHIND_MS = 12 * HOUR_MS;

const IN_UTC = /^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3})?Z$/;
const UNIX = /^1\d{9}(\d{3})?$/;
const SERIAL_TIME = /^\d{5}[.,](\d+)$/;
const CLOCK =
  /[ t](\d{1,2})[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?))?(?: ?([ap])m)?(?: ?(z|utc|gmt)| ?[a-z]{2,3}t)?(?: ?([+-])(\d\d):?(\d\d)?)?$/i;

function exactly(at: number): Moment {
  return { at, earliest: at, latest: at, hasTime: true, hasZone: true };
}

/** The time since midnight, of a text that fits `IN_UTC`. `Date.parse` takes several times as long. */
function isoClockOf(text: string): number {
  const pairAt = (at: number): number => (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
  const fraction = text[19] === "." ? Number(text.slice(20, 23)) : 0;
  return pairAt(11) * HOUR_MS + pairAt(14) * MINUTE_MS + pairAt(17) * 1000 + fraction;
}

/** The time since midnight, and how far ahead of UTC the text says that it is. A name such as CST means several zones. */
function clockOf(text: string): { sinceMidnight?: number; offset?: number } {
  const fraction = SERIAL_TIME.exec(text)?.[1];
  if (fraction) return { sinceMidnight: Math.round(Number(`0.${fraction}`) * 86_400) * 1000 };
  const [, hours, minutes, seconds = "0", half, utc, sign, offsetHours, offsetMinutes = "0"] =
    CLOCK.exec(text.normalize("NFKC")) ?? [];
  if (!hours) return {};
  const second = Number(seconds.replace(",", "."));
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || second > 60) throw new BadValue("is not a time");
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const ahead = Number(offsetHours) * HOUR_MS + Number(offsetMinutes) * MINUTE_MS;
  return {
    sinceMidnight: hour * HOUR_MS + Number(minutes) * MINUTE_MS + Math.round(second * 1000),
    offset: sign ? Number(`${sign}1`) * ahead : utc ? 0 : undefined,
  };
}

/** `zone` is for times that name none. */
export function momentReader(dateOf: (text: string) => string, zone: string | undefined): (text: string) => Moment {
  // Asking for a zone's offset is slow, and it changes only on the hour.
  const offsets = new Map<number, number>();
  const offsetAt = (shown: number, name: string): number => {
    const hour = shown - (shown % HOUR_MS);
    if (!offsets.has(hour)) {
      const [day = "", time] = new Date(hour).toISOString().slice(0, 16).split("T");
      offsets.set(hour, hour - momentIn(name, day, time));
    }
    return offsets.get(hour) as number;
  };
  const starts = new Map<string, number>();
  const startOf = (day: string): number => {
    const start = starts.get(day) ?? starts.set(day, Date.parse(day)).get(day);
    return start as number;
  };
  return (text) => {
    if (UNIX.test(text)) return exactly(Number(text.padEnd(13, "0")));
    const day = dateOf(text);
    if (IN_UTC.test(text)) return exactly(startOf(day) + isoClockOf(text));
    const { sinceMidnight, offset } = clockOf(text);
    const hasTime = sinceMidnight !== undefined;
    const shown = startOf(day) + (sinceMidnight ?? 0);
    if (offset !== undefined) return exactly(shown - offset);
    const end = hasTime ? shown : shown + DAY_MS;
    if (!zone)
      return { at: shown, earliest: shown - MOST_AHEAD_MS, latest: end + MOST_BEHIND_MS, hasTime, hasZone: false };
    const at = shown - offsetAt(shown, zone);
    return { at, earliest: at, latest: end - offsetAt(end, zone), hasTime, hasZone: true };
  };
}
