import { z } from "zod";

/** What Adyen's documents leave open. */
export const OPEN_POINTS = z.object({
  /** Whose reference is `merchantReference` in the event of a modification that was given one. */
  merchantReference: z.enum(["modification", "payment"]).default("modification"),
  /** `/cancels`, more than 24 hours after the authorisation. */
  lateCancel: z.enum(["fails", "works"]).default("fails"),
  /** `/cancels` before anything is authorised. One that waits cancels the hold when it comes. */
  earlyCancel: z.enum(["fails", "silent", "waits"]).default("fails"),
  /** A known idempotency key on a different request. */
  otherBody: z.enum(["replays", "refuses"]).default("replays"),
  /** Whether a key replays an error, or lets the request run again. */
  errorsStored: z.boolean().default(true),
  /** The status of error 704. */
  inFlightStatus: z.literal([409, 422]).default(422),
  /** The `pspReference` of a dispute's events: the dispute's, a new one each time, or the payment's with no original. */
  disputeReference: z.enum(["shared", "separate", "payment"]).default("shared"),
  /** The same for `EXPIRE`. */
  expiryReference: z.enum(["payment", "separate"]).default("payment"),
  /** Where the account is set to give the id of a card that it has stored. */
  storedIdIn: z.enum(["both", "event", "neither"]).default("both"),
});
