export { type DeskAction, PERMISSIONS } from "./act";
export { type Changeable, changeableOf } from "./change";
export { type OrderForm, recordOnce } from "./notes";
export { approvalId, carryOut, type Performed, perform, repairsBarred } from "./perform";
export { bookingTaken } from "./taken-booking";
