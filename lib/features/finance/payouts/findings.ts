import { transfer } from "../../../orders/accounts";
import type { Money } from "../../../orders/money";
import type { PayoutFinding } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { type NewJournal, postJournals } from "../ledger/post";
import type { FindingKind, FindingStatus } from "./shared";

export interface Found extends Pick<PayoutFinding, "id" | "payoutId" | "rowId" | "orderId" | "paymentId" | "detail"> {
  kind: FindingKind;
  at: number;
  /** What the provider or the bank counts, less what the ledger does. */
  amount: Money;
}

export interface Decision {
  status: FindingStatus;
  reason: string | null;
  decidedBy: string | null;
  decidedAt: Date | null;
}

export const UNDECIDED: Decision = { status: "open", reason: null, decidedBy: null, decidedAt: null };

/** Until the transaction ends, nobody else changes that provider's payouts or findings. */
export async function lockPayouts(transaction: Transaction, provider: string): Promise<void> {
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`payouts ${provider}`}))`;
}

/** Accepting one writes its amount off. Any other status takes that back. */
export async function setStatus(
  transaction: Transaction,
  findings: PayoutFinding[],
  data: Partial<Decision> & { status: FindingStatus },
): Promise<void> {
  if (findings.length === 0) return;
  const sign = data.status === "accepted" ? 1 : -1;
  const journals = findings
    .filter(({ status }) => (status === "accepted") !== (data.status === "accepted"))
    .map(
      ({ id, kind, postings, provider, amount, currency, at, orderId, payoutId, paymentId }): NewJournal => ({
        source: `payout_finding:${id}:${postings}`,
        kind: "write_off",
        at: at.getTime(),
        currency,
        lines: transfer(
          kind === "bank_differs" ? "in_transit" : `provider:${provider}`,
          "write_offs",
          sign * Number(amount),
        ),
        orderId: orderId ?? undefined,
        reference: payoutId ?? paymentId ?? undefined,
      }),
    );
  await postJournals(transaction, journals);
  const where = { id: { in: findings.map(({ id }) => id) } };
  await transaction.payoutFinding.updateMany({ where, data: { ...data, postings: { increment: 1 } } });
}

/**
 * Of the provider's findings, closes those that were `judged` and not found again. One that comes back, or whose
 * amount has changed, is open again whatever a person said of it.
 */
export async function syncFindings(
  transaction: Transaction,
  provider: string,
  found: Found[],
  judged: (finding: PayoutFinding) => boolean,
): Promise<void> {
  const fresh = new Map(
    found.map(({ amount, at, ...rest }) => [rest.id, { ...rest, ...amount, provider, at: new Date(at) }]),
  );
  const stored = await transaction.payoutFinding.findMany({ where: { provider } });
  const gone = stored.filter((one) => one.status !== "closed" && !fresh.has(one.id) && judged(one));
  await setStatus(transaction, gone, { status: "closed" });
  for (const old of stored) {
    const data = fresh.get(old.id);
    if (!data) continue;
    fresh.delete(old.id);
    const isNew = old.status === "closed" || Number(old.amount) !== data.amount || old.currency !== data.currency;
    if (isNew) await setStatus(transaction, [old], UNDECIDED);
    if (isNew || old.detail !== data.detail) await transaction.payoutFinding.update({ where: { id: old.id }, data });
  }
  if (fresh.size > 0)
    await transaction.payoutFinding.createMany({
      data: [...fresh.values()].map((one) => ({ ...one, status: "open" })),
    });
}
