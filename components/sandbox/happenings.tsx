import { type ReactNode, useState } from "react";
import { happenAtStripe } from "@/app/(desk)/sandbox/actions";
import { useAction } from "@/components/form/use-action";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { SandboxPage } from "@/lib/runtime/desk/sandbox";
import { Refused } from "./switches";

interface HappeningsProps {
  payment: SandboxPage["payments"][number];
  onClose: () => void;
}

export function Happenings({ payment, onClose }: HappeningsProps): ReactNode {
  const { id: paymentId, reference, orderId } = payment;
  const { send, pending, outcome } = useAction(happenAtStripe);
  // The list changes once something has happened, and a second click must not land on another button.
  const [happenings] = useState(payment.happenings);
  return (
    <Dialog title={`What happens to ${reference}?`} onClose={onClose}>
      <div className="grid gap-3">
        <p className="text-soft">It happens at Stripe. Onceover hears of it only through a signed event.</p>
        {happenings.map(({ id, label, description }) => (
          <div key={id} className="flex items-center gap-3">
            <Button
              className="w-40"
              aria-disabled={pending || !payment.happenings.some((still) => still.id === id)}
              onClick={() => pending || send({ paymentId, reference, happening: id })}
            >
              {label}
            </Button>
            <span className="text-faint text-xs">{description}</span>
          </div>
        ))}
        <Refused outcome={outcome} />
        {outcome?.ok && (
          <Notice tone="good" role="status">
            Done.{" "}
            {orderId && (
              <Link href={`/orders/${orderId}`} className="font-medium underline">
                See what the order made of it
              </Link>
            )}
          </Notice>
        )}
      </div>
    </Dialog>
  );
}
