export { eraseWatched } from "./erased";
export { matchOne } from "./match";
export { failingSchedule } from "./scan/scans";
export { loadWatching } from "./settings";
export { type WatchSummary, watchSummary } from "./summary";
