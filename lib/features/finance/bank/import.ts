import { createHash } from "node:crypto";
import { appendSystemEntry } from "../../../engine/store/history";
import { idFloor, newId } from "../../../orders/ids";
import type { Actor } from "../../../orders/roles";
import { excerpt } from "../../../platform/tables/cells";
import type { Transaction } from "../../keyed-forms";
import { findGaps, type Gap } from "./gaps";
import { type KnownLine, recognise } from "./known-lines";
import { lockBank, matchBankLines } from "./match";
import type { ReadLine, ReadStatement } from "./read/statement";

const AT_ONCE = 5000;

export interface Imported {
  /** The file's lines, and how many of those now stand matched. */
  rows: number;
  matched: number;
  /** The rest were there already. */
  added: number;
  /** Next to the file's statements. */
  gaps: Gap[];
}

export interface BankFile {
  name: string;
  statements: ReadStatement[];
}

export function digestOf(statement: ReadStatement): string {
  const { format, account, currency, from, to, opening, closing, lines } = statement;
  const hash = createHash("sha256").update(JSON.stringify([format, account, currency, from, to, opening, closing]));
  for (const { day, amount, description, reference, bankId } of lines)
    hash.update(JSON.stringify([day, amount, description, reference, bankId]));
  return `bst_${hash.digest("hex").slice(0, 24)}`;
}

export async function knownIds(transaction: Transaction, statement: ReadStatement): Promise<(string | undefined)[]> {
  const { from, to, currency } = statement;
  const stored = await transaction.$queryRaw<KnownLine[]>`
    SELECT l.id, day, amount::float8, l.currency, description, reference, details, bank_id AS "bankId",
      json_build_object('format', format, 'account', s.account, 'to', last_day, 'closing', closing) AS statement
    FROM bank_lines l JOIN bank_statements s ON s.id = l.statement_id
    WHERE day BETWEEN ${from} AND ${to} AND l.currency = ${currency} ORDER BY l.id DESC`;
  return recognise(statement, stored);
}

async function insertLines(transaction: Transaction, statementId: string, lines: object[]): Promise<void> {
  for (let from = 0; from < lines.length; from += AT_ONCE) {
    await transaction.$executeRaw`
      INSERT INTO bank_lines (id, statement_id, day, amount, currency, description, reference, details, bank_id, reversal)
      SELECT id, ${statementId}, day, amount, currency, description, reference, details, "bankId", reversal
      FROM json_to_recordset(${JSON.stringify(lines.slice(from, from + AT_ONCE))}::json) AS l (id text, day text,
        amount bigint, currency text, description text, reference text, details text, "bankId" text, reversal bool)`;
  }
}

/** Within a day, ids keep the file's order. */
function lineId({ day }: ReadLine, index: number): string {
  return newId("bnk", Date.parse(day) + index);
}

/** The first id that a line of that day can have. */
export function firstLineId(at: number): string {
  return idFloor("bnk", at);
}

/** Stores the lines that are new, and matches what can be matched. */
export async function importStatements(
  transaction: Transaction,
  actor: Actor,
  { name, statements }: BankFile,
  at: number,
): Promise<Imported> {
  await lockBank(transaction);
  const ids: string[] = [];
  let added = 0;
  for (const statement of statements) {
    const { format, account, currency, from, to, opening, closing, lines } = statement;
    const known = await knownIds(transaction, statement);
    const own = lines.map((line, index) => ({ ...line, id: known[index] ?? lineId(line, index) }));
    const fresh = own.filter((_, index) => !known[index]);
    const id = digestOf(statement);
    const figures = { format, account, currency, firstDay: from, lastDay: to, opening, closing, lines: lines.length };
    const data = { id, ...figures, fileName: excerpt(name, 255), importedAt: new Date(at) };
    await transaction.bankStatement.createMany({ data, skipDuplicates: true });
    await insertLines(transaction, id, fresh);
    for (const line of own) ids.push(line.id);
    added += fresh.length;
  }
  await matchBankLines(transaction);
  const [{ matched }] = await transaction.$queryRaw<[{ matched: number }]>`
    SELECT count(*)::int AS matched FROM unnest(${ids}::text[]) AS id JOIN bank_lines USING (id) WHERE state = 'matched'`;
  const counts = { rows: ids.length, matched, added };
  const gaps = (await findGaps(transaction)).filter((gap) =>
    statements.some(
      ({ account, currency, from, to }) =>
        account === gap.account && currency === gap.currency && (from === gap.to || to === gap.from),
    ),
  );
  await appendSystemEntry(transaction, { kind: "bank_imported", actor, facts: counts });
  return { ...counts, gaps };
}
