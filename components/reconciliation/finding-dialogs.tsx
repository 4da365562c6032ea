import type { ReactNode } from "react";
import { linkFinding, settleFindings } from "@/app/(desk)/reconciliation/actions";
import { Choice, ReasonField } from "@/components/form/fields";
import { FormDialog } from "@/components/form/form-dialog";
import { useLookUp } from "@/components/live/use-live";
import { formatDay, plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import type { Figures } from "@/lib/model/findings";
import { formatMoney } from "@/lib/model/money";
import type { Decision, Item } from "@/lib/runtime/desk/reconciliation";

const EFFECTS = {
  accepted: "Records that the provider is right, or that the difference does not matter, and closes its case.",
  disputed: "Adds it to the run's export of disputes, and closes its case unless a booking is left to cancel.",
};

interface SettleProps extends Omit<Decision, "reason"> {
  count: number;
  text: string;
  onClose: () => void;
}

export function SettleDialog({ about, state, count, text, onClose }: SettleProps): ReactNode {
  const title = `${state === "accepted" ? "Accept" : "Dispute"} ${count === 1 ? "this finding" : plural(count, "finding")}`;
  return (
    <FormDialog
      title={title}
      draft={`${state} ${Object.values(about)}`}
      action={settleFindings}
      input={{ about, state }}
      submit={title}
      onClose={onClose}
    >
      {(form) => (
        <>
          <p>{text}</p>
          <p className="text-soft">{EFFECTS[state]} No money moves.</p>
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}

function figuresText(figures: Figures | null): string {
  if (!figures) return "";
  return formatMoney(figures) + (figures.checkIn ? `, arriving ${formatDay(figures.checkIn)}` : "");
}

export function LinkDialog({ item, onClose }: { item: Item; onClose: () => void }): ReactNode {
  const findingId = item.findingId ?? "";
  const suggestions = useLookUp("linkSuggestions", { findingId }).data;
  return (
    <FormDialog
      title="Link the row to an order"
      draft={`link ${findingId}`}
      action={linkFinding}
      input={{ findingId }}
      submit="Link the row"
      onClose={onClose}
    >
      {(form) => (
        <>
          <p className="text-soft">
            The row is for <span className="font-medium text-ink">{figuresText(item.detail.theirs)}</span>. These orders
            have no row in the statement, closest first. An amount and a date prove nothing, so check with the supplier.
          </p>
          {suggestions?.length === 0 && <Notice tone="neutral">Every order of the period already has a row.</Notice>}
          <fieldset aria-label="Order" className="grid max-h-56 gap-2 overflow-y-auto">
            {suggestions?.map(({ orderId, reference, ours }) => (
              <Choice
                key={orderId}
                type="radio"
                name="order"
                required
                value={orderId}
                checked={form.values.orderId === orderId}
                onChange={form.bind("orderId").onChange}
              >
                <span>
                  <span className="font-mono">{reference}</span> <span className="text-soft">{figuresText(ours)}</span>
                </span>
              </Choice>
            ))}
          </fieldset>
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}
