import { causeOfFault } from "../../orders/differences";
import type { Money } from "../../orders/money";
import { totalsOf } from "../../orders/watch/sums";
import { FAULT_KINDS, type FaultKind, type Span } from "../../orders/watch/watch";
import { CAUSE_LABELS } from "../../orders/wording";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import { type CoveredList, THE_SHOP } from "./coverage";
import type { Due } from "./due";
import type { OpenFault } from "./findings";
import { STRAY } from "./links";
import { countUnlisted } from "./match";
import { type FailingSchedule, failingSchedule, latestScan } from "./scan/scans";

/** What is wrong with the watched orders now, for the command and the page. */

/** Whose money a fault is about. `unclear` can be either's until somebody has looked. */
export type Stake = "recover" | "owed" | "unclear";

const STAKES: Record<FaultKind, Stake> = {
  charged_twice: "owed",
  paid_unbooked: "owed",
  cancelled_unrefunded: "owed",
  booked_twice: "recover",
  booked_unpaid: "recover",
  hold_lapsing: "recover",
  amount_differs: "unclear",
  no_order: "unclear",
};

const STAKE_LABELS: Record<Stake, string> = { recover: "To recover", owed: "Owed to guests", unclear: "To look into" };

export function kindWords(kind: FaultKind): { label: string; stake: Stake; stakeLabel: string } {
  return { label: CAUSE_LABELS[causeOfFault(kind)], stake: STAKES[kind], stakeLabel: STAKE_LABELS[STAKES[kind]] };
}

interface Sum {
  label: string;
  count: number;
  /** One for each currency. */
  atRisk: Money[];
}

export interface Report {
  /** Those with a number. */
  ordersChecked: number;
  /** The shop's orders that are older than every list and have no record. They are not among those checked. */
  ordersBeforeLists: number;
  /** Payments and bookings that bear no order number and belong to no order. Attempts and cancelled ones are left out. */
  unnumbered: { payments: number; bookings: number };
  faults: number;
  ordersAtFault: number;
  /** Only the kinds that have an open fault. */
  kinds: (Sum & { kind: FaultKind; stake: Stake })[];
  money: Record<Stake, Sum>;
  /** By when the order was made, oldest first. A day with no fault is left out. */
  days: { day: string; count: number; kinds: Partial<Record<FaultKind, number>> }[];
  /** Suggested links that nobody has decided on. */
  suggestions: number;
  /** What complete lists and files have shown. The shop's own orders have an empty provider. */
  covered: (Span & { provider: string; list: CoveredList })[];
  /** What the last scan that somebody started did not read or judge, and why. */
  notRead: string[];
  failing: FailingSchedule | null;
  /** Sound orders that are not in the lists of orders yet. */
  unlisted: number;
  /** Orders that lack something which a later list could show. */
  waiting: number;
}

function sumOf(label: string, faults: OpenFault[]): Sum {
  return { label, count: faults.length, atRisk: totalsOf(faults.map(({ atRisk }) => atRisk)) };
}

function byDay(faults: OpenFault[], zone: string): Report["days"] {
  const calendar = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short" });
  const days = new Map<string, Report["days"][number]>();
  for (const { madeAt, kind } of faults) {
    const day = calendar.format(madeAt);
    const sum = days.get(day) ?? { day, count: 0, kinds: {} };
    sum.count++;
    sum.kinds[kind] = (sum.kinds[kind] ?? 0) + 1;
    days.set(day, sum);
  }
  return [...days.values()].sort((left, right) => (left.day < right.day ? -1 : 1));
}

async function countsOf(
  db: Database,
): Promise<Pick<Report, "ordersChecked" | "ordersBeforeLists" | "unnumbered" | "suggestions">> {
  const [counts] = await rowsOf<Record<"orders" | "earlier" | "payments" | "bookings" | "suggestions", number>>(
    db,
    Prisma.sql`
    WITH counted AS (
      SELECT count(*)::int AS orders, count(*) FILTER (
        WHERE created_at < (SELECT min("from") FROM watch_coverage WHERE provider <> ${THE_SHOP})
          AND NOT EXISTS (SELECT FROM watched_records r WHERE r.key = o.key))::int AS earlier
      FROM watched_orders o WHERE NOT starts_with(key, ${STRAY}) AND (order_id IS NOT NULL OR due IS NOT NULL)
    )
    SELECT (SELECT orders FROM counted), (SELECT earlier FROM counted),
      (SELECT count(*)::int FROM watched_records WHERE suggested_key IS NOT NULL) AS suggestions,
      count(*) FILTER (WHERE kind = 'payment')::int AS payments, count(*) FILTER (WHERE kind = 'booking')::int AS bookings
    FROM watched_records WHERE number IS NULL AND payment_id IS NULL AND (key IS NULL OR starts_with(key, ${STRAY}))
      AND status IN ('held', 'captured', 'confirmed', 'pending')`,
  );
  const { orders = 0, earlier = 0, payments = 0, bookings = 0, suggestions = 0 } = counts ?? {};
  return {
    ordersChecked: orders - earlier,
    ordersBeforeLists: earlier,
    unnumbered: { payments, bookings },
    suggestions,
  };
}

/** `faults` are from `openFaults`. */
export async function reportOf(db: Database, faults: OpenFault[], zone: string): Promise<Report> {
  const [counts, spans, scan, failing, unlisted, waiting] = await Promise.all([
    countsOf(db),
    db.prisma.watchCoverage.findMany({ orderBy: { from: "asc" } }),
    latestScan(db.prisma, "asked"),
    failingSchedule(db.prisma),
    countUnlisted(db),
    db.prisma.watchedOrder.count({ where: { due: "waiting" satisfies Due } }),
  ]);
  const kinds = FAULT_KINDS.map((kind) => {
    const { label, stake } = kindWords(kind);
    const ofKind = faults.filter((fault) => fault.kind === kind);
    return { kind, stake, ...sumOf(label, ofKind) };
  });
  const ofStake = (stake: Stake): Sum =>
    sumOf(
      STAKE_LABELS[stake],
      faults.filter(({ kind }) => STAKES[kind] === stake),
    );
  const cutShort = scan?.status === "stopped" ? ["The last scan was stopped. Start it again to read the rest."] : [];
  return {
    ...counts,
    faults: faults.length,
    ordersAtFault: new Set(faults.map(({ orderId }) => orderId)).size,
    kinds: kinds.filter(({ count }) => count > 0),
    money: { recover: ofStake("recover"), owed: ofStake("owed"), unclear: ofStake("unclear") },
    days: byDay(faults, zone),
    covered: spans.map(({ provider, list, from, until }) => ({
      ...{ provider, list: list as CoveredList },
      ...{ from: from.getTime(), until: until.getTime() },
    })),
    notRead: [...cutShort, ...(scan?.gaps.map(({ text }) => text) ?? [])],
    failing,
    unlisted,
    waiting,
  };
}
