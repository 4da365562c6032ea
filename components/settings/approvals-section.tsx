import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { setThreshold } from "@/app/(desk)/settings/actions";
import { TextField } from "@/components/form/fields";
import { FormDialog } from "@/components/form/form-dialog";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import { useHydrated } from "@/components/ui/use-hydrated";
import { formatMoney, type Money, toDecimal } from "@/lib/model/money";

interface Edit {
  /** Absent for a new one. */
  threshold?: Money;
  remove?: boolean;
}

function EditDialog({ threshold, remove, last, onClose }: Edit & { last: boolean; onClose: () => void }): ReactNode {
  const currency = threshold?.currency;
  const title = currency ? `${remove ? "Remove" : "Change"} the ${currency} threshold` : "Add a threshold";
  const removal = last
    ? "It is the last one, so nothing will need approval."
    : `Every amount in ${currency} will then need approval.`;
  return (
    <FormDialog
      title={title}
      draft={title}
      action={setThreshold}
      input={{ ...(currency && { currency }), ...(remove && { amount: null }) }}
      submit={remove ? "Remove" : "Save"}
      onClose={onClose}
    >
      {({ bind }) =>
        remove ? (
          <p className="text-soft">{removal}</p>
        ) : (
          <>
            {!currency && (
              <TextField label="Currency" hint="Such as EUR." maxLength={3} required {...bind("currency")} />
            )}
            <TextField
              label="Amount"
              hint="Anything above it needs a second person. With 0, everything does."
              placeholder={threshold && toDecimal(threshold)}
              inputMode="decimal"
              required
              {...bind("amount")}
            />
          </>
        )
      }
    </FormDialog>
  );
}

export function ApprovalsSection({ thresholds }: { thresholds: Money[] }): ReactNode {
  const [edit, setEdit] = useState<Edit | null>(null);
  const disabled = !useHydrated();
  const on = thresholds.length > 0;
  return (
    <Panel
      title="Second person's approval"
      aside={<Badge tone={on ? TONES.good : TONES.neutral}>{on ? "On" : "Off"}</Badge>}
    >
      <div className="grid gap-3">
        <p className="text-soft">
          Above its currency's threshold, a manual confirmation, an override or a refund waits until someone else in
          operations or another admin approves it. An order's refunds are added together.{" "}
          {!on && "Once one currency has a threshold, any amount in a currency without one needs approval."}
        </p>
        {on && (
          <ul aria-label="Thresholds" className="divide-y rounded-lg border">
            {thresholds.map((threshold) => (
              <li key={threshold.currency} className="flex flex-wrap items-center gap-x-1 px-3 py-1.5">
                <span className="w-20 font-medium md:w-36">{threshold.currency}</span>
                <span className="flex-1 tabular-nums">above {formatMoney(threshold)}</span>
                <Button look="quiet" disabled={disabled} onClick={() => setEdit({ threshold })}>
                  Change<span className="sr-only"> {threshold.currency}</span>
                </Button>
                <Button look="quiet" disabled={disabled} onClick={() => setEdit({ threshold, remove: true })}>
                  Remove<span className="sr-only"> {threshold.currency}</span>
                </Button>
              </li>
            ))}
            <li className="flex gap-x-1 px-3 py-3 text-soft">
              <span className="w-20 md:w-36">Any other</span>
              any amount
            </li>
          </ul>
        )}
        <Button disabled={disabled} onClick={() => setEdit({})} className="justify-self-start">
          <Plus />
          Add a threshold
        </Button>
      </div>
      {edit && <EditDialog {...edit} last={thresholds.length === 1} onClose={() => setEdit(null)} />}
    </Panel>
  );
}
