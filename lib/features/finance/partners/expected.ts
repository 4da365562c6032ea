import { formatMoney } from "../../../orders/money";
import type { PartnerPayment } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { type Counterparty, dayAfter, dayAt, type Expected } from "../bank/expected";
import { type AgedAccount, type AgedStatement, readAgeing } from "./ageing";
import { statementNumber } from "./shared";

/** What the bank ought to show from partners: their statements, and the payments that people have recorded. */

/** How far from its recorded day a payment's bank line is looked for. */
export const BANK_WITHIN_DAYS = 7;
const DAYS_LATE = 60;

/** What the bank has shown of each of those that has a line. */
export async function bankLinesOf(client: Transaction, payments: PartnerPayment[]): Promise<Map<string, number>> {
  const where = { account: "in_transit", expectedId: { in: payments.map(({ id }) => id) } };
  const sums = await client.bankLine.groupBy({ by: ["expectedId"], where, _sum: { amount: true } });
  return new Map(sums.map(({ expectedId, _sum }) => [expectedId ?? "", Number(_sum.amount)]));
}

async function unbanked(client: Transaction, payments: PartnerPayment[]): Promise<PartnerPayment[]> {
  const banked = await bankLinesOf(client, payments);
  return payments.filter(({ id }) => !banked.has(id));
}

export function recordedAddress({ partnerId, currency }: PartnerPayment): string {
  return `/finance/partners/${partnerId}?currency=${currency}&list=recorded`;
}

function couldPay({ day }: PartnerPayment, { statement }: AgedStatement): boolean {
  return dayAt(statement.issuedAt) <= dayAfter(day, BANK_WITHIN_DAYS);
}

/**
 * While a recorded payment waits for its bank line, it answers to the numbers of the statements that it could be for, and
 * those match nothing by themselves. Otherwise its line could pay one of them a second time.
 */
function expectedOf(
  { account, statements }: AgedAccount,
  name: string,
  recorded: PartnerPayment[],
  waiting: Set<PartnerPayment>,
): Expected[] {
  const { partnerId, currency } = account;
  const own = recorded.filter((one) => one.partnerId === partnerId && one.currency === currency);
  const ofPayments = own.map((payment): Expected => {
    const { id, day, reference } = payment;
    const paid = waiting.has(payment) ? statements.filter((one) => couldPay(payment, one)) : [];
    return {
      ...{ id, currency, amount: Number(payment.amount), account: "in_transit", href: recordedAddress(payment) },
      label: `${name}'s payment, recorded for ${day}`,
      references: waiting.has(payment) ? [reference, ...paid.map((one) => statementNumber(one.statement.number))] : [],
      days: { from: dayAfter(day, -BANK_WITHIN_DAYS), to: dayAfter(day, BANK_WITHIN_DAYS) },
    };
  });
  const ofStatements = statements.map((aged, index): Expected => {
    const { statement, unpaid, received } = aged;
    const id = statementNumber(statement.number);
    const isHeld = own.some((payment) => waiting.has(payment) && couldPay(payment, aged));
    const withEarlier = statements.slice(index).reduce((sum, one) => sum + one.unpaid, 0);
    return {
      ...{ id, currency, account: `partner:${partnerId}`, href: `/finance/partners/statements/${id}`, inParts: true },
      label: `${name}'s statement ${id}`,
      // The matcher takes off what it has matched.
      amount: received === 0 && unpaid === 0 ? withEarlier : unpaid + received,
      otherAmount: received === 0 ? withEarlier : undefined,
      references: isHeld ? [] : [id],
      days:
        isHeld || unpaid === 0 ? null : { from: dayAt(statement.issuedAt), to: dayAfter(statement.dueDay, DAYS_LATE) },
    };
  });
  return [...ofPayments, ...ofStatements];
}

export const partners: Counterparty = {
  async expected(transaction): Promise<Expected[]> {
    const names = new Map((await transaction.partner.findMany()).map(({ id, name }) => [id, name]));
    const recorded = await transaction.partnerPayment.findMany({ where: { withdrawnAt: null } });
    const waiting = new Set(await unbanked(transaction, recorded));
    const accounts = await readAgeing(transaction, [...names.keys()], dayAt(Date.now()));
    return accounts.flatMap((one) => expectedOf(one, names.get(one.account.partnerId) ?? "", recorded, waiting));
  },
  async accounts(transaction): ReturnType<Counterparty["accounts"]> {
    const all = await transaction.partner.findMany({ orderBy: { name: "asc" } });
    return all.map(({ id, name }) => ({ account: `partner:${id}`, label: `${name}'s account` }));
  },
  async objections(transaction, { amount, currency, rejected }, account): Promise<string[]> {
    if (!account.startsWith("partner:")) return [];
    const where = {
      partnerId: account.slice("partner:".length),
      amount,
      currency,
      withdrawnAt: null,
      id: { notIn: rejected },
    };
    const same = await unbanked(transaction, await transaction.partnerPayment.findMany({ where }));
    const money = formatMoney({ amount: Number(amount), currency });
    return same.map(
      ({ day }) =>
        `A payment of ${money} is already recorded for ${day}, and has no bank line. Match this line to it, or take it back.`,
    );
  },
};
