import { BedDouble, CornerDownLeft, KeyRound, type LucideIcon, ReceiptText, Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { KeyStatus } from "@/components/keys/key-status";
import { arrivalsAt } from "@/components/orders/arrivals";
import { StateBadge } from "@/components/orders/state-badge";
import { Matched, silenceText } from "@/components/search/match";
import { address } from "@/components/ui/address";
import { formatStay, plural } from "@/components/ui/format";
import { useOwnZone } from "@/components/ui/list/use-zone";
import { useLive } from "@/components/ui/live/use-live";
import { Time } from "@/components/ui/time";
import type { Found } from "@/lib/features/search/views";
import { formatMoney } from "@/lib/orders/money";
import type { Destination } from "./destinations";

const TYPING_PAUSE_MS = 100;
const NOTHING: Found = { q: "", orders: [], moreOrders: false, hotels: [], keys: [], sent: false, silent: null };

interface Choice {
  href: string;
  icon: LucideIcon;
  title: ReactNode;
  detail?: string;
  aside?: ReactNode;
}

function useFound(q: string): Found {
  const [asked, setAsked] = useState(q);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(q), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [q]);
  const found = useLive({ view: "search", params: { q: asked }, data: NOTHING, at: 0 });
  // The last answer stays until the next arrives, so that the list does not blink at every letter.
  const [shown, setShown] = useState(found);
  if (found !== shown && found.q === asked) setShown(found);
  return q ? shown : NOTHING;
}

function summaryOf({ orders, keys, hotels, moreOrders, silent }: Found): string {
  if (silent) return silenceText(silent);
  const counts = [
    hotels.length > 0 && (hotels.length > 1 ? "Hotels" : "A hotel"),
    keys.length > 0 && plural(keys.length, "key"),
    orders.length > 0 && (moreOrders ? `More than ${orders.length} orders` : plural(orders.length, "order")),
  ];
  const isPartial = keys.length === 0 && orders.length > 0 && orders.every(({ match }) => match === "partial");
  return `${counts.filter(Boolean).join(" and ") || "No order or key matches"}${isPartial ? ", matching only in part" : ""}`;
}

function choicesOf({ keys, orders, hotels }: Found, zone: string): Choice[] {
  return [
    ...hotels.map((hotel) => ({
      href: arrivalsAt(hotel, zone),
      icon: BedDouble,
      title: hotel,
      detail: "Who arrives tomorrow",
    })),
    ...keys.map((key) => ({
      href: `/keys/${key.id}`,
      icon: KeyRound,
      title: `${key.sender}'s key`,
      detail: key.route,
      aside: <KeyStatus status={key.status} repeats={key.repeats} />,
    })),
    ...orders.map(({ id, guest, price, stay, reference, number, state, createdAt, match }) => ({
      href: `/orders/${id}`,
      icon: ReceiptText,
      title: (
        <Matched match={match}>
          {[guest, number, price && formatMoney(price)].filter(Boolean).join(" · ") || reference}
        </Matched>
      ),
      detail: stay ? [stay.hotel, formatStay(stay)].filter(Boolean).join(", ") : reference,
      aside: (
        <span className="grid justify-items-end">
          <StateBadge state={state} />
          <Time at={createdAt} className="text-faint text-xs" />
        </span>
      ),
    })),
  ];
}

interface PaletteProps {
  q: string;
  pages: Destination[];
  go(href: string): void;
}

export default function Palette({ q, pages, go }: PaletteProps): ReactNode {
  const found = useFound(q);
  const zone = useOwnZone();
  const detail = found.q === q ? summaryOf(found) : "Searching…";
  const choices: Choice[] = [
    ...(q ? [{ href: address("/search", { q }), icon: Search, title: `Search for “${q}”`, detail }] : []),
    ...pages.map(({ href, icon, label, shortcut }) => ({
      ...{ href, icon, title: label },
      aside: <kbd className="font-sans text-faint text-xs max-md:hidden">g then {shortcut}</kbd>,
    })),
    ...choicesOf(found, zone),
  ];
  return (
    <>
      <p role="status" className="sr-only">
        {q && detail}
      </p>
      <ul aria-label="Results" className="-mx-2 -mb-2">
        {choices.map(({ href, icon: Icon, title, detail, aside }, index) => (
          <li key={href}>
            <a
              href={href}
              onClick={(event) => {
                if (event.metaKey || event.ctrlKey) return;
                event.preventDefault();
                go(href);
              }}
              className={`-outline-offset-2 flex min-h-9 items-center gap-3 rounded-lg px-2.5 py-1.5 hover:bg-hover ${q && index === 0 ? "bg-sunken" : ""}`}
            >
              <Icon className="size-4 shrink-0 text-faint" />
              <span className="min-w-0 flex-1">
                <span className="block truncate font-medium">{title}</span>
                {detail && <span className="block truncate text-faint text-xs">{detail}</span>}
              </span>
              {q && index === 0 ? <CornerDownLeft className="size-3.5 text-faint" /> : aside}
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}
