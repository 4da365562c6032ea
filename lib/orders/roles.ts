export const ROLES = ["support", "ops", "finance", "auditor", "admin"] as const;
export type Role = (typeof ROLES)[number];

const GRANTS = {
  /** Orders, keys, cases and history. */
  read: ["support", "ops", "finance", "auditor", "admin"],
  /** Guests' details without a mask. */
  see_personal_data: ["ops", "admin"],
  /** Lifts the mask from one record, which is logged. */
  reveal: ["support", "ops", "admin"],
  check: ["support", "ops", "admin"],
  /** Notes and escalations. */
  note: ["support", "ops", "admin"],
  /** Anything that can move money or a room. */
  act: ["ops", "admin"],
  /** The ledger, payouts, the bank and partners' statements. */
  read_books: ["ops", "finance", "auditor", "admin"],
  /** Imports, matches, statements and the close. None of it moves money. */
  keep_books: ["finance", "admin"],
  /** Suppliers' statements, and the invoice queries that they raise. */
  check_bills: ["ops", "finance", "admin"],
  /** Packs, checkpoints and verification. */
  audit: ["auditor", "admin"],
  administer: ["admin"],
} as const satisfies Record<string, readonly Role[]>;

export type Permission = keyof typeof GRANTS;

export function may(role: Role, permission: Permission): boolean {
  return (GRANTS[permission] as readonly Role[]).includes(role);
}

export interface Staff {
  type: "staff";
  id: string;
  name: string;
  role: Role;
}

export type Actor = Staff | { type: "partner"; id: string; name: string } | { type: "system" };
