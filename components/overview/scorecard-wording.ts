import { plural } from "@/components/ui/format";
import { RESOLVE_STEPS, STUCK_CAUSES } from "@/lib/features/overview/shared";
import { CAUSE_LABELS, STATE_LABELS } from "@/lib/orders/wording";

export const NOTHING = "–";

/** Never rounded to none or to all. */
export function formatShare(part: number, whole: number): string {
  if (whole === 0) return NOTHING;
  const percent = (part / whole) * 100;
  if (part > 0 && percent < 0.1) return "<0.1%";
  return part < whole && percent > 99.9 ? ">99.9%" : `${Number(percent.toFixed(1))}%`;
}

function formatSeconds(seconds: number): string {
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${seconds / 60} min`;
  return seconds < 86_400 ? `${seconds / 3600} h` : plural(seconds / 86_400, "day");
}

/** Times are counted in steps, so all that is known is a bound. */
export function formatStep(step: number | null): string {
  if (step === null) return NOTHING;
  const seconds = RESOLVE_STEPS[step];
  return seconds ? `within ${formatSeconds(seconds)}` : `in over ${formatSeconds(Math.max(...RESOLVE_STEPS))}`;
}

export const DEFINITIONS = {
  "Got stuck": `Of the orders placed here in the period, those that have been in the state ${STATE_LABELS.pending_reconciliation}, however briefly, or had a case because a call to a provider failed, or its result was unknown, late or not as ordered. Each counts once, and watched orders are left out. Those causes are: ${STUCK_CAUSES.map((cause) => CAUSE_LABELS[cause]).join("; ")}.`,
  "Settled by themselves":
    "Of the stuck orders, those that came free and left the queue with no action in Onceover by staff or a partner meanwhile. A check, alone or in a batch, is an action. Claims, snoozes and notes are not. Settled does not always mean booked.",
  "Time to resolve":
    "How long an order was stuck, up to the close of any case that it led to or overlapped. Orders that are not yet settled are left out. It is rounded up to a step, such as 5 min or 4 h.",
  "Doubles prevented":
    "Bookings whose call ended with no known outcome, and which the supplier's records then showed, so the call was never sent again. Suppliers that are known to replay or refuse a repeat do not count. Nor do repeated requests and payments: a replay does not show that a double would have followed.",
  "Doubles found":
    "Cases opened in the period for a second booking or payment on one order, once for each order and cause, however they ended. Those of another checkout are counted apart. Two orders that only look alike are suspected, and belong to no provider. A double payment that version 0.1.0 filed and closed as an escalation is left out.",
  "By provider":
    "An order counts under its supplier and under its checkout's payment provider, and as stuck only at the provider that its case names or, with no case, that its step called. So the rows do not add up to the whole.",
};
