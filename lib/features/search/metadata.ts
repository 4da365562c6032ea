import { metadataDigests } from "../../engine/store/order-listings";
import type { Order } from "../../orders/order";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import { type Candidates, MOST_NAMED } from "./order-search";
import { readings } from "./spellings";

/** A value is found whole, since only its digest is indexed. */

export interface MetadataSearch extends Pick<Candidates, "ids" | "metadata"> {
  isIn(order: Pick<Order, "metadata">): boolean;
}

export async function byMetadata(db: Database, q: string): Promise<MetadataSearch> {
  const wanted = metadataDigests([q, ...readings(q)]);
  const isIn: MetadataSearch["isIn"] = ({ metadata }) =>
    metadataDigests(Object.values(metadata)).some((digest) => wanted.includes(digest));
  // Planned with the limit in sight, a rare value would be looked for in every row.
  const found = await rowsOf<Pick<Order, "id" | "metadata">>(
    db,
    Prisma.sql`
    WITH listed AS MATERIALIZED (SELECT order_id FROM order_listings WHERE metadata && ${wanted}::bigint[])
    SELECT id, metadata FROM orders WHERE id = ANY(ARRAY(SELECT order_id FROM listed LIMIT ${MOST_NAMED}))`,
  );
  // The listing follows the order by a moment, in which a value that was replaced or erased must not be found.
  const ids = found.filter(isIn).map(({ id }) => id);
  return found.length < MOST_NAMED ? { ids, isIn } : { ids: [], metadata: wanted, isIn };
}
