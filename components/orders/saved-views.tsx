import { Bookmark, BookmarkPlus, CalendarCheck, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { removeView, saveView } from "@/app/(desk)/orders/actions";
import { address, type Params } from "@/components/ui/address";
import { Button, buttonClass } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { useSubmit } from "@/components/ui/form/use-submit";
import { Link } from "@/components/ui/link";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import { useOwnZone } from "@/components/ui/list/use-zone";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { SavedView } from "@/lib/features/orders/saved-views";
import { ARRIVALS } from "@/lib/features/orders/shared";

const CHIP =
  "flex h-7 shrink-0 items-center gap-1.5 rounded-full border bg-card px-2.5 text-soft text-xs hover:text-ink " +
  "aria-[current]:border-accent aria-[current]:bg-accent/8 aria-[current]:text-ink [&>svg]:size-3";

function isSame(left: Params, right: Params): boolean {
  return Object.keys({ ...left, ...right }).every((name) => left[name] === right[name]);
}

/** Each adds its days to the other filters, and takes them away again. */
function Arrivals({ filters }: { filters: Params }): ReactNode {
  const own = useOwnZone();
  const hasDays = filters.from ?? filters.to;
  return Object.entries(ARRIVALS).map(([arrives, { label }]) => {
    const isOn = filters.arrives === arrives;
    const next = isOn
      ? { arrives: undefined, zone: hasDays && filters.zone }
      : { arrives, checkInFrom: undefined, checkInTo: undefined, zone: filters.zone ?? (hasDays ? "UTC" : own) };
    return (
      <Link
        key={arrives}
        href={address("/orders", { ...filters, ...next })}
        scroll={false}
        aria-current={isOn || undefined}
        className={CHIP}
      >
        {isOn ? <X /> : <CalendarCheck />}
        {label}
      </Link>
    );
  });
}

function SaveView({ filters, onClose }: { filters: Params; onClose(): void }): ReactNode {
  return (
    <FormDialog
      title="Save this view"
      draft="saved view"
      action={saveView}
      fields={["name"]}
      input={{ params: filters }}
      submit="Save"
      onClose={onClose}
    >
      {(form) => (
        <TextField
          label="Name"
          hint="It keeps the search, the filters and the order of the rows. Only you see it. To share a view, copy its link."
          required
          {...form.bind("name")}
        />
      )}
    </FormDialog>
  );
}

export function SavedViews({ params, views }: { params: Params; views: SavedView[] }): ReactNode {
  const router = useRouter();
  const hydrated = useHydrated();
  const [isSaving, setSaving] = useState(false);
  const remover = useSubmit(removeView, () => router.refresh());
  const filters: Params = { ...params, ...FIRST_PAGE };
  const current = views.find((view) => isSame(view.params, filters));
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1.5">
        <nav
          aria-label="Views"
          className="flex min-w-0 flex-1 gap-1.5 max-md:basis-full max-md:overflow-x-auto md:flex-wrap"
        >
          <Arrivals filters={filters} />
          {views.map((view) => (
            <Link
              key={view.id}
              href={address("/orders", view.params)}
              scroll={false}
              aria-current={view === current || undefined}
              className={CHIP}
            >
              <Bookmark />
              <span className="max-w-56 truncate">{view.name}</span>
            </Link>
          ))}
        </nav>
        {isFiltered && (
          <div className="flex gap-2">
            <Link href="/orders" scroll={false} className={buttonClass("quiet")}>
              Clear
            </Link>
            {/* Keyed apart, so that the focus which a closing dialog gives back never lands on Remove. */}
            {current ? (
              <Button
                key="remove"
                disabled={!hydrated}
                aria-disabled={remover.pending}
                onClick={() => remover.submit({ id: current.id })}
              >
                <X />
                Remove view
              </Button>
            ) : (
              <Button key="save" disabled={!hydrated} onClick={() => setSaving(true)}>
                <BookmarkPlus />
                Save view
              </Button>
            )}
            <CopyButton text={(hydrated ? location.origin : "") + address("/orders", filters)} what="link" labelled />
          </div>
        )}
      </div>
      {remover.problem}
      {isSaving && (
        <SaveView
          filters={filters}
          onClose={() => {
            setSaving(false);
            router.refresh();
          }}
        />
      )}
    </>
  );
}
