import type { ReactNode } from "react";
import { snoozeCases, takeCases } from "@/app/(desk)/queue/actions";
import { ReasonField, TextArea } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { ServerAction } from "@/components/ui/form/use-action";
import { plural } from "@/components/ui/format";
import type { CaseRow } from "@/lib/features/queue/rows";
import type { OrderResult } from "@/lib/features/queue/selection";
import type { ActionInput } from "@/lib/server/desk";
import { useSnoozeFields } from "./snooze-fields";

export interface SelectionDialogProps {
  /** One for each order, as it was when the dialog opened. */
  rows: CaseRow[];
  me: string;
  /** With the results, if the form was sent. */
  onClose(results?: OrderResult[]): void;
}

/** Keeps an action's results for the dialog to close with. */
function closingWith<Input>(
  action: ServerAction<Input, OrderResult[]>,
  onClose: SelectionDialogProps["onClose"],
): { action: typeof action; onClose(): void } {
  let results: OrderResult[] | undefined;
  return {
    async action(input): ReturnType<typeof action> {
      const outcome = await action(input);
      if (outcome.ok) results = outcome.data;
      return outcome;
    },
    onClose: () => onClose(results),
  };
}

export function claimsOf(rows: CaseRow[]): ActionInput<"takeCases">["orders"] {
  return rows.map(({ order, ownerId }) => ({ orderId: order.id, seenOwnerId: ownerId }));
}

export function colleaguesRows(rows: CaseRow[], me: string): CaseRow[] {
  return rows.filter(({ ownerId }) => ownerId && ownerId !== me);
}

export function ClaimDialog({ rows, me, onClose }: SelectionDialogProps): ReactNode {
  const owned = colleaguesRows(rows, me);
  const title = `Claim ${plural(rows.length, "order")}`;
  return (
    <FormDialog
      title={title}
      draft="claim selected"
      {...closingWith(takeCases, onClose)}
      fields={["note"]}
      input={{ orders: claimsOf(rows) }}
      submit={title}
    >
      {({ bind }) => (
        <>
          <p className="text-soft">
            {plural(owned.length, "order belongs", "orders belong")} to{" "}
            {[...new Set(owned.map(({ owner }) => owner))].join(", ")}. Taking over needs a note. Without one, only the
            rest are claimed.
          </p>
          <TextArea label="Note" hint="Kept in each order's history, under your name." {...bind("note")} />
        </>
      )}
    </FormDialog>
  );
}

export function SnoozeDialog({ rows, onClose }: SelectionDialogProps): ReactNode {
  const [fields, choices] = useSnoozeFields();
  const title = `Snooze ${plural(rows.length, "order")}`;
  return (
    <FormDialog
      title={title}
      draft="snooze selected"
      {...closingWith(snoozeCases, onClose)}
      fields={["reason"]}
      input={{ ...choices, orders: rows.map(({ order, version }) => ({ orderId: order.id, seenVersion: version })) }}
      submit={title}
    >
      {({ bind }) => (
        <>
          <p className="text-soft">
            Checks go on. Each comes back with new evidence, and an hour before its next deadline at the latest.
          </p>
          {fields}
          <ReasonField {...bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}
