import type { PartnerNames } from "@/lib/features/finance/ledger/views";
import type { GENERAL_ACCOUNTS } from "@/lib/orders/accounts";
import { providerLabel } from "@/lib/orders/wording";

type Family = (typeof GENERAL_ACCOUNTS)[number] | "provider" | "supplier" | "partner";

/** In the order that they are listed: what was earned, then where the money is. */
const ACCOUNTS: Record<Family, [label: string, meaning: string]> = {
  sales: ["Sales", "What was sold, less refunds"],
  cost: ["Cost", "Rooms and cancellation fees"],
  fees: ["Fees", "What payment providers charged"],
  disputes: ["Disputes", "Chargebacks that are open or lost"],
  write_offs: ["Write-offs", "What a person gave up"],
  exchange: ["Exchange", "What providers converted"],
  guests: ["Guests", "Owed by guests, or paid another way"],
  partner: ["Partner", "Owed by the partner"],
  provider: ["Provider", "Collected, and not yet paid out"],
  in_transit: ["In transit", "Paid out, and not yet seen at the bank"],
  bank: ["Bank", "The bank lines that were matched"],
  supplier: ["Supplier", "Owed to the supplier"],
};

function familyOf(account: string): Family {
  return account.split(":")[0] as Family;
}

export function accountLabel(account: string, partners: PartnerNames): string {
  const [family, name] = [familyOf(account), account.slice(account.indexOf(":") + 1)];
  if (name === account) return ACCOUNTS[family]?.[0] ?? account;
  return family === "partner" ? (partners[name] ?? name) : providerLabel(name);
}

export function accountMeaning(account: string): string {
  return ACCOUNTS[familyOf(account)][1];
}

export function byAccount(left: { account: string }, right: { account: string }): number {
  const families = Object.keys(ACCOUNTS);
  return families.indexOf(familyOf(left.account)) - families.indexOf(familyOf(right.account));
}
