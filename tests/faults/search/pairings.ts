import type { Sale } from "./sales";
import type { OPENINGS } from "./search";
import { PAYMENTS, SUPPLIERS } from "./world";

/** Which providers each opening and each sale can meet. */

export type Payer = keyof typeof PAYMENTS | "account";
export type Search = [opening: keyof typeof OPENINGS, by: Payer, supplier: keyof typeof SUPPLIERS];

export const PAYERS = [...Object.keys(PAYMENTS), "account"] as Payer[];
export const BY_EVENT = "card with results by event";

function openingsOf(by: Payer, supplier: Search[2]): Search[0][] {
  return [
    ...(["checkout", "cancel"] as const),
    ...(SUPPLIERS[supplier].canModify ? (["modify"] as const) : []),
    ...(by === "account" || by === "card" ? [] : (["3-D Secure", "a void of an unanswered capture"] as const)),
    ...(by === BY_EVENT ? (["a second capture"] as const) : []),
  ];
}

export const SEARCHES = (Object.keys(SUPPLIERS) as Search[2][]).flatMap((supplier) =>
  PAYERS.flatMap((by) => openingsOf(by, supplier).map((opening): Search => [opening, by, supplier])),
);

export const paymentsOf = (by: Payer) => PAYMENTS[by === "account" ? "card" : by];
export const modelsOf = (by: Payer, traits: Search[2]) => ({ supplier: SUPPLIERS[traits], payments: paymentsOf(by) });

export function pairingsOf({ suits = () => true }: Sale) {
  return PAYERS.flatMap((by) => (Object.keys(SUPPLIERS) as Search[2][]).map((traits) => [by, traits] as const)).filter(
    ([by, traits]) => suits(modelsOf(by, traits), by === "account"),
  );
}
