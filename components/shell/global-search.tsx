import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { type KeyboardEvent, lazy, type ReactNode, Suspense, useState, useTransition } from "react";
import { address } from "@/components/ui/address";
import { Dialog } from "@/components/ui/dialog";
import { sending } from "@/components/ui/form/sending";
import { ProgressBar } from "@/components/ui/link";
import { useHydrated } from "@/components/ui/use-hydrated";
import { type Destination, destinationsNamed } from "./destinations";
import { useShortcuts } from "./use-shortcuts";

// The box itself is not lazy, so that nothing typed straight after the shortcut is lost.
const Palette = lazy(() => import("./palette"));

/** Arrows move the real focus, which screen readers follow. Typing goes back to the box. */
function moveFocus(event: KeyboardEvent<HTMLFormElement>): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops.at((stops.indexOf(event.target as HTMLElement) + step) % stops.length)?.focus();
  } else if (event.key.length === 1 || event.key === "Backspace") stops[0]?.focus();
}

interface SearchFormProps {
  destinations: Destination[];
  go(href: string): void;
}

function SearchForm({ destinations, go }: SearchFormProps): ReactNode {
  const [text, setText] = useState("");
  const q = text.trim();
  const pages = destinationsNamed(destinations, q);

  function submit(): void {
    // Never a page whose name starts so, since the text can be a surname.
    if (q) go(address("/search", { q }));
  }

  return (
    <form onSubmit={sending(submit)} onKeyDown={moveFocus} className="grid grid-cols-1 gap-2">
      <input
        type="text"
        aria-label="Search everything"
        placeholder="Email, name, phone, hotel, reference, key or payment id"
        enterKeyHint="search"
        autoComplete="off"
        spellCheck={false}
        maxLength={300}
        value={text}
        onChange={({ target }) => setText(target.value)}
        className="control h-10 w-full"
      />
      <Suspense>
        <Palette q={q} pages={pages} go={go} />
      </Suspense>
    </form>
  );
}

/** One box for anything that a caller might quote, and for going to any page. */
export function GlobalSearch({ destinations }: { destinations: Destination[] }): ReactNode {
  const router = useRouter();
  const hydrated = useHydrated();
  const [open, setOpen] = useState(false);
  const [pending, startTransition] = useTransition();
  useShortcuts(destinations, () => setOpen(true));

  function go(href: string): void {
    setOpen(false);
    startTransition(() => router.push(href));
  }

  return (
    <>
      <button
        type="button"
        onClick={() => setOpen(true)}
        disabled={!hydrated}
        aria-label="Search"
        aria-keyshortcuts="Control+K Meta+K"
        className="flex h-8 shrink-0 items-center gap-2.5 rounded-lg px-2 text-faint hover:text-ink max-lg:ml-auto lg:border lg:bg-card lg:px-2.5"
      >
        <Search className="size-4" />
        <span className="max-lg:hidden">Search</span>
        <kbd aria-hidden className="ml-auto rounded border px-1.5 font-sans text-xs max-lg:hidden">
          {hydrated && navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}
        </kbd>
      </button>
      {pending && <ProgressBar />}
      {open && (
        <Dialog title="Search or go to" onClose={() => setOpen(false)}>
          <SearchForm destinations={destinations} go={go} />
        </Dialog>
      )}
    </>
  );
}
