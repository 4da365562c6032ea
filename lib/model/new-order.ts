import type { Order, Progress } from "./order";

export function newOrder(
  given: Pick<Order, "id" | "partnerId" | "reference" | "keyId" | "createdAt" | "terms" | "metadata">,
): Order {
  const progress: Progress = {
    quote: null,
    payment: null,
    booking: null,
    others: [],
    sighting: null,
    task: null,
    flight: null,
    fresh: { quote: "stale", payment: "stale", booking: "stale" },
    hints: {},
    ending: null,
    command: null,
    lastAction: null,
    amendment: null,
    lastBookBy: null,
    watchedSince: null,
    wary: false,
    looksFirst: false,
    refunds: [],
    settledOutside: null,
    flags: [],
    resolved: [],
    cases: [],
    counts: { calls: 0, cases: 0 },
  };
  return { ...given, state: "created", version: 0, changedAt: given.createdAt, dueAt: given.createdAt, progress };
}
