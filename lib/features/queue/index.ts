export { countOpenCases, type OpenCaseCounts } from "./case-counts";
export { findHanging, type Hanging } from "./hanging";
export { AWAKE, claim } from "./ownership";
export { type SupplierState, supplierStates } from "./pauses";
export { type CaseFilter, findIncidents, type Incident, matching, oldestOpenCase, queueOrder } from "./queries";
export { type CaseRow, caseRows, queueFilter, queueInput, tabOf } from "./rows";
