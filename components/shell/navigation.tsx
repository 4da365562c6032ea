import { Ellipsis, UserRound } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Dialog } from "@/components/ui/dialog";
import { formatCount } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { TONES } from "@/components/ui/tone";
import type { Staff } from "@/lib/orders/roles";
import type { Destination } from "./destinations";

const ON_THE_BAR = 4;

const ITEM =
  "-outline-offset-2 relative flex items-center whitespace-nowrap font-medium text-soft hover:text-ink aria-[current]:text-accent " +
  "max-lg:flex-1 max-lg:flex-col max-lg:gap-0.5 max-lg:py-2 max-lg:text-[0.6875rem] " +
  "lg:h-8 lg:shrink-0 lg:gap-2.5 lg:rounded-lg lg:px-2.5 lg:aria-[current]:bg-accent/10 lg:hover:bg-hover";

const IN_MORE =
  "-mx-2 flex h-11 items-center gap-3 rounded-lg px-2 font-medium hover:bg-hover aria-[current]:text-accent";

function More({
  destinations,
  current,
  staff,
}: {
  destinations: Destination[];
  current?: Destination;
  staff: Staff;
}): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        onClick={() => setOpen(true)}
        aria-current={destinations.some((one) => one === current) || undefined}
        className={`${ITEM} lg:hidden`}
      >
        <Ellipsis className="size-[1.125rem]" />
        More
      </button>
      {open && (
        <Dialog title="More pages" onClose={() => setOpen(false)}>
          {destinations.map(({ href, label, icon: Icon }) => (
            <Link
              key={href}
              href={href}
              onClick={() => setOpen(false)}
              aria-current={href === current?.href ? "page" : undefined}
              className={IN_MORE}
            >
              <Icon className="size-[1.125rem]" />
              {label}
            </Link>
          ))}
          <hr className="my-2" />
          <Link href="/account" onClick={() => setOpen(false)} className={IN_MORE}>
            <UserRound className="size-[1.125rem] shrink-0" />
            Your account <span className="ml-auto truncate font-normal text-faint">{staff.name}</span>
          </Link>
        </Dialog>
      )}
    </>
  );
}

interface NavigationProps {
  destinations: Destination[];
  waiting: number;
  staff: Staff;
}

/** A column in the sidebar, and a bar under the thumb on a phone. */
export function Navigation({ destinations, waiting, staff }: NavigationProps): ReactNode {
  const path = `/${usePathname().split("/")[1]}`;
  const current = destinations.find(({ href }) => href === path);
  return (
    <nav
      aria-label="Main"
      className="flex max-lg:fixed max-lg:inset-x-0 max-lg:bottom-0 max-lg:z-30 max-lg:border-t max-lg:bg-card lg:flex-1 lg:flex-col lg:gap-0.5 lg:overflow-y-auto"
    >
      {destinations.map(({ href, label, icon: Icon, shortcut }, index) => (
        <Link
          key={href}
          href={href}
          title={`Press g, then ${shortcut}`}
          aria-current={href === current?.href ? "page" : undefined}
          className={`${ITEM} ${index < ON_THE_BAR ? "" : "max-lg:hidden"}`}
        >
          <Icon className="size-[1.125rem] lg:size-4" />
          {label}
          {href === "/queue" && waiting > 0 && (
            <span className="tabular-nums max-lg:absolute max-lg:top-0.5 max-lg:left-[58%] lg:ml-auto">
              <Badge tone={TONES.caution}>
                {formatCount(waiting)}
                <span className="sr-only">need a person</span>
              </Badge>
            </span>
          )}
        </Link>
      ))}
      <More destinations={destinations.slice(ON_THE_BAR)} current={current} staff={staff} />
    </nav>
  );
}
