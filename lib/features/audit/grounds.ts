import type { Money } from "../../orders/money";
import { ifPriced } from "../../orders/money";
import type { Order } from "../../orders/order";
import type { Database } from "../../platform/database/database";
import type { Case } from "../../platform/database/generated/client";
import type { ShownEntry } from "../orders/index";

/** What a person gave for a command, and what it put at stake. History has these in other entries than its outcome. */
export interface Grounds {
  reason: string | null;
  amount: Money | null;
}

export function isOutcome({ kind, keyId }: ShownEntry): boolean {
  return kind === "override" || (kind === "refusal" && keyId !== null);
}

/**
 * Finds the reason and the amount behind a command's outcome. `commands` and `cases` are the order's entries, newest
 * first.
 */
function groundsOf(outcome: ShownEntry, order: Order, commands: ShownEntry[], cases: Case[]): Grounds {
  const earlier = commands.filter(({ seq }) => seq < outcome.seq);
  const command = earlier.find(({ kind, keyId }) => kind === "action" && keyId === outcome.keyId);
  const { action, approvedBy, cause, amount, currency } = JSON.parse(command?.facts ?? "{}");
  // An approved command was explained when approval was asked for.
  const isRequest = ({ kind, actor, facts }: ShownEntry): boolean =>
    kind === "approval_requested" && actor === command?.actor && JSON.parse(facts).action === action;
  const reason = (approvedBy ? earlier.find(isRequest) : command)?.text ?? null;
  if (amount !== undefined) return { reason, amount: { amount, currency } };
  if (outcome.kind !== "override") return { reason, amount: null };
  const settled = cases.find((one) => one.cause === cause && one.openedAt <= outcome.at);
  return {
    reason,
    amount: settled ? { amount: Number(settled.amount), currency: settled.currency } : ifPriced(order.terms.price),
  };
}

/** For the overrides among the entries, and the commands that were refused after their checks. */
export async function findGrounds(
  { prisma }: Database,
  entries: ShownEntry[],
  orders: Map<string, Order>,
): Promise<Map<ShownEntry, Grounds>> {
  const outcomes = entries.filter(isOutcome);
  if (outcomes.length === 0) return new Map();
  const ids = { in: outcomes.map(({ stream }) => stream) };
  const [commands, cases] = await Promise.all([
    prisma.historyEntry.findMany({
      where: { stream: ids, kind: { in: ["action", "approval_requested"] } },
      orderBy: { seq: "desc" },
    }),
    prisma.case.findMany({ where: { orderId: ids }, orderBy: { openedAt: "desc" } }),
  ]);
  return new Map(
    outcomes.flatMap((outcome): [ShownEntry, Grounds][] => {
      const order = orders.get(outcome.stream);
      if (!order) return [];
      const own = commands.filter(({ stream }) => stream === order.id);
      return [
        [
          outcome,
          groundsOf(
            outcome,
            order,
            own,
            cases.filter(({ orderId }) => orderId === order.id),
          ),
        ],
      ];
    }),
  );
}
