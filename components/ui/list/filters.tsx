import { Search, SearchX } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef, useTransition } from "react";
import { moveRow } from "@/components/shell/use-shortcuts";
import { address, type Params } from "@/components/ui/address";
import { buttonClass } from "@/components/ui/button";
import { SelectOptions } from "@/components/ui/form/fields";
import { Link, ProgressBar } from "@/components/ui/link";
import { Empty } from "@/components/ui/page";
import { FIRST_PAGE } from "./pager";
import { useOwnZone, useZone } from "./use-zone";

const TYPING_PAUSE_MS = 150;

type Control = HTMLInputElement | HTMLSelectElement;

/** Its controls write themselves into the address, and follow it on Back. Without scripts it is a plain GET form. */
export function Filters({ params, children }: { params: Params; children: ReactNode }): ReactNode {
  const router = useRouter();
  const path = usePathname();
  const form = useRef<HTMLFormElement>(null);
  const timer = useRef(0);
  const written = useRef(address(path, params));
  const [pending, startTransition] = useTransition();

  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (pending || written.current === address(path, params)) return;
    written.current = address(path, params);
    for (const control of form.current?.querySelectorAll<Control>("[name]") ?? [])
      control.value = params[control.name] ?? control.dataset.shown ?? "";
  }, [path, params, pending]);

  function apply(delayMs: number): void {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      const values = [...new FormData(form.current ?? undefined)].map(([name, value]) => [name, String(value)]);
      const next: Params = { ...params, ...FIRST_PAGE, ...Object.fromEntries(values) };
      const usualZone = form.current?.querySelector<Control>("[name=zone]")?.dataset.usual;
      if (!next.from && !next.to && !next.arrives && next.zone === usualZone) next.zone = undefined;
      written.current = address(path, next);
      startTransition(() => router.replace(written.current, { scroll: false }));
    }, delayMs);
  }

  return (
    <search>
      <form
        ref={form}
        onChange={() => apply(TYPING_PAUSE_MS)}
        onSubmit={(event) => {
          event.preventDefault();
          apply(0);
        }}
        className="flex flex-wrap gap-2"
      >
        {children}
        <button type="submit" hidden />
        {pending && <ProgressBar />}
      </form>
    </search>
  );
}

export function SearchBox({
  label,
  placeholder,
  value,
}: {
  label: string;
  placeholder: string;
  value?: string;
}): ReactNode {
  return (
    <label className="relative min-w-56 flex-1 max-md:basis-full">
      <span className="sr-only">{label}</span>
      <Search className="-translate-y-1/2 pointer-events-none absolute top-1/2 left-2.5 size-4 text-faint" />
      <input
        type="search"
        name="q"
        defaultValue={value}
        placeholder={placeholder}
        maxLength={300}
        autoComplete="off"
        spellCheck={false}
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown") return;
          event.preventDefault();
          moveRow(1);
        }}
        className="control w-full text-ellipsis pl-8"
      />
    </label>
  );
}

interface FilterProps {
  name: string;
  label: string;
  params: Params;
}

/** `any` names the choice that filters nothing. */
export function SelectFilter({
  name,
  label,
  params,
  any,
  options,
}: FilterProps & { any: string; options: [value: string, label: string][] }): ReactNode {
  return (
    <select
      name={name}
      aria-label={label}
      defaultValue={params[name] ?? ""}
      className="control min-w-0 max-md:flex-1 max-md:basis-2/5 md:max-w-44"
    >
      <SelectOptions none={any} options={options} />
    </select>
  );
}

export function DateFilter({ name, label, params }: FilterProps): ReactNode {
  return (
    <label className="control flex min-w-0 items-center gap-1.5 max-md:flex-1 max-md:basis-2/5 max-md:px-2">
      <span className="text-faint text-xs">{label}</span>
      <input
        type="date"
        name={name}
        max="9999-12-31"
        defaultValue={params[name]}
        className={`min-w-0 flex-1 text-sm tabular-nums ${params[name] ? "" : "not-focus:text-faint"}`}
      />
    </label>
  );
}

/** `usualZone` is for a page that has one when its address names none, if that is not the reader's own. */
export function PeriodFilter({ params, usualZone }: { params: Params; usualZone?: string }): ReactNode {
  const own = useOwnZone();
  const zone = useZone({ zone: usualZone, ...params });
  return (
    <div className="flex min-w-0 flex-wrap gap-2 max-md:basis-full">
      <DateFilter name="from" label="From" params={params} />
      <DateFilter name="to" label="To" params={params} />
      <select
        key={own}
        name="zone"
        aria-label="Time zone"
        title="The zone of these days, of the rows and of the export"
        defaultValue={zone}
        data-shown={zone}
        data-usual={usualZone ?? own}
        className="control min-w-0 max-md:basis-full md:max-w-44"
      >
        <SelectOptions options={[...new Set([own, "UTC", zone])].map((one) => [one, one])} />
      </select>
    </div>
  );
}

/** Offers to drop the filters first, since they may be all that hides what was searched for. */
export function NoMatch({
  title,
  params,
  children,
}: {
  title: string;
  params: Params;
  children: ReactNode;
}): ReactNode {
  const q = Object.keys(params).some((name) => name !== "q" && name !== "zone") ? params.q : undefined;
  const action = (
    <Link href={address(usePathname(), { q })} className={buttonClass()}>
      {q ? "Search without filters" : "Show everything"}
    </Link>
  );
  return (
    <Empty icon={SearchX} title={title} action={action}>
      {children}
    </Empty>
  );
}
