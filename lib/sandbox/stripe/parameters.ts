import { z } from "zod";
import type { WireRequest } from "../protocol";
import { invalid } from "./wire";

const amount = z.string().regex(/^\d+$/).transform(Number).pipe(z.int().min(1).max(999_999_999_999));
const metadata = z.record(z.string().max(40), z.string().max(500)).default({});
const list = z.record(z.string(), z.string()).transform((items) => Object.values(items));
const expandable = z.strictObject({ expand: list.optional() });
const second = z.coerce.number().int();
const paged = expandable.extend({
  created: z.strictObject({ gte: second.optional(), lte: second.optional() }).default({}),
  limit: z.coerce.number().int().min(1).max(100).default(10),
  starting_after: z.string().optional(),
});

export type Paging = z.output<typeof paged>;

/** The parameters that the sandbox implements. Like Stripe, it refuses any other. */
export const PARAMETERS = {
  create: expandable.extend({
    amount,
    currency: z.string().regex(/^[a-z]{3}$/),
    capture_method: z.literal("manual"),
    allowed_payment_method_types: list.optional(),
    customer: z.string().optional(),
    setup_future_usage: z.literal("off_session").optional(),
    metadata,
  }),
  retrieve: expandable,
  confirm: expandable.extend({
    payment_method: z.string(),
    return_url: z.url().optional(),
    off_session: z.stringbool().default(false),
    error_on_requires_action: z.stringbool().default(false),
  }),
  capture: expandable.extend({ amount_to_capture: amount.optional() }),
  cancel: expandable.extend({
    cancellation_reason: z.enum(["abandoned", "duplicate", "fraudulent", "requested_by_customer"]).optional(),
  }),
  refund: z.strictObject({ payment_intent: z.string(), amount: amount.optional(), metadata }),
  list: paged,
  listByPayout: paged.extend({ payout: z.string() }),
  listByPayment: paged.extend({ payment_intent: z.string().optional() }),
};

/** Form fields, with `name[key]` gathered under `name`. */
function formOf({ method, url, body }: WireRequest): Record<string, unknown> {
  const plain = new Map<string, unknown>();
  const nested = new Map<string, [string, string][]>();
  for (const [field, value] of method === "GET" ? url.searchParams : new URLSearchParams(body)) {
    const [, name, key] = /^(\w+)\[(.*)\]$/.exec(field) ?? [];
    if (name === undefined || key === undefined) plain.set(field, value);
    else if (!nested.get(name)?.push([key, value])) nested.set(name, [[key, value]]);
  }
  for (const [name, entries] of nested) plain.set(name, Object.fromEntries(entries));
  return Object.fromEntries(plain);
}

export function parametersOf<T>(request: WireRequest, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(formOf(request));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const unknown = issue?.code === "unrecognized_keys";
  const param = unknown ? issue.keys[0] : issue?.path.join(".");
  throw invalid(400, `${param}: ${issue?.message}`, { param, code: unknown ? "parameter_unknown" : undefined });
}
