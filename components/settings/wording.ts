import type { UserRow } from "@/lib/features/staff/actions";
import type { Role } from "@/lib/orders/roles";

export const ROLE_POWERS: Record<Role, string> = {
  support: "Reads with guests masked, reveals, checks, adds notes and escalates.",
  ops: "Sees guests, and takes every action that moves money or a room.",
  finance: "Reads with guests masked, keeps the books and closes the month. Moves no money.",
  auditor: "Reads with guests masked, exports and verifies. Changes nothing.",
  admin: "Does everything, and manages users, partners and settings.",
};

export function signInMethods({ hasPassword, linked }: UserRow): string {
  if (!hasPassword) return "Single sign-on";
  return linked ? "Password or single sign-on" : "Password";
}
