import { HANGING_AFTER_MS } from "../../engine/calls-in-flight";
import { callsInFlight } from "../../engine/lease";
import { providerLabel, spanText } from "../../orders/wording";
import type { Database } from "../../platform/database/database";

/** Fewer are left to become cases at their time limit. */
const MANY_CARDS = 5;

export interface Hanging {
  provider: string;
  words: string;
}

/** The providers whose unanswered calls keep many cards waiting. */
export async function findHanging(db: Database): Promise<Hanging[]> {
  return (await callsInFlight(db))
    .filter(({ cards }) => cards >= MANY_CARDS)
    .map(({ provider, cards }) => ({
      provider,
      words: `${cards.toLocaleString("en")} orders with a card held or being authorised have waited over ${spanText(HANGING_AFTER_MS)} for ${providerLabel(provider)} to answer.`,
    }));
}
