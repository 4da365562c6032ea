import { HOUR_MS } from "../../orders/durations";
import type { Cause } from "../../orders/order";
import { CAUSE_LABELS, providerLabel } from "../../orders/wording";

/** The queue's vocabulary, which the server and the screens share. */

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
  evidence: "Evidence due",
  urgent: "Wanted",
  check_in: "Check-in",
} as const;

export const QUEUE_TABS = ["person", "check", "expiring", "mine", "snoozed", "all"] as const;
export type QueueTab = (typeof QUEUE_TABS)[number];

export const TAB_LABELS: Readonly<Record<QueueTab, string>> = {
  person: "Needs a person",
  check: "Being checked",
  expiring: "Expiring",
  mine: "Mine",
  snoozed: "Snoozed",
  all: "All open",
};

/** Without one of these, the most urgent come first. */
export const QUEUE_SORTS = ["deadline", "largest", "smallest", "oldest", "newest"] as const;
export type QueueSort = (typeof QUEUE_SORTS)[number];

export const SORT_LABELS: Readonly<Record<QueueSort, string>> = {
  deadline: "Earliest deadline",
  largest: "Largest amount",
  smallest: "Smallest amount",
  oldest: "Oldest",
  newest: "Newest",
};

/** Each is listed in the form that captures them. More take a batch with a round of checks. */
export const MOST_CAPTURED_AT_ONCE = 200;

/** What an incident's cases have in common. */
export interface Origin {
  cause: Cause;
  provider: string;
}

export function originLabel({ cause, provider }: Origin): string {
  return `${CAUSE_LABELS[cause]} at ${providerLabel(provider)}`;
}

export function incidentPath({ cause, provider }: Origin): string {
  return `/queue?${new URLSearchParams({ cause, provider })}`;
}

/** Where a list goes on, once one of its cases has been opened. */
export type Onward = { from: string } | { after: string };

/** Working on a case can move it in the list, so the one that followed it marks the place, if there was one. */
export function onwardFrom(opened: { id: string }, following?: { id: string }): Onward {
  return following ? { from: following.id } : { after: opened.id };
}
