import { Ban, Check, LoaderCircle, RotateCw, ScanSearch } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { act } from "@/app/(desk)/orders/actions";
import { useAction } from "@/components/live/use-action";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import { newId } from "@/lib/model/ids";
import type { Offer } from "@/lib/model/offers";
import { ACTION_LABELS } from "@/lib/model/wording";
import type { DeskAction } from "@/lib/runtime/desk/act";
import type { OrderPage } from "@/lib/runtime/desk/order";
import { ActionDialog } from "./action-dialog";
import { Result } from "./result";

const ICONS: Record<DeskAction, typeof Check> = { check: ScanSearch, retry: RotateCw, void: Ban, confirm: Check };

interface ActionButtonProps {
  action: DeskAction;
  offer: Offer;
  /** The action that this page is waiting on, if any. */
  pending: DeskAction | null;
  onChoose: () => void;
}

/** An action that is off stays focusable, with the reason beside it. */
function ActionButton({ action, offer, pending, onChoose }: ActionButtonProps): ReactNode {
  const id = useId();
  const hydrated = useHydrated();
  const working = pending === action;
  const Icon = working ? LoaderCircle : ICONS[action];
  const off = !offer.available || pending !== null;
  return (
    <li className="grid content-start justify-items-start gap-1.5">
      <Button
        disabled={!hydrated}
        aria-disabled={off}
        aria-describedby={id}
        onClick={off ? undefined : onChoose}
        className="max-md:w-full"
      >
        <Icon className={working ? "animate-spin" : undefined} />
        {ACTION_LABELS[action]}
      </Button>
      <p id={id} className={`text-xs ${offer.available ? "text-soft max-md:sr-only" : "text-faint"}`}>
        {offer.available ? offer.effect : offer.why}
      </p>
    </li>
  );
}

export function Actions({ order }: { order: OrderPage }): ReactNode {
  const sender = useAction(act);
  const [open, setOpen] = useState<DeskAction | null>(null);
  const [chosen, setChosen] = useState<DeskAction | null>(null);
  const [checkKey, setCheckKey] = useState(() => newId("form"));
  const { running, offers } = order;

  async function choose(action: DeskAction): Promise<void> {
    setChosen(action);
    sender.reset();
    if (action !== "check") return setOpen(action);
    const { ok } = await sender.send({ action, orderId: order.booking.id, key: checkKey });
    if (ok) setCheckKey(newId("form"));
  }

  return (
    <section aria-label="Actions" className="card grid gap-3 p-4">
      <ul className="grid grid-cols-2 gap-3 md:grid-cols-4 md:gap-x-8">
        {(Object.keys(ICONS) as DeskAction[]).map((action) => (
          <ActionButton
            key={action}
            action={action}
            offer={offers[action]}
            pending={sender.pending ? chosen : null}
            onChoose={() => choose(action)}
          />
        ))}
      </ul>
      {running && !sender.pending && (
        <Notice tone="info">
          {running.by} chose {ACTION_LABELS[running.action]}, which is still running.
        </Notice>
      )}
      {!open && sender.outcome && <Result outcome={sender.outcome} />}
      {open && <ActionDialog action={open} order={order} sender={sender} onClose={() => setOpen(null)} />}
    </section>
  );
}
