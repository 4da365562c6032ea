import { type ReactNode, useState } from "react";
import { allowRepairs } from "@/app/(desk)/watch/actions";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Setup } from "@/lib/features/watch/setup";

const ALLOWED =
  "Operations can refund an extra charge, cancel an extra booking or release a hold, one at a time, with a reason and the usual approval. The providers' API keys must be able to write. The shop's own system is not told.";
const BARRED = "Onceover only reads. It sends the providers nothing that changes a watched order.";

const labelFor = (mayRepair: boolean): string => (mayRepair ? "Allow repairs" : "Stop allowing repairs");

export function RepairsPanel({ mayRepair, mayAdminister, isWatching }: Setup): ReactNode {
  const hydrated = useHydrated();
  // What the dialog was opened to do, whatever another admin does meanwhile.
  const [wanted, setWanted] = useState<boolean | null>(null);
  const state = <Badge tone={mayRepair ? TONES.caution : TONES.neutral}>{mayRepair ? "Allowed" : "Not allowed"}</Badge>;
  return (
    <Panel title="Repairs" aside={state}>
      <div className="flex flex-wrap items-center justify-between gap-x-8 gap-y-3">
        <p className="max-w-3xl flex-1 basis-72 text-soft">
          {mayRepair
            ? ALLOWED
            : `${BARRED} An admin can allow staff to undo an extra charge, an extra booking or a hold.`}
        </p>
        {mayAdminister && isWatching && (
          <Button disabled={!hydrated} onClick={() => setWanted(!mayRepair)}>
            {labelFor(!mayRepair)}
          </Button>
        )}
      </div>
      {wanted !== null && (
        <FormDialog
          title={labelFor(wanted)}
          draft={`repairs ${wanted}`}
          action={allowRepairs}
          fields={["reason"]}
          input={{ mayRepair: wanted }}
          submit={labelFor(wanted)}
          onClose={() => setWanted(null)}
        >
          {(form) => (
            <>
              <p className="text-soft">
                {wanted ? ALLOWED : "No new repair can be started or approved. One that is under way is finished."}
              </p>
              <ReasonField {...form.bind("reason")} />
            </>
          )}
        </FormDialog>
      )}
    </Panel>
  );
}
