import { isRoutine } from "../../engine/store/history";
import { idFloor } from "../../orders/ids";
import { isOnHappyPath, type State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE } from "../../platform/database/paging";
import { alongIndex, plannedAlone } from "../../platform/database/planner";
import { all, type Count, countOf, countRows, rowsOf } from "../../platform/database/query";
import { ENTRY_ID, type ShownEntry } from "../orders/index";
import { type Candidates, findBelongings, findMatches, type Matches } from "../search/index";

const { sql } = Prisma;

export interface HistoryFilter extends Cursor {
  streams?: Matches;
  from?: number;
  until?: number;
  actor?: string;
  kinds?: string[];
  /** A person's command, such as `void`. */
  command?: string;
  /** The state that was entered. */
  state?: State;
}

export type RecordedEntry = ShownEntry & { recordedAt: Date };

/** Spelt exactly as in `history_command_idx`, or it is not used. */
const COMMAND = sql`substring(facts FROM '"action":"(\\w+)"')`;

/** The conditions that look redundant let the planner use a partial index. */
function matching({ from, until, actor, kinds, command, state }: HistoryFilter): Prisma.Sql {
  const noTransition = Boolean(command) || kinds?.includes("transition") === false;
  // Only a transition enters a state, and the planner would read every entry to learn so.
  if (noTransition && state) return sql`false`;
  return all([
    from !== undefined && sql`at >= ${new Date(from)}`,
    until !== undefined && sql`at < ${new Date(until)}`,
    actor && sql`actor = ${actor}`,
    kinds && (kinds.length === 1 ? sql`kind = ${kinds[0]}` : sql`kind = ANY(${kinds})`),
    noTransition && sql`kind <> 'transition'`,
    command && sql`${COMMAND} = ${command}`,
    state && sql`to_state = ${state}`,
    state && !(actor ? isRoutine(state, actor) : isOnHappyPath(state)) && sql`routine IS NOT TRUE`,
  ]);
}

/** The streams of the orders that a search matches, ready for the page that the filter asks for. */
export async function streamsOf(db: Database, search: Candidates, filter: HistoryFilter): Promise<Matches> {
  const { before, until, size } = filter;
  const mark = search.text && markOf(filter);
  const [entry] = mark ? await db.prisma.$queryRaw<{ at: Date }[]>(mark.at) : [];
  const edge = entry && idFloor("ord", +entry.at);
  return findMatches(db, search, { until, size, ...(before ? { before: edge } : { after: edge }) });
}

function markOf({ before, after }: Cursor): { at: Prisma.Sql; id: Prisma.Sql } | undefined {
  const [, stream, seq] = ENTRY_ID.exec(before ?? after ?? "") ?? [];
  if (!stream) return undefined;
  const id = sql`${stream}, ${Number(seq)}::int`;
  return { id, at: sql`SELECT at FROM history WHERE (stream, seq) = (${id})` };
}

const COLUMNS = sql`stream, seq, at, kind, from_state AS "fromState", to_state AS "toState", actor, role,
  key_id AS "keyId", facts, text, hash, recorded_at AS "recordedAt"`;

/** Every stream together, newest first. */
export function findEntries(db: Database, filter: HistoryFilter): Promise<RecordedEntry[]> {
  const { before, kinds, streams, size = PAGE_SIZE + 1 } = filter;
  const [beyond, direction] = before ? [sql`>`, sql`ASC`] : [sql`<`, sql`DESC`];
  const mark = markOf(filter);
  const unseen = all([mark && sql`(at, stream, seq) ${beyond} ((${mark.at}), ${mark.id})`]);
  const order = sql`ORDER BY at ${direction}, stream ${direction}, seq ${direction}`;
  const entries = (part: HistoryFilter): Prisma.Sql => sql`SELECT * FROM history WHERE ${matching(part)} AND ${unseen}`;
  // An index gives one kind in order, but not several together.
  const parts = kinds?.length ? kinds.map((kind) => ({ ...filter, kinds: [kind] })) : [filter];
  const list = (limit: Prisma.Sql, columns = sql`${COLUMNS}, stream AS order_id`): Prisma.Sql => {
    const each = parts.map((part) => sql`(${entries(part)} ${order} LIMIT ${limit})`);
    return sql`SELECT ${columns} FROM (${Prisma.join(each, " UNION ALL ")}) AS found
      ${order} LIMIT ${limit}`;
  };
  const { actor, command, state } = filter;
  if (actor && actor !== "system" && !streams && !kinds && !command && !state) {
    const edge = mark ? sql`(${mark.at})` : sql`NULL`;
    const [from, until] = [filter.from, filter.until].map((at) => (at === undefined ? null : new Date(at)));
    const low = sql`greatest('-infinity', ${from}::timestamptz, ${before ? edge : sql`NULL`})`;
    const high = sql`least('infinity', ${until}::timestamptz, ${before ? sql`NULL` : edge})`;
    const query = sql`SELECT ${COLUMNS} FROM (${entries({ ...filter, actor: undefined })}) AS found
      WHERE actor <> 'system' AND ${alongIndex([sql`actor`, sql`at`], sql`${actor}`, low, high)}
      ORDER BY actor ${direction}, at ${direction}, stream ${direction}, seq ${direction} LIMIT ${size}`;
    return rowsOf(db, query);
  }
  if (!streams) return rowsOf(db, list(sql`${size}`, COLUMNS));
  const of = (ids: Prisma.Sql): Prisma.Sql =>
    sql`SELECT ${COLUMNS} FROM (${plannedAlone(sql`${entries(filter)} AND stream = ANY(${ids})`)}) AS found
      ${order} LIMIT ${size}`;
  return findBelongings(db, streams, { list, of, take: size });
}

/** When a search matches many orders, their entries are found by a walk, which stops after `mostWalked`. */
export async function countEntries(db: Database, filter: HistoryFilter, mostWalked: number): Promise<Count> {
  const { streams } = filter;
  if (streams?.test) {
    const found = await findEntries(db, { ...filter, before: undefined, after: undefined, size: mostWalked + 1 });
    return countOf(found.length, mostWalked);
  }
  const counted = all([matching(filter), streams && sql`stream = ANY(${streams.every})`]);
  return countRows(db, () => sql`SELECT FROM history WHERE ${counted}`);
}

/** Each kind but `transition` that has been recorded, and a stream that has it. One index look-up for each. */
export function recordedKinds({ prisma }: Database): Promise<{ kind: string; stream: string }[]> {
  return prisma.$queryRaw`
    WITH RECURSIVE kinds AS (
      (SELECT kind, stream FROM history WHERE kind <> 'transition' ORDER BY kind LIMIT 1)
      UNION ALL
      SELECT next.* FROM kinds, LATERAL (
        SELECT kind, stream FROM history WHERE kind <> 'transition' AND kind > kinds.kind ORDER BY kind LIMIT 1
      ) AS next
    )
    SELECT * FROM kinds`;
}
