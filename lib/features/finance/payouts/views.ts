import { z } from "zod";
import type { PayoutRow } from "../../../connectors/contract";
import type { Money } from "../../../orders/money";
import { may, type Staff } from "../../../orders/roles";
import { id, text } from "../../../platform/calls/inputs";
import { RequestError } from "../../../platform/calls/outcome";
import type { Database } from "../../../platform/database/database";
import { type Payout, Prisma } from "../../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE, type Page, toPage } from "../../../platform/database/paging";
import { all } from "../../../platform/database/query";
import type { Handler } from "../../feature";
import { maskFor, maskTyped } from "../../masking/index";
import { monthInput, monthSpan } from "../ledger/months";
import { type Acceptance, acceptancesOf } from "./approval";
import { type FindingSummary, findingOf, type PayoutSummary, summaryOf } from "./queries";
import { loadRows, type StoredRow } from "./rows";

const { sql } = Prisma;
const cursor = { before: text(600).optional(), after: text(600).optional() };

export interface ShownFinding extends FindingSummary {
  reason: string | null;
  /** While it is open, who has asked to write it off. */
  decidedBy: string | null;
  acceptance: Acceptance;
}

export interface Findings {
  /** The first page of them. */
  rows: ShownFinding[];
  count: number;
  mayDecide: boolean;
}

async function findingsWhere(
  { prisma }: Database,
  staff: Staff,
  where: Prisma.PayoutFindingWhereInput,
  isOpen: boolean,
): Promise<Findings> {
  const orderBy: Prisma.PayoutFindingOrderByWithRelationInput[] = [
    { status: "desc" },
    { at: isOpen ? "asc" : "desc" },
    { id: "asc" },
  ];
  const [found, count] = await Promise.all([
    prisma.payoutFinding.findMany({ where, orderBy, take: PAGE_SIZE }),
    prisma.payoutFinding.count({ where }),
  ]);
  const users = await prisma.user.findMany({
    where: { id: { in: found.flatMap(({ decidedBy }) => decidedBy ?? []) } },
  });
  const acceptances = await acceptancesOf(prisma, staff, found);
  const rows = found.map((one, index) => ({
    ...findingOf(one),
    reason: one.reason && maskTyped(staff, one.reason),
    acceptance: acceptances[index] ?? "ask",
    decidedBy: users.find(({ id }) => id === one.decidedBy)?.name ?? null,
  }));
  return { rows, count, mayDecide: may(staff.role, "keep_books") };
}

export interface PayoutsPage {
  payouts: Page<PayoutSummary & { openFindings: number }>;
  findings: Findings;
  open: number;
  providers: { name: string; hasList: boolean; read: { at: number; byFile: boolean; notes: string[] } | null }[];
}

const filters = z.object({ ...cursor, month: monthInput.optional(), findings: z.literal("settled").optional() });

async function pageOfPayouts(
  { prisma }: Database,
  { before, after }: Cursor,
  madeAt: object | undefined,
): Promise<Payout[]> {
  const from = await prisma.payout.findFirst({ where: { id: before ?? after ?? "" } });
  const order = before ? "asc" : "desc";
  return prisma.payout.findMany({
    where: { madeAt },
    orderBy: [{ arrivalDate: order }, { id: order }],
    take: PAGE_SIZE + 1,
    ...(from && { cursor: { id_provider: { id: from.id, provider: from.provider } }, skip: 1 }),
  });
}

export const payouts: Handler<z.output<typeof filters>, PayoutsPage> = {
  permission: "read_books",
  input: filters,
  async handle({ db, providers }, staff, { month, findings: shown, ...paging }): Promise<PayoutsPage> {
    const { prisma } = db;
    const span = month && monthSpan(month);
    const during = span ? { gte: new Date(span.from), lt: new Date(span.until) } : undefined;
    // What is open from earlier months stands in this one's way too.
    const open = { status: "open", at: during && { lt: during.lt } };
    const found = await pageOfPayouts(db, paging, during);
    const counts = await prisma.payoutFinding.groupBy({ by: "payoutId", where: open, _count: true });
    const page = toPage(found.map(summaryOf), paging);
    const sources = [...providers.payments.values()].filter(({ payouts }) => payouts);
    return {
      payouts: {
        ...page,
        rows: page.rows.map((row) => ({
          ...row,
          openFindings: counts.find(({ payoutId }) => payoutId === row.id)?._count ?? 0,
        })),
      },
      findings: await findingsWhere(db, staff, shown ? { status: { not: "open" }, at: during } : open, !shown),
      open: counts.reduce((sum, { _count }) => sum + _count, 0),
      providers: await Promise.all(
        sources.map(async ({ name, payouts }) => {
          const last = await prisma.payoutReading.findFirst({ where: { provider: name }, orderBy: { id: "desc" } });
          const read = last && { at: last.at.getTime(), byFile: last.fileName !== null, notes: last.notes };
          return { name, hasList: Boolean(payouts?.api), read };
        }),
      ),
    };
  },
};

export interface PayoutPage extends PayoutSummary, Pick<Payout, "bankReference" | "descriptor" | "wasPaid"> {
  kinds: { kind: PayoutRow["kind"]; count: number; gross: Money }[];
  page: Page<StoredRow>;
  findings: Findings;
}

const kindsSchema = z.record(z.string(), z.object({ count: z.int(), gross: z.int() }));
const payoutInput = z.object({ id, ...cursor, kind: id.optional() });

export const payout: Handler<z.output<typeof payoutInput>, PayoutPage> = {
  permission: "read_books",
  input: payoutInput,
  async handle({ db }, staff, { id, kind, before, after }): Promise<PayoutPage> {
    const found = await db.prisma.payout.findFirst({ where: { id } });
    if (!found) throw new RequestError("not_found", "There is no such payout.");
    const { provider, currency, bankReference, descriptor, wasPaid } = found;
    const where = all([
      sql`payout_id = ${id}`,
      kind && sql`kind = ${kind}`,
      before && sql`r.id < ${before}`,
      after && sql`r.id > ${after}`,
    ]);
    const rows = await loadRows(
      db,
      provider,
      sql`${where} ORDER BY r.id ${before ? sql`DESC` : sql`ASC`} LIMIT ${PAGE_SIZE + 1}`,
    );
    // Another checkout's reference can name its guest.
    const { identifier } = maskFor(staff, undefined);
    for (const row of rows) if (row.reference && row.tie !== "order") row.reference = identifier(row.reference);
    return {
      ...{ ...summaryOf(found), bankReference, descriptor, wasPaid },
      kinds: Object.entries(kindsSchema.parse(found.kinds)).map(([name, { count, gross }]) => ({
        kind: name as PayoutRow["kind"],
        count,
        gross: { amount: gross, currency },
      })),
      page: toPage(rows, { before, after }),
      findings: await findingsWhere(db, staff, { provider, payoutId: id }, true),
    };
  },
};
