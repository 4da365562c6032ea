import { LoaderCircle } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";
import type { Sender } from "@/components/live/use-action";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { newId } from "@/lib/model/ids";
import { ACTION_LABELS } from "@/lib/model/wording";
import type { DeskAction } from "@/lib/runtime/desk/act";
import type { ActionData } from "@/lib/runtime/desk/facade";
import type { OrderPage } from "@/lib/runtime/desk/order";
import { Result, wasAccepted } from "./result";
import { useDraft } from "./use-draft";

interface ActionDialogProps {
  action: DeskAction;
  /** The order as it is now. */
  order: OrderPage;
  sender: Sender<ActionData<"act">>;
  onClose: () => void;
}

function Changed({ verdict, onAccept }: { verdict: string; onAccept: () => void }): ReactNode {
  return (
    <Notice tone="caution" role="status">
      The order has changed since you opened this. {verdict}{" "}
      <button type="button" onClick={onAccept} className="font-semibold underline">
        Go on from there
      </button>
    </Notice>
  );
}

export function ActionDialog({ action, order, sender, onClose }: ActionDialogProps): ReactNode {
  // Live refresh must not change what the person is agreeing to, so the dialog keeps the order that it opened on.
  const [seen, setSeen] = useState(order);
  const [key, setKey] = useState(() => newId("form"));
  const orderId = order.booking.id;
  const [reason, setReason] = useDraft(`${orderId} ${action} reason`);
  const [supplierReference, setSupplierReference] = useDraft(`${orderId} ${action} reference`);
  const offer = seen.offers[action];
  const { pending, outcome } = sender;

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (pending || !offer.available) return;
    const newKey = new FormData(event.currentTarget).has("newKey") || undefined;
    const answer = await sender.send({
      action,
      orderId,
      key,
      seenVersion: seen.version,
      reason,
      supplierReference,
      newKey,
    });
    if (wasAccepted(answer)) {
      setReason("");
      setSupplierReference("");
      onClose();
    } else if (answer.ok) {
      // A refusal is that key's answer for good. With no answer the key stays, so that a resend cannot act twice.
      setKey(newId("form"));
    }
  }

  function acceptChange(): void {
    setSeen(order);
    setKey(newId("form"));
    sender.reset();
  }

  return (
    <Dialog title={`${ACTION_LABELS[action]} order ${seen.booking.reference}`} onClose={onClose}>
      <form onSubmit={submit} className="grid gap-4">
        <p className="text-soft">{offer.available ? offer.effect : offer.why}</p>
        {offer.available && offer.override && (
          <Notice tone="caution">
            The outcome is not certain, so this can count as an override. The partner and auditors would see that.
          </Notice>
        )}
        {action === "confirm" && (
          <Field label="Supplier reference" hint="As the supplier or the hotel gave it to you.">
            {(control) => (
              <input
                {...control}
                required
                maxLength={100}
                autoComplete="off"
                spellCheck={false}
                value={supplierReference}
                onChange={(event) => setSupplierReference(event.target.value)}
              />
            )}
          </Field>
        )}
        <Field label="Reason" hint="Kept in the order's history, under your name.">
          {(control) => (
            <textarea
              {...control}
              required
              rows={3}
              maxLength={2000}
              value={reason}
              onChange={(event) => setReason(event.target.value)}
              className={`${control.className} py-1.5`}
            />
          )}
        </Field>
        {action === "retry" && seen.mayUseNewKey && (
          <label className="flex items-start gap-2">
            <input type="checkbox" name="newKey" className="mt-0.5 size-4 accent-accent" />
            Send under a new key. The provider replays a stored error for the old one, and this step can take effect
            only once.
          </label>
        )}
        {outcome && <Result outcome={outcome} />}
        {!pending && order.version !== seen.version && <Changed verdict={order.verdict} onAccept={acceptChange} />}
        <div className="flex flex-wrap items-center justify-end gap-3">
          {pending && (
            <p role="status" className="flex items-center gap-1.5 text-faint text-xs">
              <LoaderCircle className="size-3.5 animate-spin" />
              Checking with the providers. It goes on if you close this.
            </p>
          )}
          <Button
            type="submit"
            look={action === "void" ? "danger" : "primary"}
            aria-disabled={pending || !offer.available}
            className="max-md:w-full"
          >
            {offer.available ? offer.label : ACTION_LABELS[action]}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
