import { groupBy } from "../../../orders/group-by";
import { formatMoney } from "../../../orders/money";
import { providerLabel } from "../../../orders/wording";
import type { Database } from "../../../platform/database/database";
import { type Payout, Prisma } from "../../../platform/database/generated/client";
import { FileError } from "../../../platform/tables/table";
import type { EngineContext } from "../../context";
import type { Transaction } from "../../keyed-forms";
import { postJournals } from "../ledger/post";
import { type Found, lockPayouts, syncFindings } from "./findings";
import { foundOf } from "./judge";
import { tieRows } from "./match";
import { addsUp, itemisedOf, mergeRows, netOf, type Told } from "./merge";
import { payoutJournals, rowJournals } from "./postings";
import { feeOf, loadRows, type StoredRow, saveRows } from "./rows";
import { FOUND_AT_BANK, isUndone } from "./shared";

const { sql } = Prisma;

/** A month of rows can be in one payout. */
export const IN_BULK = { timeout: 600_000 };

type Heading = Omit<Payout, "itemised" | "rows" | "net" | "fees" | "kinds" | "readAt">;
type Saved = Omit<Payout, "kinds">;

/** What the provider has stated gives way only to its own later word. */
function headingOf(provider: string, old: Payout | null, told: Told, net: number): Heading {
  const keepsOld = old?.stated && told.status === null && told.extent !== "whole" && (!told.stated || addsUp(old));
  const stated = told.stated || Boolean(old?.stated);
  const figures = keepsOld
    ? { amount: old.amount, madeAt: old.madeAt, arrivalDate: old.arrivalDate }
    : {
        amount: BigInt(stated ? told.amount.amount : net),
        madeAt: new Date(told.madeAt),
        arrivalDate: told.arrivalDate,
      };
  // A reading that began before it failed can end after.
  const status = old && isUndone(old) ? old.status : (told.status ?? old?.status ?? "in_transit");
  return {
    ...{ provider, id: told.id, currency: told.amount.currency, ...figures, status, stated },
    wasPaid: status === "paid" || Boolean(old?.wasPaid),
    bankReference: told.bankReference ?? old?.bankReference ?? null,
    descriptor: told.descriptor ?? old?.descriptor ?? null,
    sequence: told.sequence ?? old?.sequence ?? null,
    revision: old?.revision ?? 0,
  };
}

function sumsOf(rows: StoredRow[]): Pick<Payout, "rows" | "net" | "fees"> & { kinds: Prisma.InputJsonObject } {
  const kinds = [...groupBy(rows, ({ kind }) => kind)].map(([kind, own]) => [
    kind,
    { count: own.length, gross: own.reduce((sum, { gross }) => sum + gross, 0) },
  ]);
  const fees = rows.reduce((sum, row) => sum + feeOf(row), 0);
  return { rows: rows.length, net: BigInt(netOf(rows)), fees: BigInt(fees), kinds: Object.fromEntries(kinds) };
}

function judgePayout(payout: Saved, unnamedAdvice = ""): Found[] {
  const { provider, currency, itemised } = payout;
  const name = providerLabel(provider);
  if (isUndone(payout)) return [];
  const remainder = payout.amount - payout.net;
  const whys: Record<string, string> = {
    manual: `It was made by hand, so ${name} does not say which payments it holds. Their fees are not posted.`,
    incomplete: "Its rows could not all be read. Read the payouts again, or import the report.",
    unnamed: `Some of its rows do not say whose payment they are. ${unnamedAdvice}`.trim(),
  };
  const why = whys[itemised];
  const notItemised = why ? [foundOf(payout, "not_itemised", payout.amount, why)] : [];
  if (remainder === 0n || (itemised !== "complete" && itemised !== "unnamed")) return notItemised;
  const [paid, rows] = [payout.amount, payout.net].map((amount) => formatMoney({ amount: Number(amount), currency }));
  return [
    ...notItemised,
    foundOf(
      payout,
      "remainder",
      remainder,
      `It paid ${paid}, and its rows add up to ${rows}. If they came from a file, it may be filtered or cut short.`,
    ),
  ];
}

/** The ids of rows that another payout has posted, since a failed payout's can be listed again in a later one. */
async function postedElsewhere(db: Database, payout: Heading, rows: StoredRow[]): Promise<Set<string>> {
  const { provider, id, madeAt } = payout;
  const rivals = isUndone(payout) ? { madeAt: { gt: madeAt } } : { status: { in: ["failed", "canceled"] } };
  const others = await db.prisma.payout.findMany({
    where: { provider, id: { not: id }, ...rivals },
    select: { id: true },
  });
  if (others.length === 0 || rows.length === 0) return new Set();
  const twins = await loadRows(
    db,
    provider,
    sql`payout_id = ANY(${others.map(({ id }) => id)}) AND r.id = ANY(${rows.map(({ id }) => id)})`,
  );
  return new Set(twins.map(({ id }) => id));
}

async function save(
  { db, engine }: EngineContext,
  transaction: Transaction,
  provider: string,
  told: Told,
): Promise<Saved> {
  const { id } = told;
  const where = { id_provider: { id, provider } };
  const old = await transaction.payout.findUnique({ where });
  if (old && old.currency !== told.amount.currency)
    throw new FileError(`The payout ${id} was read in ${old.currency} before, and is now in ${told.amount.currency}.`);
  const isRead = told.extent !== "unread" || !old;
  const before = old && isRead ? await loadRows(db, provider, sql`payout_id = ${id}`) : [];
  const rows = mergeRows(old, before, told);
  const ofRows = isRead ? await tieRows(db, provider, rows, id) : [];
  const heading = headingOf(provider, old, told, isRead ? netOf(rows) : Number(old.net));
  const sums = sumsOf(rows);
  const itemised = itemisedOf(told, rows, heading.stated, Number(heading.amount - sums.net));

  const twins = await postedElsewhere(db, heading, rows);
  const own = (all: StoredRow[]): StoredRow[] => all.filter((row) => !twins.has(row.id));
  const journals = payoutJournals(old, heading, told.undoneAt ?? engine.now()).concat(
    rowJournals(heading, own(before), own(rows)),
  );
  if (journals.length > 0) heading.revision += 1;
  const data = { ...heading, ...(isRead && { ...sums, itemised }), readAt: new Date(engine.now()) };
  const payout = await transaction.payout.upsert({ where, create: data, update: data });
  await saveRows(transaction, before, rows);
  await postJournals(transaction, journals);

  const paymentIds = new Set(rows.map(({ paymentId }) => paymentId));
  const ofPayout = judgePayout(payout, engine.providers.payments.get(provider)?.payouts?.unnamedAdvice);
  await syncFindings(transaction, provider, [...ofRows, ...ofPayout], ({ kind, payoutId, rowId, paymentId }) =>
    rowId === null
      ? payoutId === id && !FOUND_AT_BANK.includes(kind)
      : isRead && (payoutId === id || (paymentId !== null && paymentIds.has(paymentId))),
  );
  return payout;
}

/** Stores, matches and posts one payout, all or nothing. */
export function savePayout(context: EngineContext, provider: string, told: Told): Promise<Saved> {
  return context.db.prisma.$transaction(async (transaction) => {
    await lockPayouts(transaction, provider);
    return save(context, transaction, provider, told);
  }, IN_BULK);
}
