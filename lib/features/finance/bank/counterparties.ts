import type { LedgerAccount } from "../../../orders/accounts";
import type { BankLine } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { partners } from "../partners/expected";
import { suppliers } from "../suppliers/payments";
import type { Counterparty, Expected } from "./expected";
import { payouts } from "./payouts";

const COUNTERPARTIES: Counterparty[] = [payouts, suppliers, partners];

async function fromEach<Item>(read: (counterparty: Counterparty) => Promise<Item[]>): Promise<Item[]> {
  const all: Item[][] = [];
  for (const counterparty of COUNTERPARTIES) all.push(await read(counterparty));
  return all.flat();
}

export function allExpected(transaction: Transaction): Promise<Expected[]> {
  return fromEach(({ expected }) => expected(transaction));
}

export function allAccounts(transaction: Transaction): ReturnType<Counterparty["accounts"]> {
  return fromEach(({ accounts }) => accounts(transaction));
}

export function objectionsTo(transaction: Transaction, line: BankLine, account: LedgerAccount): Promise<string[]> {
  return fromEach(async ({ objections }) => (await objections?.(transaction, line, account)) ?? []);
}
