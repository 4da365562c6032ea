import { FlaskConical, Inbox, KeyRound, LayoutDashboard, ReceiptText, ScrollText, Store } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { TONES } from "@/components/ui/tone";

/** `shortcut` is the key that follows `g`. */
export const DESTINATIONS = [
  { href: "/", label: "Overview", icon: LayoutDashboard, shortcut: "h" },
  { href: "/queue", label: "Queue", icon: Inbox, shortcut: "q" },
  { href: "/orders", label: "Orders", icon: ReceiptText, shortcut: "o" },
  { href: "/keys", label: "Keys", icon: KeyRound, shortcut: "k" },
  { href: "/partners", label: "Partners", icon: Store, shortcut: "p" },
  { href: "/audit", label: "Audit", icon: ScrollText, shortcut: "a" },
  { href: "/sandbox", label: "Sandbox", icon: FlaskConical, shortcut: "s" },
];

/** A column in the sidebar, and a bar under the thumb on a phone. */
export function Navigation({ sandbox, waiting }: { sandbox: boolean; waiting: number }): ReactNode {
  const section = `/${usePathname().split("/")[1]}`;
  return (
    <nav
      aria-label="Main"
      className="flex max-lg:fixed max-lg:inset-x-0 max-lg:bottom-0 max-lg:z-30 max-lg:overflow-x-auto max-lg:border-t max-lg:bg-card lg:flex-1 lg:flex-col lg:gap-0.5"
    >
      {DESTINATIONS.filter(({ href }) => sandbox || href !== "/sandbox").map(
        ({ href, label, icon: Icon, shortcut }) => (
          <Link
            key={href}
            href={href}
            title={`Press g, then ${shortcut}`}
            aria-current={href === section ? "page" : undefined}
            className="-outline-offset-2 relative flex items-center font-medium text-soft hover:text-ink aria-[current]:text-accent max-lg:flex-1 max-lg:flex-col max-lg:gap-0.5 max-lg:py-2 max-lg:text-[0.6875rem] lg:h-8 lg:gap-2.5 lg:rounded-lg lg:px-2.5 lg:aria-[current]:bg-accent/10 lg:hover:bg-hover"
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
        ),
      )}
    </nav>
  );
}
