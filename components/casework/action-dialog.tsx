import { type ReactNode, useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { Changed } from "@/components/ui/form/changed";
import { useForm } from "@/components/ui/form/use-form";
import type { OrderPage } from "@/lib/features/orders/order-view";
import { ACTION_LABELS } from "@/lib/orders/wording";
import type { Session } from "./action-form";
import { ACTION_FORMS } from "./forms";

type ActionDialogProps = Pick<Session, "action" | "sender" | "onClose"> & { order: OrderPage };

const BEFORE_ORDER: Partial<Record<Session["action"], string>> = {
  cancel_extra: " of",
  collect: " for",
  repair: " a part of",
};

export function ActionDialog({ order, ...given }: ActionDialogProps): ReactNode {
  const { action, sender, onClose } = given;
  // Live refresh must not change what the person is agreeing to, so the dialog keeps the order that it opened on.
  const [seen, setSeen] = useState(order);
  const form = useForm(`${order.booking.id} ${action}`);
  const { Form: Fields, ...look } = ACTION_FORMS[action];

  // A refusal moves the order's version too. That is this form's own doing, and its message has said how things stand.
  const ownVersion = sender.outcome?.ok ? sender.outcome.data.version : undefined;
  if (order.version === ownVersion && seen.version !== ownVersion) setSeen(order);

  function acceptChange(): void {
    setSeen(order);
    sender.reset();
  }

  // The change may be this form's own doing, so a submission with no answer is settled before anything new is offered.
  const changed = order.version !== seen.version && form.sentVersion === undefined && (
    <Changed onAccept={acceptChange}>The order has changed since you opened this. {order.verdict}</Changed>
  );
  const name = ACTION_LABELS[action];
  return (
    <Dialog
      title={`${name}${BEFORE_ORDER[action] ?? ""} order ${seen.watched?.number ?? seen.booking.reference}`}
      onClose={onClose}
    >
      <Fields session={{ ...given, seen, form, changed, destructive: "destructive" in look }} />
    </Dialog>
  );
}
