import { type ReactNode, useId, useState } from "react";
import { act } from "@/app/(desk)/orders/actions";
import { useAction } from "@/components/ui/form/use-action";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { DeskAction } from "@/lib/features/casework/act";
import type { OrderPage } from "@/lib/features/orders/order-view";
import type { Recommendation } from "@/lib/features/orders/recommendation";
import type { Offer } from "@/lib/orders/actions/definition";
import { newId } from "@/lib/orders/ids";
import { isResting } from "@/lib/orders/states";
import { ACTION_LABELS } from "@/lib/orders/wording";
import { ActionButton } from "./action-button";
import { ActionDialog } from "./action-dialog";
import { ActionPurpose } from "./action-purpose";
import { Escalate } from "./escalate";
import { Result } from "./result";

/** While a checkout is open these are what a person looks for, so they keep their places even when they are off. */
const REPAIRS: DeskAction[] = ["retry", "void", "confirm"];

const ROW = "grid grid-cols-2 gap-3 md:grid-cols-4 md:gap-x-6 xl:grid-cols-5";

function explain(offer: Offer): string {
  return offer.available ? offer.effect : offer.why;
}

interface RecommendedProps {
  /** Of the text that says what the button does. */
  id: string;
  order: OrderPage;
  recommendation: Recommendation;
  button: ReactNode;
  /** For the other side of the choice. */
  otherButton: ReactNode;
}

function Recommended({ id, order: { may, offers }, recommendation, button, otherButton }: RecommendedProps): ReactNode {
  const { action, title, why, until } = recommendation;
  // Resolve's effect is the same whatever is decided, and Undo's depends on the record that is chosen.
  const effect =
    button && action && action !== "resolve" && action !== "repair" && explain(offers[action as DeskAction]);
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-8 gap-y-3 rounded-lg bg-accent/8 px-4 py-3">
      <div className="grid max-w-3xl flex-1 basis-72 gap-0.5">
        <h2 className="font-semibold text-base">
          Recommended{title !== "Wait" && !button && !may.act ? " for operations" : ""}: {title}
        </h2>
        {action && action !== "resolve" && <ActionPurpose action={action} className="text-xs" />}
        <p id={effect ? undefined : id} className="wrap-anywhere">
          {why}
        </p>
        {until && (
          <p className="text-soft">
            There will be more to go on <Time at={until} />.
          </p>
        )}
        {effect && (
          <p id={id} className="text-soft">
            {effect}
          </p>
        )}
      </div>
      {button && (
        <div className="flex flex-wrap gap-2 max-md:basis-full">
          {otherButton}
          {button}
        </div>
      )}
    </div>
  );
}

export function Actions({ order }: { order: OrderPage }): ReactNode {
  const id = useId();
  const sender = useAction(act);
  const [open, setOpen] = useState<Exclude<DeskAction, "check"> | null>(null);
  const [chosen, setChosen] = useState<DeskAction | null>(null);
  const [checkKey, setCheckKey] = useState(() => newId("form"));
  const { running, offers, booking, may } = order;
  // While a request waits, deciding it is the next step.
  const recommendations = order.approvals.every(({ isOver }) => isOver) ? order.recommendations : [];

  async function choose(action: DeskAction): Promise<void> {
    setChosen(action);
    sender.reset();
    if (action !== "check") return setOpen(action);
    const { ok } = await sender.send({ action, orderId: booking.id, key: checkKey });
    if (ok) setCheckKey(newId("form"));
  }

  const button = (action: DeskAction, recommendedFor?: string, isBest = Boolean(recommendedFor)): ReactNode => (
    <ActionButton
      action={action}
      look={isBest ? "primary" : "plain"}
      off={!offers[action].available || sender.pending}
      working={sender.pending && chosen === action}
      aria-describedby={id + (recommendedFor ?? action)}
      onClick={() => choose(action)}
      className="max-md:w-full"
    />
  );
  const item = (action: DeskAction): ReactNode => (
    <li key={action} className="grid content-start justify-items-start gap-1.5">
      {button(action)}
      <ActionPurpose action={action} className="-mb-1 text-xs" />
      <p id={id + action} className={`text-xs ${offers[action].available ? "text-soft max-md:sr-only" : "text-faint"}`}>
        {explain(offers[action])}
      </p>
    </li>
  );

  const all = order.actions;
  const bestFor = (one: Recommendation): DeskAction | undefined =>
    all.find((action) => action === one.action && offers[action].available);
  const isLookedFor = (action: DeskAction): boolean =>
    action === "repair" ? may.act && order.repairs.length > 0 : !isResting(booking.state) && REPAIRS.includes(action);
  const shown = all.filter((action) => offers[action].available || isLookedFor(action));
  const folded = may.act && !order.watched ? all.filter((action) => !shown.includes(action)) : [];
  const otherFor = (one: Recommendation): DeskAction | undefined => bestFor(one) && bestFor({ ...one, action: one.or });
  const recommended = recommendations.flatMap((one) => [bestFor(one), otherFor(one)]);
  const others = shown.filter((action) => !recommended.includes(action));
  // The request itself is on the page by then, and says more.
  const said = sender.outcome?.ok && sender.outcome.data.code === "awaiting_approval" && !sender.outcome.data.replayed;
  if (shown.length === 0 && recommendations.length === 0) return null;
  return (
    <section aria-label="Actions" className="card grid gap-4 p-4">
      {recommendations.map((one) => {
        const [best, other, { cause }] = [bestFor(one), otherFor(one), one];
        return (
          <Recommended
            key={cause}
            id={id + cause}
            order={order}
            recommendation={one}
            button={best && button(best, cause)}
            otherButton={other && button(other, cause, false)}
          />
        );
      })}
      {running && !sender.pending && (
        <Notice tone="info">
          {running.by} chose {ACTION_LABELS[running.action]}, which is still running.
        </Notice>
      )}
      {!open && !said && sender.outcome && <Result outcome={sender.outcome} plain={chosen === "check"} />}
      <ul className={`${ROW} empty:hidden`}>
        {others.map(item)}
        {may.note && (!may.act || order.cases.length > 0) && (
          <li className="grid content-start gap-1.5 max-md:[&>div>button]:w-full">
            <Escalate orderId={booking.id} cause="escalated" />
            <p className="text-soft text-xs max-md:sr-only">Raises a case with a ticket number, urgently if need be.</p>
          </li>
        )}
      </ul>
      {folded.length > 0 && (
        <details className="-mt-1">
          <summary className="link w-fit text-xs">Why the other actions are off</summary>
          <ul className={`${ROW} mt-3`}>{folded.map(item)}</ul>
        </details>
      )}
      {open && <ActionDialog action={open} order={order} sender={sender} onClose={() => setOpen(null)} />}
    </section>
  );
}
