/** The queue's vocabulary, which the server and the screens share. */

const HOUR_MS = 3_600_000;

/** A deadline this close is shown in red, and announced. */
export const NEAR_DEADLINE_MS = 24 * HOUR_MS;

/** From Friday afternoon, this reaches past Monday morning. */
export const EXPIRING_MS = 72 * HOUR_MS;

/** A snooze ends this long before the deadline at the latest, which leaves time to act. */
export const WAKE_BEFORE_DEADLINE_MS = HOUR_MS;

/** This many open cases with one cause at one provider are an incident. */
export const INCIDENT_SIZE = 5;

export const PARTIES = ["supplier", "hotel", "guest", "partner", "payment_provider", "colleague"] as const;
export type Party = (typeof PARTIES)[number];

export const PARTY_LABELS: Readonly<Record<Party, string>> = {
  supplier: "the supplier",
  hotel: "the hotel",
  guest: "the guest",
  partner: "the partner",
  payment_provider: "the payment provider",
  colleague: "a colleague",
};

export const DEADLINE_LABELS = {
  hold_expiry: "Hold lapses",
  free_cancellation: "Free cancellation ends",
  urgent: "Wanted",
  check_in: "Check-in",
} as const;
