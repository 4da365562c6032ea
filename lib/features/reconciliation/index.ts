export { billsIn, bucketOf, LINKED_BILLS, OVERBILLED } from "./bills";
export { QUERIES } from "./finding-states";
export { reportRows } from "./payment-report";
export { countOrderlessFindings, findWhere, type Item } from "./queries";
export { MATCH_BANK_TASK } from "./runs";
export type { Line, Summary } from "./shared";
export { statementLines } from "./statements";
export { masked as maskedFindings, type Powers, powersOf } from "./views";
