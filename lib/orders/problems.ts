import { z } from "zod";
import { moneySchema } from "./money-schema";

/** Every error that the API gives. Programs depend on the code. */
export const PROBLEMS = {
  invalid_request: { status: 400, title: "The request is not valid" },
  idempotency_key_missing: { status: 400, title: "An Idempotency-Key header is needed" },
  idempotency_key_invalid: { status: 400, title: "The Idempotency-Key is not valid" },
  unauthorised: { status: 401, title: "The API key is missing or wrong" },
  payment_declined: { status: 402, title: "The card was declined" },
  credit_limit_exceeded: { status: 402, title: "The partner's credit limit would be exceeded" },
  not_permitted: { status: 403, title: "The partner lacks a permission that this needs" },
  not_found: { status: 404, title: "Not found" },
  idempotency_key_reused: { status: 409, title: "The key was already used with another body" },
  body_too_large: { status: 413, title: "The body is too large" },
  rate_unavailable: { status: 422, title: "The rate is not available" },
  price_changed: { status: 422, title: "The rate costs more than allowed" },
  currency_mismatch: { status: 422, title: "The supplier bills this rate in another currency" },
  supplier_refused: { status: 422, title: "The supplier refused" },
  booking_voided: { status: 422, title: "The booking was voided" },
  invalid_state: { status: 422, title: "The booking is not in a state that allows this" },
  not_possible: { status: 422, title: "This cannot be done for this booking" },
  fee_too_high: { status: 422, title: "The cancellation fee is over maxFee" },
  rate_limited: { status: 429, title: "Too many requests" },
  internal_error: { status: 500, title: "Something went wrong on our side" },
  booking_in_progress: { status: 503, title: "The booking is not settled yet" },
  unavailable: { status: 503, title: "The service is unavailable" },
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(PROBLEMS) as ProblemCode[]),
  detail: z.string(),
  bookingId: z.string().optional(),
  errors: z.array(z.object({ pointer: z.string(), detail: z.string() })).optional(),
  fields: z.array(z.string()).optional().describe("The fields that differ from the key's first request."),
  currentCost: moneySchema.optional().describe("With `price_changed`, where the supplier said what it costs now."),
  override: z.boolean().optional().describe("A person decided this while the supplier's outcome was unknown."),
});

export type Problem = z.infer<typeof problemSchema>;
type ProblemExtras = Pick<Problem, "bookingId" | "errors" | "fields" | "currentCost" | "override">;

export function problem(code: ProblemCode, detail: string, extras: ProblemExtras = {}): Problem {
  return { type: `urn:onceover:problem:${code}`, ...PROBLEMS[code], code, detail, ...extras };
}

/** Ends a request with a problem that is not stored under its key. */
export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(
    code: ProblemCode,
    detail: string,
    extras: ProblemExtras = {},
    readonly retryAfterSeconds?: number,
  ) {
    super(detail);
    this.problem = problem(code, detail, extras);
  }
}

/** One that is stored. The same request could succeed a moment later, and a copy of it may still be on its way. */
export class FinalRefusal extends ProblemError {}

export const TURN_AWAY_REASONS = [
  "capacity_arrivals",
  "capacity_changes",
  "capacity_repeats",
  "capacity_checkouts",
  "capacity_reads",
  "capacity_events",
  "capacity_bodies",
  "partner_share",
  "rate_limited",
  "provider_busy",
  "provider_tripped",
  "database",
] as const;

export type TurnAwayReason = (typeof TURN_AWAY_REASONS)[number];

/** Sheds load: the request may be sound, and is to be sent again. Metrics count these by reason. */
export class TurnedAway extends ProblemError {
  constructor(
    readonly reason: TurnAwayReason,
    detail: string,
    retryAfterSeconds = 1,
  ) {
    super(reason === "rate_limited" ? reason : "unavailable", detail, {}, retryAfterSeconds);
  }
}

const MAX_ERRORS = 20;

export function invalidFields(errors: { path: PropertyKey[]; detail: string }[]): ProblemError {
  const shown = errors.slice(0, MAX_ERRORS);
  const detail = shown.map(({ path, detail }) => `${path.join(".") || "The request"}: ${detail}`).join("; ");
  const pointer = (path: PropertyKey[]): string =>
    path.map((part) => `/${String(part).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
  return new ProblemError("invalid_request", detail, {
    errors: shown.map(({ path, detail }) => ({ pointer: pointer(path), detail })),
  });
}

export function invalidField(path: string, detail: string): ProblemError {
  return invalidFields([{ path: path.split("."), detail }]);
}
