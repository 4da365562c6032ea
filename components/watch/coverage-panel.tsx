import { type ReactNode, useState } from "react";
import { uncoverOrders } from "@/app/(desk)/watch/actions";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Panel } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Setup } from "@/lib/features/watch/setup";
import { formatMinute } from "./wording";

const LABEL = "Mark the files as incomplete";

export function CoveragePanel({ ordersCovered, mayAct }: Setup): ReactNode {
  const hydrated = useHydrated();
  const [isOpen, setOpen] = useState(false);
  const times = ordersCovered.map(({ from, until }) => `${formatMinute(from, "UTC")} to ${formatMinute(until, "UTC")}`);
  return (
    <Panel title="Period that the shop's order files cover">
      <div className="flex flex-wrap items-center justify-between gap-x-8 gap-y-3">
        <p className="max-w-3xl flex-1 basis-72 text-soft">
          A payment or booking with no order is a fault if it was made from {times.join(", or from ")} UTC. That holds
          only if the files left no order out.
        </p>
        {mayAct && (
          <Button disabled={!hydrated} onClick={() => setOpen(true)}>
            {LABEL}
          </Button>
        )}
      </div>
      {isOpen && (
        <FormDialog
          title={LABEL}
          draft="uncover"
          action={uncoverOrders}
          fields={["reason"]}
          input={{}}
          submit={LABEL}
          onClose={() => setOpen(false)}
        >
          {(form) => (
            <>
              <p className="text-soft">
                Every case of a missing order closes. The imported orders stay. Import a complete file to cover its
                period again.
              </p>
              <ReasonField {...form.bind("reason")} />
            </>
          )}
        </FormDialog>
      )}
    </Panel>
  );
}
