import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import { formatMoney, type Money } from "../../../orders/money";
import { currencySchema } from "../../../orders/money-schema";
import type { Actor } from "../../../orders/roles";
import { amountRule, readAmount } from "../../../orders/typed-amount";
import { id, Refused, requiredText, text } from "../../../platform/calls/inputs";
import { refuseField } from "../../../platform/calls/outcome";
import type { Database } from "../../../platform/database/database";
import { defineAction } from "../../feature";
import { keyedForm, type Transaction, transactOnce } from "../../keyed-forms";
import { outlastCaches } from "../../partners/index";
import { requireCaughtUp } from "../ledger/catch-up";

/** Setting credit limits. The order's commit keeps within them. */

interface NewLimit {
  partnerId: string;
  currency: string;
  /** Null removes it. */
  amount: number | null;
  reason?: string;
}

/** Gives the partner's limits as they now are. Follow the commit with `outlastCaches`. */
async function saveLimit(transaction: Transaction, actor: Actor, limit: NewLimit): Promise<Money[]> {
  const { partnerId, currency, amount, reason } = limit;
  // The lock that its checkouts take.
  if ((await transaction.$executeRaw`SELECT FROM partners WHERE id = ${partnerId} FOR NO KEY UPDATE`) === 0)
    throw new Refused("There is no such partner.");
  const where = { partnerId_currency: { partnerId, currency } };
  const was = await transaction.creditLimit.findUnique({ where });
  if (amount !== null)
    await transaction.creditLimit.upsert({ where, create: { partnerId, currency, amount }, update: { amount } });
  else if (was) await transaction.creditLimit.delete({ where });
  else throw new Refused(`The partner has no limit in ${currency} to remove.`);
  const facts = { partnerId, currency, ...(amount !== null && { amount }), ...(was && { before: Number(was.amount) }) };
  const kind = amount === null ? "credit_limit_removed" : "credit_limit_set";
  await appendSystemEntry(transaction, { kind, actor, facts, text: reason });
  const limits = await transaction.creditLimit.findMany({ where: { partnerId }, orderBy: { currency: "asc" } });
  return limits.map((one) => ({ amount: Number(one.amount), currency: one.currency }));
}

export const setCreditLimit = defineAction({
  permission: "keep_books",
  input: z.object({
    key: requiredText(255),
    id,
    currency: text(10).toUpperCase().pipe(currencySchema),
    amount: requiredText(30).nullable(),
    reason: requiredText(2000),
  }),
  async handle({ db, engine }, staff, form): Promise<null> {
    const { id: partnerId, currency, reason } = form;
    const amount = form.amount === null ? null : readAmount(form.amount, currency)?.amount;
    if (amount === undefined) refuseField("amount", amountRule(currency));
    await requireCaughtUp(db);
    await transactOnce(engine, keyedForm(staff, "POST /partners/credit-limit", form), (transaction) =>
      saveLimit(transaction, staff, { partnerId, currency, amount, reason }),
    );
    await outlastCaches();
    return null;
  },
});

export async function limitByCommand(
  db: Database,
  given: { name: string; currency: string; amount: string; reason?: string },
): Promise<{ id: string; limits: Money[] }> {
  const { prisma } = db;
  const { name, reason } = given;
  const { data: currency, error } = currencySchema.safeParse(given.currency.toUpperCase());
  if (error) throw new Refused(`The currency ${error.issues[0]?.message}.`);
  const amount = given.amount === "none" ? null : readAmount(given.amount, currency)?.amount;
  if (amount === undefined) throw new Refused(`The amount ${amountRule(currency)}.`);
  const partner =
    (await prisma.partner.findUnique({ where: { id: name } })) ??
    (await prisma.partner.findUnique({ where: { name } }));
  if (!partner) throw new Refused(`No partner has the name or id ${name}.`);
  await requireCaughtUp(db);
  const limits = await prisma.$transaction((transaction) =>
    saveLimit(transaction, { type: "system" }, { partnerId: partner.id, currency, amount, reason }),
  );
  await outlastCaches();
  return { id: partner.id, limits };
}

export function limitsText(limits: Money[]): string {
  if (limits.length === 0) return "The partner now has no credit limit in any currency.";
  return `The partner's credit is now limited to ${limits.map(formatMoney).join(" and ")}, with none in any other currency.`;
}
