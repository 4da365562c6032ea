import type { z } from "zod";
import { sentence } from "../../orders/wording";

/** Bad input is told in the words of the screen, never by a field's name in the code. */

/** By the end of a field's path. Any other field is called by its own name, as words. */
const LABELS: Readonly<Record<string, string>> = {
  q: "Search",
  cutOff: "Cut-off",
  random: "At random",
  manual: "Resolved by hand",
  contact: "Spoke to",
  calledAt: "Time of the call",
  ticket: "Ticket number",
  minutes: "Snooze for",
  perSecond: "Pace",
  checkIn: "Check-in",
  checkOut: "Check-out",
  dropRoom: "Room to give up",
  rateId: "Rate",
  paymentMethod: "Card",
  orderId: "Order",
  hours: "Shift",
  actor: "Person",
  zone: "Time zone",
  overlapHours: "The old key stops after",
  current: "Current password",
  bodies: "Request and response bodies",
  attempts: "Repeated attempts",
  evidence: "Provider evidence",
  "options.from": "First day",
  "options.to": "Last day",
  "options.by": "Period of",
  "mapping.decimal": "Decimal mark",
  "mapping.dates": "Order of dates",
};

/** The page fills these in, so the person cannot correct them. */
const UNSEEN = /^(|key|id|before|after|seen\w+|maxFee|maxCost|about|approvalId|findingId|orders|orderIds)(\.|$)/;

const UNREADABLE = "Part of this request cannot be read. Reload the page, or open it again from its list.";

function labelOf(names: string[]): string {
  const name = names.at(-1) ?? "";
  const words = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return LABELS[names.slice(-2).join(".")] ?? LABELS[name] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** `rule` goes on from the field's label, as "must not be empty" does, unless it is a sentence of its own. */
export function fieldError(path: readonly PropertyKey[], rule: string): string {
  const names = path.filter((part) => typeof part === "string");
  if (/^\p{Lu}/u.test(rule)) return sentence(rule);
  return UNSEEN.test(names.join(".")) ? UNREADABLE : sentence(`“${labelOf(names)}” ${rule}`);
}

/** In place of zod's own wording, for a check that brings none. */
export const plainRule: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "too_big" || issue.code === "too_small") {
    const bound = issue.code === "too_big" ? `at most ${issue.maximum}` : `at least ${issue.minimum}`;
    if (issue.origin === "string") return `must have ${bound} characters`;
    return issue.origin === "array" ? `must have ${bound} chosen` : `must be ${bound}`;
  }
  if (issue.input === undefined) return "is needed";
  if (issue.code === "invalid_value") return "must be one of the choices offered";
  return issue.code === "invalid_type" && ["number", "int"].includes(issue.expected)
    ? "must be a whole number"
    : "cannot be read";
};
