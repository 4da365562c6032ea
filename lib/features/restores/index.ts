export { restoreAlerts } from "./alerts";
export { openRestores } from "./queries";
