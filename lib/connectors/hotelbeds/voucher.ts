import { z } from "zod";
import type { Penalty, Voucher, VoucherRoom } from "../../orders/calls";
import { fromDecimal } from "../../orders/money";
import { optionalText } from "../voucher";

/** A rate's terms and a room's description, which a check and a booking give alike. None of it may hide a booking. */

/** Amounts are text in some replies and numbers in others. */
export const decimal = z.union([z.string(), z.number()]).transform(String);

const figure = z.coerce.number().positive().optional().catch(undefined);

export const policySchema = z.object({
  amount: decimal.nullish(),
  percent: figure,
  numberOfNights: figure,
  from: z.iso.datetime({ offset: true }),
});

const policiesSchema = z.array(policySchema);

export type Policy = z.output<typeof policySchema>;

/** No entry has anything like as many rooms, and each becomes a line of the voucher. */
const MOST_ROOMS = 100;

export const describedRate = z.object({
  rooms: z.int().positive().max(MOST_ROOMS).nullish(),
  boardName: optionalText,
  rateComments: optionalText,
  cancellationPolicies: z.unknown().optional(),
});

export interface Entry {
  name?: string;
  status?: string | null;
  rates?: z.output<typeof describedRate>[] | null;
}

/** Rooms of one type can share an entry, whose rates say how many there are. */
export function roomsOf({ name, status, rates }: Entry): VoucherRoom[] {
  const cancelled = status === "CANCELLED";
  if (!rates?.length) return [{ name, cancelled }];
  return rates.flatMap(({ rooms, boardName: board }) =>
    Array.from({ length: rooms ?? 1 }, () => ({ name, board, cancelled })),
  );
}

/** A policy states one penalty in up to three ways, of which the amount is what is billed. */
function penaltyOf({ from, amount, percent, numberOfNights }: Policy, currency: string): Penalty | null {
  const money = amount && fromDecimal(amount, currency);
  const size = money ? { amount: money } : percent ? { percent } : numberOfNights ? { nights: numberOfNights } : null;
  return size && { from: Date.parse(from), ...size };
}

/** One schedule for all the rates. Undefined unless each has a schedule that can be read and added to the others. */
function penaltiesOf(rates: NonNullable<Entry["rates"]>, currency: string): Penalty[] | undefined {
  const schedules: Penalty[][] = [];
  for (const { cancellationPolicies } of rates) {
    const policies = policiesSchema.safeParse(cancellationPolicies).data ?? [];
    const penalties = policies.flatMap((policy) => penaltyOf(policy, currency) ?? []);
    if (penalties.length === 0 || penalties.length < policies.length) return undefined;
    schedules.push(penalties.sort((left, right) => left.from - right.from));
  }
  if (schedules.length < 2) return schedules[0];
  if (schedules.flat().some(({ amount }) => !amount)) return undefined;
  const times = [...new Set(schedules.flat().map(({ from }) => from))].sort((left, right) => left - right);
  return times.map((from) => {
    const due = schedules.map((schedule) => schedule.findLast((one) => one.from <= from)?.amount?.amount ?? 0);
    return { from, amount: { amount: due.reduce((sum, amount) => sum + amount, 0), currency } };
  });
}

export function voucherOf(entries: Entry[], currency: string): Voucher {
  const rates = entries.flatMap(({ status, rates }) => (status === "CANCELLED" ? [] : (rates ?? [{}])));
  const comments = rates.flatMap(({ rateComments }) => rateComments ?? []);
  return {
    comments: comments.length > 0 ? comments : undefined,
    rooms: entries.length > 0 ? entries.flatMap(roomsOf) : undefined,
    penalties: penaltiesOf(rates, currency),
  };
}
