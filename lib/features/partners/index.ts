export { type Balance, balanceOf } from "./balance";
export { createAuthenticator, outlastCaches } from "./partners";
