/** Days of check-in that move with the calendar, so that a saved view stays current. Each counts from today. */
export const ARRIVALS = {
  today: { label: "Arriving today", first: 0, last: 0 },
  tomorrow: { label: "Arriving tomorrow", first: 1, last: 1 },
  week: { label: "Arriving in the next 7 days", first: 0, last: 6 },
} as const;

export type Arrivals = keyof typeof ARRIVALS;
