import { may, type Role, type Staff } from "../../../orders/roles";
import { isOverThreshold } from "../../../orders/stakes";
import type { PayoutFinding } from "../../../platform/database/generated/client";
import { loadThresholds } from "../../approvals/index";
import type { Transaction } from "../../keyed-forms";

/** What Accept does: it posts, asks for a second person, or is refused to the one who asked. */
export type Acceptance = "post" | "ask" | "wait";

/**
 * A finding that is open and has a decider is a request to write it off. That lapses if the amount changes, or if whoever
 * asked no longer keeps the books.
 */
export async function acceptancesOf(
  prisma: Transaction,
  staff: Staff,
  findings: PayoutFinding[],
): Promise<Acceptance[]> {
  const thresholds = await loadThresholds({ prisma });
  const users = await prisma.user.findMany({
    where: { id: { in: findings.flatMap(({ decidedBy }) => decidedBy ?? []) }, disabledAt: null },
  });
  return findings.map(({ amount, currency, decidedBy }) => {
    if (!isOverThreshold({ amount: Math.abs(Number(amount)), currency }, thresholds)) return "post";
    if (decidedBy === staff.id) return "wait";
    return users.some(({ id, role }) => id === decidedBy && may(role as Role, "keep_books")) ? "post" : "ask";
  });
}
