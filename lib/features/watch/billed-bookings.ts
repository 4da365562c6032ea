import { DAY_MS } from "../../orders/durations";
import type { Database } from "../../platform/database/database";
import type { WatchedRecord } from "../../platform/database/generated/client";
import type { Line } from "../reconciliation/index";
import { type Details, type ForeignRecord, saveRecords } from "./records";

/**
 * Stores the bookings on a supplier's statements, which come in any order and can repeat. A credit whose charge is on
 * another statement is kept as a refund of the booking, so that it counts once.
 */

/** One booking's lines in one file. */
export type Billed = [Line, ...Line[]];

function sumOf(amounts: Iterable<number>): number {
  return [...amounts].reduce((sum, amount) => sum + amount, 0);
}

/** By an id that the same credit has in any file. */
function creditsOf(id: string, amounts: number[]): Map<string, number> {
  const credits = amounts.filter((amount) => amount < 0).sort((left, right) => left - right);
  return new Map(credits.map((amount, index) => [`${id} ${amount} ${index - credits.indexOf(amount)}`, -amount]));
}

function recordsOf(id: string, lines: Billed, stored: WatchedRecord[], now: number): ForeignRecord[] {
  const [{ number, booked, checkIn, checkOut, currency }] = lines;
  const amounts = lines.filter((line) => line.currency === currency).map(({ amount }) => amount);
  const [charged, credits] = [sumOf(amounts.filter((amount) => amount > 0)), creditsOf(id, amounts)];
  const known = stored.find(({ kind }) => kind === "booking");
  const kept = new Map(
    stored.filter((one) => one !== known && one.currency === currency).map((one) => [one.id, Number(one.amount)]),
  );
  const isCreditAlone = charged === 0 && credits.size > 0;
  const fresh = isCreditAlone ? [...credits].filter(([name]) => !kept.has(name)) : [];
  const refunds = fresh.map(
    ([name, amount]): ForeignRecord => ({
      kind: "refund",
      paymentId: id,
      refund: { id: name, operation: null, status: "succeeded", amount: { amount, currency } },
    }),
  );
  if (isCreditAlone && (fresh.length === 0 || known?.currency !== currency)) return refunds;

  // A credit that is larger than the charge beside it is for an earlier one, which that replaces.
  const isRebilled = sumOf(credits.values()) > charged;
  const amount = isCreditAlone
    ? Number(known?.amount) - sumOf(fresh.map(([, credit]) => credit))
    : charged - (isRebilled ? 0 : sumOf(new Map([...kept, ...credits]).values()));
  const isCancelled = amount <= 0 || lines.some(({ status }) => status === "cancelled");
  // A statement can be older than the event or the statement that cancelled the booking.
  if (known?.status === "cancelled" && !isCancelled && !isCreditAlone) return [];
  const booking = {
    supplierReference: id,
    reference: "",
    status: isCancelled || known?.status === "cancelled" ? "cancelled" : "confirmed",
    cost: { amount: Math.max(0, amount), currency },
    stay:
      checkIn && checkOut
        ? { hotel: "", checkIn, checkOut }
        : ((known?.details as Details["booking"] | undefined)?.stay ?? null),
  } as const;
  const made = booked
    ? { madeAt: Date.parse(booked), madeBy: Date.parse(booked) + DAY_MS }
    : { madeAt: known?.madeAt.getTime() ?? 0, madeBy: now };
  return [...refunds, { kind: "booking", booking, number: number || null, ...made }];
}

export async function saveBilled(
  db: Database,
  provider: string,
  billed: [string, Billed][],
  now: number,
): Promise<void> {
  const ids = billed.map(([id]) => id);
  const stored = await db.prisma.watchedRecord.findMany({
    where: { provider, OR: [{ kind: "booking", id: { in: ids } }, { paymentId: { in: ids } }] },
  });
  const byBooking = new Map<string, WatchedRecord[]>();
  for (const one of stored)
    byBooking.set(one.paymentId ?? one.id, [...(byBooking.get(one.paymentId ?? one.id) ?? []), one]);
  const records = billed.flatMap(([id, lines]) => recordsOf(id, lines, byBooking.get(id) ?? [], now));
  await saveRecords(db, provider, records, now);
}
