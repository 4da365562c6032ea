import { type LedgerAccount, transfer } from "../../../orders/accounts";
import type { BankLine } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { type NewJournal, postJournals } from "../ledger/post";
import { reviewBanked } from "../payouts/banked";
import { allExpected } from "./counterparties";
import { type PairableLine, pairUp } from "./pairing";
import type { MatchedBy } from "./shared";

export interface Matching {
  line: BankLine;
  account: LedgerAccount;
  expectedId: string | null;
  by: MatchedBy;
}

/** Whoever changes a line holds this until their transaction ends, so that a payment is never matched twice. */
export async function lockBank(transaction: Transaction): Promise<void> {
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('onceover bank'))`;
}

function journalOf({ id, day, amount, currency }: BankLine, account: LedgerAccount, source: string): NewJournal {
  const [, party, name] = /^(\w+):(.*)$/.exec(account) ?? [];
  return {
    ...{ source: `bank:${id}:${source}`, kind: "bank", at: Date.parse(day), currency, reference: id },
    lines: transfer("bank", account, Number(amount)),
    supplier: party === "supplier" ? name : undefined,
    partnerId: party === "partner" ? name : undefined,
  };
}

export async function recordMatches(transaction: Transaction, matches: Matching[]): Promise<void> {
  if (matches.length === 0) return;
  const rows = matches.map(({ line, ...match }) => ({ id: line.id, ...match }));
  await transaction.$executeRaw`
    UPDATE bank_lines l SET state = 'matched', matched_by = m.by, account = m.account, expected_id = m."expectedId",
      turn = turn + 1
    FROM json_to_recordset(${JSON.stringify(rows)}::json) AS m (id text, by text, account text, "expectedId" text)
    WHERE l.id = m.id`;
  await postJournals(
    transaction,
    matches.map(({ line, account }) => journalOf(line, account, String(line.turn + 1))),
  );
}

/** Opens the line again, and reverses what it posted. */
export async function reopenLine(transaction: Transaction, line: BankLine, rejected = line.rejected): Promise<void> {
  const data = { state: "open", matchedBy: null, account: null, expectedId: null, reason: null, rejected };
  await transaction.bankLine.update({ where: { id: line.id }, data });
  if (!line.account) return;
  const reversed = { ...line, amount: -line.amount };
  await postJournals(transaction, [journalOf(reversed, line.account as LedgerAccount, `${line.turn}:undone`)]);
}

/** What the bank has shown of each expected payment, by its id. */
export async function paidSoFar(transaction: Transaction, except?: MatchedBy): Promise<Map<string, number>> {
  const sums = await transaction.$queryRaw<{ id: string; paid: number }[]>`
    SELECT expected_id AS id, sum(amount)::float8 AS paid FROM bank_lines
    WHERE state = 'matched' AND expected_id IS NOT NULL AND matched_by <> ${except ?? ""} GROUP BY 1`;
  return new Map(sums.map(({ id, paid }) => [id, paid]));
}

export function textOfLine(line: Pick<BankLine, "reference" | "description" | "details">): string {
  return `${line.reference} ${line.description} ${line.details}`;
}

async function pairLines(transaction: Transaction): Promise<void> {
  const stored = await transaction.bankLine.findMany({
    where: { OR: [{ state: "open" }, { state: "matched", matchedBy: "amount" }] },
    orderBy: { id: "asc" },
  });
  if (stored.length === 0) return;
  const lines = stored.map((line): PairableLine => ({ ...line, amount: Number(line.amount), text: textOfLine(line) }));
  const { pairs, overruled } = pairUp(lines, await allExpected(transaction), await paidSoFar(transaction, "amount"));
  const byId = new Map(stored.map((line) => [line.id, line]));
  const lineOf = (id: string): BankLine => byId.get(id) as BankLine;
  for (const id of overruled) await reopenLine(transaction, lineOf(id));
  await recordMatches(
    transaction,
    pairs.map(({ lineId, expected, by }) => ({
      line: lineOf(lineId),
      account: expected.account,
      expectedId: expected.id,
      by,
    })),
  );
}

/**
 * Matches every line that can be matched without a person. Call it in any transaction that adds a line or an expected
 * payment, so that it does not matter which arrives first.
 */
export async function matchBankLines(transaction: Transaction): Promise<void> {
  await lockBank(transaction);
  await pairLines(transaction);
  await reviewBanked(transaction);
}
