import { hash } from "node:crypto";
import { z } from "zod";
import { moneySchema } from "../model/money-schema";

/** What stands in a key's record for the parts that could identify a guest who has been erased. */

const ERASED_PREFIX = "erased:";

const rate = z.object({ rateId: z.string().optional() });
const purchase = rate.extend({ price: moneySchema.optional(), rooms: z.array(rate).optional() });

/** A body's own fingerprint would confirm a guess at the guest. This one covers only the rates and the price. */
export function erasedFingerprint(body: unknown): string {
  const { price, rateId, rooms = [{ rateId }] } = purchase.safeParse(body).data ?? {};
  const rates = rooms.flatMap((room) => room.rateId ?? []);
  return ERASED_PREFIX + hash("sha256", JSON.stringify([price?.amount, price?.currency, rates]));
}

export function isErased(fingerprint: string): boolean {
  return fingerprint.startsWith(ERASED_PREFIX);
}

/** For a key whose own text named the guest. Keys are ASCII, so no partner can send this one. */
export function erasedKey(key: string): string {
  return `•••${hash("sha256", key, "base64url")}`;
}
