import { z } from "zod";
import { saveThreshold } from "../../cases/approvals";
import { keyedForm, transactOnce } from "../../cases/keyed";
import { currencySchema } from "../../model/money-schema";
import { amountRule, readAmount } from "../../model/typed-amount";
import { type Entry, Refusal } from "./entry";
import { requiredText } from "./inputs";

const input = z.object({
  key: requiredText(255),
  currency: requiredText(10).toUpperCase().pipe(currencySchema),
  /** In major units, as typed. Null takes the currency off the list. */
  amount: requiredText(30).nullable(),
});

export const setThreshold: Entry<z.output<typeof input>, null> = {
  permission: "administer",
  input,
  async handle({ engine }, staff, { key, currency, amount: typed }): Promise<null> {
    const amount = typed === null ? null : readAmount(typed, currency)?.amount;
    if (amount === undefined) throw new Refusal("invalid", `amount: ${amountRule(currency)}`);
    const form = { key, currency, amount };
    return transactOnce(engine, keyedForm(staff, "POST /settings/thresholds", form), async (transaction) => {
      await saveThreshold(transaction, staff, form);
      return null;
    });
  },
};
