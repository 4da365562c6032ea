import { CircleCheck, CircleHelp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { address, type Params } from "@/components/ui/address";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { Pager } from "@/components/ui/list/pager";
import { Tabs } from "@/components/ui/list/tabs";
import { Empty } from "@/components/ui/page";
import type { Decision } from "@/lib/features/reconciliation/settle";
import { ASIDES, KINDS, type Kind, type Summary } from "@/lib/features/reconciliation/shared";
import type { RunPage } from "@/lib/features/reconciliation/views";
import { SettleDialog, UndoDialog } from "./decision-dialogs";
import { FindingList } from "./finding-list";
import { outcomeLabel } from "./wording";

const DECISIONS = ["accepted", "disputed"] as const;
const WORDS = { open: "open", accepted: "accepted", disputed: "queried" };

function GroupFixes({ page: { run, open, decided }, kind }: { page: RunPage; kind: Kind }): ReactNode {
  const [chosen, setChosen] = useState<{ state: Decision["state"]; undo: boolean } | null>(null);
  const count = open[kind] ?? 0;
  const undoable = DECISIONS.filter((state) => (decided?.[state] ?? 0) > 1);
  const counts = [["open", count] as const, ...DECISIONS.map((state) => [state, decided?.[state] ?? 0] as const)];
  const Dialog = chosen?.undo ? UndoDialog : SettleDialog;
  return (
    <>
      {(count > 1 || undoable.length > 0) && (
        <div className="flex flex-wrap items-center gap-2 border-b bg-sunken px-4 py-2.5">
          <span className="mr-auto text-soft">
            {counts
              .flatMap(([state, number]) => (number > 0 ? `${formatCount(number)} ${WORDS[state]}` : []))
              .join(", ")}
          </span>
          {count > 1 && <Button onClick={() => setChosen({ state: "accepted", undo: false })}>Accept all</Button>}
          {count > 1 && <Button onClick={() => setChosen({ state: "disputed", undo: false })}>Query all</Button>}
          {undoable.map((state) => (
            <Button key={state} onClick={() => setChosen({ state, undo: true })}>
              Undo all {WORDS[state]}
            </Button>
          ))}
        </div>
      )}
      {chosen && (
        <Dialog
          state={chosen.state}
          about={{ runId: run.id, kind }}
          text={`This run's ${chosen.undo ? WORDS[chosen.state] : "open"} findings under "${outcomeLabel(kind, run.source)}".`}
          onClose={() => setChosen(null)}
        />
      )}
    </>
  );
}

function NoFindings({ run, show }: RunPage): ReactNode {
  const isWhole = !run.note && run.summary?.period;
  return (
    <Empty
      icon={isWhole ? CircleCheck : CircleHelp}
      title={isWhole ? "Nothing to look at" : "Nothing found in what was compared"}
    >
      {show ? "This run has nothing of this kind." : "Every row that was read agrees with its order."}
    </Empty>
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
  const { run, show, mayAct, mayCheckBills } = page;
  const mayFixAll = mayAct || (mayCheckBills && page.rows.some(({ isQuery }) => isQuery));
  const groups = [
    ...[...KINDS, "linked" as const].map((kind) => ({
      group: kind,
      label: outcomeLabel(kind, run.source),
      count: outcomes[kind] ?? 0,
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
        {mayFixAll && show && show !== "aside" && show !== "linked" && (
          <GroupFixes key={show} page={page} kind={show} />
        )}
        {page.rows.length > 0 ? <FindingList {...page} items={page.rows} on="run" /> : <NoFindings {...page} />}
        <Pager page={page} params={params} labels={["Earlier", "Later"]} />
      </div>
    </>
  );
}
