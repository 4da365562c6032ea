import type { ReportRow } from "../../connectors/contract";
import type { Payment, PaymentReport } from "../../orders/calls";
import type { Database } from "../../platform/database/database";
import type { WatchedRecord } from "../../platform/database/generated/client";
import { type Details, type ForeignRecord, saveRecordsSql } from "./records";

/** Stores what a provider with no look-up reports of another checkout's payments, in events or files and in any order. */

export interface ForeignReport extends Omit<ReportRow, "at"> {
  /** The earliest and the latest that the payment can have been made. */
  madeAt: number;
  madeBy: number;
}

/** Each outranks those before it. `declined` is a capture that came back. */
const STATUSES: readonly Payment["status"][] = ["new", "held", "released", "captured", "declined"];
const SUCCESSES = { authorise: "held", capture: "captured", release: "released" } as const;

type Known = Pick<WatchedRecord, "status" | "currency"> & { amount: number; stage?: number };

function statusOf(report: PaymentReport): Payment["status"] | null {
  if (report.about === "dispute" || report.about === "refund") return null;
  if (report.result === "succeeded") return SUCCESSES[report.about];
  return report.result === "reversed" ? "declined" : null;
}

function recordOf(
  { paymentId, number, madeAt, madeBy, report }: ForeignReport,
  knownOf: (name: string) => Known | undefined,
): ForeignRecord | null {
  if (report.about === "dispute") {
    // A dispute's events need not share an id, and one payment rarely has two.
    const { about: _about, ...dispute } = { ...report, id: paymentId };
    return (knownOf(`dispute ${paymentId}`)?.stage ?? -1) < dispute.stage
      ? { kind: "dispute", paymentId, dispute }
      : null;
  }
  const { about, id, amount, result } = report;
  if (about === "refund") {
    const status = result === "succeeded" ? result : "failed";
    return knownOf(`refund ${id}`)?.status === "failed"
      ? null
      : { kind: "refund", paymentId, refund: { id, operation: null, amount, status } };
  }
  const status = statusOf(report);
  if (!status) return null;
  const known = knownOf(`payment ${paymentId}`);
  const isOutranked = known && STATUSES.indexOf(known.status as Payment["status"]) > STATUSES.indexOf(status);
  // An authorisation that is heard late still brings the order number.
  const figures = isOutranked
    ? { status: known.status as Payment["status"], amount: { amount: known.amount, currency: known.currency } }
    : { status, amount };
  return { kind: "payment", id: paymentId, number, madeAt, madeBy, holdExpiresAt: null, ...figures };
}

function summaryOf(record: ForeignRecord): [name: string, Known] | null {
  if (record.kind === "booking") return null;
  const { id, status, amount } =
    record.kind === "payment" ? record : record.kind === "refund" ? record.refund : record.dispute;
  return [
    `${record.kind} ${id}`,
    { status, ...amount, stage: record.kind === "dispute" ? record.dispute.stage : undefined },
  ];
}

/** Each report is held against what is stored, so one provider's are taken one batch at a time. */
export async function saveReports(
  db: Database,
  provider: string,
  reports: ForeignReport[],
  now: () => number,
): Promise<void> {
  if (reports.length === 0) return;
  await db.prisma.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`reports of ${provider}`}))`;
    const ids = reports.flatMap(({ paymentId, report }) => [paymentId, report.id]);
    const stored = await transaction.watchedRecord.findMany({ where: { provider, id: { in: ids } } });
    const known = new Map<string, Known>(
      stored.map(({ kind, id, status, amount, currency, details }) => [
        `${kind} ${id}`,
        { status, amount: Number(amount), currency, stage: (details as Details["dispute"]).stage },
      ]),
    );
    const latest = new Map<string, ForeignRecord>();
    for (const report of reports) {
      const record = recordOf(report, (name) => known.get(name));
      const [name, summary] = (record && summaryOf(record)) ?? [];
      if (!record || !name || !summary) continue;
      const before = latest.get(name);
      known.set(name, summary);
      latest.set(
        name,
        record.kind === "payment" && before?.kind === "payment"
          ? { ...record, number: record.number ?? before.number, madeAt: Math.min(record.madeAt, before.madeAt) }
          : record,
      );
    }
    await transaction.$executeRaw(await saveRecordsSql(transaction, provider, [...latest.values()], now()));
  });
}
