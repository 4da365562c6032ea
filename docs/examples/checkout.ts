import type { CheckoutRequest, Client, Result, SavedRequest } from "onceover/client";

/** Your own table, with one row for each attempt to pay for a basket. */
export interface Checkouts {
  /** Fails if the id already has a row, so that two tabs cannot both make a key. */
  insert(id: string, request: SavedRequest): Promise<void>;
  find(id: string): Promise<SavedRequest | undefined>;
}

export async function checkOut(
  onceover: Client,
  checkouts: Checkouts,
  id: string,
  order: CheckoutRequest,
): Promise<Result> {
  const saved = await checkouts.find(id);
  if (saved) return onceover.resume(saved);
  return onceover.book({ ...order, clientReference: id }, { persist: (request) => checkouts.insert(id, request) });
}
