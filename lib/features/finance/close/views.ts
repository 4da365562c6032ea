import { z } from "zod";
import { may } from "../../../orders/roles";
import type { Database } from "../../../platform/database/database";
import type { Handler } from "../../feature";
import { namesOf } from "../../staff/index";
import { daysOf, monthInput } from "../ledger/months";
import type { Balance } from "../ledger/totals";
import { type PartnerNames, partnerNames } from "../ledger/views";
import { type Calendar, closeOf, monthsToClose, readCalendar } from "./calendar";
import type { Check } from "./checks";
import { needsSecondPerson, waitingRequest } from "./close";
import { type Figures, figuresOf } from "./figures";
import { digestOf, isClosable, type Standing, standingOf, type Verdict } from "./standing";

const input = z.object({ month: monthInput.optional() });

/** What both pages say of a month. */
export interface MonthHead {
  month: string;
  days: { from: string; to: string };
  /** Those to choose from, newest first. */
  months: string[];
  verdict: Verdict;
  obstacles: number;
  partners: PartnerNames;
}

async function headOf(db: Database, calendar: Calendar, { month, verdict, checks }: Standing): Promise<MonthHead> {
  const { posted, closes, current } = calendar;
  const months = [...new Set([...posted, ...closes.map((close) => close.month), current, month])].sort().reverse();
  const obstacles = checks.flatMap((check) => check.obstacles).length;
  return { month, days: daysOf(month), months, verdict, obstacles, partners: await partnerNames(db) };
}

export const financeMonth: Handler<z.output<typeof input>, MonthHead & { figures: Figures[] }> = {
  permission: "read_books",
  input,
  async handle(context, _staff, given): Promise<MonthHead & { figures: Figures[] }> {
    const calendar = await readCalendar(context.db, context.engine.now());
    const month = given.month ?? monthsToClose(calendar).at(-1) ?? calendar.current;
    const standing = await standingOf(context, calendar, month);
    return {
      ...(await headOf(context.db, calendar, standing)),
      figures: figuresOf(standing.totals, standing.balances),
    };
  },
};

export interface Closed {
  /** A later month, if this one had no postings and was locked with that. */
  month: string;
  at: number;
  /** Null from the command line. */
  by: string | null;
  askedBy: string | null;
  unchecked: string[];
}

export interface MonthClose extends MonthHead {
  checks: Check[];
  /** Once it is closed, as they were recorded. */
  balances: Balance[];
  digest: string;
  closed: Closed | null;
  request: { by: string; at: number; isOwn: boolean } | null;
  needsSecondPerson: boolean;
  mayClose: boolean;
}

async function readClosed(db: Database, calendar: Calendar, month: string): Promise<Partial<MonthClose>> {
  const close = closeOf(calendar, month);
  if (!close) return {};
  const { closedBy, askedBy, closedAt, unchecked } = close;
  const nameOf = await namesOf(db, [closedBy, askedBy ?? closedBy]);
  const by = closedBy === "system" ? null : nameOf(closedBy);
  const closed = { month: close.month, at: closedAt.getTime(), by, askedBy: askedBy && nameOf(askedBy), unchecked };
  const recorded = await db.prisma.closedMonth.findUnique({ where: { month }, select: { balances: true } });
  return recorded ? { closed, balances: recorded.balances as unknown as Balance[] } : { closed };
}

export const monthClose: Handler<z.output<typeof input>, MonthClose> = {
  permission: "read_books",
  input,
  async handle(context, staff, given): Promise<MonthClose> {
    const { db, engine } = context;
    const calendar = await readCalendar(db, engine.now());
    const month = given.month ?? monthsToClose(calendar)[0] ?? calendar.closes.at(-1)?.month ?? calendar.current;
    const standing = await standingOf(context, calendar, month);
    const { checks, balances, verdict } = standing;
    const needsSecond = await needsSecondPerson(db.prisma);
    const asked = needsSecond && isClosable(verdict) ? await waitingRequest(db.prisma, standing) : null;
    const request = asked && {
      by: (await namesOf(db, [asked.askedBy]))(asked.askedBy),
      at: asked.askedAt.getTime(),
      isOwn: asked.askedBy === staff.id,
    };
    return {
      ...(await headOf(db, calendar, standing)),
      ...{ checks, balances, digest: digestOf(balances), closed: null, request },
      needsSecondPerson: needsSecond,
      mayClose: isClosable(verdict) && may(staff.role, "keep_books"),
      ...(await readClosed(db, calendar, month)),
    };
  },
};
