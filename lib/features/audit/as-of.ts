import { idFloor } from "../../orders/ids";
import { isResting, RESTING_STATES, STATES, type State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import { type Checkpoint, Prisma } from "../../platform/database/generated/client";
import { addMoves, countMoves, type Moves } from "./moves";

/** The past, rebuilt from history: the last checkpoint wholly before a moment, plus the entries since. */

interface Approach {
  base: Checkpoint | null;
  /** Every later entry from before the moment has a position in this range. */
  from: number;
  to: number;
}

async function approach({ prisma }: Database, moment: number): Promise<Approach> {
  const at = new Date(moment);
  const base = await prisma.checkpoint.findFirst({
    where: { latestAt: { lt: at } },
    orderBy: [{ latestAt: "desc" }, { number: "desc" }],
  });
  const last = await prisma.checkpoint.findFirst({ select: { position: true }, orderBy: { number: "desc" } });
  // Adding 0 keeps the planner from walking back through all of history in search of the maximum.
  const [end] = await prisma.$queryRaw<{ position: bigint | null }[]>`
    SELECT greatest(
      (SELECT max(position) FROM checkpoints WHERE number >= ${base?.number ?? 0} AND earliest_at < ${at}),
      (SELECT max(position + 0) FROM history WHERE position > ${last?.position ?? 0} AND at < ${at})
    ) AS position`;
  return { base, from: Number(base?.position ?? 0), to: Number(end?.position ?? 0) };
}

async function movesBefore(db: Database, moment: number): Promise<Moves> {
  const { base, from, to } = await approach(db, moment);
  return addMoves(base, await countMoves(db.prisma, from, to, moment));
}

export interface Balance {
  opening: number;
  entered: number;
  left: number;
  closing: number;
}

export interface Balances {
  /** Orders that are not at rest. `entered` counts new ones, and `reopened` of them were confirmed ones that moved again. */
  open: Balance & { reopened: number };
  states: (Balance & { id: State })[];
}

function crossings(moves: Moves, inside: (state: string) => boolean): { entered: number; left: number } {
  const sums = { entered: 0, left: 0 };
  for (const [move, times] of Object.entries(moves)) {
    const [was, is] = move.split(">").map(inside);
    if (was !== is) sums[is ? "entered" : "left"] += times;
  }
  return sums;
}

/** From just before `from` to just before `until`. */
export async function balancesBetween(db: Database, from: number, until: number): Promise<Balances> {
  const [earlier, later] = [await movesBefore(db, from), await movesBefore(db, until)];
  const balanceOf = (inside: (state: string) => boolean): Balance => {
    const [start, end] = [crossings(earlier, inside), crossings(later, inside)];
    return {
      opening: start.entered - start.left,
      entered: end.entered - start.entered,
      left: end.left - start.left,
      closing: end.entered - end.left,
    };
  };
  const open = balanceOf((state) => state !== "" && !isResting(state as State));
  return {
    open: { ...open, reopened: open.entered - balanceOf((state) => state !== "" && state !== "watched").entered },
    states: STATES.map((id) => ({ id, ...balanceOf((state) => state === id) })),
  };
}

export interface PastOrder {
  id: string;
  reference: string;
  amount: number;
  currency: string;
  state: State;
  since: Date;
  stateNow: State;
}

function lastMove(stream: Prisma.Sql, moment: number): Prisma.Sql {
  return Prisma.sql`SELECT to_state, at FROM history
    WHERE stream = ${stream} AND to_state IS NOT NULL AND at < ${new Date(moment)} ORDER BY seq DESC LIMIT 1`;
}

/** The price that the order `o` had just before the moment. A later change has recorded what it replaced. */
export function priceAt(moment: number): Prisma.Sql {
  return Prisma.sql`coalesce((
    SELECT (facts::json ->> 'was')::bigint FROM history
    WHERE stream = o.id AND kind = 'price' AND at >= ${new Date(moment)} ORDER BY seq LIMIT 1), o.amount)::float8`;
}

function pastOrders({ prisma }: Database, moment: number, where: Prisma.Sql, size: number): Promise<PastOrder[]> {
  return prisma.$queryRaw`
    SELECT o.id, reference, ${priceAt(moment)} AS amount, currency, past.to_state AS state, past.at AS since,
      o.state AS "stateNow"
    FROM orders o, LATERAL (${lastMove(Prisma.sql`o.id`, moment)}) AS past
    WHERE ${where} ORDER BY o.id LIMIT ${size}`;
}

/** Every order that existed, oldest first. */
export function ordersAt(db: Database, moment: number, after: string, size: number): Promise<PastOrder[]> {
  return pastOrders(db, moment, Prisma.sql`o.id > ${after} AND o.id < ${idFloor("ord", moment)}`, size);
}

/** Those that were not at rest, oldest first. */
export async function openOrdersAt(db: Database, moment: number, size: number): Promise<PastOrder[]> {
  const { base, from, to } = await approach(db, moment);
  const [number, resting] = [base?.number ?? 0, [...RESTING_STATES]];
  const where = Prisma.sql`past.to_state <> ALL(${resting}) AND o.id = ANY(ARRAY(
    (SELECT stream FROM open_spans span WHERE since <= ${number} AND (until IS NULL OR until > ${number})
      AND (SELECT to_state FROM (${lastMove(Prisma.sql`span.stream`, moment)}) AS past) <> ALL(${resting})
      ORDER BY stream LIMIT ${size})
    UNION
    SELECT stream FROM history
    WHERE position > ${from} AND position <= ${to} AND to_state IS NOT NULL AND at < ${new Date(moment)}
    GROUP BY stream HAVING (array_agg(to_state ORDER BY seq DESC))[1] <> ALL(${resting})))`;
  return pastOrders(db, moment, where, size);
}
