import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { sending } from "@/components/ui/form/sending";
import type { Sender } from "@/components/ui/form/use-action";
import type { Form } from "@/components/ui/form/use-form";
import { Notice } from "@/components/ui/notice";
import type { DeskAction } from "@/lib/features/casework/act";
import type { OrderPage } from "@/lib/features/orders/order-view";
import { ACTION_LABELS } from "@/lib/orders/wording";
import type { ActionData, ActionInput } from "@/lib/server/desk";
import { ActionPurpose } from "./action-purpose";
import { Result, wasAccepted } from "./result";

/** One open dialog. */
export interface Session {
  action: Exclude<DeskAction, "check">;
  /** The order that the person is agreeing to act on. */
  seen: OrderPage;
  form: Form;
  sender: Sender<ActionInput<"act">, ActionData<"act">>;
  /** Says so if the order is no longer as it was seen. */
  changed: ReactNode;
  destructive: boolean;
  onClose: () => void;
}

/** What each action takes beside what every dialog sends. */
type Instruction<Input = ActionInput<"act">> = Input extends { reason: string }
  ? Omit<Input, "orderId" | "key" | "seenVersion" | "reason">
  : never;

interface ActionFormProps {
  session: Session;
  /** Null until the person has chosen. */
  input: Instruction | null;
  /** In place of the offer's own. */
  label?: string;
  effect?: string;
  override?: boolean;
  needsApproval?: boolean;
  /** False while something that the person must see first is missing. */
  ready?: boolean;
  children?: ReactNode;
}

function Cautions({ override, needsApproval }: { override: boolean; needsApproval: boolean }): ReactNode {
  return (
    (override || needsApproval) && (
      <Notice tone={override ? "caution" : "info"}>
        {override && "No provider has confirmed this, so it can count as an override, which auditors see. "}
        {needsApproval && "It is over the approval threshold: nothing happens until a second person agrees."}
      </Notice>
    )
  );
}

/** What every action's dialog has around its own fields: the effect, a reason, the result and one button. */
export function ActionForm({ session, input, ready = true, children, ...own }: ActionFormProps): ReactNode {
  const { action, seen, form, sender, changed, onClose } = session;
  const { pending, outcome } = sender;
  const offer = seen.offers[action];
  const label = offer.available ? (own.label ?? offer.label) : ACTION_LABELS[action];
  const needsApproval = own.needsApproval ?? seen.needApproval.includes(action);
  const off = pending || !offer.available || !ready;

  async function submit(): Promise<void> {
    if (off || !input) return;
    const { key, sentVersion } = form;
    const address = { orderId: seen.booking.id, key, seenVersion: sentVersion ?? seen.version };
    form.setSentVersion(address.seenVersion);
    const answer = await sender.send({ ...input, ...address, reason: form.values.reason ?? "" });
    // What failed has been tried, perhaps in part, so the form is spent. The page says how it went, and what is next.
    if (wasAccepted(answer) || (answer.ok && answer.data.code === "failed")) {
      form.clear();
      onClose();
    } else if (answer.ok) {
      // A refusal is that key's answer for good. With no answer the key stays, so that a resend cannot act twice.
      form.renewKey();
    } else if (answer.problem !== "failed") form.setSentVersion(sentVersion);
  }

  return (
    // The fields scroll by themselves, so that the result and the button are in sight on any screen.
    <form onSubmit={sending(submit)} className="flex max-h-[calc(92dvh-6.5rem)] flex-col gap-4">
      <div className="-m-1 grid gap-4 overflow-y-auto p-1">
        <ActionPurpose action={action} className="-mb-3" />
        <p className="text-soft">{offer.available ? (own.effect ?? offer.effect) : offer.why}</p>
        {children}
        <ReasonField rows={2} {...form.bind("reason")} />
      </div>
      {offer.available && <Cautions override={own.override ?? offer.override} needsApproval={needsApproval} />}
      {outcome && <Result outcome={outcome} />}
      {!pending && !outcome && form.sentVersion !== undefined && (
        <Notice tone="caution">
          This was sent before, and no answer came. Send it again to learn the result: it cannot happen twice.
        </Notice>
      )}
      {!pending && changed}
      <div className="flex flex-wrap items-center justify-end gap-3">
        {pending && (
          <p role="status" className="flex items-center gap-1.5 text-faint text-xs">
            <LoaderCircle className="size-3.5 animate-spin" />
            Checking with the providers. It goes on if you close this.
          </p>
        )}
        <Button
          type="submit"
          look={session.destructive ? "danger" : "primary"}
          aria-disabled={off}
          className="max-w-full max-md:w-full"
        >
          {needsApproval ? `Ask for approval: ${label}` : label}
        </Button>
      </div>
    </form>
  );
}
