/** The payment provider of an order that has none. */
export const NO_PROVIDER = "none";

const SORT_KEYS = ["placed", "checkIn", "amount", "hotel", "supplier", "payments"] as const;

export type SortKey = (typeof SORT_KEYS)[number];

/** With a minus, the latest, the highest or the last in the alphabet comes first. */
export type Sort = SortKey | `-${SortKey}`;

export const SORTS = SORT_KEYS.flatMap((key): Sort[] => [key, `-${key}`]);

export const NEWEST_FIRST: Sort = "-placed";
