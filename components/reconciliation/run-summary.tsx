import type { ReactNode } from "react";
import { formatCount } from "@/components/ui/format";
import { Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import type { Summary } from "@/lib/features/reconciliation/shared";
import { formatMoney } from "@/lib/orders/money";

const PARTS = [
  { part: "matched", label: "Matched", tone: TONES.good },
  { part: "differing", label: "Differing", tone: TONES.caution },
  { part: "elsewhere", label: "Made elsewhere", tone: TONES.info },
  { part: "setAside", label: "Rows set aside", tone: TONES.neutral },
] as const;

function MatchChart({ summary }: { summary: Summary }): ReactNode {
  return (
    <Panel title="Every row, accounted for" aside={`${formatCount(summary.rows)} in all`}>
      <div aria-hidden className="flex h-3 gap-0.5 overflow-hidden rounded-full bg-sunken">
        {PARTS.filter(({ part }) => summary[part] > 0).map(({ part, tone }) => (
          <span
            key={part}
            style={{ ...tone, flexGrow: summary[part] }}
            className="toned min-w-1.5 basis-0 bg-(--tone)"
          />
        ))}
      </div>
      <dl className="mt-3 grid grid-cols-2 gap-3 sm:grid-cols-4">
        {PARTS.map(({ part, label, tone }) => (
          <div key={part}>
            <dt className="flex items-center gap-1.5 text-faint text-xs">
              <span style={tone} className="toned size-2 rounded-full bg-(--tone)" />
              {label}
            </dt>
            <dd className="font-semibold text-lg tabular-nums">{formatCount(summary[part])}</dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}

function Totals({ summary: { totals, tolerance } }: { summary: Summary }): ReactNode {
  return (
    <Panel title="Totals" aside={Number(tolerance) > 0 && `Differences up to ${tolerance} count as matched`}>
      <table aria-label="Totals by currency" className="w-full text-right tabular-nums max-sm:text-xs">
        <thead className="text-faint text-xs">
          <tr className="*:pb-1.5 *:font-medium">
            <th className="text-left">Currency</th>
            <th className="max-sm:hidden">Rows</th>
            <th>Their total</th>
            <th>Our total</th>
            <th>In question</th>
          </tr>
        </thead>
        <tbody>
          {totals.map(({ currency, rows, theirs, ours, inQuestion }) => (
            <tr key={currency} className="border-t *:py-1.5">
              <th scope="row" className="text-left font-medium">
                {currency}
              </th>
              <td className="max-sm:hidden">{formatCount(rows)}</td>
              <td>{formatMoney({ amount: theirs, currency })}</td>
              <td>{ours === undefined ? "Not recorded" : formatMoney({ amount: ours, currency })}</td>
              <td className={inQuestion ? "font-medium" : "text-faint"}>
                {formatMoney({ amount: inQuestion, currency })}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

export function RunSummary({ summary }: { summary: Summary }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
      <MatchChart summary={summary} />
      <Totals summary={summary} />
    </div>
  );
}
