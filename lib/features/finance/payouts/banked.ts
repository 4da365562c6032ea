import { formatMoney } from "../../../orders/money";
import { providerLabel } from "../../../orders/wording";
import type { Transaction } from "../../keyed-forms";
import { expectedIdOf, unevenPayouts } from "../bank/payouts";
import { type Found, lockPayouts, syncFindings } from "./findings";
import { foundOf } from "./judge";
import { FOUND_AT_BANK } from "./shared";

/** The findings that the bank's lines open and close. */

type Sourced = Found & { provider: string };

/** A failure stands until the bank shows the payout that holds the money again. */
async function failures(transaction: Transaction): Promise<Sourced[]> {
  const failed = await transaction.payout.findMany({ where: { status: "failed" } });
  if (failed.length === 0) return [];
  const returns = await transaction.$queryRaw<{ provider: string; id: string; itemId: string }[]>`
    SELECT provider, payout_id AS id, item_id AS "itemId" FROM payout_rows
    WHERE kind = 'payout_returned' AND item_id IS NOT NULL`;
  const banked = await transaction.bankLine.findMany({
    where: { account: "in_transit", expectedId: { in: returns.map(expectedIdOf) } },
  });
  const repaid = returns.filter((one) => banked.some(({ expectedId }) => expectedId === expectedIdOf(one)));
  return failed
    .filter(
      ({ provider, id, bankReference }) =>
        !repaid.some((one) => one.provider === provider && [id, bankReference].includes(one.itemId)),
    )
    .map((payout) => {
      const { provider, wasPaid, amount } = payout;
      const detail = `It failed${wasPaid ? " after it was paid" : ""}, and the money went back to ${providerLabel(provider)}. Check the bank details there.`;
      return { ...foundOf(payout, "payout_failed", amount, detail), provider };
    });
}

async function differences(transaction: Transaction): Promise<Sourced[]> {
  const arrived = (await unevenPayouts(transaction)).filter(({ arrived }) => arrived);
  return arrived.map((payout) => {
    const { provider, outstanding, currency } = payout;
    const by = `${formatMoney({ amount: Math.abs(outstanding), currency })} ${outstanding > 0 ? "less" : "more"}`;
    const detail = `The bank's lines for this payout come to ${by} than they should. The bank may have made a charge, or another line may hold the rest.`;
    return { ...foundOf(payout, "bank_differs", BigInt(-outstanding), detail), provider };
  });
}

export async function reviewBanked(transaction: Transaction): Promise<void> {
  const found = [...(await failures(transaction)), ...(await differences(transaction))];
  const standing = await transaction.payoutFinding.groupBy({
    by: "provider",
    where: { kind: { in: FOUND_AT_BANK }, status: { not: "closed" } },
  });
  for (const name of new Set([...found, ...standing].map(({ provider }) => provider).sort())) {
    await lockPayouts(transaction, name);
    const own = found.filter(({ provider }) => provider === name);
    await syncFindings(transaction, name, own, ({ kind }) => FOUND_AT_BANK.includes(kind));
  }
}
