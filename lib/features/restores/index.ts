export { openRestores } from "./queries";
export { restoreAlerts } from "./alerts";
