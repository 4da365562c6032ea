import { ArrowDown, ArrowUp, ChevronsUpDown, Pause } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { Link } from "@/components/ui/link";
import { SelectAll, type Selection, SelectRow } from "./selection";
import { useSteadyRows } from "./use-steady-rows";

export interface Column<Row> {
  heading: string;
  cell(row: Row): ReactNode;
  /** A width class for wide screens. Columns without one share what is left. */
  width?: string;
  right?: boolean;
  /** Left out between a phone and a wide screen. */
  spare?: boolean;
  /** On a phone a row folds into two columns, and this is the cell's place, from 1. Cells without one are left out. */
  phone?: number;
  /** Makes the heading a link to the next way to sort. `direction` is set while the list is sorted by this column. */
  sort?: { href: string; direction?: "ascending" | "descending" };
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** Where a row leads. The first column holds the link. */
  href?(row: Row): string | null;
  /** Stands in for a table with no rows. */
  empty?: ReactNode;
  /** Gives each row a checkbox. */
  selection?: Selection<Row>;
}

const SPARE = "md:max-xl:hidden";

function followRow(event: MouseEvent<HTMLElement>): void {
  const selecting = !window.getSelection()?.isCollapsed;
  if (selecting || (event.target as Element).closest("a, button, label")) return;
  const link = event.currentTarget.querySelector<HTMLAnchorElement>("[data-row-link]");
  if (link && (event.metaKey || event.ctrlKey)) window.open(link.href);
  else link?.click();
}

function cellClass({ right, phone, spare }: Column<never>): string {
  const narrow = phone ? (phone % 2 ? "max-md:text-left" : "max-md:text-right") : "max-md:hidden";
  return `truncate md:h-10 md:px-2.5 md:py-1.5 md:first:pl-4 md:last:pr-4 ${right ? "text-right tabular-nums" : ""} ${narrow} ${spare ? SPARE : ""}`;
}

function SortLink({ href, direction, children }: NonNullable<Column<never>["sort"]> & { children: string }): ReactNode {
  const Icon = direction ? { ascending: ArrowUp, descending: ArrowDown }[direction] : ChevronsUpDown;
  return (
    <Link
      href={href}
      scroll={false}
      className={`inline-flex h-6 items-center gap-1 hover:text-ink ${direction ? "text-ink" : ""}`}
    >
      {children}
      <Icon className="size-3" />
    </Link>
  );
}

interface RowProps<Row> {
  row: Row;
  columns: Column<Row>[];
  href?: string | null;
  /** Its checkbox's cell. */
  tick?: ReactNode;
}

function TableRow<Row>({ row, columns, href, tick }: RowProps<Row>): ReactNode {
  return (
    <tr
      onClick={followRow}
      className={`border-t has-focus-visible:bg-accent/8 has-focus-visible:shadow-[inset_3px_0_var(--color-accent)] max-md:grid max-md:grid-cols-[minmax(0,1fr)_fit-content(65%)] max-md:gap-x-3 max-md:gap-y-1 max-md:px-3 max-md:py-2.5 max-md:first:border-t-0 ${href ? "cursor-pointer hover:bg-sunken" : ""} ${tick ? "relative has-checked:bg-accent/8 max-md:pl-10" : ""}`}
    >
      {tick}
      {columns.map((column, index) => (
        <td key={column.heading} style={{ order: column.phone }} className={cellClass(column)}>
          {index === 0 && href ? (
            <Link href={href} data-row-link className="outline-none">
              {column.cell(row)}
            </Link>
          ) : (
            column.cell(row)
          )}
        </td>
      ))}
    </tr>
  );
}

/** A live list. Give it a `key` that changes with the filters, so that new results never wait for the pointer. */
export function Table<Row extends { id: string }>({
  label,
  columns,
  rows,
  href,
  empty,
  selection,
}: TableProps<Row>): ReactNode {
  const [pointing, setPointing] = useState(false);
  const [focused, setFocused] = useState(false);
  const { shown, outdated } = useSteadyRows(rows, pointing || focused);
  if (shown.length === 0) return typeof empty === "string" ? <p className="p-4 text-soft">{empty}</p> : empty;
  return (
    <div className="relative">
      <table aria-label={label} className="w-full table-fixed max-md:block">
        <thead className="max-md:hidden">
          <tr className="text-faint text-xs">
            {selection && <SelectAll selection={selection} shown={shown} />}
            {columns.map(({ heading, width = "", right, spare, sort }) => (
              <th
                key={heading}
                scope="col"
                aria-sort={sort?.direction}
                className={`h-9 truncate px-2.5 font-medium first:pl-4 last:pr-4 ${width} ${spare ? SPARE : ""} ${right ? "text-right" : "text-left"}`}
              >
                {sort ? <SortLink {...sort}>{heading}</SortLink> : heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody
          className="max-md:block"
          onPointerMove={() => setPointing(true)}
          onPointerLeave={() => setPointing(false)}
          onFocus={(event) => setFocused(event.target.matches(":focus-visible"))}
          onBlur={() => setFocused(false)}
        >
          {shown.map((row) => (
            <TableRow
              key={row.id}
              row={row}
              columns={columns}
              href={href?.(row)}
              tick={selection && <SelectRow {...{ selection, shown, row }} />}
            />
          ))}
        </tbody>
      </table>
      {outdated && (
        <p className="-translate-x-1/2 pointer-events-none absolute top-1.5 left-1/2 flex items-center gap-1.5 whitespace-nowrap rounded-full bg-ink px-2.5 py-0.5 text-card text-xs shadow-float">
          <Pause className="size-3" />
          Changes wait until you leave the list
        </p>
      )}
    </div>
  );
}
