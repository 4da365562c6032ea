export { type Balance, balanceOf } from "./balance";
export { createAuthenticator, outlastCaches, type Partner } from "./partners";
