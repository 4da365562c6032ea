import type { CSSProperties, ReactNode } from "react";
import { address, type Params } from "@/components/ui/address";
import { BarChart } from "@/components/ui/bar-chart";
import { formatCount, formatDay, formatSums, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import { Figure, Figures, Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import type { Report, Stake } from "@/lib/features/watch/report";
import { DAY_MS } from "@/lib/orders/durations";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { clockAt } from "@/lib/orders/zones";
import { formatMinute } from "./wording";

const STAKE_TONES: Record<Stake, CSSProperties> = { recover: TONES.caution, owed: TONES.bad, unclear: TONES.info };
const STAKES = Object.keys(STAKE_TONES) as Stake[];
const MOST_BARS = 45;
const LABELLED_BARS = 5;

const hasOrders = (covered: Report["covered"]): boolean => covered.some(({ list }) => list === "orders");

export function ReportFigures({ ordersChecked, ordersAtFault, money, covered }: Report): ReactNode {
  return (
    <Figures className="grid-cols-2 md:grid-cols-4 print:grid-cols-4">
      <Figure label="Orders checked" note={`${formatCount(ordersAtFault)} with a fault`}>
        {formatCount(ordersChecked)}
      </Figure>
      {STAKES.map((stake) => {
        const { label, count, atRisk } = money[stake];
        if (stake === "unclear" && count === 0 && !hasOrders(covered))
          return (
            <Figure key={stake} label={label} note="It needs all of the shop's orders">
              Not known
            </Figure>
          );
        const [main, ...others] = atRisk;
        const more = others.map((one) => `+\u00a0${formatMoney(one)}`).join(" ");
        const note = more ? `${more} · ${plural(count, "fault")} in all` : `in ${plural(count, "fault")}`;
        return (
          <Figure key={stake} label={label} note={count > 0 && note}>
            {main ? formatMoney(main) : "Nothing found"}
          </Figure>
        );
      })}
    </Figures>
  );
}

export function Kinds({ kinds, params }: Pick<Report, "kinds"> & { params: Params }): ReactNode {
  return (
    <Panel title="Faults by kind" flush className="break-inside-avoid">
      <ul className="divide-y">
        {STAKES.flatMap((stake) => kinds.filter((one) => one.stake === stake)).map(
          ({ kind, stake, label, count, atRisk }) => (
            <li key={kind} style={STAKE_TONES[stake]} className="toned">
              <Link
                href={`${address("/watch", { ...params, ...FIRST_PAGE, kind })}#findings`}
                aria-current={params.kind === kind || undefined}
                className="-outline-offset-2 flex min-h-8 items-center gap-2 px-4 py-1 tabular-nums hover:bg-sunken aria-[current]:bg-accent/8"
              >
                <span className="size-2 shrink-0 rounded-xs bg-(--tone)/70" />
                {label}
                <span className="text-faint">{formatCount(count)}</span>
                <span className="ml-auto text-right font-medium">{formatSums(atRisk)}</span>
              </Link>
            </li>
          ),
        )}
      </ul>
    </Panel>
  );
}

const dayOf = (at: number): string => formatDay(new Date(at).toISOString().slice(0, 10));

export function Days({ days, kinds, money, covered, zone }: Report & { zone: string }): ReactNode {
  // It goes on to the last day that was read, since days with no fault are news too.
  const ends = [...days.map(({ day }) => day), ...covered.map(({ until }) => clockAt(until, zone).slice(0, 10))];
  const [first, last] = [Date.parse(days[0]?.day ?? ""), Math.max(...ends.map(Date.parse))];
  const span = Math.max(7, (last - first) / DAY_MS + 1);
  const daysInBar = Math.ceil(span / MOST_BARS);
  const length = Math.ceil(span / daysInBar);
  const start = last - (length * daysInBar - 1) * DAY_MS;
  const bars = Array.from({ length }, (_, index) => ({
    at: start + index * daysInBar * DAY_MS,
    recover: 0,
    owed: 0,
    unclear: 0,
  }));
  for (const { day, kinds: counts } of days) {
    const bar = bars[Math.floor((Date.parse(day) - start) / (daysInBar * DAY_MS))];
    if (bar) for (const { kind, stake } of kinds) bar[stake] += counts[kind] ?? 0;
  }
  const every = Math.ceil(length / LABELLED_BARS);
  return (
    <Panel
      title={daysInBar === 1 ? "Faults by day" : `Faults by ${daysInBar} days`}
      aside={`When the order was placed, in ${zone}`}
      className="break-inside-avoid lg:[&_[role=img]]:h-48"
    >
      <BarChart
        noun="fault"
        series={STAKES.map((name) => ({ name, label: money[name].label, tone: STAKE_TONES[name] }))}
        bars={bars}
        labelOf={({ at }, index) =>
          index % every === 0 && index + every / 2 <= length && dayOf(at).replace(/ \d+$/, "")
        }
        whenOf={({ at }) => `${daysInBar === 1 ? "on" : "from"} ${dayOf(at)}`}
      />
    </Panel>
  );
}

function unreadOf({
  notRead,
  covered,
  unnumbered,
  suggestions,
  unlisted,
  waiting,
  ordersBeforeLists,
}: Report): string[] {
  const strays = [
    unnumbered.payments && plural(unnumbered.payments, "payment"),
    unnumbered.bookings && plural(unnumbered.bookings, "booking"),
  ].filter(Boolean);
  return [
    ...notRead,
    !hasOrders(covered) &&
      "No file is known to have all of the shop's orders, so a charge with no order, or of another amount than its order's, may be missed.",
    ordersBeforeLists > 0 &&
      `${plural(ordersBeforeLists, "order")} from before the times that were read ${ordersBeforeLists === 1 ? "was" : "were"} not checked.`,
    strays.length > 0 &&
      `${strays.join(" and ")} ${unnumbered.payments + unnumbered.bookings === 1 ? "bears" : "bear"} no order number, and could not be linked.`,
    waiting > 0 &&
      `${plural(waiting, "order")} ${waiting === 1 ? "is" : "are"} left to a later scan, since a payment, booking or refund may still show.`,
    suggestions > 0 && `${plural(suggestions, "suggested link")} must be decided on before both sides can be judged.`,
    unlisted > 0 &&
      `${plural(unlisted, "order")} that looked sound at first sight ${unlisted === 1 ? "is" : "are"} still being listed.`,
  ].filter((line) => typeof line === "string");
}

export function Reading({ report, zone }: { report: Report; zone: string }): ReactNode {
  const unread = unreadOf(report);
  return (
    <div className="grid break-inside-avoid gap-4 lg:grid-cols-[minmax(0,2fr)_minmax(0,3fr)] print:grid-cols-2">
      <Panel title="What was read" aside={`In ${zone}`}>
        <ul className="grid gap-1.5">
          {report.covered.map(({ provider, list, from, until }) => (
            <li key={`${provider} ${list} ${from}`} className="flex flex-wrap justify-between gap-x-4">
              {provider ? providerLabel(provider) : "The shop"}: {list}
              <span className="text-soft tabular-nums">
                {formatMinute(from, zone)} to {formatMinute(until, zone)}
              </span>
            </li>
          ))}
          {report.covered.length === 0 && <li className="text-soft">No list has been read to its end.</li>}
        </ul>
      </Panel>
      <Panel title="What was not read">
        <ul className="grid gap-1.5 text-soft">
          {unread.map((line) => (
            <li key={line} className="wrap-anywhere">
              {line}
            </li>
          ))}
          <li>
            Nothing is called missing outside the times that were read, or on an order that is still being placed.
          </li>
        </ul>
      </Panel>
    </div>
  );
}
