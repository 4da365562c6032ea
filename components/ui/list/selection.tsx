import { type ComponentProps, type ReactNode, useRef, useState } from "react";

export interface Selection<Row> {
  /** Those that are selected. One that has left the list is not, so nothing is done to a row that is out of sight. */
  rows: Row[];
  has(row: Row): boolean;
  nameOf(row: Row): string;
  set(rows: Row[], on: boolean): void;
  /** With `extend`, also every row of `shown` from the one that was last toggled. */
  toggle(row: Row, shown: Row[], extend: boolean): void;
  clear(): void;
}

export function useSelection<Row extends { id: string }>(all: Row[], nameOf: (row: Row) => string): Selection<Row> {
  const [ids, setIds] = useState<string[]>([]);
  const anchor = useRef<string>(undefined);
  const rows = all.filter(({ id }) => ids.includes(id));
  // Nor is it selected when it comes back.
  if (rows.length < ids.length) setIds(rows.map(({ id }) => id));
  const has = (row: Row): boolean => rows.some(({ id }) => id === row.id);

  function set(changed: Row[], on: boolean): void {
    const named = changed.map(({ id }) => id);
    setIds((before) => [...before.filter((id) => !named.includes(id)), ...(on ? named : [])]);
  }

  function toggle(row: Row, shown: Row[], extend: boolean): void {
    const [from, to] = [shown.findIndex(({ id }) => id === anchor.current), shown.indexOf(row)];
    set(extend && from >= 0 ? shown.slice(Math.min(from, to), Math.max(from, to) + 1) : [row], !has(row));
    anchor.current = row.id;
  }

  return { rows, has, nameOf, set, toggle, clear: () => setIds([]) };
}

/** Its label fills the cell, so that a near miss does not open the row. */
function Tick(props: ComponentProps<"input">): ReactNode {
  return (
    <label className="absolute inset-0 flex cursor-pointer select-none pl-3 max-md:pt-3 md:items-center md:pl-4">
      <input type="checkbox" className="size-4 cursor-pointer accent-accent" {...props} />
    </label>
  );
}

interface TickProps<Row> {
  selection: Selection<Row>;
  shown: Row[];
}

export function SelectAll<Row>({ selection, shown }: TickProps<Row>): ReactNode {
  const count = shown.filter(selection.has).length;
  const isAll = count === shown.length;
  return (
    <th scope="col" className="relative w-10">
      <span className="sr-only">Selected</span>
      <Tick
        aria-label="Select the page"
        aria-keyshortcuts="a"
        checked={isAll}
        ref={(box) => {
          if (box) box.indeterminate = count > 0 && !isAll;
        }}
        onChange={() => selection.set(shown, !isAll)}
      />
    </th>
  );
}

export function SelectRow<Row>({ selection, shown, row }: TickProps<Row> & { row: Row }): ReactNode {
  return (
    <td className="relative max-md:absolute max-md:inset-y-0 max-md:left-0 max-md:w-10">
      <Tick
        aria-label={`Select ${selection.nameOf(row)}`}
        aria-keyshortcuts="x"
        checked={selection.has(row)}
        onChange={({ nativeEvent }) => selection.toggle(row, shown, (nativeEvent as MouseEvent).shiftKey)}
      />
    </td>
  );
}
