export const HAPPY_PATH = [
  "created",
  "priced",
  "payment_authorised",
  "supplier_booked",
  "payment_captured",
  "confirmed",
] as const;

export const STATES = [
  ...HAPPY_PATH,
  "price_failed",
  "payment_failed",
  "payment_action_required",
  "supplier_pending",
  "supplier_failed",
  "pending_reconciliation",
  "voiding",
  "voided",
  "modifying",
  "cancelling",
  "cancelled",
  // Another checkout ran the order. It starts in this state, and stays in it.
  "watched",
] as const;

export type State = (typeof STATES)[number];

/** All that a partner can meet. */
export const CHECKOUT_STATES: readonly State[] = STATES.filter((state) => state !== "watched");

/** Every legal move. The engine, the diagram and the tests all read this table. */
export const TRANSITIONS: Readonly<Record<State, readonly State[]>> = {
  created: ["priced", "price_failed", "voiding", "pending_reconciliation"],
  priced: [
    "payment_authorised",
    "payment_action_required",
    "payment_failed",
    "voiding",
    "pending_reconciliation",
    // A stay that is paid at the hotel has no payment.
    "supplier_booked",
    "supplier_pending",
    "supplier_failed",
  ],
  payment_action_required: ["payment_authorised", "payment_failed", "voiding"],
  payment_authorised: ["supplier_booked", "supplier_pending", "supplier_failed", "voiding", "pending_reconciliation"],
  supplier_pending: ["supplier_booked", "supplier_failed", "voiding"],
  supplier_booked: ["payment_captured", "confirmed", "voiding", "pending_reconciliation"],
  payment_captured: ["confirmed"],
  confirmed: ["modifying", "cancelling"],
  supplier_failed: ["voided"],
  pending_reconciliation: [
    "priced",
    "price_failed",
    "payment_authorised",
    "payment_action_required",
    "payment_failed",
    "supplier_booked",
    "supplier_pending",
    "supplier_failed",
    "payment_captured",
    "confirmed",
    "cancelled",
    "voiding",
  ],
  // A capture whose answer was lost can win the race against the release.
  voiding: ["voided", "cancelled", "payment_captured"],
  modifying: ["confirmed", "pending_reconciliation"],
  cancelling: ["cancelled", "confirmed", "pending_reconciliation"],
  price_failed: [],
  payment_failed: [],
  voided: [],
  cancelled: [],
  watched: [],
};

export const RESTING_STATES = [
  "confirmed",
  "price_failed",
  "payment_failed",
  "voided",
  "cancelled",
  "watched",
] as const;

export function isResting(state: State): boolean {
  return (RESTING_STATES as readonly State[]).includes(state);
}

export const MOVING_STATES = STATES.filter((state) => !isResting(state));

export function isOnHappyPath(state: State): boolean {
  return (HAPPY_PATH as readonly State[]).includes(state);
}

/** A checkout that goes well is in each of these for a moment, so they never hold many orders. */
export const PASSING_STATES: readonly State[] = MOVING_STATES.filter(isOnHappyPath);
