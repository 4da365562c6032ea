import type { ReactNode } from "react";
import { dismissBankLine, matchBankLine, undoBankLine } from "@/app/(desk)/finance/bank/actions";
import { Choice, ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatDay } from "@/components/ui/format";
import { useLookUp } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import type { LineRow, MatchChoice } from "@/lib/features/finance/bank/views";
import { formatMoney } from "@/lib/orders/money";

export type LineStep = "match" | "dismiss" | "undo";

interface LineProps {
  line: LineRow;
  onClose: () => void;
}

function About({ line }: { line: LineRow }): ReactNode {
  return (
    <p className="wrap-anywhere">
      <span className="font-semibold">{formatMoney(line)}</span> on {formatDay(line.day)}
      <span className="block text-soft">
        {[line.description, line.reference, line.details].filter(Boolean).join(" · ")}
      </span>
    </p>
  );
}

function Difference({ line, choice }: { line: LineRow; choice: MatchChoice | undefined }): ReactNode {
  const amount = (choice?.outstanding?.amount ?? line.amount) - line.amount;
  if (amount === 0) return null;
  return (
    <Notice tone="caution">
      The line is {formatMoney({ ...line, amount: Math.abs(amount) })} {amount * line.amount > 0 ? "less" : "more"} than
      is due. Its own amount is posted, and the difference stays open. For a payout, it becomes a finding under Payouts.
    </Notice>
  );
}

function MatchDialog({ line, onClose }: LineProps): ReactNode {
  const { data: choices, error } = useLookUp("bankChoices", { lineId: line.id });
  return (
    <FormDialog
      title="Match this line"
      draft={`match ${line.id} ${line.turn}`}
      action={matchBankLine}
      fields={["to"]}
      input={{ lineId: line.id, turn: line.turn }}
      submit={`Match and post ${formatMoney(line)}`}
      onClose={onClose}
    >
      {(form) => (
        <>
          <About line={line} />
          {error && <Notice tone="bad">The choices could not be read. Close this and try again.</Notice>}
          <fieldset className="grid max-h-72 min-w-0 gap-2 overflow-y-auto">
            <legend className="mb-2 font-medium">What it pays</legend>
            {choices?.map(({ to, label, outstanding, named }) => (
              <Choice
                key={to}
                type="radio"
                name="to"
                required
                {...form.bind("to")}
                value={to}
                checked={form.values.to === to}
              >
                <span className="wrap-anywhere min-w-0 flex-1">
                  {label} {named && <span className="text-faint text-xs">Named by the line</span>}
                </span>
                {outstanding && <span className="tabular-nums">{formatMoney(outstanding)}</span>}
              </Choice>
            ))}
          </fieldset>
          <Difference line={line} choice={choices?.find(({ to }) => to === form.values.to)} />
        </>
      )}
    </FormDialog>
  );
}

export function LineDialog({ line, step, onClose }: LineProps & { step: LineStep }): ReactNode {
  if (step === "match") return <MatchDialog line={line} onClose={onClose} />;
  const [title, effect] =
    step === "dismiss"
      ? ["Mark as none of ours", "It is no payout, and no supplier's or partner's payment. Nothing is posted."]
      : line.match
        ? ["Undo the match", `What it posted is reversed. Only a person can match it to ${line.match.label} again.`]
        : ["Open the line again", "It can then be matched."];
  return (
    <FormDialog
      title={title}
      draft={`${step} ${line.id} ${line.turn}`}
      action={step === "dismiss" ? dismissBankLine : undoBankLine}
      fields={["reason"]}
      input={{ lineId: line.id, turn: line.turn }}
      submit={title}
      onClose={onClose}
    >
      {(form) => (
        <>
          <About line={line} />
          <p className="text-soft">{effect}</p>
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}
