import { Footprints, X } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { useLive } from "@/components/ui/live/use-live";
import { TOUR_WORDS } from "./tour-words";
import { setTouring, useTouring } from "./use-touring";

function NextStep(): ReactNode {
  const steps = useLive({ view: "tour", params: {}, data: [], at: 0 });
  if (steps.length === 0) return null;
  const left = steps.filter(({ isDone }) => !isDone);
  const next = left.find(({ mayDo }) => mayDo);
  return (
    <aside aria-label="Tour" className="flex items-start gap-2 rounded-lg bg-accent/8 py-2 pr-1.5 pl-3 print:hidden">
      <Footprints className="mt-0.5 size-4 shrink-0 text-accent" />
      <p className="flex-1">
        <span className="font-medium">
          {steps.length - left.length} of {steps.length} done.
        </span>{" "}
        {next
          ? `Next: ${TOUR_WORDS[next.id].task}`
          : left.length > 0
            ? "Sign in as admin for the rest."
            : "You have finished the tour."}{" "}
        <Link href="/sandbox" className="link whitespace-nowrap">
          Back to the tour
        </Link>
      </p>
      <button
        type="button"
        aria-label="Hide the tour"
        onClick={() => setTouring(false)}
        className="-my-0.5 grid size-6 shrink-0 place-items-center rounded-md text-faint hover:bg-hover hover:text-ink"
      >
        <X className="size-4" />
      </button>
    </aside>
  );
}

/** The tour's steps lead to other pages, and this goes along. */
export function TourBar(): ReactNode {
  const path = usePathname();
  return useTouring() && path !== "/sandbox" && <NextStep />;
}
