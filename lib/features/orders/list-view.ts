import { facetsOf } from "../../orders/listing";
import { ifPriced } from "../../orders/money";
import type { Order } from "../../orders/order";
import type { Staff } from "../../orders/roles";
import type { State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import { type Page, toPage } from "../../platform/database/paging";
import type { Count } from "../../platform/database/query";
import type { Handler } from "../feature";
import { maskFor } from "../masking/index";
import {
  type DeskSearch,
  type ListedFilter,
  loadFacets,
  type Match,
  maySearchByGuest,
  type Search,
} from "../search/index";
import { listPartners } from "../staff/index";
import { filterOf, type OrderListInput, orderListInput } from "./list-filter";
import { type ListingLag, listingLag } from "./listing-lag";
import { countOrders, findPlacedOrders, needsListing } from "./queries";
import { type SavedView, savedViewsOf } from "./saved-views";
import { type OrderSummary, summarise } from "./summary";
import { countByState } from "./totals";

export interface FoundOrder extends OrderSummary {
  /** The partner's own number for it. A watched order has `number` instead. */
  clientReference: string | null;
  supplier: string;
  payments: string[];
  /** Null when nothing was searched for. */
  match: Match | null;
}

export function foundOrder(order: Order, staff: Staff, search: Search | undefined): FoundOrder {
  const mask = maskFor(staff, order);
  const { supplier, payments } = facetsOf(order);
  const { clientReference } = order.terms;
  return {
    ...summarise(order, mask),
    clientReference: clientReference && !order.watch ? mask.identifier(clientReference) : null,
    supplier,
    payments,
    match: search?.matchOf(order) ?? null,
  };
}

/** Those that some order has. */
type Choices = Record<"suppliers" | "payments" | "currencies", string[]>;

async function choicesIn(db: Database): Promise<Choices> {
  const facets = await loadFacets(db);
  const distinct = (values: string[]): string[] => [...new Set(values)].filter(Boolean).sort();
  return {
    suppliers: distinct(facets.map(({ supplier }) => supplier)),
    payments: distinct(facets.flatMap(({ payments }) => payments)),
    currencies: distinct(facets.flatMap(({ currency }) => ifPriced({ amount: 0, currency })?.currency ?? [])),
  };
}

export interface OrderList extends Page<FoundOrder> {
  counts: Record<State, number>;
  partners: { id: string; name: string }[];
  choices: Choices;
  views: SavedView[];
  /** The names that the hotel filter, or else the search, matches. */
  hotels: string[];
  /** Other hotels whose names have the same words. */
  alike: string[];
  /** The search matched only those, so the rows are their orders. */
  isByHotel: boolean;
  /** The days that the filters on check-in come to. */
  checkIn: NonNullable<ListedFilter["checkIn"]> | null;
  problem: string | null;
  lag: ListingLag;
  byGuest: boolean;
  silent: DeskSearch["silent"];
}

export const orders: Handler<OrderListInput, OrderList> = {
  permission: "read",
  input: orderListInput,
  async handle(context, staff, params): Promise<OrderList> {
    const { db } = context;
    const [filter, counts, partners, choices, views] = await Promise.all([
      filterOf(context, staff, params),
      countByState(db),
      listPartners(db),
      choicesIn(db),
      savedViewsOf(db, staff),
    ]);
    const { search, hotels, isByHotel, problem, silent } = filter;
    const found = problem ? [] : await findPlacedOrders(db, filter);
    const page = toPage(
      found.map(({ order, cursor }) => ({ id: cursor, order })),
      filter,
    );
    const rows = page.rows.map(({ order }) => foundOrder(order, staff, search));
    const isByMetadata = rows.some(({ match }) => match === "metadata");
    const mayLack = needsListing(filter) || isByMetadata || (search !== undefined && rows.length === 0);
    return {
      ...page,
      ...{ counts, partners, choices, views, isByHotel, problem, silent, rows },
      hotels: hotels.map(({ name }) => name),
      alike: filter.alike.map(({ name }) => name),
      checkIn: filter.listed?.checkIn ?? null,
      lag: mayLack ? await listingLag(db) : null,
      byGuest: maySearchByGuest(staff),
    };
  },
};

export const ordersCount: Handler<OrderListInput, Count> = {
  permission: "read",
  input: orderListInput,
  async handle(context, staff, params): Promise<Count> {
    const filter = await filterOf(context, staff, params);
    return filter.problem ? { count: 0, more: false } : countOrders(context.db, filter);
  },
};
