import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import { transfer } from "../../../orders/accounts";
import { newId } from "../../../orders/ids";
import { formatMoney } from "../../../orders/money";
import { currencySchema } from "../../../orders/money-schema";
import { amountRule, readAmount } from "../../../orders/typed-amount";
import { day, id, requiredText, text } from "../../../platform/calls/inputs";
import { refuseField } from "../../../platform/calls/outcome";
import type { PartnerPayment } from "../../../platform/database/generated/client";
import { defineAction } from "../../feature";
import { keyedForm, refuse, type Transaction, transactOnce } from "../../keyed-forms";
import { dayAfter, dayAt } from "../bank/expected";
import { lockBank, matchBankLines } from "../bank/match";
import { type NewJournal, postJournals } from "../ledger/post";
import { BANK_WITHIN_DAYS, bankLinesOf } from "./expected";

/**
 * A payment that a person records comes off the partner's debt at once, and is in transit. Its bank line then moves it
 * from there to the bank, and does not touch the partner's account again.
 */

function journalOf({ id, partnerId, currency, amount, day }: PartnerPayment): NewJournal {
  const lines = transfer("in_transit", `partner:${partnerId}`, Number(amount));
  const source = `partner_payment:${id}`;
  return { source, kind: "payment", at: Date.parse(day), currency, lines, partnerId, reference: id };
}

/** The day of a payment on the account that this one could be. */
async function dayOfLookAlike(transaction: Transaction, payment: PartnerPayment): Promise<string | undefined> {
  const { partnerId, currency, amount } = payment;
  const day = { gte: dayAfter(payment.day, -BANK_WITHIN_DAYS), lte: dayAfter(payment.day, BANK_WITHIN_DAYS) };
  const found =
    (await transaction.bankLine.findFirst({ where: { account: `partner:${partnerId}`, currency, amount, day } })) ??
    (await transaction.partnerPayment.findFirst({ where: { partnerId, currency, amount, day, withdrawnAt: null } }));
  return found?.day;
}

export const recordPartnerPayment = defineAction({
  permission: "keep_books",
  input: z.object({
    key: requiredText(255),
    id,
    currency: currencySchema,
    amount: requiredText(30),
    day,
    reference: text(100).default(""),
    /** The person has seen that there is one like it. */
    isAnother: z.boolean().default(false),
  }),
  async handle({ engine }, staff, form): Promise<null> {
    const { id: partnerId, currency, day, reference } = form;
    const money = readAmount(form.amount, currency) ?? refuseField("amount", amountRule(currency));
    if (money.amount === 0) refuseField("amount", "must be more than zero");
    if (day > dayAt(engine.now())) refuseField("day", "must not be after today, in UTC");
    if (day < "2000") refuseField("day", "must be in this century");
    const id = newId("pay", engine.now());
    const payment = { id, partnerId, currency, amount: BigInt(money.amount), day, reference, withdrawnAt: null };
    return transactOnce(engine, keyedForm(staff, "POST /finance/partners/payments", form), async (transaction) => {
      await lockBank(transaction);
      if (!(await transaction.partner.count({ where: { id: partnerId } }))) refuse("There is no such partner.");
      const like = !form.isAnother && (await dayOfLookAlike(transaction, payment));
      if (like) {
        const known = `a payment of ${formatMoney(money)} on ${like} is already on the account`;
        refuse(`Nothing was recorded: ${known}. If this is another one, say so and send it again.`);
      }
      await transaction.partnerPayment.create({ data: payment });
      await postJournals(transaction, [journalOf(payment)]);
      await matchBankLines(transaction);
      const facts = { partnerId, paymentId: id, ...money, day };
      await appendSystemEntry(transaction, { kind: "partner_payment_recorded", actor: staff, facts });
      return null;
    });
  },
});

export const withdrawPartnerPayment = defineAction({
  permission: "keep_books",
  input: z.object({ key: requiredText(255), id, reason: requiredText(2000) }),
  handle: ({ engine }, staff, form) =>
    transactOnce(engine, keyedForm(staff, "POST /finance/partners/payments/withdraw", form), async (transaction) => {
      await lockBank(transaction);
      const payment = await transaction.partnerPayment.findFirst({ where: { id: form.id, withdrawnAt: null } });
      if (!payment) refuse("That payment has already been taken back.");
      if ((await bankLinesOf(transaction, [payment])).size > 0)
        refuse("A bank line is matched to this payment. Unmatch that first.");
      const { id, partnerId, currency, amount } = payment;
      await transaction.partnerPayment.update({ where: { id }, data: { withdrawnAt: new Date(engine.now()) } });
      const reversal = journalOf({ ...payment, amount: -amount });
      await postJournals(transaction, [{ ...reversal, source: `${reversal.source}:withdrawn` }]);
      await matchBankLines(transaction);
      const facts = { partnerId, paymentId: id, amount: Number(amount), currency };
      await appendSystemEntry(transaction, {
        kind: "partner_payment_withdrawn",
        actor: staff,
        facts,
        text: form.reason,
      });
      return null;
    }),
});
