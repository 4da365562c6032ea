import type { z } from "zod";
import type { Body } from "../engine/keys";
import { MAX_WAIT_MS, readPartnerBody, type SpeltKey } from "../engine/keys";
import { formerKey, readKey } from "../orders/key-text";
import { parseNullAsAbsent } from "../orders/null-as-absent";
import { invalidField, invalidFields, ProblemError } from "../orders/problems";
import { type ApiContext, headerOf } from "./context";

/** zod adds `async` to a copy of this if it is missing, and V8 then meets a new shape of object in every parse. */
const PARSING: z.core.ParseContextInternal<z.core.$ZodIssue> = {
  error: ({ input }) => (input === undefined ? "is required" : undefined),
  async: false,
};

export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = parseNullAsAbsent(schema, value, PARSING);
  if (result.success) return result.data;
  throw invalidFields(
    result.error.issues.flatMap((issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => ({ path: [...issue.path, key], detail: "is not a known field" }))
        : [{ path: issue.path, detail: issue.message }],
    ),
  );
}

export function parseBody<Schema extends z.ZodType>(schema: Schema, body: Body): z.output<Schema> {
  if (body.flaw !== undefined) throw new ProblemError("invalid_request", body.flaw);
  return parse(schema, body.json);
}

export function queryOf(c: ApiContext): Record<string, string> {
  const repeated = Object.entries(c.req.queries()).find(([, values]) => values.length > 1);
  if (repeated) throw invalidField(repeated[0], "must be given only once");
  return c.req.query();
}

export function bodyOf(c: ApiContext): Body {
  return readPartnerBody(c.get("body"));
}

function keyOf(c: ApiContext): SpeltKey {
  const header = headerOf(c, "idempotency-key");
  if (header === undefined) {
    throw new ProblemError(
      "idempotency_key_missing",
      "Send an Idempotency-Key header, and the same one on every retry.",
    );
  }
  // Node joins repeated lines with a comma, and lists them apart only if it is asked to.
  const lines = (header.includes(",") && c.env.incoming.headersDistinct["idempotency-key"]) || [header];
  const [key, ...others] = lines.map(readKey);
  if (others.some((other) => other !== key)) {
    const detail = "The Idempotency-Key was sent more than once, and the copies differ. Send one key.";
    throw new ProblemError("idempotency_key_invalid", detail);
  }
  if (!key) {
    const detail = "The Idempotency-Key must be 1 to 255 printable ASCII characters, bare or quoted.";
    throw new ProblemError("idempotency_key_invalid", detail);
  }
  return { key, formerKey: formerKey(header, key) };
}

export interface KeyedInput extends SpeltKey {
  body: Body;
  waitMs: number;
  stepAside(): boolean;
  /** The client said that it understands a 202. */
  prefersAsync: boolean;
  outgoing: ApiContext["env"]["outgoing"];
}

export function keyedInput(c: ApiContext): KeyedInput {
  const { key, formerKey } = keyOf(c);
  const prefer = headerOf(c, "prefer") ?? "";
  const seconds = /(?:^|,)\s*wait\s*=\s*"?(\d+)/i.exec(prefer)?.[1];
  const prefersAsync = seconds !== undefined || /(?:^|,)\s*respond-async\s*(?:$|[,;])/i.test(prefer);
  const waitMs = prefersAsync ? Math.min(MAX_WAIT_MS, Number(seconds ?? 0) * 1000) : MAX_WAIT_MS;
  return {
    key,
    formerKey,
    body: bodyOf(c),
    waitMs,
    stepAside: c.get("stepAside"),
    prefersAsync,
    outgoing: c.env.outgoing,
  };
}
