import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { StateBadge } from "@/components/orders/state-badge";
import { plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { useLive } from "@/components/ui/live/use-live";
import type { Followed } from "@/lib/features/sandbox/following";
import { isResting, type State } from "@/lib/orders/states";

const WAITS_FOR: Partial<Record<State, string>> = {
  payment_action_required: "To pass 3-D Secure for the guest, press Simulate beside the payment below.",
  supplier_pending: "To answer for the hotel, press Simulate beside the booking below.",
};

function nextOf({ state, needsPerson }: Followed): string | undefined {
  if (needsPerson) return "It has a case that needs a person.";
  return WAITS_FOR[state] ?? (isResting(state) ? undefined : "Onceover is still working on it.");
}

/** Stays live, so that whoever placed the order sees how it ends. */
export function FollowedOrder({ first }: { first: Followed }): ReactNode {
  const order = useLive({ view: "sandboxOrder", params: { id: first.id }, data: first, at: 0 });
  const { id, path, verdict, books } = order;
  return (
    <div aria-live="polite" className="grid gap-2 rounded-lg border bg-sunken p-3">
      <ol aria-label="States so far" className="flex flex-wrap items-center gap-x-0.5 gap-y-1">
        {path.map((state, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a path only grows, and can pass through a state twice.
          <li key={place} className="flex items-center gap-0.5">
            {place > 0 && <ChevronRight className="size-3 text-faint" />}
            <StateBadge state={state} />
          </li>
        ))}
      </ol>
      <p className="wrap-anywhere">
        <span className="font-medium">{verdict}</span> {nextOf(order)}{" "}
        <Link href={`/orders/${id}`} className="link">
          Open the order
        </Link>
      </p>
      <p className="text-soft">
        The providers' own books show {plural(books.liveBookings, "live booking")}, {plural(books.captures, "charge")}{" "}
        and {plural(books.liveHolds, "hold")}.
      </p>
    </div>
  );
}
