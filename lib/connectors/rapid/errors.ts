import { z } from "zod";
import type { Failure } from "../../orders/calls";
import { fromDecimal, type Money, sameMoney } from "../../orders/money";
import { accountFault, jsonOf, refused, unknown } from "../answers";

/** What a request is for, which decides what its error leaves in doubt. */
export type Effect = "prices" | "books" | "reads" | "cancels";

const oneError = z.object({ type: z.string(), message: z.string().nullish() });
const errorSchema = oneError.extend({ errors: z.array(oneError).nullish() });
type RapidError = z.output<typeof oneError>;

/** Rapid publishes no closed list of error types. These words say that the request failed its checks. */
const INVALID =
  /invalid|required|missing|expired|not_allowed|not_supported|unsupported|mismatch|exceed|maximum|minimum|post_(stay|check)/;
const DONE_BEFORE = /duplicate|already/i;
/** We send these alike in every request, so every order would meet the error. */
const OURS = /affiliate_collect|^(payments?\.type|accept|user_agent|content_type|version)\b/;

/** The nested errors, or the outer one if there are none. */
function errorsIn(json: unknown): RapidError[] {
  const error = errorSchema.safeParse(json).data;
  if (!error) return [];
  return error.errors?.length ? error.errors : [error];
}

export function failureOf(status: number, json: unknown, effect: Effect): Failure | null {
  const errors = errorsIn(json);
  if (errors.length === 0) return null;
  const detail = errors.map(({ type, message }) => (message ? `${message} (${type})` : type)).join(" ");
  const has = (pattern: RegExp): boolean => errors.some(({ type }) => pattern.test(type));
  const changes = effect === "books" || effect === "cancels";

  if (changes && DONE_BEFORE.test(detail))
    return { outcome: "unknown", detail, claimed: has(/^duplicate_itinerary$/) || undefined };
  if (status === 426 || (status === 400 && has(OURS))) return accountFault(detail);
  if (effect === "prices" || effect === "books") {
    if (status === 409 && has(/^price_mismatch$/)) return refused("price_changed", detail);
    if (status === 410 && has(/^rooms_unavailable$/)) return refused("sold_out", detail);
  }
  const isRefusal = changes
    ? (status === 400 && errors.every(({ type }) => INVALID.test(type))) ||
      (status === 404 && effect === "cancels" && has(/not_found/))
    : status === 400 || status === 404;
  return isRefusal ? refused("rejected", detail) : unknown(detail);
}

const mismatchSchema = z.object({ fields: z.array(z.object({ name: z.string(), value: z.coerce.string() })) });

/** A price mismatch names no currency, so its new amount counts only if its old one is the cost that we were quoted. */
export function withCurrentCost(failure: Failure, quoted: Money): Failure {
  if (failure.outcome !== "refused" || failure.reason !== "price_changed") return failure;
  const fields = mismatchSchema.safeParse(jsonOf(failure.evidence?.body ?? "")).data?.fields;
  const [before, now] = ["payments.amount", "price.amount"].map((wanted) =>
    fromDecimal(fields?.find(({ name }) => name === wanted)?.value ?? "", quoted.currency),
  );
  return before && now && now.amount > 0 && sameMoney(before, quoted) ? { ...failure, currentCost: now } : failure;
}

/** Only Rapid's own words about an itinerary count. A wrong address answers 404 too. */
export function saysNoSuchItinerary({ outcome, evidence }: Failure): boolean {
  const isAboutOne = ({ type, message }: RapidError): boolean =>
    evidence?.status === 404 ? /not_found/.test(type) && /itinerar/i.test(message ?? "") : /^itinerary_id\./.test(type);
  return outcome === "refused" && errorsIn(jsonOf(evidence?.body ?? "")).some(isAboutOne);
}
