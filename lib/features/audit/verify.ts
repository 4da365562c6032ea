import { hash } from "node:crypto";
import type { PoolClient } from "pg";
import {
  type ChainedEntry,
  EMPTY_STREAM,
  entryHash,
  type Head,
  SYSTEM_STREAM,
  saltedDigest,
} from "../../engine/store/history";
import type { Database } from "../../platform/database/database";
import { PLANNER_SETTINGS } from "../../platform/database/planner";
import { readAhead } from "../../platform/database/query";
import {
  type Checkpoint,
  checkpointHash,
  isGenuine,
  leavesOf,
  MARK_LENGTH,
  parseCheckpoint,
  type Seal,
  treeOf,
} from "./checkpoint";

/** What a verification reports. */

const MOST_FINDINGS = 100;

export interface Finding {
  problem: "edited" | "removed" | "reordered" | "added";
  /** Set when it is about one history entry. */
  stream?: string;
  seq?: number;
  message: string;
}

export interface Report {
  ok: boolean;
  entries: number;
  streams: number;
  checkpoints: number;
  /** Entries that are newer than the last checkpoint, and so rest on their hashes alone. */
  unsealed: number;
  publicKey: string;
  /** Numbers of the checkpoints from outside that it agrees with. */
  held: number[];
  /** The first for each stream, and no more than a hundred. `problems` counts them all. */
  findings: Finding[];
  problems: number;
}

export function newReport(publicKey: string): Report {
  const counts = { entries: 0, streams: 0, checkpoints: 0, unsealed: 0, problems: 0 };
  return { ok: true, ...counts, publicKey, held: [], findings: [] };
}

/** A damaged entry also fails its checkpoint. The entry is the more useful finding, so entries come first. */
export function addFinding(report: Report, finding: Finding | null): void {
  if (!finding) return;
  report.ok = false;
  report.problems += 1;
  report.findings = [...report.findings, finding]
    .sort((left, right) => Number(!left.stream) - Number(!right.stream))
    .slice(0, MOST_FINDINGS);
}

/** Checks a run of checkpoints against each other, and against those that were kept outside. */
export class ChainCheck {
  last: Checkpoint | null = null;
  private readonly keys: Set<string>;

  /**
   * `first` is the number that the checkpoints must start at. A key is also trusted if it signed a checkpoint that was
   * kept outside, as happens after the secret changes.
   */
  constructor(
    private readonly report: Report,
    private readonly held: Checkpoint[],
    private readonly first: number,
    earlierKeys: string[] = [],
  ) {
    this.keys = new Set([report.publicKey, ...earlierKeys, ...held.map(({ publicKey }) => publicKey)]);
  }

  fault(problem: Finding["problem"], number: number, what: string): void {
    addFinding(this.report, { problem, message: `Checkpoint ${number} ${what}.` });
  }

  read(checkpoint: Checkpoint): void {
    const { number, previous, publicKey } = checkpoint;
    const expected = this.last ? this.last.number + 1 : this.first;
    if (number !== expected) this.fault("removed", expected, "was removed");
    else if (!isGenuine(checkpoint)) this.fault("edited", number, "does not match its signature");
    else if (!this.keys.has(publicKey)) this.fault("edited", number, `is signed by an unknown key, ${publicKey}`);
    else if (this.last && previous !== checkpointHash(this.last))
      this.fault("edited", number, "does not follow the one before it");
    for (const held of this.held.filter((one) => one.number === number)) {
      if (checkpointHash(held) === checkpointHash(checkpoint)) this.report.held.push(number);
      else this.fault("edited", number, "is not the one that was kept: history was rewritten and signed again");
    }
    this.last = checkpoint;
    this.report.checkpoints += 1;
  }
}

export interface CheckedEntry extends ChainedEntry {
  /** The digests of the call that the entry names, then of its late answer. Null for one whose bodies are gone. */
  evidence: (string | null)[];
  /** Its text is masked, and comes without the salt. */
  masked?: boolean;
  /** It lies before the last checkpoint's position, so a seal must cover it. */
  due: boolean;
}

/** Checks one stream in constant memory. Give it each seal before that seal's entries. */
export class StreamCheck {
  private head: Head = EMPTY_STREAM;
  private finding: Finding | null = null;
  private readonly seals: Seal[] = [];
  /** Entries whose text is gone, until a later entry accounts for that. */
  private readonly blanked = new Set<number>();
  /** The head that the order's own row gives. */
  recorded: Head | null = null;
  unsealed = 0;

  constructor(readonly stream: string) {}

  expect(seal: Seal): void {
    if (!this.finding) this.seals.push(seal);
  }

  read(entry: CheckedEntry): void {
    const seq = this.head.seq + 1;
    if (!this.finding) this.finding = this.chainFault(entry) ?? this.sealFault(entry) ?? this.contentFault(entry);
    if (!this.finding) this.head = entry;
    // If the hash is right for another sequence number, the entry was moved rather than edited.
    else if (entry.seq !== seq && entryHash(this.head.hash, { ...entry, seq }) === entry.hash) {
      const gone = this.finding.problem === "removed" ? "renumbered" : "reordered";
      this.finding = this.fault("reordered", `was ${gone}: it now stands at ${entry.seq}`);
    }
  }

  /** The first fault, if there is one. */
  end(): Finding | null {
    if (this.finding) return this.finding;
    const seal = this.seals.at(-1);
    const last = Math.max(seal?.last ?? 0, this.recorded?.seq ?? 0);
    if (this.head.seq < last) {
      const witness = seal ? `checkpoint ${seal.checkpoint}` : "its order";
      const what = this.head.seq === 0 ? "with all the rest" : "with all that followed";
      return this.fault("removed", `was removed, ${what}: ${witness} records ${last} entries`);
    }
    const [blanked] = this.blanked;
    return blanked ? this.fault("edited", "lost its text, and no erasure is recorded", blanked) : null;
  }

  private fault(problem: Finding["problem"], what: string, seq = this.head.seq + 1): Finding {
    return { problem, stream: this.stream, seq, message: `Entry ${seq} of ${this.stream} ${what}.` };
  }

  private chainFault(entry: CheckedEntry): Finding | null {
    if (entry.seq !== this.head.seq + 1) return this.fault("removed", "was removed");
    if (entryHash(this.head.hash, entry) === entry.hash) return null;
    return entryHash(this.head.hash, { ...entry, seq: entry.seq + 1 }) === entry.hash
      ? this.fault("removed", "was removed")
      : this.fault("edited", "was edited: it does not match its hash");
  }

  private sealFault({ seq, hash, due }: CheckedEntry): Finding | null {
    const { recorded } = this;
    const [seal] = this.seals;
    if (seal && seq > seal.after) {
      const mark = seal.marks.slice((seq - seal.after - 1) * MARK_LENGTH).slice(0, MARK_LENGTH);
      if (!hash.startsWith(mark) || (seq === seal.last && hash !== seal.hash))
        return this.fault("edited", `was rewritten: it is not the one that checkpoint ${seal.checkpoint} signed`);
      if (seq === seal.last) this.seals.shift();
    } else if (due) return this.fault("added", "is older than the last checkpoint, but no checkpoint has it");
    else this.unsealed += 1;
    if (recorded && seq > recorded.seq) return this.fault("added", "comes after the last one that its order records");
    if (recorded?.seq === seq && recorded.hash !== hash)
      return this.fault("edited", "or one before it was rewritten: it is not the one that its order records");
    return null;
  }

  private contentFault({ seq, kind, facts, text, salt, textDigest, masked, evidence }: CheckedEntry): Finding | null {
    if (text !== null && !masked && saltedDigest(salt ?? "", text) !== textDigest)
      return this.fault("edited", "was edited: its text does not match its digest");
    if (text === null && textDigest !== null) this.blanked.add(seq);
    if (kind === "erased") this.blanked.clear();
    if (kind === "text_erased") this.blanked.delete(Number(/"entry":(\d+)/.exec(facts)?.[1]));

    const digest = /"evidence":"(\w+)"/.exec(facts)?.[1];
    const named = evidence.at(facts.includes('"late":true') ? -1 : 0);
    // A late answer is purged only with or after its call, so a missing one cannot explain a wrong digest.
    if (!digest || named === digest || evidence[0] === null) return null;
    return evidence.length > 0
      ? this.fault("edited", "rests on a provider's answer that was edited")
      : this.fault("removed", "rests on a provider's answer that was removed");
  }
}

const CHECKPOINTS_AT_ONCE = 4;
const ROWS_AT_ONCE = 1000;

const CHECKPOINTS = `
  SELECT number, document, moves, to_json(ARRAY(SELECT s FROM seals s WHERE checkpoint = number)) AS seals
  FROM checkpoints ORDER BY number`;

/**
 * A call's salt, request and answer as the bytes that its digest covers. The hashing is not left to the database. They
 * come as JSON because the driver reads an array one character at a time.
 */
const STREAMS = `
  SELECT stream, seq, 'entry' AS part, json_build_object(
    'stream', stream, 'seq', seq, 'at', (extract(epoch FROM at) * 1000)::float8, 'kind', kind, 'fromState', from_state,
    'toState', to_state, 'actor', actor, 'role', role, 'keyId', key_id, 'facts', facts, 'text', text, 'salt', salt,
    'textDigest', text_digest, 'hash', hash, 'position', position
  ) AS value, to_json(ARRAY(
    SELECT CASE WHEN num_nonnulls(c.salt, request, answer) > 0 THEN encode(
      convert_to(concat(c.salt, E'\\n'), 'UTF8') || coalesce(request, '') || '\\x0a'::bytea || coalesce(answer, ''),
      'base64'
    ) END
    FROM calls c WHERE order_id = stream AND c.seq = substring(facts FROM '"call":(\\d{1,9})')::int ORDER BY late
  )) AS calls FROM history
  UNION ALL SELECT stream, after, 'seal', to_json(s), NULL FROM seals s
  UNION ALL SELECT id, -1, 'order', json_build_object('seq', history_seq, 'hash', head_hash), NULL FROM orders
  ORDER BY 1, 2`;

type StreamRow = { stream: string } & (
  | { part: "entry"; value: CheckedEntry & { position: number }; calls: (string | null)[] }
  | { part: "seal"; value: Seal }
  | { part: "order"; value: Head }
);

export interface Verification {
  db: Database;
  /** The installation's public key. */
  publicKey: string;
  /** Checkpoints that were kept outside the database. */
  held: Checkpoint[];
  onProgress?(entries: number, percent: number): unknown;
}

async function* batchesOf<Row extends object>(client: PoolClient, query: string, size: number): AsyncGenerator<Row[]> {
  await client.query(`DECLARE reading NO SCROLL CURSOR FOR ${query}`);
  yield* readAhead(async () => (await client.query<Row>(`FETCH ${size} FROM reading`)).rows);
  await client.query("CLOSE reading");
}

/** Gives the last checkpoint. */
async function verifyCheckpoints(client: PoolClient, report: Report, held: Checkpoint[]): Promise<Checkpoint | null> {
  const chain = new ChainCheck(report, held, 1);
  type Row = { number: number; document: string; moves: string; seals: Seal[] };
  for await (const rows of batchesOf<Row>(client, CHECKPOINTS, CHECKPOINTS_AT_ONCE)) {
    for (const { number, document, moves, seals } of rows) {
      const checkpoint = parseCheckpoint(document);
      if (checkpoint?.number !== number) {
        chain.fault("edited", number, "cannot be read");
        continue;
      }
      chain.read(checkpoint);
      const signed = `signed ${checkpoint.seals} streams at ${new Date(checkpoint.at).toISOString()}`;
      if (seals.length < checkpoint.seals) chain.fault("removed", number, `${signed}, and ${seals.length} are left`);
      else if (treeOf(leavesOf(seals)).root !== checkpoint.root)
        chain.fault("edited", number, `${signed}, and its record of them was edited`);
      if (hash("sha256", moves) !== checkpoint.totals) chain.fault("edited", number, "has totals that were edited");
    }
  }
  const { rows } = await client.query<{ number: number | null }>("SELECT max(checkpoint) AS number FROM seals");
  const made = Math.max(rows[0]?.number ?? 0, ...held.map(({ number }) => number));
  const left = chain.last?.number ?? 0;
  if (left < made) chain.fault("removed", left + 1, `was removed: there were at least ${made}, and ${left} are left`);
  return chain.last;
}

function endStream(report: Report, check: StreamCheck): void {
  const { stream, recorded } = check;
  const orphan = {
    problem: "removed",
    stream,
    message: `Order ${stream} was removed, though not its history.`,
  } as const;
  addFinding(report, check.end() ?? (recorded || stream === SYSTEM_STREAM ? null : orphan));
  report.streams += 1;
  report.unsealed += check.unsealed;
}

async function verifyStreams(
  client: PoolClient,
  report: Report,
  sealedTo: number,
  onProgress: Verification["onProgress"],
): Promise<void> {
  const { rows: tops } = await client.query<{ top: string | null }>("SELECT max(position) AS top FROM history");
  const top = Number(tops[0]?.top ?? 1);
  let check: StreamCheck | undefined;
  for await (const rows of batchesOf<StreamRow>(client, STREAMS, ROWS_AT_ONCE)) {
    for (const row of rows) {
      if (check?.stream !== row.stream) {
        if (check) endStream(report, check);
        check = new StreamCheck(row.stream);
      }
      if (row.part === "order") check.recorded = row.value;
      else if (row.part === "seal") check.expect(row.value);
      else {
        const evidence = row.calls.map((bytes) => bytes && hash("sha256", Buffer.from(bytes, "base64")));
        check.read(Object.assign(row.value, { evidence, due: row.value.position <= sealedTo }));
        report.entries += 1;
      }
    }
    await onProgress?.(report.entries, Math.min(99, Math.floor((100 * report.entries) / top)));
  }
  if (check) endStream(report, check);
}

/** Reads one snapshot of the whole database, a batch at a time, while checkouts go on. */
export async function verifyHistory({ db, publicKey, held, onProgress }: Verification): Promise<Report> {
  const report = newReport(publicKey);
  const client = await db.pool.connect();
  try {
    await client.query(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${PLANNER_SETTINGS.streamed}`);
    const last = await verifyCheckpoints(client, report, held);
    await verifyStreams(client, report, last?.position ?? 0, onProgress);
    return report;
  } finally {
    client.release(true);
  }
}
