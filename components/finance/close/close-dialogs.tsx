import { type ReactNode, useState } from "react";
import { closeMonth, declineClose } from "@/app/(desk)/finance/close/actions";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatMonth } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { MonthClose } from "@/lib/features/finance/close/views";

interface DialogProps {
  /** As it stood when the dialog was opened. */
  close: MonthClose;
  onClose(): void;
}

function closeLabel({ month, request, needsSecondPerson }: MonthClose): string {
  return `${request ? "Approve and close" : needsSecondPerson ? "Ask to close" : "Close"} ${formatMonth(month)}`;
}

function declineLabel({ request }: MonthClose): string {
  return request?.isOwn ? "Withdraw the request" : "Decline the request";
}

function CloseDialog({ close, onClose }: DialogProps): ReactNode {
  const { month, digest: seen, request, needsSecondPerson, checks } = close;
  const asking = needsSecondPerson && !request;
  const unchecked = checks.flatMap((check) => check.unchecked).join(" ");
  return (
    <FormDialog
      title={closeLabel(close)}
      draft={`close ${month} ${seen}`}
      action={closeMonth}
      fields={[]}
      input={{ month, seen, asking }}
      submit={asking ? "Ask for approval" : `Lock ${formatMonth(month)} for good`}
      onClose={onClose}
    >
      {() => (
        <>
          <p>
            Closing records the balances on this page, and locks {formatMonth(month)} and every month before it. Late
            news then posts to the open month. A month cannot be opened again.
          </p>
          {asking && <p className="text-soft">Approvals are on, so it closes once a second person agrees.</p>}
          {unchecked && <Notice tone="caution">{unchecked}</Notice>}
        </>
      )}
    </FormDialog>
  );
}

function DeclineDialog({ close, onClose }: DialogProps): ReactNode {
  const label = declineLabel(close);
  return (
    <FormDialog
      title={label}
      draft={`decline close ${close.month}`}
      action={declineClose}
      fields={["reason"]}
      input={{ month: close.month }}
      submit={label}
      onClose={onClose}
    >
      {({ bind }) => <ReasonField {...bind("reason")} />}
    </FormDialog>
  );
}

export function CloseButtons({ close }: { close: MonthClose }): ReactNode {
  const hydrated = useHydrated();
  const [open, setOpen] = useState<{ Dialog: typeof CloseDialog; close: MonthClose } | null>(null);
  const { mayClose, request, verdict } = close;
  return (
    <>
      {mayClose && request && (
        <Button disabled={!hydrated} onClick={() => setOpen({ Dialog: DeclineDialog, close })}>
          {declineLabel(close)}
        </Button>
      )}
      {mayClose && !request?.isOwn && verdict !== "empty" && (
        <Button look="primary" disabled={!hydrated} onClick={() => setOpen({ Dialog: CloseDialog, close })}>
          {closeLabel(close)}
        </Button>
      )}
      {open && <open.Dialog close={open.close} onClose={() => setOpen(null)} />}
    </>
  );
}
