import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { CodeBlock } from "@/components/ui/code-block";
import { Identifier } from "@/components/ui/copy";
import { formatCount } from "@/components/ui/format";
import { Facts } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES, type ToneName } from "@/components/ui/tone";
import type { AttemptGroup, Difference } from "@/lib/features/keys/key-view";

const VERDICTS: Record<string, [ToneName, label: string, meaning: string]> = {
  first: ["info", "First", "Started the work."],
  replayed: ["neutral", "Replayed", "Same body. Got the stored answer, and nothing ran again."],
  waited: ["neutral", "Waited", "Same body, while the work was running. Nothing started again."],
  refused: ["caution", "Refused", "A different body. Got 409, and nothing ran."],
};

function Differences({ differences }: { differences: Difference[] }): ReactNode {
  const value = (text: string | null): ReactNode => text ?? <span className="font-sans text-faint">absent</span>;
  return (
    <table aria-label="Fields that differ" className="w-full table-fixed text-left text-xs">
      <thead className="text-faint">
        <tr className="*:pr-3 *:pb-1 *:font-medium">
          <th scope="col">Field</th>
          <th scope="col">First request</th>
          <th scope="col">This request</th>
        </tr>
      </thead>
      <tbody className="font-mono">
        {differences.map(({ field, first, refused }) => (
          <tr key={field} className="*:wrap-anywhere border-t align-top *:py-1.5 *:pr-3">
            <th scope="row" className="font-semibold">
              {field}
            </th>
            <td>{value(first)}</td>
            <td className="text-caution">{value(refused)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Attempt({ run }: { run: AttemptGroup }): ReactNode {
  const [tone, label, meaning] = VERDICTS[run.verdict] ?? ["neutral", run.verdict, ""];
  return (
    <li className="grid gap-2.5 border-t px-4 py-3 first:border-t-0">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <Badge tone={TONES[tone]}>{label}</Badge>
        {run.times > 1 && <strong className="font-semibold tabular-nums">{formatCount(run.times)} times</strong>}
        <span className="text-soft max-md:order-last max-md:basis-full">{meaning}</span>
        <span className="ml-auto text-faint text-xs">
          {run.times > 1 && (
            <>
              <Time at={run.firstAt} /> to{" "}
            </>
          )}
          <Time at={run.lastAt} />
        </span>
      </div>
      {run.differences.length > 0 && <Differences differences={run.differences} />}
      {!run.fingerprint && (
        <p className="text-soft">This key has had more refused bodies than are kept, so these were only counted.</p>
      )}
      {run.verdict === "refused" && run.fingerprint && (
        <Facts facts={{ Fingerprint: <Identifier value={run.fingerprint} what="refused fingerprint" /> }} />
      )}
      {run.request && (
        <details className="grid">
          <summary className="link w-fit text-xs">Show the refused body</summary>
          <div className="mt-2">
            <CodeBlock title="Refused request" text={run.request} />
          </div>
        </details>
      )}
    </li>
  );
}
