import { CircleHelp } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { useHydrated } from "@/components/ui/use-hydrated";

const Help = lazy(() => import("./help"));

export function HelpButton(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        onClick={() => setOpen(true)}
        disabled={!useHydrated()}
        aria-label="Help and glossary"
        className="flex h-8 shrink-0 items-center gap-2.5 rounded-lg px-2 font-medium text-faint hover:bg-hover hover:text-ink lg:px-2.5 lg:text-soft"
      >
        <CircleHelp className="size-4" />
        <span className="max-lg:hidden">Help and glossary</span>
      </button>
      {open && (
        <Dialog title="Help and glossary" onClose={() => setOpen(false)}>
          <Suspense>
            <Help />
          </Suspense>
        </Dialog>
      )}
    </>
  );
}
