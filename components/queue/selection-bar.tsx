import { X } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState, useTransition } from "react";
import { checkOrders, takeCases } from "@/app/(desk)/queue/actions";
import { batchPath } from "@/components/batches/wording";
import { Button } from "@/components/ui/button";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatCount, plural } from "@/components/ui/format";
import { Key } from "@/components/ui/key";
import { DEFAULT_BATCH_RATE } from "@/lib/features/batches/shared";
import type { CaseRow } from "@/lib/features/queue/rows";
import type { OrderResult } from "@/lib/features/queue/selection";
import { ClaimDialog, claimsOf, colleaguesRows, SnoozeDialog } from "./selection-dialogs";
import { type Report, SelectionReport } from "./selection-report";

interface SelectionBarProps {
  selected: CaseRow[];
  me: string;
  onClear(): void;
  /** With the orders for which it was done. */
  onDone(orderIds: string[]): void;
}

const DIALOGS = { Claimed: ClaimDialog, Snoozed: SnoozeDialog };

/** What can be done to the selected cases. Each action is on an order, and so on all of that order's cases. */
export function SelectionBar({ selected, me, onClear, onDone }: SelectionBarProps): ReactNode {
  const router = useRouter();
  const rows = [...new Map(selected.map((row) => [row.order.id, row])).values()];
  const [open, setOpen] = useState<Omit<Report, "results"> | null>(null);
  const [report, setReport] = useState<Report | null>(null);
  const [leaving, leave] = useTransition();
  const claim = useSubmit(takeCases, (results) => finish({ verb: "Claimed", rows }, results));
  const check = useSubmit(checkOrders, (batch) => leave(() => router.push(batchPath(batch))));
  const isBusy = claim.pending || check.pending || leaving;

  function finish(sent: Omit<Report, "results">, results?: OrderResult[]): void {
    setOpen(null);
    if (!results) return;
    setReport({ ...sent, results });
    onDone(results.flatMap(({ orderId, result }) => (result === "done" ? orderId : [])));
  }

  function forget(): void {
    setReport(null);
    claim.reset();
    check.reset();
  }

  function button(label: string, key: string, press: () => void): ReactNode {
    function onClick(): void {
      if (isBusy) return;
      forget();
      press();
    }
    return (
      <Button aria-keyshortcuts={key} aria-disabled={isBusy} onClick={onClick}>
        {label} <Key>{key}</Key>
      </Button>
    );
  }

  const Dialog = open && DIALOGS[open.verb];
  const account = (report && <SelectionReport {...report} />) || claim.problem || check.problem;
  const close = (
    <Button
      look="quiet"
      aria-label={rows.length > 0 ? "Clear the selection" : "Dismiss"}
      aria-keyshortcuts="Escape"
      onClick={() => {
        forget();
        onClear();
      }}
      className="px-2!"
    >
      <X />
    </Button>
  );
  return (
    <>
      {(rows.length > 0 || account) && (
        <section
          aria-label="Selected cases"
          className="card sticky bottom-16 z-20 mx-auto flex w-full max-w-xl flex-wrap items-start gap-2 border-edge p-2 shadow-float lg:bottom-4"
        >
          {account && <div className={`min-w-0 ${rows.length > 0 ? "w-full" : "flex-1"}`}>{account}</div>}
          {rows.length > 0 && (
            <>
              <p aria-live="polite" className="min-w-0 flex-1 self-center truncate pl-2 font-medium">
                {formatCount(selected.length)} selected
                {rows.length < selected.length && `, on ${plural(rows.length, "order")}`}
              </p>
              {button("Claim", "c", () =>
                colleaguesRows(rows, me).length > 0
                  ? setOpen({ verb: "Claimed", rows })
                  : claim.submit({ orders: claimsOf(rows) }),
              )}
              {button("Snooze", "s", () => setOpen({ verb: "Snoozed", rows }))}
              {button("Check", "r", () =>
                check.submit({ orderIds: rows.map(({ order }) => order.id), perSecond: DEFAULT_BATCH_RATE }),
              )}
            </>
          )}
          {close}
        </section>
      )}
      {open && Dialog && <Dialog rows={open.rows} me={me} onClose={(results) => finish(open, results)} />}
    </>
  );
}
