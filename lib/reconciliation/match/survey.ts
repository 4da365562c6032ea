import { BASES, type Basis, type Period } from "../../model/findings";
import { raw, type Session, sql } from "./session";

const COLUMNS: Readonly<Record<Basis, string>> = { booked: "booked", checkIn: "check_in", checkOut: "check_out" };

type Span = [first: string | null, last: string | null, within: number];

export interface Survey {
  totals: { currency: string; rows: number; theirs: number }[];
  /** The reference that more of the rows have. */
  key: "their_id" | "reference";
  period: Period | null;
}

type Tally = Survey["totals"][number] & { ids: number; references: number } & Record<Basis, Span>;

function joined(spans: Span[]): Span {
  const days = spans.flatMap(([first, last]) => (first && last ? [first, last] : [])).sort();
  return [days[0] ?? null, days.at(-1) ?? null, spans.reduce((sum, [, , within]) => sum + within, 0)];
}

/**
 * A statement lists a month's bookings, arrivals or departures, and does not say which. Given a period, it is the date
 * that puts most rows inside it. Otherwise it is the date whose values lie closest together.
 */
function periodOf(spans: Record<Basis, Span>, rows: number, given: Partial<Period>): Period | null {
  const length = (by: Basis): number => Date.parse(spans[by][1] ?? "") - Date.parse(spans[by][0] ?? "");
  const fitting = BASES.filter((by) => spans[by][2] * 2 >= rows);
  if (!given.from || !given.to) fitting.sort((left, right) => length(left) - length(right));
  const by = given.by ?? fitting[0] ?? "booked";
  const [from, to] = [given.from ?? spans[by][0], given.to ?? spans[by][1]];
  return from && to ? { from, to, by } : null;
}

/** One pass over the rows, for their totals and the dates that they cover. */
export async function survey(session: Session, given: Partial<Period>): Promise<Survey> {
  const [booked, checkIn, checkOut] = BASES.map((by) => {
    const day = raw(`${COLUMNS[by]} COLLATE "C"`);
    const within =
      given.from || given.to ? sql`FILTER (WHERE ${day} BETWEEN ${given.from ?? "0"} AND ${given.to ?? "9"})` : sql``;
    return sql`json_build_array(min(${day}), max(${day}), count(${day}) ${within})`;
  });
  const tallies = await session.query<Tally>(sql`
    SELECT currency, count(*)::int AS rows, sum(amount)::float8 AS theirs, count(their_id)::int AS ids,
      count(reference)::int AS references, ${booked} AS booked, ${checkIn} AS "checkIn", ${checkOut} AS "checkOut"
    FROM lines GROUP BY currency ORDER BY currency`);
  const sum = (field: "rows" | "ids" | "references"): number => tallies.reduce((all, one) => all + one[field], 0);
  const spans = Object.fromEntries(BASES.map((by) => [by, joined(tallies.map((tally) => tally[by]))]));
  return {
    totals: tallies.map(({ currency, rows, theirs }) => ({ currency, rows, theirs })),
    key: sum("ids") >= sum("references") ? "their_id" : "reference",
    period: periodOf(spans as Record<Basis, Span>, sum("rows"), given),
  };
}
