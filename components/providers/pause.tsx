import { Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { pauseSupplier } from "@/app/(desk)/queue/actions";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { SupplierState } from "@/lib/features/queue/pauses";
import { providerLabel } from "@/lib/orders/wording";

export function PauseButton({ name, pause }: SupplierState): ReactNode {
  // Holds what the person chose to do, which a colleague's change must not turn round.
  const [pausing, setPausing] = useState<boolean | null>(null);
  const supplier = providerLabel(name);
  const title = `${pausing ? "Pause" : "Resume"} ${supplier}`;
  return (
    <>
      <Button onClick={() => setPausing(!pause)}>
        {pause ? <Play /> : <Pause />}
        {pause ? "Resume" : "Pause"} {supplier}
      </Button>
      {pausing !== null && (
        <FormDialog
          title={title}
          draft={title}
          action={pauseSupplier}
          fields={["reason"]}
          input={{ supplier: name, paused: pausing }}
          submit={title}
          onClose={() => setPausing(null)}
        >
          {({ bind }) => (
            <>
              <p className="text-soft">
                {pausing
                  ? `New checkouts for ${supplier} are told to try again later, before any money is held. Orders that have begun go on.`
                  : `New checkouts for ${supplier} are accepted again.`}
              </p>
              <ReasonField {...bind("reason")} />
            </>
          )}
        </FormDialog>
      )}
    </>
  );
}

export function PauseNotice({ name, pause }: SupplierState): ReactNode {
  return (
    pause && (
      <Notice tone="caution">
        {providerLabel(name)} is paused, so new checkouts for it are being turned away. Paused by {pause.by},{" "}
        <Time at={pause.since} />.
      </Notice>
    )
  );
}
