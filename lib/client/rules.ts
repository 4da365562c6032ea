/** The partner API's retry rules. The client and the HTTP supplier both follow them. */

export { backoffMs } from "../orders/decision/timing";

export type Meaning =
  | "done"
  /** Accepted, and not settled yet. */
  | "waiting"
  /** Send the same key and body again, after a pause. Nothing else is ever retried. */
  | "retry"
  /** The key's stored, final no. */
  | "refused"
  /** This attempt was turned away unread, which says nothing about an earlier one. */
  | "turned_away"
  /** Something may exist under the key. Only reading back can tell. */
  | "unclear";

const TURNED_AWAY = new Set([400, 401, 403, 404, 405, 413, 415]);

/** `code` is the problem's. A refusal without one may have come from a proxy. */
export function meaningOf(status: number, code?: string): Meaning {
  if (status === 202) return "waiting";
  if (status >= 200 && status < 300) return "done";
  if (status === 429 || status >= 500) return "retry";
  if (status === 403 && code === "not_permitted") return "refused";
  if (status === 402 || status === 422) return code ? "refused" : "turned_away";
  return TURNED_AWAY.has(status) ? "turned_away" : "unclear";
}

/** `Retry-After` in seconds, the only form that the API sends. */
export function retryAfterMs(header: unknown): number | undefined {
  return /^\d{1,5}$/.test(String(header)) ? Number(header) * 1000 : undefined;
}

/** Longer than the 25 seconds for which the server holds a request that is not settled. */
export const ATTEMPT_TIMEOUT_MS = 30_000;
