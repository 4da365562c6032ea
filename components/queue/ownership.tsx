"use client";

import { AlarmClock, Hourglass, UserRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { snoozeCase, takeCase, wakeCase } from "@/app/(desk)/queue/actions";
import { useLive } from "@/components/live/use-live";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Time, useNow } from "@/components/ui/time";
import { PARTY_LABELS } from "@/lib/model/queue";
import type { OwnershipView } from "@/lib/runtime/desk/ownership";
import { ReasonForm } from "./reason-form";
import { useForm } from "./use-form";

const SPANS = { "30 minutes": 30, "2 hours": 120, "8 hours": 480, "1 day": 1440, "3 days": 4320 };
const KEPT = "Kept in the order's history, under your name.";

interface DialogProps {
  orderId: string;
  /** As it was when the dialog opened. */
  seen: OwnershipView;
  onClose(): void;
}

function TakeOverDialog({ orderId, seen, onClose }: DialogProps): ReactNode {
  return (
    <Dialog title={`Take over from ${seen.owner?.name}`} onClose={onClose}>
      <ReasonForm
        draft={`${orderId} take over`}
        label="Note"
        hint={KEPT}
        button="Take over"
        action={takeCase}
        values={(note) => ({ orderId, note, seenOwnerId: seen.owner?.id })}
        onDone={onClose}
      />
    </Dialog>
  );
}

function SnoozeDialog({ orderId, seen, onClose }: DialogProps): ReactNode {
  return (
    <Dialog title="Snooze this case" onClose={onClose}>
      <ReasonForm
        draft={`${orderId} snooze`}
        hint={KEPT}
        button="Snooze"
        action={snoozeCase}
        values={(reason, fields) => ({
          orderId,
          reason,
          minutes: Number(fields.get("minutes")),
          waitingFor: fields.get("waitingFor") || undefined,
          seenVersion: seen.version,
        })}
        onDone={onClose}
      >
        <p className="text-soft">
          Checks go on, and new evidence brings it back at once.{" "}
          {seen.latestWake && (
            <>
              It comes back <Time at={seen.latestWake} /> at the latest, an hour before its deadline.
            </>
          )}
        </p>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Snooze for">
            {(control) => (
              <select {...control} name="minutes" defaultValue={SPANS["2 hours"]}>
                {Object.entries(SPANS).map(([label, minutes]) => (
                  <option key={label} value={minutes}>
                    {label}
                  </option>
                ))}
              </select>
            )}
          </Field>
          <Field label="Waiting for">
            {(control) => (
              <select {...control} name="waitingFor" defaultValue={seen.waitingFor ?? ""}>
                <option value="">nobody</option>
                {Object.entries(PARTY_LABELS).map(([party, label]) => (
                  <option key={party} value={party}>
                    {label}
                  </option>
                ))}
              </select>
            )}
          </Field>
        </div>
      </ReasonForm>
    </Dialog>
  );
}

/** Who owns the order's open cases, with the controls to change that. Nothing for an order with no open case. */
export function Ownership({ orderId }: { orderId: string }): ReactNode {
  const view = useLive({ view: "ownership", params: { id: orderId }, data: null, at: 0 });
  const [open, setOpen] = useState<{ Form: typeof SnoozeDialog; seen: OwnershipView } | null>(null);
  const claim = useForm(takeCase);
  const wake = useForm(wakeCase);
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
            {!snoozedUntil && (latestWake ?? Infinity) > now && (
              <Button onClick={() => setOpen({ Form: SnoozeDialog, seen: view })}>Snooze</Button>
            )}
          </div>
        )}
      </div>
      {claim.problem || wake.problem}
      {open && <open.Form orderId={orderId} seen={open.seen} onClose={() => setOpen(null)} />}
    </section>
  );
}
