import { providerLabel } from "../../../orders/wording";
import type { Payout } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { payoutPath } from "../payouts/shared";
import { type Counterparty, dayAfter, type Expected } from "./expected";

/** The arrival date is an estimate, and a weekend with a holiday can follow it. */
const [DAYS_EARLY, DAYS_LATE] = [3, 7];
const RETURNED = ["failed", "canceled"];

export function expectedIdOf({ provider, id }: Pick<Payout, "provider" | "id">): string {
  return `payout:${provider}:${id}`;
}

function namesOf({ provider, id }: Pick<Payout, "provider" | "id">): Pick<Expected, "id" | "label" | "href"> {
  return {
    id: expectedIdOf({ provider, id }),
    label: `${providerLabel(provider)} payout ${id}`,
    href: payoutPath({ id }),
  };
}

/** One that failed may have reached the bank and left again, or never arrived. So only its reference can tell. */
function expectedOf(payout: Omit<Payout, "kinds">): Expected[] {
  const { id, currency, arrivalDate, bankReference, status, wasPaid } = payout;
  const paid: Expected = {
    ...namesOf(payout),
    currency,
    amount: Number(payout.amount),
    account: "in_transit",
    references: [id, ...(bankReference ? [bankReference] : [])],
    days: { from: dayAfter(arrivalDate, -DAYS_EARLY), to: dayAfter(arrivalDate, DAYS_LATE) },
  };
  if (!RETURNED.includes(status)) return [paid];
  if (status === "canceled" && !wasPaid) return [];
  const returned = { id: `${paid.id}:returned`, label: `Return of ${paid.label}`, amount: -paid.amount };
  return [
    { ...paid, days: null },
    { ...paid, ...returned, days: null },
  ];
}

export const payouts: Counterparty = {
  expected: async (transaction) => (await transaction.payout.findMany({ omit: { kinds: true } })).flatMap(expectedOf),
  accounts: async () => [{ account: "in_transit", label: "Money in transit, with no payout" }],
};

interface Uneven extends Pick<Payout, "provider" | "id" | "currency" | "arrivalDate" | "madeAt"> {
  outstanding: number;
  /** Each line that it should have is matched, so the rest is a finding. */
  arrived: boolean;
}

/** Payouts whose lines do not come to what they should, newest first. Those of one that failed should cancel out. */
export function unevenPayouts(transaction: Transaction): Promise<Uneven[]> {
  return transaction.$queryRaw`
    SELECT * FROM (
      SELECT provider, id, currency, arrival_date AS "arrivalDate", made_at AS "madeAt",
        coalesce(ways, 0) >= CASE WHEN status = ANY(${RETURNED}) THEN 2 ELSE 1 END AS arrived,
        (CASE WHEN status = ANY(${RETURNED}) THEN 0 ELSE amount END - coalesce(paid, 0))::float8 AS outstanding
      FROM payouts p LEFT JOIN (
        SELECT regexp_replace(expected_id, ':returned$', '') AS key, sum(amount) AS paid, count(DISTINCT expected_id) AS ways
        FROM bank_lines WHERE account = 'in_transit' GROUP BY 1
      ) l ON l.key = concat_ws(':', 'payout', provider, id)
    ) due WHERE outstanding <> 0 ORDER BY "arrivalDate" DESC, id`;
}

export interface Awaited extends Pick<Expected, "id" | "label" | "href" | "amount" | "currency"> {
  day: string;
}

/** Payouts that are due before that day, and that the bank has yet to show. Of one that failed, that is its return. */
export async function awaitedPayouts(transaction: Transaction, before: string): Promise<Awaited[]> {
  const due = (await unevenPayouts(transaction)).filter(({ arrived, arrivalDate }) => !arrived && arrivalDate < before);
  return due.map((payout) => ({
    ...namesOf(payout),
    ...{ day: payout.arrivalDate, amount: payout.outstanding, currency: payout.currency },
  }));
}
