import { readAccounts } from "../../../engine/store/accounts";
import type { Account } from "../../../orders/credit";
import { DAY_MS } from "../../../orders/durations";
import type { PartnerStatement } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { AGES, type Age, statementNumber } from "./shared";

/**
 * What is unpaid on each statement, in minor units. A bank line pays the statement that it is matched to. Any more, and
 * other payments and refunds, go to the oldest first.
 */

export interface AgedStatement {
  statement: PartnerStatement;
  /** By bank lines that are matched to it. */
  received: number;
  unpaid: number;
  age: Age;
}

export interface AgedAccount {
  account: Account;
  /** Newest first. */
  statements: AgedStatement[];
  unbilled: number;
  /** Payments and refunds beyond all that has been billed. */
  ahead: number;
}

function ageOf(dueDay: string, today: string): Age {
  const late = (Date.parse(today) - Date.parse(dueDay)) / DAY_MS;
  return AGES.find(({ days }) => late <= days)?.id ?? "older";
}

function age(
  account: Account,
  newestFirst: PartnerStatement[],
  banked: Map<string, number>,
  today: string,
): AgedAccount {
  const billedOn = ({ charged, refunded }: PartnerStatement): number => Number(charged - refunded);
  const billed = newestFirst.reduce((sum, statement) => sum + billedOn(statement), 0);
  const since = account.charged - account.refunded - billed;
  const due = billed - account.paid + Math.min(0, since);
  let left = Math.max(0, due);
  const statements = newestFirst.map((statement) => {
    const received = banked.get(statementNumber(statement.number)) ?? 0;
    const unpaid = Math.min(left, Math.max(0, billedOn(statement) - received));
    left -= unpaid;
    return { statement, received, unpaid, age: ageOf(statement.dueDay, today) };
  });
  // Something is left only if we have paid the partner more than it paid us.
  return { account, statements, unbilled: Math.max(0, since) + left, ahead: Math.max(0, -due) };
}

export async function readAgeing(client: Transaction, partnerIds: string[], today: string): Promise<AgedAccount[]> {
  // Statements first, so that the accounts hold all that they do.
  const where = { partnerId: { in: partnerIds } };
  const statements = await client.partnerStatement.findMany({ where, orderBy: { number: "desc" } });
  const sums = await client.bankLine.groupBy({
    by: ["expectedId"],
    where: { account: { in: partnerIds.map((id) => `partner:${id}`) } },
    _sum: { amount: true },
  });
  const banked = new Map(sums.map(({ expectedId, _sum }) => [expectedId ?? "", Number(_sum.amount)]));
  return (await readAccounts(client, partnerIds)).map((account) => {
    const own = statements.filter((one) => one.partnerId === account.partnerId && one.currency === account.currency);
    return age(account, own, banked, today);
  });
}
