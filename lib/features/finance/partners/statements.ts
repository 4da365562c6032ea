import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import { currencySchema } from "../../../orders/money-schema";
import type { Actor } from "../../../orders/roles";
import { day, id, requiredText, text } from "../../../platform/calls/inputs";
import { refuseField } from "../../../platform/calls/outcome";
import type { Database } from "../../../platform/database/database";
import type { PartnerStatement } from "../../../platform/database/generated/client";
import { defineAction } from "../../feature";
import { keyedForm, refuse, type Transaction, transactOnce } from "../../keyed-forms";
import { dayAfter, dayAt } from "../bank/expected";
import { lockBank, matchBankLines } from "../bank/match";
import { requireCaughtUp } from "../ledger/catch-up";
import { LAST_JOURNAL, outlastWriters } from "../ledger/fold";
import { type AccountKey, type Selection, sumEntries } from "./entries";
import { statementNumber } from "./shared";

/** Each statement of an account takes up where the one before it stopped, so nothing is on two of them or on none. */

export function latestStatement(
  client: Transaction,
  { partnerId, currency }: AccountKey,
  before?: number,
): Promise<PartnerStatement | null> {
  const where = { partnerId, currency, number: { lt: before } };
  return client.partnerStatement.findFirst({ where, orderBy: { number: "desc" } });
}

export async function selectionOf(client: Transaction, statement: PartnerStatement): Promise<Selection> {
  const { partnerId, currency, number } = statement;
  return { partnerId, currency, since: await latestStatement(client, statement, number), within: statement };
}

export function closingOf(statement: PartnerStatement): number {
  return Number(statement.opening + statement.charged - statement.refunded - statement.paid);
}

interface Wanted extends AccountKey {
  lastDay: string;
  daysToPay: number;
  note: string;
  /** No journal up to this one can still appear. */
  settled: bigint;
  now: number;
}

async function insertStatement(transaction: Transaction, actor: Actor, wanted: Wanted): Promise<number> {
  const { partnerId, currency, lastDay, note, now } = wanted;
  // Also keeps the numbers in turn. A sequence would skip that of a statement which failed.
  await lockBank(transaction);
  const partner = await transaction.partner.findUnique({ where: { id: partnerId } });
  if (!partner) refuse("There is no such partner.");
  const since = await latestStatement(transaction, wanted);
  if (since && lastDay < since.lastDay)
    refuseField("lastDay", `must not be before ${since.lastDay}, when ${statementNumber(since.number)} ended`);
  const toJournal = since && since.toJournal > wanted.settled ? since.toJournal : wanted.settled;
  const selection = { partnerId, currency, since, within: { toJournal, lastDay } };
  const { firstDay, firstLeft, ...sums } = await sumEntries(transaction, selection);
  if (!firstDay) refuse(`No statement was issued: every ${currency} entry up to ${lastDay} is already on one.`);
  const { _max: highest } = await transaction.partnerStatement.aggregate({ _max: { number: true } });
  const statement = await transaction.partnerStatement.create({
    data: {
      ...{ partnerId, currency, lastDay, note, toJournal, ...sums },
      number: (highest.number ?? 0) + 1,
      partnerName: partner.name,
      firstDay: since ? dayAfter(since.lastDay, since.lastDay < lastDay ? 1 : 0) : firstDay,
      dueDay: dayAfter(dayAt(now), wanted.daysToPay),
      issuedAt: new Date(now),
      opening: since ? closingOf(since) : 0,
      nextJournal: firstLeft ?? toJournal + 1n,
    },
  });
  await matchBankLines(transaction);
  const facts = { partnerId, number: statementNumber(statement.number), amount: closingOf(statement), currency };
  await appendSystemEntry(transaction, { kind: "statement_issued", actor, facts });
  return statement.number;
}

async function settledJournal(db: Database): Promise<bigint> {
  await requireCaughtUp(db);
  const [{ last }] = await db.prisma.$queryRawUnsafe<[{ last: bigint }]>(`SELECT ${LAST_JOURNAL} AS last`);
  return (await outlastWriters(db))
    ? last
    : refuse("An import is still posting to the ledger. Try again when it ends.");
}

export const issueStatement = defineAction({
  permission: "keep_books",
  input: z.object({
    key: requiredText(255),
    id,
    currency: currencySchema,
    lastDay: day,
    daysToPay: requiredText(10).pipe(z.coerce.number<string>().int().min(0).max(365)),
    note: text(2000).default(""),
  }),
  async handle({ db, engine }, staff, form): Promise<{ number: number }> {
    const now = engine.now();
    if (form.lastDay > dayAt(now)) refuseField("lastDay", "must not be after today, in UTC");
    const wanted = { ...form, partnerId: form.id, now, settled: await settledJournal(db) };
    return transactOnce(engine, keyedForm(staff, "POST /finance/partners/statements", form), async (transaction) => ({
      number: await insertStatement(transaction, staff, wanted),
    }));
  },
});
