export { meetsStoredError } from "./advice/stuck";
export {
  type CallOutline,
  ENTRY_ID,
  entryId,
  type HistoryLine,
  hasTypedFact,
  historyLine,
  maskedFacts,
  pathOf,
  peopleIn,
  type ShownEntry,
} from "./history";
export { type FoundOrder, foundOrder } from "./list-view";
export { type MoneyPosition, type PaymentPosition, positionOf, positionOfPayment } from "./money-position";
export { findOrders, idsByReference, referencesOf, requireOrder } from "./queries";
export { recommend } from "./recommendation";
export { type OrderSummary, summarise } from "./summary";
export {
  countByHour,
  countByState,
  countWorkers,
  type HourlyCount,
  sumAtRisk,
  sumHeld,
  sumHeldIn,
  type Total,
} from "./totals";
