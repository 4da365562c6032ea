import { z } from "zod";
import type { Money } from "../../../orders/money";
import { may, type Staff } from "../../../orders/roles";
import { id, listInput } from "../../../platform/calls/inputs";
import { RequestError } from "../../../platform/calls/outcome";
import type { BankLine, Prisma } from "../../../platform/database/generated/client";
import { byNewest, type Page, toPage } from "../../../platform/database/paging";
import type { Handler } from "../../feature";
import type { Transaction } from "../../keyed-forms";
import { maskTyped } from "../../masking/index";
import { monthInput, monthSpan } from "../ledger/months";
import { allAccounts, allExpected } from "./counterparties";
import { dayAt } from "./expected";
import { findGaps, type Gap } from "./gaps";
import { firstLineId } from "./import";
import { bankTextMask } from "./masking";
import { paidSoFar, textOfLine } from "./match";
import { outstandingOf, referenceFinder } from "./pairing";
import { type Awaited, awaitedPayouts } from "./payouts";
import { LINE_STATES, type LineState, type MatchedBy } from "./shared";

const MOST_CHOICES = 30;
const MOST_AWAITED = 20;

export interface LineRow extends Money, Pick<BankLine, "id" | "day" | "description" | "reference" | "details"> {
  turn: number;
  state: LineState;
  reversal: boolean;
  reason: string | null;
  match: { by: MatchedBy; label: string; href: string | null } | null;
}

interface AccountRow {
  account: string;
  currency: string;
  lastDay: string;
  closing: number | null;
}

export interface Bank extends Page<LineRow> {
  /** Null for every line. */
  show: LineState | null;
  counts: Record<LineState, number>;
  accounts: AccountRow[];
  gaps: Gap[];
  awaited: { count: number; first: Awaited[] };
  mayKeep: boolean;
  sandbox: boolean;
}

const bankInput = listInput.extend({
  show: z.enum([...LINE_STATES, "all"]).optional(),
  month: monthInput.optional(),
  /** The month that its match is posted in, which is later than its own if that was closed. */
  posted: monthInput.optional(),
  /** Of the ledger. */
  account: id.optional(),
  currency: id.optional(),
  line: id.optional(),
});

async function postedIn(client: Transaction, month: string): Promise<string[]> {
  const { from, until } = monthSpan(month);
  const lines = await client.$queryRaw<{ id: string }[]>`
    SELECT l.id FROM bank_lines l WHERE state = 'matched' AND (
      SELECT at >= ${new Date(from)} AND at < ${new Date(until)} FROM journals
      WHERE source = 'bank:' || l.id || ':' || l.turn)`;
  return lines.map((line) => line.id);
}

async function whereOf(client: Transaction, input: z.output<typeof bankInput>): Promise<Prisma.BankLineWhereInput> {
  const { q, month, posted, account, currency, line } = input;
  const span = month ? monthSpan(month) : null;
  const contains = { contains: q?.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" } as const;
  return {
    ...{ account, currency },
    AND: [
      { id: line },
      posted ? { id: { in: await postedIn(client, posted) } } : {},
      span ? { id: { gte: firstLineId(span.from), lt: firstLineId(span.until) } } : {},
    ],
    ...(q && { OR: [{ description: contains }, { reference: contains }, { details: contains }] }),
  };
}

async function rowsOf(client: Transaction, staff: Staff, lines: BankLine[]): Promise<LineRow[]> {
  if (lines.length === 0) return [];
  const [expected, accounts] = await Promise.all([allExpected(client), allAccounts(client)]);
  const mask = bankTextMask(staff, expected, accounts);
  return lines.map((line) => {
    const { id, day, currency, description, reference, details, turn, reversal, reason, account } = line;
    const paid = expected.find((one) => one.id === line.expectedId);
    const label = (paid ?? accounts.find((one) => one.account === account))?.label ?? account;
    return {
      ...{ id, day, currency, turn, reversal, reason: reason && maskTyped(staff, reason) },
      ...{ description: mask(description), reference: mask(reference), details: mask(details) },
      amount: Number(line.amount),
      state: line.state as LineState,
      match: label ? { by: line.matchedBy as MatchedBy, label, href: paid?.href ?? null } : null,
    };
  });
}

export const bank: Handler<z.output<typeof bankInput>, Bank> = {
  permission: "read_books",
  input: bankInput,
  async handle({ db: { prisma }, engine, sandbox }, staff, input): Promise<Bank> {
    const where = await whereOf(prisma, input);
    const [tallies, accounts, gaps, due] = await Promise.all([
      prisma.bankLine.groupBy({ by: ["state"], where, _count: true }),
      prisma.$queryRaw<AccountRow[]>`
        SELECT DISTINCT ON (account, currency) account, currency, last_day AS "lastDay", closing::float8
        FROM bank_statements ORDER BY account, currency, last_day DESC, imported_at DESC`,
      findGaps(prisma),
      awaitedPayouts(prisma, dayAt(input.month ? monthSpan(input.month).until : engine.now())),
    ]);
    const countOf = (state: LineState): number => tallies.find((tally) => tally.state === state)?._count ?? 0;
    const counts = { open: countOf("open"), matched: countOf("matched"), not_ours: countOf("not_ours") };
    const asked = input.show ?? (counts.open > 0 ? "open" : "all");
    const show = asked === "all" ? null : asked;
    const { id: range, ...order } = byNewest(input);
    const lines = await prisma.bankLine.findMany({
      where: { ...where, id: range, state: show ?? undefined },
      ...order,
    });
    const page = toPage(await rowsOf(prisma, staff, lines), input);
    const awaited = { count: due.length, first: due.slice(0, MOST_AWAITED) };
    return {
      ...page,
      show,
      counts,
      accounts,
      gaps,
      awaited,
      mayKeep: may(staff.role, "keep_books"),
      sandbox: !!sandbox,
    };
  },
};

export interface MatchChoice {
  to: string;
  label: string;
  /** Null for an account. */
  outstanding: Money | null;
  /** The line's text names it. */
  named: boolean;
}

/** What a person can match a line to: what it names, then the nearest in amount and date, then whole accounts. */
export const bankChoices: Handler<{ lineId: string }, MatchChoice[]> = {
  permission: "read_books",
  input: z.object({ lineId: id }),
  async handle({ db: { prisma } }, _staff, { lineId }): Promise<MatchChoice[]> {
    const line = await prisma.bankLine.findUnique({ where: { id: lineId } });
    if (!line) throw new RequestError("not_found", "There is no such line.");
    const [all, accounts, paid] = await Promise.all([allExpected(prisma), allAccounts(prisma), paidSoFar(prisma)]);
    const named = referenceFinder(all)(textOfLine(line));
    const amount = Number(line.amount);
    const ranked = all
      .map((expected) => ({
        expected,
        left: outstandingOf(expected, paid.get(expected.id)),
        named: named.includes(expected),
        apart: Math.abs(Date.parse(expected.days?.from ?? line.day) - Date.parse(line.day)),
      }))
      .filter(({ expected, left }) => expected.currency === line.currency && left * amount > 0)
      .sort(
        (one, other) =>
          Number(other.named) - Number(one.named) ||
          Math.abs(one.left - amount) - Math.abs(other.left - amount) ||
          one.apart - other.apart,
      );
    return [
      ...ranked.slice(0, MOST_CHOICES).map(({ expected: { id, label, currency }, left, named }) => ({
        ...{ to: id, label, named },
        outstanding: { amount: left, currency },
      })),
      ...accounts.map(({ account, label }) => ({ to: account, label, outstanding: null, named: false })),
    ];
  },
};
