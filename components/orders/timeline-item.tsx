import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatDay } from "@/components/ui/format";
import { useOwnZone } from "@/components/ui/list/use-zone";
import { ClockTime } from "@/components/ui/time";
import { clockAt } from "@/lib/orders/zones";

interface ItemProps {
  id: string;
  icon: ReactNode;
  title: ReactNode;
  note?: ReactNode;
  at: number;
  /** The time of the row above. */
  previousAt: number | undefined;
  children: ReactNode;
}

/** One row on the rail. What it unfolds to is drawn only while it is open. */
export function TimelineItem({ id, icon, title, note, at, previousAt, children }: ItemProps): ReactNode {
  const [open, setOpen] = useState(false);
  const zone = useOwnZone();
  const dayOf = (moment: number): string => clockAt(moment, zone).slice(0, 10);
  const isNewDay = previousAt === undefined || dayOf(previousAt) !== dayOf(at);
  return (
    <li id={id} className="group/row">
      {isNewDay && (
        <p className="px-1.5 pt-2 pb-1 font-medium text-faint text-xs group-first/row:pt-0">{formatDay(dayOf(at))}</p>
      )}
      <details
        onToggle={(event) => setOpen(event.currentTarget.open)}
        className="group relative rounded-lg before:absolute before:top-7.5 before:-bottom-1.5 before:left-4.5 before:border-l group-last/row:before:hidden group-target/row:bg-accent/8"
      >
        <summary className="flex gap-2.5 rounded-lg px-1.5 py-1.5 hover:bg-sunken">
          <span className="grid size-6 shrink-0 place-items-center rounded-full border bg-card text-faint [&>.lucide]:size-3">
            {icon}
          </span>
          <span className="min-w-0 flex-1 py-0.5">
            <span className="flex flex-wrap items-center gap-x-2 gap-y-0.5">{title}</span>
            {note && <span className="wrap-anywhere mt-0.5 block whitespace-pre-line text-soft">{note}</span>}
          </span>
          <ClockTime at={at} zone={zone} className="py-[3px] text-faint text-xs" />
          <ChevronDown className="mt-[5px] size-3.5 shrink-0 text-faint group-open:rotate-180 max-md:hidden" />
        </summary>
        {open && <div className="grid gap-3 pt-1 pr-1.5 pb-3 pl-10">{children}</div>}
      </details>
    </li>
  );
}
