import type { Database } from "../database";
import type { Case, Prisma } from "../generated/client";
import { type Cursor, PAGE_SIZE } from "./paging";

const OPEN = { closedAt: null };

export interface OpenCaseCounts {
  needPerson: number;
  automatic: number;
}

export async function countOpenCases({ prisma }: Database): Promise<OpenCaseCounts> {
  const groups = await prisma.case.groupBy({ by: ["needsPerson"], where: OPEN, _count: true });
  const count = (wanted: boolean): number => groups.find(({ needsPerson }) => needsPerson === wanted)?._count ?? 0;
  return { needPerson: count(true), automatic: count(false) };
}

export async function oldestOpenCase({ prisma }: Database): Promise<Case | null> {
  return prisma.case.findFirst({ where: OPEN, orderBy: { openedAt: "asc" } });
}

export interface CaseFilter extends Cursor {
  needsPerson?: boolean;
  cause?: string;
  orderIds?: string[];
}

/** Cases are never deleted, so one that has closed since it became a cursor still marks its place. */
async function beyond({ prisma }: Database, { before, after }: Cursor): Promise<Prisma.CaseWhereInput> {
  const id = before ?? after;
  const mark = id && (await prisma.case.findUnique({ where: { id } }));
  if (!mark) return {};
  const { needsPerson, deadline } = mark;
  const further: Prisma.CaseWhereInput[] = [{ needsPerson, deadline, id: before ? { lt: id } : { gt: id } }];
  if (before) further.push({ needsPerson, deadline: deadline ? { lt: deadline } : { not: null } });
  else if (deadline) further.push({ needsPerson, OR: [{ deadline: { gt: deadline } }, { deadline: null }] });
  if (needsPerson === !before) further.push({ needsPerson: !needsPerson });
  return { OR: further };
}

/** Most urgent first: those that need a person, then by deadline, with none last. */
export async function findOpenCases(db: Database, filter: CaseFilter, take: number = PAGE_SIZE + 1): Promise<Case[]> {
  const { needsPerson, cause, orderIds } = filter;
  const [forward, backward] = filter.before ? (["desc", "asc"] as const) : (["asc", "desc"] as const);
  return db.prisma.case.findMany({
    where: { ...OPEN, needsPerson, cause, orderId: orderIds && { in: orderIds }, ...(await beyond(db, filter)) },
    orderBy: [{ needsPerson: backward }, { deadline: forward }, { id: forward }],
    take,
  });
}
