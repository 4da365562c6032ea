import {
  Ban,
  CalendarX,
  Check,
  CheckCheck,
  CreditCard,
  Handshake,
  type LucideIcon,
  PencilLine,
  RotateCw,
  ScanSearch,
  Undo2,
} from "lucide-react";
import { type ComponentType, type ReactNode, useState } from "react";
import { Choice } from "@/components/ui/form/fields";
import type { DeskAction } from "@/lib/features/casework/act";
import { formatMoney } from "@/lib/orders/money";
import type { Cause, Resolution } from "@/lib/orders/order";
import { CAUSE_LABELS, RESOLUTION_LABELS } from "@/lib/orders/wording";
import { ActionForm, type Session } from "./action-form";
import { useCardChoice } from "./card-choice";
import { ChangeForm } from "./change-form";
import { ConfirmForm } from "./confirm-form";
import { CancelExtraForm, CancelForm, RefundForm, RepairForm, VoidForm } from "./money-forms";

/** Each action's icon and the fields of its dialog. Check now asks for nothing, so it has no dialog. */
export const ACTION_FORMS = {
  check: { icon: ScanSearch },
  retry: { icon: RotateCw, Form: RetryForm },
  void: { icon: Ban, Form: VoidForm, destructive: true },
  confirm: { icon: Check, Form: ConfirmForm },
  collect: { icon: CreditCard, Form: CollectForm },
  modify: { icon: PencilLine, Form: ChangeForm },
  cancel: { icon: CalendarX, Form: CancelForm, destructive: true },
  refund: { icon: Undo2, Form: RefundForm },
  cancel_extra: { icon: CalendarX, Form: CancelExtraForm, destructive: true },
  accept: { icon: Handshake, Form: AcceptForm },
  resolve: { icon: CheckCheck, Form: ResolveForm },
  repair: { icon: Undo2, Form: RepairForm, destructive: true },
} satisfies Record<DeskAction, { icon: LucideIcon; Form?: ComponentType<{ session: Session }>; destructive?: true }>;

function RetryForm({ session }: { session: Session }): ReactNode {
  const newKey = session.seen.mayUseNewKey;
  return (
    <ActionForm session={session} input={{ action: "retry", newKey: newKey || undefined }}>
      {newKey && (
        <p className="text-soft">
          It is sent under a new key, since the provider replays a stored error for the old one. This step can take
          effect only once, whatever the key.
        </p>
      )}
    </ActionForm>
  );
}

function CollectForm({ session }: { session: Session }): ReactNode {
  const { fields, card } = useCardChoice(session);
  return (
    <ActionForm session={session} input={{ action: "collect", ...card }}>
      {fields}
    </ActionForm>
  );
}

function ResolveForm({ session }: { session: Session }): ReactNode {
  const [chosen, setChosen] = useState<{ cause: Cause; resolution: Resolution }>();
  const { resolvable } = session.seen;
  const open = resolvable.find(({ cause }) => cause === chosen?.cause);
  const writeOff = open && chosen?.resolution === "written_off" ? `Write off ${formatMoney(open.atRisk)}` : undefined;
  return (
    <ActionForm
      session={session}
      input={chosen ? { action: "resolve", ...chosen } : null}
      label={writeOff}
      override={open?.override ?? false}
      needsApproval={open?.needsApproval ?? false}
    >
      {resolvable.map(({ cause, resolutions, atRisk }) => (
        <fieldset key={cause} className="grid gap-1.5">
          <legend className="mb-1.5 font-medium">
            {CAUSE_LABELS[cause]} <span className="font-normal text-faint">· {formatMoney(atRisk)} at risk</span>
          </legend>
          {resolutions.map((resolution) => (
            <Choice
              key={resolution}
              type="radio"
              name="outcome"
              required
              onChange={() => setChosen({ cause, resolution })}
            >
              {RESOLUTION_LABELS[resolution]}
            </Choice>
          ))}
        </fieldset>
      ))}
    </ActionForm>
  );
}

function AcceptForm({ session }: { session: Session }): ReactNode {
  const cause = session.seen.acceptable;
  return <ActionForm session={session} input={cause ? { action: "accept", cause } : null} />;
}
