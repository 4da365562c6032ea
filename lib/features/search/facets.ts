import type { Facets } from "../../orders/listing";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import type { OrderFilter } from "./order-search";
import { NO_PROVIDER } from "./shared";

/** One combination that some order has, or has had. There are few, so they are filtered here. */
export interface StoredFacets extends Facets {
  id: number;
  hasStay: boolean;
}

export function loadFacets(db: Database): Promise<StoredFacets[]> {
  return rowsOf(
    db,
    Prisma.sql`SELECT id::float8, partner_id AS "partnerId", state, supplier, payments, currency,
      has_stay AS "hasStay", arrives FROM order_facets`,
  );
}

export function isAllowed(facets: StoredFacets, filter: OrderFilter): boolean {
  const { states, partnerId, listed = {} } = filter;
  const { supplier, payments, currency, arrives, checkIn } = listed;
  return (
    (!states || states.includes(facets.state)) &&
    (!partnerId || facets.partnerId === partnerId) &&
    (!supplier || facets.supplier === supplier) &&
    (!payments || (payments === NO_PROVIDER ? facets.payments.length === 0 : facets.payments.includes(payments))) &&
    (!currency || facets.currency === currency) &&
    (!arrives || facets.arrives) &&
    (!checkIn || facets.hasStay)
  );
}
