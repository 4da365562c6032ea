import type { Instruction } from "../../../lib/orders/actions/index";
import type { State } from "../../../lib/orders/states";
import type { Fault } from "../../../lib/sandbox/commands";
import { NOTHING, PAID_ONCE } from "../../support/rig";
import type { SavedOrder } from "./saved";

export interface Story {
  state: State;
  body?: object;
  /** What an operator does once the checkout has gone as far as it can. */
  instruction?: Instruction;
  /** The call that is still in flight when the database is saved. */
  held?: Required<Pick<Fault, "operation" | "kind">>;
  settles: SavedOrder["settles"];
}

export const PRICE = { amount: 18_400, currency: "EUR" };

const ends = (state: State, books: object) => ({ state, books });
const PAID = ends("confirmed", PAID_ONCE);
const UNDONE = ends("voided", NOTHING);
const REFUNDED = ends("cancelled", { ...NOTHING, captures: 1, refunds: 1 });

const before = (operation: NonNullable<Fault["operation"]>) => ({ operation, kind: "hang_before" }) as const;
const after = (operation: NonNullable<Fault["operation"]>) => ({ operation, kind: "hang_after" }) as const;

const SOLD_OUT_LATE = { rateId: "sandbox-sold-out-at-booking" };
const THREE_D_SECURE = { paymentMethod: "pm_card_threeDSecure2Required", returnUrl: "https://shop.example.com/return" };
const CANCEL = { action: "cancel" } as const;
const RENAME = { action: "modify", changes: { holder: { firstName: "Zoë", lastName: "Ñúñez" } } } as const;
const REFUND = { action: "refund", amount: { amount: 2000, currency: "EUR" } } as const;

/** By the key that each order is placed under. */
export const STORIES: Record<string, Story> = {
  confirmed: { state: "confirmed", settles: PAID },
  "on-account": {
    state: "confirmed",
    body: { settlement: "partner", paymentMethod: undefined },
    settles: ends("confirmed", { ...NOTHING, liveBookings: 1 }),
  },
  "answer-lost-and-found": { state: "confirmed", body: { rateId: "sandbox-lost-response" }, settles: PAID },
  "sold-out": { state: "price_failed", body: { rateId: "sandbox-sold-out" }, settles: ends("price_failed", NOTHING) },
  declined: {
    state: "payment_failed",
    body: { paymentMethod: "pm_card_visa_chargeDeclined" },
    settles: ends("payment_failed", NOTHING),
  },
  voided: { state: "voided", body: SOLD_OUT_LATE, settles: UNDONE },
  cancelled: { state: "cancelled", instruction: CANCEL, settles: REFUNDED },
  "never-authenticated": { state: "payment_action_required", body: THREE_D_SECURE, settles: UNDONE },
  "on-request": { state: "supplier_pending", body: { rateId: "sandbox-on-request" }, settles: PAID },
  "booked-unseen": { state: "pending_reconciliation", body: { rateId: "sandbox-lookup-down" }, settles: PAID },
  "never-booked": { state: "pending_reconciliation", body: { rateId: "sandbox-supplier-error" }, settles: PAID },
  authorising: { state: "priced", held: after("authorise"), settles: PAID },
  "booking-not-yet-made": { state: "payment_authorised", held: before("book"), settles: PAID },
  "booking-already-made": { state: "payment_authorised", held: after("book"), settles: PAID },
  "capturing-not-yet-taken": { state: "supplier_booked", held: before("capture"), settles: PAID },
  "capturing-already-taken": { state: "supplier_booked", held: after("capture"), settles: PAID },
  releasing: { state: "supplier_failed", body: SOLD_OUT_LATE, held: before("release"), settles: UNDONE },
  voiding: {
    state: "voiding",
    body: THREE_D_SECURE,
    instruction: { action: "void" },
    held: before("release"),
    settles: UNDONE,
  },
  modifying: { state: "modifying", instruction: RENAME, held: after("modify"), settles: PAID },
  cancelling: { state: "cancelling", instruction: CANCEL, held: after("cancel"), settles: REFUNDED },
  refunding: {
    state: "confirmed",
    instruction: REFUND,
    held: after("refund"),
    settles: ends("confirmed", { ...PAID_ONCE, refunds: 1 }),
  },
  pricing: { state: "created", held: before("price"), settles: PAID },
};
