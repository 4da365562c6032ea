import { toDecimal } from "../../orders/money";
import { dateOf } from "../catalogue";
import type { World } from "../world";
import { csvOf } from "./files";

/** The account starts empty, and only payouts reach it. */
export function bankFile(world: World, currency: string): string {
  const lines = [...world.payouts.rows.values()]
    .filter(({ amount, arrived }) => arrived && amount.currency === currency)
    .flatMap(({ provider, amount: { amount }, bankReference, createdAt, failedAt }) => {
      const text = `${provider.toUpperCase()} PAYOUT`;
      const credit = { at: createdAt, text, bankReference, amount };
      return failedAt === null
        ? [credit]
        : [credit, { at: failedAt, text: `${text} RETURNED`, bankReference, amount: -amount }];
    })
    .sort((left, right) => left.at - right.at);
  let balance = 0;
  const rows = lines.map(({ at, text, bankReference, amount }) => {
    balance += amount;
    return {
      Date: dateOf(at),
      Description: text,
      Reference: bankReference,
      Amount: toDecimal({ amount, currency }),
      Currency: currency,
      Balance: toDecimal({ amount: balance, currency }),
    };
  });
  return csvOf("Date,Description,Reference,Amount,Currency,Balance", rows);
}
