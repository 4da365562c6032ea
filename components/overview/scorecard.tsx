import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { address } from "@/components/ui/address";
import { BarChart } from "@/components/ui/bar-chart";
import { formatCount, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/list/table";
import { Notice } from "@/components/ui/notice";
import { Facts, Figure, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import type { Score, Scorecard } from "@/lib/features/overview/scorecard";
import { PERIODS, type Period } from "@/lib/features/overview/shared";
import { providerLabel } from "@/lib/orders/wording";
import { DEFINITIONS, formatShare, formatStep, NOTHING } from "./scorecard-wording";
import { useBarTimes } from "./use-bar-times";

const STUCK_SERIES = [
  { name: "alone", label: "Settled by themselves", tone: TONES.good },
  { name: "helped", label: "After an action", tone: TONES.info },
  { name: "open", label: "Not yet settled", tone: TONES.caution },
] as const;

const DOUBLE_SERIES = [
  { name: "prevented", label: "Prevented", tone: TONES.good },
  { name: "found", label: "Found", tone: TONES.bad },
  { name: "foundWatched", label: "Found in another checkout", tone: TONES.neutral },
] as const;

function Totals(score: Score): ReactNode {
  const { placed, stuck, alone, helped, open, half, most, prevented, found, foundWatched, suspected } = score;
  const others = [
    foundWatched > 0 && `${formatCount(foundWatched)} more in another checkout`,
    suspected > 0 && `${formatCount(suspected)} more suspected`,
  ];
  return (
    <dl className="grid grid-cols-2 gap-px border-b bg-line max-lg:*:last:col-span-2 lg:grid-cols-5">
      <Figure label="Got stuck" note={`${formatCount(stuck)} of ${plural(placed, "order")}`}>
        {formatShare(stuck, placed)}
      </Figure>
      <Figure label="Settled by themselves" note={`${formatCount(alone)} of ${formatCount(stuck)} stuck`}>
        {formatShare(alone, stuck)}
      </Figure>
      <Figure
        label="Time to resolve"
        note={
          half === null
            ? "None has been resolved"
            : `Nine in ten ${formatStep(most)}, of ${formatCount(alone + helped)} settled.${open ? ` Leaves out ${formatCount(open)} not yet settled.` : ""}`
        }
      >
        {half === null ? NOTHING : `Half ${formatStep(half)}`}
      </Figure>
      <Figure label="Doubles prevented" note="Lost answers whose booking was found, and not sent again">
        {formatCount(prevented)}
      </Figure>
      <Figure label="Doubles found" note={others.filter(Boolean).join(", ") || "A second booking or payment"}>
        {formatCount(found)}
      </Figure>
    </dl>
  );
}

type Row = Score & { id: string; label: ReactNode };

/** A phone shows no headings, so there each cell says what it is. */
function column(heading: string, phone: number, value: (row: Row) => string): Column<Row> {
  const cell = (row: Row): ReactNode => (
    <span className="max-md:block max-md:whitespace-normal">
      <span className="text-faint text-xs md:hidden">{heading} </span>
      {value(row)}
    </span>
  );
  return { heading, phone, right: true, cell };
}

function share(part: number, whole: number): string {
  return whole === 0 && part === 0 ? NOTHING : `${formatShare(part, whole)} (${formatCount(part)})`;
}

const COLUMNS = [
  column("Orders", 2, ({ placed }) => formatCount(placed)),
  column("Got stuck", 3, ({ stuck, placed }) => share(stuck, placed)),
  column("By themselves", 4, ({ alone, stuck }) => share(alone, stuck)),
  column("Half resolved", 5, ({ half }) => formatStep(half)),
  column("Doubles prevented", 6, ({ prevented }) => formatCount(prevented)),
  column("Doubles found", 7, ({ found }) => formatCount(found)),
];

const WATCHED = column("In another checkout", 8, ({ foundWatched }) => formatCount(foundWatched));

function ScoreTable({ by, rows }: { by: string; rows: Row[] }): ReactNode {
  const first = { heading: by, phone: 1, cell: ({ label }: Row) => <span className="font-medium">{label}</span> };
  const columns = [first, ...COLUMNS, ...(rows.some(({ foundWatched }) => foundWatched > 0) ? [WATCHED] : [])];
  return <Table label={`Figures by ${by.toLowerCase()}`} columns={columns} rows={rows} />;
}

/** Its content is drawn only once it is open. */
function Fold({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)} className="group border-t">
      <summary className="-outline-offset-2 flex items-center gap-1.5 px-4 py-2.5 text-soft hover:text-ink">
        <ChevronRight className="size-3.5 group-open:rotate-90" />
        {title}
      </summary>
      {open && children}
    </details>
  );
}

function PeriodSwitch({ period, provider }: { period: Period; provider?: string }): ReactNode {
  return (
    <nav aria-label="Period" className="-my-1 flex rounded-lg border bg-sunken p-0.5">
      {Object.entries(PERIODS).map(([one, { label }]) => (
        <Link
          key={one}
          href={address("/", { period: one, provider })}
          scroll={false}
          aria-current={one === period || undefined}
          className="rounded-md px-2 py-[3px] font-medium hover:text-ink aria-[current]:bg-card aria-[current]:text-ink aria-[current]:ring aria-[current]:ring-line"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

export function ScorecardPanel({ period, ...scorecard }: Scorecard & { period: Period }): ReactNode {
  const { provider, total, bars, providers, behindSince } = scorecard;
  const { nameOf, ...times } = useBarTimes(period);
  const aside = (
    <div className="flex items-center gap-3">
      {provider && (
        <Link href={address("/", { period })} scroll={false} className="link">
          All providers
        </Link>
      )}
      <PeriodSwitch period={period} provider={provider ?? undefined} />
    </div>
  );
  const byProvider = providers.map(({ name, ...score }) => ({
    ...score,
    id: name,
    label: (
      <Link href={address("/", { period, provider: name })} scroll={false} className="link">
        {providerLabel(name)}
      </Link>
    ),
  }));
  return (
    <Panel title={`How orders went${provider ? ` at ${providerLabel(provider)}` : ""}`} aside={aside} flush>
      {behindSince !== null && (
        <div className="border-b p-3">
          <Notice tone="caution">
            A worker has still to count what was recorded <Time at={behindSince} /> and since, so these figures are
            incomplete.
          </Notice>
        </div>
      )}
      <Totals {...total} />
      <div className="grid grid-cols-1 gap-x-8 gap-y-4 p-4 *:min-w-0 *:content-between xl:grid-cols-2">
        <BarChart noun="stuck order" series={STUCK_SERIES} bars={bars} {...times} />
        <BarChart
          noun="double"
          series={DOUBLE_SERIES.filter(({ name }) => name !== "foundWatched" || total.foundWatched > 0)}
          bars={bars}
          {...times}
        />
      </div>
      {byProvider.length > 0 && (
        <div className="border-t">
          <ScoreTable by="Provider" rows={byProvider} />
        </div>
      )}
      <Fold title="These figures over time">
        <ScoreTable by="Start" rows={bars.map((bar) => ({ ...bar, id: `${bar.at}`, label: nameOf(bar) })).reverse()} />
      </Fold>
      <Fold title="How they are counted">
        <div className="max-w-3xl px-4 pb-4">
          <Facts facts={DEFINITIONS} stacked />
        </div>
      </Fold>
    </Panel>
  );
}
