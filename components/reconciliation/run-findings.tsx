import { CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Pager } from "@/components/list/pager";
import { Tabs } from "@/components/list/tabs";
import { address, type Params } from "@/components/ui/address";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { Empty } from "@/components/ui/page";
import { ASIDES, KINDS, type Kind, type Summary } from "@/lib/model/findings";
import type { Decision, RunPage } from "@/lib/runtime/desk/reconciliation";
import { SettleDialog } from "./finding-dialogs";
import { FindingList } from "./finding-list";
import { outcomeLabel } from "./wording";

function GroupFixes({ page: { run, open }, kind }: { page: RunPage; kind: Kind }): ReactNode {
  const [chosen, setChosen] = useState<{ state: Decision["state"]; count: number } | null>(null);
  const count = open[kind] ?? 0;
  const text = `Every open finding of this run under "${outcomeLabel(kind, run.source)}".`;
  return (
    <>
      {count > 1 && (
        <div className="flex flex-wrap items-center gap-2 border-b bg-sunken px-4 py-2.5">
          <span className="mr-auto text-soft">{formatCount(count)} of these are open.</span>
          <Button onClick={() => setChosen({ state: "accepted", count })}>Accept all</Button>
          <Button onClick={() => setChosen({ state: "disputed", count })}>Dispute all</Button>
        </div>
      )}
      {chosen && (
        <SettleDialog {...chosen} about={{ runId: run.id, kind }} text={text} onClose={() => setChosen(null)} />
      )}
    </>
  );
}

export function RunFindings({
  page,
  summary: { outcomes },
  params,
}: {
  page: RunPage;
  summary: Summary;
  params: Params;
}): ReactNode {
  const { run, show, open, mayAct } = page;
  const groups = [
    ...KINDS.map((kind) => ({
      group: kind,
      label: outcomeLabel(kind, run.source),
      count: Math.max(outcomes[kind] ?? 0, open[kind] ?? 0),
    })),
    { group: "aside", label: "Set aside", count: ASIDES.reduce((sum, aside) => sum + (outcomes[aside] ?? 0), 0) },
  ];
  const tabs = groups
    .filter(({ group, count }) => count > 0 || group === show)
    .map(({ group, ...tab }) => ({
      ...tab,
      href: address(`/reconciliation/${run.id}`, { show: group }),
      current: group === show,
    }));
  return (
    <>
      {show && <Tabs label="Kinds of finding" tabs={tabs} />}
      <div className="card overflow-hidden">
        {mayAct && show && show !== "aside" && <GroupFixes key={show} page={page} kind={show} />}
        {page.rows.length > 0 ? (
          <FindingList items={page.rows} on="run" mayAct={mayAct} />
        ) : (
          <Empty icon={CircleCheck} title="Nothing to look at">
            {show ? "This run found nothing of this kind." : "Every row that was read agrees with its order."}
          </Empty>
        )}
        <Pager page={page} params={params} labels={["Earlier", "Later"]} />
      </div>
    </>
  );
}
