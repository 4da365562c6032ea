import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { placeSandboxOrder } from "@/app/(desk)/sandbox/actions";
import { Button, buttonClass, type Look } from "@/components/ui/button";
import { useAction } from "@/components/ui/form/use-action";
import { Link } from "@/components/ui/link";
import { Panel } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import { ScanSampleShop } from "@/components/watch/sample-shop";
import type { SandboxPage } from "@/lib/features/sandbox/handlers";
import type { Trouble } from "@/lib/features/sandbox/storefront";
import type { TourStep } from "@/lib/features/sandbox/tour";
import { newId } from "@/lib/orders/ids";
import { FollowedOrder } from "./followed-order";
import { Refused } from "./switches";
import { TOUR_WORDS } from "./tour-words";
import { setTouring } from "./use-touring";

function Step({
  step: { id, isDone, mayDo },
  place,
  children,
}: {
  step: TourStep;
  place: number;
  children: ReactNode;
}): ReactNode {
  const { title, text } = TOUR_WORDS[id];
  return (
    <li className="flex flex-col gap-2 bg-card p-4">
      <h3 className="flex items-center gap-2 font-semibold">
        <span
          aria-hidden
          className={`grid size-5.5 place-items-center rounded-full text-xs ${isDone ? "bg-accent text-on-accent" : "border border-edge text-soft"}`}
        >
          {isDone ? <Check className="size-3.5" /> : place + 1}
        </span>
        {title}
        {isDone && <span className="sr-only">: done</span>}
      </h3>
      <p className="flex-1 text-pretty text-soft">{text}</p>
      {mayDo ? (
        <div onClickCapture={() => setTouring(true)} className="flex flex-wrap gap-2">
          {children}
        </div>
      ) : (
        <p className="text-faint text-xs">Your role cannot do this. Sign in as admin, who can do all four.</p>
      )}
    </li>
  );
}

export function Tour({ tour, suppliers, waysToPay }: SandboxPage): ReactNode {
  const hydrated = useHydrated();
  const { send, pending, outcome } = useAction(placeSandboxOrder);
  const next = tour.find(({ isDone, mayDo }) => !isDone && mayDo);
  const done = tour.filter(({ isDone }) => isDone).length;

  /** Each provider's first rate and card have no trouble of their own. */
  function place(trouble: Trouble): void {
    const [[supplier], [payer]] = [suppliers, waysToPay];
    if (pending || !supplier?.items[0] || !payer?.items[0]) return;
    const room = { supplier: supplier.id, rateId: supplier.items[0].id };
    void send({ key: newId("try"), ...room, paymentProvider: payer.id, paymentMethod: payer.items[0].id, trouble });
  }

  const order = (trouble: Trouble, label: string, look: Look): ReactNode => (
    <Button look={look} disabled={!hydrated} aria-disabled={pending} onClick={() => place(trouble)}>
      {label}
    </Button>
  );
  const link = (href: string, label: string, look: Look): ReactNode => (
    <Link href={href} className={buttonClass(look)}>
      {label}
    </Link>
  );
  function controlOf({ id, isDone }: TourStep): ReactNode {
    const look = id === next?.id ? "primary" : "plain";
    if (id === "break") return order("lost_booking", "Lose a booking's answer", look);
    if (id === "settle") return order("refused_capture", "Have a charge refused", look);
    if (id === "scan") return isDone ? link("/watch", "Read the report", look) : <ScanSampleShop look={look} />;
    return link("/finance/close", "Go to the month-end close", look);
  }

  return (
    <Panel title="The five-minute tour" aside={`${done} of ${tour.length} done in this sandbox`} flush>
      <ol className="grid gap-px bg-line md:grid-cols-2 xl:grid-cols-4">
        {tour.map((step, place) => (
          <Step key={step.id} step={step} place={place}>
            {controlOf(step)}
          </Step>
        ))}
      </ol>
      {outcome && (
        // On a phone it would otherwise arrive below the fold.
        <div ref={reveal} className="border-t p-4">
          {outcome.ok && outcome.data.order && <FollowedOrder first={outcome.data.order} />}
          <Refused outcome={outcome} />
        </div>
      )}
    </Panel>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
