"use client";

import { AlarmClock, Hourglass, UserRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { snoozeCase, takeCase, wakeCase } from "@/app/(desk)/queue/actions";
import { Button } from "@/components/ui/button";
import { ReasonField, TextArea } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { useSubmit } from "@/components/ui/form/use-submit";
import { useLive } from "@/components/ui/live/use-live";
import { Time, useNow } from "@/components/ui/time";
import type { OwnershipView } from "@/lib/features/queue/ownership";
import { PARTY_LABELS } from "@/lib/features/queue/shared";
import { useSnoozeFields } from "./snooze-fields";

interface DialogProps {
  orderId: string;
  /** As it was when the dialog opened. */
  seen: OwnershipView;
  live: OwnershipView;
  /** Makes `live` what has been seen. */
  onSeen(): void;
  onClose(): void;
}

function TakeOverDialog({ orderId, seen, live, onSeen, onClose }: DialogProps): ReactNode {
  const rival = !live.mine && live.owner?.id !== seen.owner?.id && live.owner;
  return (
    <FormDialog
      title={`Take over from ${seen.owner?.name}`}
      draft={`${orderId} take over`}
      action={takeCase}
      fields={["note"]}
      input={{ orderId, seenOwnerId: seen.owner?.id ?? null }}
      submit="Take over"
      changed={rival ? { text: `${rival.name} has taken this case since you opened this.`, onAccept: onSeen } : null}
      onClose={onClose}
    >
      {({ bind }) => <TextArea label="Note" hint="Kept in history, under your name." required {...bind("note")} />}
    </FormDialog>
  );
}

function SnoozeDialog({ orderId, seen, live, onSeen, onClose }: DialogProps): ReactNode {
  const [fields, choices] = useSnoozeFields(seen.waitingFor);
  return (
    <FormDialog
      title="Snooze this case"
      draft={`${orderId} snooze`}
      action={snoozeCase}
      fields={["reason"]}
      input={{ orderId, ...choices, seenVersion: seen.version }}
      submit="Snooze"
      changed={
        live.version === seen.version
          ? null
          : { text: `The order has changed since you opened this. ${live.verdict}`, onAccept: onSeen }
      }
      onClose={onClose}
    >
      {({ bind }) => (
        <>
          <p className="text-soft">
            Checks go on, and new evidence brings it back at once.{" "}
            {seen.latestWake && (
              <>
                It comes back <Time at={seen.latestWake} /> at the latest, an hour before its next deadline.
              </>
            )}
          </p>
          {fields}
          <ReasonField {...bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}

/** Who owns the order's open cases, with the controls to change that. Nothing for an order with no open case. */
export function Ownership({ orderId }: { orderId: string }): ReactNode {
  const view = useLive({ view: "ownership", params: { id: orderId }, data: null, at: 0 });
  const [open, setOpen] = useState<{ Form: typeof SnoozeDialog; seen: OwnershipView } | null>(null);
  const claim = useSubmit(takeCase);
  const wake = useSubmit(wakeCase);
  const now = useNow();
  if (!view) return null;
  const { owner, mine, waitingFor, snoozedUntil, latestWake } = view;
  return (
    <section aria-label="Owner" className="grid gap-2">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 text-soft *:flex *:items-center *:gap-1.5">
        <p>
          <UserRound className="size-3.5" />
          {owner ? `Owned by ${mine ? "you" : owner.name}` : "Nobody owns this yet"}
        </p>
        {waitingFor && (
          <p>
            <Hourglass className="size-3.5" />
            Waiting for {PARTY_LABELS[waitingFor]}
          </p>
        )}
        {snoozedUntil && (
          <p>
            <AlarmClock className="size-3.5" />
            Snoozed, back <Time at={snoozedUntil} />
          </p>
        )}
        {view.mayChange && (
          <div className="flex-wrap">
            {!owner && <Button onClick={() => claim.submit({ orderId, seenOwnerId: null })}>Claim</Button>}
            {owner && !mine && <Button onClick={() => setOpen({ Form: TakeOverDialog, seen: view })}>Take over</Button>}
            {(snoozedUntil || waitingFor) && (
              <Button onClick={() => wake.submit({ orderId })}>{snoozedUntil ? "Wake" : "Stop waiting"}</Button>
            )}
            {!snoozedUntil &&
              ((latestWake ?? Infinity) > now ? (
                <Button onClick={() => setOpen({ Form: SnoozeDialog, seen: view })}>Snooze</Button>
              ) : (
                <p className="text-faint text-xs">A deadline is less than an hour away, so this cannot be snoozed.</p>
              ))}
          </div>
        )}
      </div>
      {claim.problem || wake.problem}
      {open && (
        <open.Form
          orderId={orderId}
          seen={open.seen}
          live={view}
          onSeen={() => setOpen({ ...open, seen: view })}
          onClose={() => setOpen(null)}
        />
      )}
    </section>
  );
}
