import type { CSSProperties } from "react";
import { tone } from "@/components/ui/tone";
import type { State } from "@/lib/orders/states";

/** Blues move forward, green is done, amber is stuck, reds failed, and greys are undone. */
export const STATE_TONES: Record<State, CSSProperties> = {
  created: tone(270, 0.07),
  priced: tone(265, 0.13),
  payment_authorised: tone(250, 0.14),
  supplier_booked: tone(225, 0.11),
  payment_captured: tone(190, 0.1),
  confirmed: tone(155, 0.14),
  pending_reconciliation: tone(70, 0.15),
  payment_action_required: tone(300, 0.15),
  supplier_pending: tone(235, 0.08),
  price_failed: tone(0, 0.14),
  payment_failed: tone(25, 0.17),
  supplier_failed: tone(45, 0.16),
  voiding: tone(290, 0.05),
  voided: tone(260, 0.015),
  modifying: tone(120, 0.12),
  cancelling: tone(335, 0.09),
  cancelled: tone(60, 0.025),
  watched: tone(205, 0.06),
};

const CROSS = "M5 5l4 4M9 5l-4 4";
const SLASH = "M4.7 9.3l4.6-4.6";
const DASH = "M4.5 7h5";

/** What goes inside each state's 14-pixel ring, so that colour never stands alone. A number fills that share of it. */
export const STATE_GLYPHS: Record<State, number | string> = {
  created: 0,
  priced: 0.25,
  payment_authorised: 0.5,
  supplier_booked: 0.7,
  payment_captured: 0.88,
  confirmed: "M4.4 7.2l1.8 1.8 3.4-3.8",
  pending_reconciliation: "M7 4.2v3.2M7 9.8v.01",
  payment_action_required: "M5.7 5v4M8.3 5v4",
  supplier_pending: "M7 4.4V7l1.8 1.2",
  price_failed: CROSS,
  payment_failed: CROSS,
  supplier_failed: CROSS,
  voiding: SLASH,
  voided: SLASH,
  modifying: "M4.8 7h4.4M7.4 5.2L9.2 7 7.4 8.8",
  cancelling: DASH,
  cancelled: DASH,
  watched: "M3.8 7q3.2-3.4 6.4 0q-3.2 3.4-6.4 0M7 7v.01",
};
