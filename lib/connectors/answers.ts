import { StringDecoder } from "node:string_decoder";
import { z } from "zod";
import { retryAfterMs } from "../client/rules";
import type { Answer, Evidence, Failure, RefusalReason } from "../orders/calls";
import { storableText } from "../orders/storable";
import type { Exchange, HttpResponse } from "./transport";

const MAX_EVIDENCE_BYTES = 16 * 1024;
const MAX_DETAIL_LENGTH = 500;
/** Turned away before any work: bad credentials, no permission, an unreadable format, throttling. */
const NEVER_RAN = new Set([401, 403, 406, 415, 429]);

export const textSchema = z.string().transform(storableText);

export function detailOf(text: string): string {
  return storableText(text.slice(0, MAX_DETAIL_LENGTH));
}

export function refused(reason: RefusalReason, detail: string): Failure {
  return { outcome: "refused", reason, detail };
}

/** Only for an answer that surely did nothing. */
export function accountFault(detail: string): Failure {
  return { outcome: "unsent", detail, accountFault: true };
}

export function throttled(detail: string): Failure {
  return { outcome: "unsent", detail, throttled: "provider" };
}

export const NO_QUOTE = refused("no_quote", "The supplier does not say beforehand what this costs.");

/** Why that room cannot be given up by itself, or null if it can. */
export function dropRefusal(rooms: { cancelled?: boolean }[], index: number): Failure | null {
  const room = rooms[index];
  if (!room || room.cancelled) return refused("rejected", "The booking has no such room, or it is already cancelled");
  const isLast = rooms.filter(({ cancelled }) => !cancelled).length === 1;
  return isLast ? refused("rejected", "That is the last room. Cancel the booking instead") : null;
}

export function unknown(detail: string, evidence?: Evidence): Failure {
  return { outcome: "unknown", detail, evidence };
}

/** How one provider's responses are read. */
export interface Dialect {
  /** The statuses that are simply tried again, if not the usual ones. */
  neverRan?: ReadonlySet<number>;
  /** Removes credentials and client secrets. */
  redact(text: string): string;
  identify(response: HttpResponse, json: unknown): Pick<Evidence, "requestId" | "replayed">;
  /** What an error response means, or null if it is not one that the provider is known to send. */
  failure(status: number, json: unknown): Failure | null;
}

export function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

function capped(text: string): string {
  if (Buffer.byteLength(text) <= MAX_EVIDENCE_BYTES) return text;
  // The decoder holds back a character that the cap cuts in two.
  return new StringDecoder().write(Buffer.from(text).subarray(0, MAX_EVIDENCE_BYTES));
}

function evidenceOf(response: HttpResponse, json: unknown, dialect: Dialect): Evidence {
  const body = capped(storableText(dialect.redact(response.body)));
  return { target: response.target, status: response.status, body, ...dialect.identify(response, json) };
}

function failureOf(response: HttpResponse, json: unknown, dialect: Dialect, evidence: Evidence): Failure {
  const { status } = response;
  const pause = { retryAfterMs: retryAfterMs(response.headers["retry-after"]) };
  if (!(dialect.neverRan ?? NEVER_RAN).has(status)) {
    const failure = dialect.failure(status, json) ?? unknown(`Unrecognised answer (HTTP ${status})`);
    return failure.outcome === "unknown" ? { ...failure, ...pause } : failure;
  }
  // A stored answer comes from a request that did start, and sending it again would only fetch the same one.
  if (evidence.replayed) return unknown(`The provider replayed HTTP ${status}`);
  if (status === 429) return { ...throttled("The provider is throttling us (HTTP 429)"), ...pause };
  const detail = `The provider turned the request away (HTTP ${status})`;
  if (status !== 401 && status !== 403) return { outcome: "unsent", detail, ...pause };
  const said = dialect.failure(status, json);
  if (said?.outcome === "unsent" && said.throttled) return { ...said, ...pause };
  return { ...accountFault(said?.detail ? `${detail}: ${said.detail}` : detail), ...pause };
}

/** Only a 2xx that fits the schema succeeds, and only an error that the dialect knows is a refusal. */
export function answerOf<T>(result: Exchange, schema: z.ZodType<T>, dialect: Dialect): Answer<T> {
  if (result.kind !== "response") {
    const { kind: outcome, detail, target } = result;
    return { ...(result.accountFault ? accountFault(detail) : { outcome, detail }), evidence: { target } };
  }
  const json = jsonOf(result.body);
  const evidence = evidenceOf(result, json, dialect);
  if (result.status < 200 || result.status > 299) {
    const failure = failureOf(result, json, dialect, evidence);
    return { ...failure, detail: detailOf(dialect.redact(failure.detail)), evidence };
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return { outcome: "succeeded", value: parsed.data, evidence };
  const field = parsed.error.issues[0]?.path.join(".");
  return unknown(`Unrecognised answer (HTTP ${result.status}${field ? `, at ${field}` : ""})`, evidence);
}

/** A look-up that was refused has still not said what exists. */
export function couldNotTell(failure: Failure): Failure {
  return failure.outcome === "refused" ? unknown(failure.detail, failure.evidence) : failure;
}

/** Fails a schema's transform, for an amount that our minor units cannot hold. */
export function inexactAmount(context: z.RefinementCtx): never {
  context.addIssue({ code: "custom", message: "is not exact", path: ["amount"] });
  return z.NEVER;
}
