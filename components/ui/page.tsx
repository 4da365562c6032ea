import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Link } from "./link";

export function PageHeading({ title, children }: { title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <header className="grid gap-1">
      <h1 className="wrap-anywhere text-pretty font-semibold text-lg/6 tracking-[-0.015em] md:text-[1.375rem]/7">
        {title}
      </h1>
      {children && <div className="text-soft">{children}</div>}
    </header>
  );
}

interface PageTopProps {
  title: string;
  summary: ReactNode;
  children: ReactNode;
}

/** A page's heading, with its controls beside it. */
export function PageTop({ title, summary, children }: PageTopProps): ReactNode {
  return (
    <div className="flex flex-wrap items-start justify-between gap-3">
      <PageHeading title={title}>{summary}</PageHeading>
      <div className="flex flex-wrap gap-2">{children}</div>
    </div>
  );
}

/** A heading that answers the reader's first question. Its first sentence leads, and the rest follows more quietly. */
export function Verdict({ text, children }: { text: string; children?: ReactNode }): ReactNode {
  const [first, ...rest] = text.split(/(?<=\.) /);
  const title = (
    <>
      {first} <span className="font-normal text-soft">{rest.join(" ")}</span>
    </>
  );
  return <PageHeading title={title}>{children}</PageHeading>;
}

export function Breadcrumb({
  parent,
  href,
  children,
}: {
  parent: string;
  href: string;
  children: ReactNode;
}): ReactNode {
  return (
    <nav aria-label="Breadcrumb" className="-mb-2 flex flex-wrap items-center gap-x-1.5 gap-y-1 text-soft">
      <Link href={href} className="hover:text-ink hover:underline">
        {parent}
      </Link>
      <ChevronRight className="size-3.5 text-faint" />
      {children}
    </nav>
  );
}

interface PanelProps {
  title: string;
  aside?: ReactNode;
  /** Lets a table reach the edges. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, aside, flush, className = "", children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className={`card min-w-0 ${flush ? "overflow-hidden" : ""} ${className}`}>
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1 px-4 pt-3.5 pb-3">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        {aside && <div className="text-faint text-xs">{aside}</div>}
      </div>
      <div className={flush ? "border-t" : "px-4 pb-4"}>{children}</div>
    </section>
  );
}

/** Labelled values. One that is absent leaves no row. */
export function Facts({ facts, stacked }: { facts: Record<string, ReactNode>; stacked?: boolean }): ReactNode {
  return (
    <dl className={`grid gap-x-3 gap-y-2 ${stacked ? "grid-cols-1" : "grid-cols-[6.5rem_minmax(0,1fr)]"}`}>
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label} className={stacked ? "*:first:text-xs" : "contents"}>
            <dt className="wrap-anywhere text-faint">{label}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A strip of the figures that a page's reader looks for first. */
export function Figures({ className, children }: { className: string; children: ReactNode }): ReactNode {
  return <dl className={`card grid gap-px overflow-hidden bg-line ${className}`}>{children}</dl>;
}

export function Figure({
  label,
  note,
  children,
}: {
  label: ReactNode;
  note?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="grid min-w-0 content-start gap-0.5 bg-card px-4 py-3">
      <dt className="text-faint text-xs">{label}</dt>
      <dd className="wrap-anywhere font-semibold text-base md:text-lg">{children}</dd>
      {note && <dd className="wrap-anywhere text-soft text-xs">{note}</dd>}
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** `h1` when this is all that the page shows. */
  as?: "h1" | "p";
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, as: Title = "p", action, children }: EmptyProps): ReactNode {
  return (
    <div className="mx-auto grid max-w-md justify-items-center gap-1 px-4 py-14 text-center">
      <span className="mb-2 grid size-10 place-items-center rounded-xl border bg-sunken text-faint">
        <Icon className="size-5" />
      </span>
      <Title className="wrap-anywhere font-semibold text-base">{title}</Title>
      <p className="wrap-anywhere text-pretty text-soft">{children}</p>
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}
