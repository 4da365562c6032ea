import type { State } from "../../model/states";
import type { Database } from "../database";
import { type HistoryEntry, Prisma } from "../generated/client";
import { ENTRY_ID } from "./history";
import { type Cursor, PAGE_SIZE } from "./paging";

/** Entries in the system's stream whose text is a finding's reason, and so can be about an order's guest. */
export const FINDING_DECISIONS = ["findings_accepted", "findings_disputed", "row_linked"];

export interface HistoryFilter extends Cursor {
  streams?: string[];
  from?: number;
  until?: number;
  actor?: string;
  kinds?: string[];
  /** A person's command, such as `void`. */
  command?: string;
  /** The state that was entered. */
  state?: State;
}

export type RecordedEntry = HistoryEntry & { recordedAt: Date };

/** Spelt exactly as in `history_command_idx` and `history_unusual_actor_idx`, or they are not used. */
const COMMAND = Prisma.sql`substring(facts FROM '"action":"(\\w+)"')`;
const UNUSUAL_ACTOR = Prisma.sql`(actor = 'system') = (to_state = 'created')`;

/** The conditions that look redundant let the planner use a partial index. */
function matching({ streams, from, until, actor, kinds, command, state }: HistoryFilter): Prisma.Sql {
  const noTransition = Boolean(command) || kinds?.includes("transition") === false;
  // Only a transition enters a state, and the planner would read every entry to learn so.
  if (noTransition && state) return Prisma.sql`false`;
  const conditions = [
    streams && Prisma.sql`stream = ANY(${streams})`,
    from !== undefined && Prisma.sql`at >= ${new Date(from)}`,
    until !== undefined && Prisma.sql`at < ${new Date(until)}`,
    actor && Prisma.sql`actor = ${actor}`,
    kinds && (kinds.length === 1 ? Prisma.sql`kind = ${kinds[0]}` : Prisma.sql`kind = ANY(${kinds})`),
    noTransition && Prisma.sql`kind <> 'transition'`,
    command && Prisma.sql`${COMMAND} = ${command}`,
    state && Prisma.sql`to_state = ${state}`,
    actor && state && (actor === "system") === (state === "created") && UNUSUAL_ACTOR,
  ];
  return Prisma.join([Prisma.sql`true`, ...conditions.filter(Boolean)], " AND ");
}

/** Every stream together, newest first. */
export function findEntries({ prisma }: Database, filter: HistoryFilter): Promise<RecordedEntry[]> {
  const { before, after, kinds, size = PAGE_SIZE + 1 } = filter;
  const [, stream, seq] = ENTRY_ID.exec(before ?? after ?? "") ?? [];
  const [beyond, direction] = before ? [Prisma.sql`>`, Prisma.sql`ASC`] : [Prisma.sql`<`, Prisma.sql`DESC`];
  const mark = Prisma.sql`SELECT at FROM history WHERE stream = ${stream} AND seq = ${Number(seq)}`;
  const nearest = Prisma.sql`ORDER BY at ${direction}, stream ${direction}, seq ${direction} LIMIT ${size}`;
  const unseen = stream
    ? Prisma.sql`(at, stream, seq) ${beyond} ((${mark}), ${stream}, ${Number(seq)}::int)`
    : Prisma.sql`true`;
  // Without a limit of its own, a search reads its orders' entries. With one, it could walk all of history by time.
  const limit = filter.streams ? Prisma.sql`OFFSET 0` : nearest;
  const found = (part: HistoryFilter): Prisma.Sql =>
    Prisma.sql`(SELECT * FROM history WHERE ${matching(part)} AND ${unseen} ${limit})`;
  // An index gives one kind in order, but not several together.
  const parts = kinds?.length && !filter.streams ? kinds.map((kind) => ({ ...filter, kinds: [kind] })) : [filter];
  return prisma.$queryRaw`
    SELECT stream, seq, at, kind, from_state AS "fromState", to_state AS "toState", actor, role, key_id AS "keyId",
      facts, text, salt, text_digest AS "textDigest", hash, recorded_at AS "recordedAt"
    FROM (${Prisma.join(parts.map(found), " UNION ALL ")}) AS found ${nearest}`;
}

/** It stops counting at `most`. */
export async function countEntries({ prisma }: Database, filter: HistoryFilter, most: number): Promise<number> {
  const [{ entries }] = await prisma.$queryRaw<[{ entries: number }]>`
    SELECT count(*)::int AS entries FROM (SELECT FROM history WHERE ${matching(filter)} LIMIT ${most}) AS found`;
  return entries;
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
