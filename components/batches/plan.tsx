import { type ReactNode, useState } from "react";
import { runPlan } from "@/app/(desk)/queue/actions";
import { Button } from "@/components/ui/button";
import { Choice, ReasonField, Select } from "@/components/ui/form/fields";
import { sending } from "@/components/ui/form/sending";
import { useForm } from "@/components/ui/form/use-form";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatSums, plural } from "@/components/ui/format";
import { Panel } from "@/components/ui/page";
import { GROUP_WORDING, type Group, isPlanGroup } from "@/lib/features/batches/shared";
import type { BatchPage } from "@/lib/features/batches/views";
import { RATE_OPTIONS, rateOf } from "./wording";

type Part = BatchPage["groups"][number];

function GroupEffect({ group, orders, totals }: Part): ReactNode {
  const { label, effect } = GROUP_WORDING[group];
  return (
    <span>
      <span className="block font-medium">
        {group === "absent"
          ? `Accept that ${plural(orders, "order")} went unbooked`
          : `${label}: ${plural(orders, "order")}`}
        , {formatSums(totals)}
      </span>
      <span className="block text-soft">
        {effect}{" "}
        {group === "absent" &&
          "This is an override: a first attempt could still appear, and would then be a second booking to cancel."}
      </span>
    </span>
  );
}

/** Only for use in the browser. Absences are never accepted by default. */
export function Plan({ batch }: { batch: BatchPage }): ReactNode {
  const parts = batch.groups.filter(({ group }) => isPlanGroup(group));
  const [left, setLeft] = useState<Group[]>(["absent"]);
  const [rate, setRate] = useState(String(batch.perSecond));
  const draft = useForm(`${batch.id} plan`);
  const run = useSubmit(runPlan, undefined, draft);
  const chosen = parts.filter(({ group }) => !left.includes(group));
  const orders = chosen.reduce((sum, part) => sum + part.orders, 0);

  function submit(): void {
    const groups = chosen.map(({ group }) => group).filter(isPlanGroup);
    void run.submit({ id: batch.id, groups, perSecond: rateOf(rate), reason: draft.values.reason ?? "" });
  }

  return (
    <Panel title="Plan" aside="No order joins it now. One that has changed since its check is skipped.">
      <form onSubmit={sending(submit)} className="grid gap-4">
        {parts.map((part) => (
          <Choice
            key={part.group}
            checked={!left.includes(part.group)}
            onChange={({ target }) =>
              setLeft(target.checked ? left.filter((group) => group !== part.group) : [...left, part.group])
            }
          >
            <GroupEffect {...part} />
          </Choice>
        ))}
        <div className="grid gap-3 md:grid-cols-[1fr_10rem]">
          <ReasonField rows={2} {...draft.bind("reason")} />
          <Select label="Pace" options={RATE_OPTIONS} value={rate} onChange={setRate} />
        </div>
        {run.problem}
        <Button type="submit" look="primary" aria-disabled={run.pending} className="md:justify-self-end">
          Run plan
          {orders > 0 && ` on ${plural(orders, "order")}, ${formatSums(chosen.flatMap(({ totals }) => totals))}`}
        </Button>
      </form>
    </Panel>
  );
}
