import { z } from "zod";
import { DAY_MS } from "../../orders/durations";
import type { Staff } from "../../orders/roles";
import { MOVING_STATES, STATES } from "../../orders/states";
import { amountRule, readAmount } from "../../orders/typed-amount";
import { clockAt } from "../../orders/zones";
import { day, id, listInput, periodInput, periodOf, text } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import type { Context } from "../context";
import {
  type DeskSearch,
  findHotels,
  type Hotel,
  type ListedFilter,
  MOST_HOTELS,
  type OrderFilter,
  searchOf,
} from "../search/index";
import { NEWEST_FIRST, SORTS } from "../search/shared";
import { findOrders } from "./queries";
import { ARRIVALS, type Arrivals } from "./shared";

/** The address of the list of orders, which its count, its export and saved views share. */

const oneOf = <Value extends string>(values: Value[]): z.ZodType<Value | undefined, Value | undefined> =>
  z.enum(values, `must be one of ${values.join(", ")}`).optional();

export const orderListInput = listInput.extend({
  state: z.enum([...STATES, "open", "held"], `must be open, held or one of ${STATES.join(", ")}`).optional(),
  partner: id.optional(),
  ...periodInput,
  supplier: text(100).optional(),
  payments: text(100).optional(),
  hotel: text(300).optional(),
  arrives: oneOf(Object.keys(ARRIVALS) as Arrivals[]),
  checkInFrom: day.optional(),
  checkInTo: day.optional(),
  currency: z
    .string()
    .regex(/^[A-Z]{3}$/, "must be a currency's code, such as EUR")
    .optional(),
  min: text(30).optional(),
  max: text(30).optional(),
  sort: oneOf(SORTS),
});

export type OrderListInput = z.output<typeof orderListInput>;

export interface ListFilter extends OrderFilter {
  search?: DeskSearch;
  /** Those that the hotel filter, or else the search, names. */
  hotels: Hotel[];
  /** Left out, since one has that very name. Two suppliers can name one hotel differently. */
  alike: Hotel[];
  /** The search named only hotels, so their orders are listed. */
  isByHotel: boolean;
  silent: DeskSearch["silent"];
  /** Why the filters cannot be applied. It is no error, since they can be half typed. */
  problem: string | null;
}

function checkInOf({ arrives, checkInFrom, checkInTo, zone }: OrderListInput, now: number): ListedFilter["checkIn"] {
  if (!arrives) return (checkInFrom ?? checkInTo) ? { from: checkInFrom, to: checkInTo } : undefined;
  const today = Date.parse(clockAt(now, zone).slice(0, 10));
  const [from = "", to = ""] = [ARRIVALS[arrives].first, ARRIVALS[arrives].last].map((days) =>
    new Date(today + days * DAY_MS).toISOString().slice(0, 10),
  );
  return {
    from: checkInFrom && checkInFrom > from ? checkInFrom : from,
    to: checkInTo && checkInTo < to ? checkInTo : to,
  };
}

/** Text says what is wrong with it. */
function amountOf({ currency, min, max }: OrderListInput): ListedFilter["amount"] | string {
  if (!min && !max) return undefined;
  if (!currency) return "Choose a currency for the price, since amounts in different ones cannot be compared.";
  const [least, most] = [min, max].map((typed) => (typed ? readAmount(typed, currency) : undefined));
  if (least === null || most === null) return `The price ${amountRule(currency)}.`;
  if (least && most && least.amount > most.amount) return "The lowest price is above the highest.";
  return { min: least?.amount, max: most?.amount };
}

/** A hotel's orders would bury a guest of the same name, so they are listed only if the search finds nothing else. */
async function namesOnlyHotels(db: Database, search: DeskSearch, hotels: Hotel[]): Promise<boolean> {
  return hotels.length > 0 && hotels.length <= MOST_HOTELS && (await findOrders(db, { search, size: 1 })).length === 0;
}

export async function filterOf(context: Context, staff: Staff, params: OrderListInput): Promise<ListFilter> {
  const { db, engine } = context;
  const { q, state, partner, before, after, hotel, supplier, payments, currency, sort } = params;
  const named = hotel || q;
  const [search, found] = await Promise.all([searchOf(context, staff, q), named ? findHotels(db, named) : []]);
  const hotels = found[0]?.isExact ? found.slice(0, 1) : found;
  const isByHotel = !hotel && search !== undefined && (await namesOnlyHotels(db, search, hotels));
  const amount = amountOf(params);
  const checkIn = checkInOf(params, engine.now());
  const listed: ListedFilter = {
    ...{ supplier, payments, currency, checkIn },
    hotels: hotel || isByHotel ? hotels.map((one) => one.id) : undefined,
    arrives: params.arrives && true,
    amount: typeof amount === "string" ? undefined : amount,
    sort: sort === NEWEST_FIRST ? undefined : sort,
  };
  const tooMany =
    hotel && hotels.length > MOST_HOTELS && `More than ${MOST_HOTELS} hotels match. Type more of the name.`;
  const noDay =
    checkIn?.from && checkIn.to && checkIn.from > checkIn.to && "No day fits all of the filters on check-in.";
  return {
    ...{ before, after, hotels, isByHotel, ...periodOf(params) },
    alike: found.slice(hotels.length),
    search: isByHotel ? undefined : search,
    silent: search?.silent ?? null,
    states: state === "open" || state === "held" ? MOVING_STATES : state && [state],
    held: state === "held" || undefined,
    partnerId: partner,
    listed: Object.values(listed).some(Boolean) ? listed : undefined,
    problem: typeof amount === "string" ? amount : tooMany || noDay || null,
  };
}
