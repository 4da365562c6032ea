import { z } from "zod";
import type { Providers } from "../../connectors/contract";
import { otherCard } from "../../engine/instruction-checks";
import type { Card, Order } from "../../orders/order";
import { lineSchema } from "../../orders/requests";

/** A provider's own check cannot tell every id from a card's number, and what is typed here is stored. */
const CARD_NUMBER = /(?<![a-z\d_])(\d[\s.-]*){12,}(?![a-z\d_])/i;

const identifier = z
  .string()
  .trim()
  .pipe(lineSchema(255))
  .refine((text) => !CARD_NUMBER.test(text), "must be the provider's id, and never a card's number");

/** Without them, the card on file is charged. */
export const cardFields = { paymentMethod: identifier.optional(), customer: identifier.optional() };

export function cardFrom(
  providers: Providers,
  order: Order,
  { paymentMethod, customer }: { paymentMethod?: string; customer?: string },
): Card | undefined {
  return otherCard({ paymentMethod, customer }, order, providers);
}
