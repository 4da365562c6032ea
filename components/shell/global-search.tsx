import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { address } from "@/components/ui/address";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { useHydrated } from "@/components/ui/use-hydrated";
import { useShortcuts } from "./use-shortcuts";

/** Goes to the page's own search box, or on a page without one asks for an order. */
export function GlobalSearch(): ReactNode {
  const router = useRouter();
  const hydrated = useHydrated();
  const [open, setOpen] = useState(false);

  function search(): void {
    const box = document.querySelector<HTMLInputElement>("main input[type=search]");
    box?.focus();
    box?.select();
    setOpen(!box);
  }
  useShortcuts(search);

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    router.push(address("/orders", { q: String(new FormData(event.currentTarget).get("q")) }));
    setOpen(false);
  }

  return (
    <>
      <button
        type="button"
        onClick={search}
        disabled={!hydrated}
        aria-label="Search"
        aria-keyshortcuts="/"
        className="flex h-8 shrink-0 items-center gap-2.5 rounded-lg px-2 text-faint hover:text-ink max-lg:ml-auto lg:border lg:bg-card lg:px-2.5"
      >
        <Search className="size-4" />
        <span className="max-lg:hidden">Search</span>
        <kbd aria-hidden className="ml-auto rounded border px-1.5 text-xs max-lg:hidden">
          /
        </kbd>
      </button>
      {open && (
        <Dialog title="Find an order" onClose={() => setOpen(false)}>
          <form onSubmit={submit}>
            <Field
              label="Anything that identifies it"
              hint="A reference, key, payment id, guest's name or email. Enter searches."
            >
              {(control) => <input {...control} name="q" type="search" autoComplete="off" maxLength={300} />}
            </Field>
          </form>
        </Dialog>
      )}
    </>
  );
}
