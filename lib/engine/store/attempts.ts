import { coalesce } from "../../platform/database/coalesce";
import { packColumns, textArraySql, unpackColumnsSql } from "../../platform/database/columns";
import type { Database } from "../../platform/database/database";

export interface Attempt {
  id: string;
  keyId: string;
  at: number;
  verdict: "replayed" | "waited" | "refused";
  fingerprint: string;
  request?: Buffer;
  differences?: string[];
}

/** A key keeps refused bodies until it has this many, or this many bytes of them. Later ones are only counted. */
const MOST_KEPT = { bodies: 10, bytes: 32 * 1024 };

/** More rows than a key gets. One from 0.1.0 has a row for each attempt, and only its latest are read. */
export const LATEST_ROWS = 32;

/** The fingerprint of the row that counts the refused bodies that were not kept. */
const OTHER_BODIES = "";

const ROW = {
  id: "text",
  keyId: "text",
  at: "timestamptz",
  lastAt: "timestamptz",
  times: "int8",
  verdict: "text",
  fingerprint: "text",
  request: "bytea",
  differences: "json",
} as const;

// In order of id, so that two batches cannot deadlock. A count is not worth waiting for the disk with its row locked.
const RECORD = `
  WITH placed AS (
    SELECT r.*, known.same, known.others, known.same IS NULL AND r.verdict = 'refused' AND (
        known.bodies + count(*) FILTER (WHERE known.same IS NULL AND r.verdict = 'refused') OVER earlier >= $1
        OR known.bytes + coalesce(sum(length(r.request)) FILTER (WHERE known.same IS NULL) OVER earlier, 0) >= $2
      ) AS "isOver"
    FROM ${unpackColumnsSql(ROW, 3)} AS r, LATERAL (
      SELECT max(a.id) FILTER (WHERE (a.verdict, a.fingerprint) = (r.verdict, r.fingerprint)) AS same,
        max(a.id) FILTER (WHERE a.fingerprint = '${OTHER_BODIES}') AS others,
        count(*) FILTER (WHERE a.verdict = 'refused') AS bodies, coalesce(sum(length(a.request)), 0) AS bytes
      FROM (SELECT * FROM key_attempts WHERE key_id = r."keyId" ORDER BY id DESC LIMIT ${LATEST_ROWS}) AS a
    ) AS known
    WHERE (SELECT set_config('synchronous_commit', 'off', true)) IS NOT NULL
    WINDOW earlier AS (PARTITION BY r."keyId" ORDER BY r.id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
  )
  INSERT INTO key_attempts AS a (id, key_id, at, last_at, times, verdict, fingerprint, request, differences)
  SELECT coalesce(same, id), "keyId", at, "lastAt", times, verdict, fingerprint,
    CASE WHEN same IS NULL THEN request END, coalesce(${textArraySql("differences")}, '{}')
  FROM placed WHERE NOT "isOver"
  UNION ALL
  SELECT coalesce(others, min(id)), "keyId", min(at), max("lastAt"), sum(times), 'refused', '${OTHER_BODIES}', NULL, '{}'
  FROM placed WHERE "isOver" GROUP BY "keyId", others
  ORDER BY 1
  ON CONFLICT (id) DO UPDATE SET times = a.times + excluded.times, last_at = greatest(a.last_at, excluded.last_at)`;

/** Attempts with one key, verdict and body share a row, so a retry storm takes no room. */
export function createAttemptRecorder({ hot }: Database): (attempt: Attempt) => Promise<void> {
  const record = coalesce(async (attempts: Attempt[]) => {
    const rows = new Map<string, Attempt & { lastAt: number; times: number }>();
    for (const attempt of attempts) {
      const name = attempt.keyId + attempt.verdict + attempt.fingerprint;
      const first = rows.get(name);
      rows.set(name, { ...(first ?? attempt), lastAt: attempt.at, times: (first?.times ?? 0) + 1 });
    }
    const values = [MOST_KEPT.bodies, MOST_KEPT.bytes, ...packColumns(ROW, [...rows.values()])];
    const written = hot.query({ name: "record-attempts", text: RECORD, values }).then(() => {});
    // Each attempt gets the batch's own failure. Run again after an uncertain commit, it would be counted twice.
    await written.catch(() => {});
    return attempts.map(() => ({ written }));
  });
  return async (attempt) => (await record(attempt)).written;
}
