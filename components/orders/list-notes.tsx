import { BedDouble } from "lucide-react";
import type { ReactNode } from "react";
import { address, type Params } from "@/components/ui/address";
import { formatDay } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import { useOwnZone } from "@/components/ui/list/use-zone";
import { Notice } from "@/components/ui/notice";
import type { OrderList } from "@/lib/features/orders/list-view";
import { arrivalsAt } from "./arrivals";

const MOST_HOTELS_OFFERED = 3;

const LAGS = {
  upgrading: "Orders from before the upgrade are still being indexed, newest first, so older ones can be missing here.",
  behind: "No worker has indexed the latest changes, so recent orders can be missing here. Is one running?",
};

function Hotels({ hotels, isByHotel }: OrderList): ReactNode {
  const zone = useOwnZone();
  return (
    <ul aria-label="Hotels" className="grid gap-1 px-1">
      {hotels.slice(0, MOST_HOTELS_OFFERED).map((hotel) => (
        <li key={hotel} className="flex flex-wrap items-center gap-x-3">
          <span className="wrap-anywhere font-medium">
            <BedDouble className="mr-1.5 inline size-3.5 align-[-2px] text-faint" />
            {hotel}
          </span>
          <Link href={arrivalsAt(hotel, zone)} className="link">
            Arriving tomorrow
          </Link>
          {(!isByHotel || hotels.length > 1) && (
            <Link href={address("/orders", { hotel })} className="link">
              All its orders
            </Link>
          )}
        </li>
      ))}
      {hotels.length > MOST_HOTELS_OFFERED && <li className="text-faint text-xs">More hotels match too.</li>}
    </ul>
  );
}

function AlikeHotels({ params, alike }: { params: Params; alike: string[] }): ReactNode {
  return (
    <p className="flex flex-wrap gap-x-3 px-1 text-soft">
      Left out, with a similar name:
      {alike.slice(0, MOST_HOTELS_OFFERED).map((hotel) => (
        <Link
          key={hotel}
          href={address("/orders", { ...params, ...FIRST_PAGE, q: params.hotel && params.q, hotel })}
          className="link wrap-anywhere"
        >
          {hotel}
        </Link>
      ))}
      {alike.length > MOST_HOTELS_OFFERED && "and others"}
    </p>
  );
}

function explanations({ arrives, sort, currency }: Params, { checkIn, choices }: OrderList): string[] {
  const days = [...new Set([checkIn?.from, checkIn?.to])].flatMap((day) => (day ? formatDay(day) : []));
  const isMixed = sort?.endsWith("amount") && !currency && choices.currencies.length > 1;
  return [
    arrives &&
      `Check-in ${days.length > 1 ? "from" : "on"} ${days.join(" to ")}. Orders that failed or lost their room are left out.`,
    isMixed && "Each currency is sorted by itself.",
  ].flatMap((text) => text || []);
}

/** What the reader must know to trust the rows below. */
export function ListNotes({ params, list }: { params: Params; list: OrderList }): ReactNode {
  const said = !list.problem && explanations(params, list).join(" ");
  return (
    <>
      {list.lag && <Notice tone="caution">{LAGS[list.lag]}</Notice>}
      {params.q && !params.hotel && list.hotels.length > 0 && <Hotels {...list} />}
      {(params.hotel || list.isByHotel) && list.alike.length > 0 && <AlikeHotels params={params} alike={list.alike} />}
      {said && <p className="-mb-2 px-1 text-soft">{said}</p>}
    </>
  );
}
