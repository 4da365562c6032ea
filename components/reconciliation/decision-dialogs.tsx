import { type ReactNode, useState } from "react";
import { settleFindings, undoFindings } from "@/app/(desk)/reconciliation/actions";
import { Dialog } from "@/components/ui/dialog";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { ServerAction } from "@/components/ui/form/use-action";
import { formatCount, plural } from "@/components/ui/format";
import { useLookUp } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import type { Decision, Scope, Undoing, UndoScope } from "@/lib/features/reconciliation/settle";

/** Each dialog first asks what its decision would cover, and is refused if that has changed by the time it is sent. */

interface Props<State> {
  about: Decision["about"];
  state: State;
  text: string;
  onClose: () => void;
}

interface Decided<State> extends Pick<Props<State>, "about" | "state"> {
  key: string;
  count: number;
  reason: string;
}

interface Wording {
  title: string;
  count: number;
  effect: string;
  warnings: (string | false)[];
}

function DecisionDialog<State extends string>({
  about,
  state,
  text,
  onClose,
  action,
  verb = "",
  wording,
}: Props<State> & { action: ServerAction<Decided<State>, unknown>; verb?: string; wording: Wording }): ReactNode {
  // Sending refreshes every view, and the dialog must not change as it closes.
  const [{ title, count, effect, warnings }] = useState(wording);
  const notices = warnings.filter(Boolean).map((warning) => (
    <Notice key={String(warning)} tone="caution">
      {warning}
    </Notice>
  ));
  if (count === 0) {
    return (
      <Dialog title="Nothing can be done here" onClose={onClose}>
        <div className="grid gap-4">
          {notices.length > 0 ? (
            notices
          ) : (
            <p>It has changed since the page showed it, or is for operations to decide.</p>
          )}
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={title}
      draft={`${verb}${state} ${Object.values(about)}`}
      action={action}
      fields={["reason"]}
      input={{ about, state, count }}
      submit={title}
      onClose={onClose}
    >
      {(form) => (
        <>
          <p>{text}</p>
          <p className="text-soft">{effect} No money moves.</p>
          {notices}
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}

function Unanswered({ error, onClose }: { error: Error | null; onClose: () => void }): ReactNode {
  return (
    error && (
      <Dialog title="Nothing was done" onClose={onClose}>
        <p>The findings could not be read. Close this and try again.</p>
      </Dialog>
    )
  );
}

const EFFECTS = {
  accepted:
    "Records that the provider is right, or that the difference does not matter, and closes its case. Where the provider's own record shows the same, the order takes it on, and Undo does not reverse that.",
  disputed: "Adds it to the run's export of queries, and closes its case unless a booking is left to cancel.",
};

function settling(state: Decision["state"], { count, toCancel, overThreshold }: Scope): Wording {
  const all = count + toCancel + overThreshold;
  const which = all > count ? `${formatCount(count)} of ${plural(all, "finding")}` : plural(count, "finding");
  const stay = (number: number): string => `${plural(number, "finding stays", "findings stay")} open`;
  return {
    title: `${state === "accepted" ? "Accept" : "Query"} ${all === 1 ? "this finding" : which}`,
    count,
    effect: EFFECTS[state],
    warnings: [
      toCancel > 0 && `${stay(toCancel)}: a booking that nobody pays for must be cancelled on its order's page.`,
      overThreshold > 0 &&
        `${stay(overThreshold)}: over the approval threshold, it must be settled on the order's page.`,
    ],
  };
}

export function SettleDialog(props: Props<Decision["state"]>): ReactNode {
  const { about, state, onClose } = props;
  const { data, error } = useLookUp("decisionScope", { ...about, state });
  if (!data) return <Unanswered error={error} onClose={onClose} />;
  return <DecisionDialog {...props} action={settleFindings} wording={settling(state, data)} />;
}

const UNDONE = {
  accepted: "Opens the finding and its case again, and withdraws any write-off of the bill.",
  disputed: "Opens the finding and its case again, and takes it out of the export. The provider is not told.",
  linked:
    "The row has no order again, and the order no row. What was found by comparing the two is closed. Anything that the order has since taken on from the row stays.",
};

function undoing(state: Undoing["state"], { count, gone, adopted }: UndoScope): Wording {
  const noun = { accepted: "acceptance", disputed: "query", linked: "link" }[state];
  const some = (number: number): string => (count === 1 ? "it" : `${formatCount(number)} of these`);
  return {
    title: `Undo ${count === 1 ? `this ${noun}` : plural(count, noun, state === "disputed" ? "queries" : undefined)}`,
    count,
    effect: `${UNDONE[state]} History keeps both decisions.`,
    warnings: [
      adopted > 0 &&
        `Accepting ${some(adopted)} changed the order itself, and Undo does not reverse that. The order keeps the cost, dates, cancellation or refund that it took on, and the loss recorded for it. Money that has moved and events sent to the partner stay too.`,
      gone > 0 && `No comparison shows ${some(gone)} any longer, so no case opens again for that.`,
    ],
  };
}

export function UndoDialog(props: Props<Undoing["state"]>): ReactNode {
  const { about, state, onClose } = props;
  const { data, error } = useLookUp("undoScope", { ...about, state });
  if (!data) return <Unanswered error={error} onClose={onClose} />;
  return <DecisionDialog {...props} action={undoFindings} verb="undo " wording={undoing(state, data)} />;
}
