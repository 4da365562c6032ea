import { z } from "zod";
import { readBody } from "../../engine/keys";
import { loadOrder } from "../../engine/store/orders";
import { id } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import type { KeyAttempt } from "../../platform/database/generated/client";
import type { Page } from "../../platform/database/paging";
import type { Handler } from "../feature";
import { type Mask, maskedBody, maskUnlessRevealed, type Privacy, privacyOf } from "../masking/index";
import { findKeysNamed } from "../search/index";
import { namesOf } from "../staff/index";
import { type KeyRow, keyRow, keyRows } from "./list-view";
import { type AttemptOutline, countRepeats, findAttempts, latestRefusal, loadAttempts, loadKey } from "./queries";

const MOST_REPEATS_COUNTED = 10_000;
const ATTEMPTS_PER_PAGE = 2000;
const RUNS_PER_PAGE = 20;

/** Both values are JSON text, or null where that body lacks the field. */
export interface Difference {
  field: string;
  first: string | null;
  refused: string | null;
}

/** Attempts with the same body and verdict. Its id is the oldest one's. */
export interface AttemptGroup {
  id: string;
  verdict: string;
  /** Empty for refused bodies that were only counted. */
  fingerprint: string;
  times: number;
  firstAt: number;
  lastAt: number;
  request: string | null;
  differences: Difference[];
}

export interface KeyPage extends KeyRow {
  request: string | null;
  response: string | null;
  attempts: Page<AttemptGroup>;
  privacy: Privacy;
  /** The latest request with another body, and the fields in which it differed. */
  refusal: { at: number; fields: string[] } | null;
  /** Every key with this text, this one too. Each sender and route has keys of its own. */
  namesakes: KeyRow[];
}

/** `attempts` are newest first. */
function foldAttempts(attempts: AttemptOutline[]): AttemptGroup[] {
  const runs: AttemptGroup[] = [];
  for (const { id, verdict, fingerprint, ...row } of attempts) {
    const [times, firstAt, lastAt] = [Number(row.times), +row.at, +(row.lastAt ?? row.at)];
    const run = runs.at(-1);
    if (run?.verdict === verdict && run.fingerprint === fingerprint)
      Object.assign(run, { id, firstAt, lastAt: Math.max(run.lastAt, lastAt), times: run.times + times });
    else runs.push({ id, verdict, fingerprint, times, firstAt, lastAt, request: null, differences: [] });
  }
  return runs;
}

/** A path joins field names with dots, and a metadata field's own name can hold dots too. */
function valueAt(value: unknown, [name, ...rest]: string[]): unknown {
  if (name === undefined) return value;
  if (typeof value !== "object" || value === null) return undefined;
  const fields = new Map(Object.entries(value));
  return fields.get([name, ...rest].join(".")) ?? valueAt(fields.get(name), rest);
}

function jsonOf(bytes: Uint8Array | null): unknown {
  return bytes && readBody(Buffer.from(bytes)).json;
}

function refusedParts(first: unknown, attempt: KeyAttempt, own: Mask): Pick<AttemptGroup, "request" | "differences"> {
  const refused = jsonOf(attempt.request);
  const mask = own.forRefused(refused);
  const differences = attempt.differences.map((field) => {
    const path = field.split(".");
    const show = (body: unknown, by: Mask): string | null =>
      JSON.stringify(by.value(valueAt(body, path), path)) ?? null;
    return { field: mask.field(field), first: show(first, own), refused: show(refused, mask) };
  });
  return { request: maskedBody(attempt.request, mask), differences };
}

function refusalOf({ at, lastAt, request, differences }: KeyAttempt, mask: Mask): KeyPage["refusal"] {
  return { at: +(lastAt ?? at), fields: differences.map(mask.forRefused(jsonOf(request)).field) };
}

export const key: Handler<{ id: string; after?: string }, KeyPage> = {
  permission: "read",
  input: z.object({ id, after: id.optional() }),
  async handle({ db }, staff, input): Promise<KeyPage> {
    const row = await loadKey(db, input.id);
    if (!row) throw new RequestError("not_found", "There is no such key.");
    const [order, nameOf, repeatsOf, attempts, refusal, named] = await Promise.all([
      row.orderId ? loadOrder(db, row.orderId) : null,
      namesOf(db, [row.scope]),
      countRepeats(db, [row.id], MOST_REPEATS_COUNTED),
      findAttempts(db, row.id, input.after, ATTEMPTS_PER_PAGE),
      latestRefusal(db, row.id),
      findKeysNamed(db, row.key),
    ]);
    const mask = await maskUnlessRevealed(db, staff, order ?? undefined);
    const folded = foldAttempts(attempts);
    const runs = folded.slice(0, RUNS_PER_PAGE);
    const refused = await loadAttempts(
      db,
      runs.flatMap((run) => (run.verdict === "refused" ? run.id : [])),
    );
    const first = jsonOf(row.request);
    const rows = runs.map((run) => {
      const attempt = refused.find(({ id }) => id === run.id);
      return attempt ? { ...run, ...refusedParts(first, attempt, mask) } : run;
    });
    const more = folded.length > RUNS_PER_PAGE || attempts.length === ATTEMPTS_PER_PAGE;
    return {
      ...keyRow(row, nameOf(row.scope), repeatsOf(row.id), order ?? undefined, mask),
      request: maskedBody(row.request, mask),
      response: maskedBody(row.response, mask),
      attempts: { rows, previous: null, next: (more && rows.at(-1)?.id) || null },
      privacy: privacyOf(staff, mask),
      refusal: refusal && refusalOf(refusal, mask),
      namesakes: await keyRows(db, staff, named),
    };
  },
};
