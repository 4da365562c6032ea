import type { Payout as TheirPayout } from "../../../connectors/contract";
import type { Money } from "../../../orders/money";
import type { Database } from "../../../platform/database/database";
import type { Payout, PayoutFinding } from "../../../platform/database/generated/client";
import type { Reading } from "./readings";
import type { FindingKind, FindingStatus, Itemised } from "./shared";

export interface PayoutSummary extends Pick<Payout, "provider" | "id" | "arrivalDate" | "rows"> {
  status: TheirPayout["status"];
  itemised: Itemised;
  amount: Money;
  fees: Money;
  /** Its amount, less its rows' nets. */
  remainder: Money;
}

export interface FindingSummary
  extends Pick<PayoutFinding, "id" | "provider" | "payoutId" | "orderId" | "paymentId" | "detail"> {
  kind: FindingKind;
  status: FindingStatus;
  at: number;
  amount: Money;
}

export function summaryOf({
  provider,
  id,
  arrivalDate,
  rows,
  status,
  itemised,
  currency,
  amount,
  fees,
  net,
}: Payout): PayoutSummary {
  const money = (sum: bigint): Money => ({ amount: Number(sum), currency });
  return {
    ...{ id, provider, arrivalDate, rows, amount: money(amount), fees: money(fees), remainder: money(amount - net) },
    status: status as PayoutSummary["status"],
    itemised: itemised as Itemised,
  };
}

export function findingOf(finding: PayoutFinding): FindingSummary {
  const { id, provider, payoutId, orderId, paymentId, detail, kind, status, at, amount, currency } = finding;
  return {
    kind: kind as FindingKind,
    status: status as FindingStatus,
    ...{
      payoutId,
      orderId,
      id,
      provider,
      paymentId,
      detail,
      at: at.getTime(),
      amount: { amount: Number(amount), currency },
    },
  };
}

export interface Result extends Pick<Reading, "complete" | "notes"> {
  payouts: PayoutSummary[];
  findings: FindingSummary[];
}

/** The reading's payouts, with their open findings and the captures that no payout has. */
export async function resultOf(
  { prisma }: Database,
  { provider, payoutIds, complete, notes }: Reading,
): Promise<Result> {
  const payouts = await prisma.payout.findMany({ where: { provider, id: { in: payoutIds } } });
  payouts.sort((left, right) => payoutIds.indexOf(left.id) - payoutIds.indexOf(right.id));
  const OR = [{ payoutId: { in: payoutIds } }, { payoutId: null }, { kind: "payout_failed" }];
  const findings = await prisma.payoutFinding.findMany({
    where: { provider, status: "open", OR },
    orderBy: [{ at: "asc" }, { id: "asc" }],
  });
  return { payouts: payouts.map(summaryOf), findings: findings.map(findingOf), complete, notes };
}
