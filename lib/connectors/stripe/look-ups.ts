import type Stripe from "stripe";
import { z } from "zod";
import type { Answer } from "../../orders/calls";
import { couldNotTell, textSchema, unknown } from "../answers";
import type {
  CallContext,
  List,
  ListedDispute,
  ListedRefund,
  PaymentLists,
  PaymentProvider,
  ReadPage,
} from "../contract";
import { get, type StripeRequest } from "./client";
import { listedPaymentOf } from "./listed-payment";
import { disputeReply, REFERENCE_TAG, refundReply } from "./replies";

/** The most that Stripe gives at once. */
export const PAGE_SIZE = 100;
/** Stripe says that its search can lag by a minute, and nothing of its lists. */
const LAG_MS = 60_000;

export type Ask = <T>(context: CallContext, reply: z.ZodType<T>, request: StripeRequest) => Promise<Answer<T>>;

const pageReply = z.object({ data: z.array(z.looseObject({ id: z.string() })), has_more: z.boolean() });

const tagged = z.object({
  metadata: z.object({ [REFERENCE_TAG]: textSchema.optional() }).nullish(),
  payment_intent: textSchema.nullish(),
});

/** Under an API version before 2025-03-31, which can be the account's default, a hold that ends leaves a refund. */
const endedHold = z.union([
  z.object({ reason: z.literal("expired_uncaptured_charge") }),
  z.object({ charge: z.object({ captured: z.literal(false) }) }),
]);

function refundOf(row: unknown): ListedRefund | null | undefined {
  if (endedHold.safeParse(row).success) return null;
  const [refund, tags] = [refundReply.safeParse(row).data, tagged.safeParse(row).data];
  if (!refund || !tags) return undefined;
  return { ...refund, paymentId: tags.payment_intent ?? "", reference: tags.metadata?.[REFERENCE_TAG] ?? "" };
}

function disputeOf(row: unknown): ListedDispute | undefined {
  const [dispute, tags] = [disputeReply.safeParse(row).data, tagged.safeParse(row).data];
  if (!dispute || !tags) return undefined;
  return { ...dispute, paymentId: tags.payment_intent ?? "" };
}

type RowOf<Row> = (row: unknown) => Row | null | undefined;

interface Query {
  created?: Stripe.RangeQueryParam;
  payout?: string;
  limit: number;
  expand?: string[];
  starting_after?: string;
}

/** `rowOf` gives null for a row that is not wanted. With `mayDoWithout`, a key that may not expand gets plain rows. */
export function pagesOf<Row>(
  ask: Ask,
  resource: string,
  rowOf: RowOf<Row>,
  query: Query,
  mayDoWithout: boolean,
): ReadPage<Row> {
  return async (context) => {
    const params: Stripe.PaymentIntentListParams &
      Stripe.RefundListParams &
      Stripe.DisputeListParams &
      Stripe.PayoutListParams &
      Stripe.BalanceTransactionListParams = query;
    const answer = await ask(context, pageReply, get([resource], params));
    // A restricted key may be forbidden to read charges.
    if (mayDoWithout && query.expand && answer.evidence?.status === 403)
      return pagesOf(ask, resource, rowOf, { ...query, expand: undefined }, false)(context);
    if (answer.outcome !== "succeeded") return couldNotTell(answer);
    const { data, has_more: more } = answer.value;
    const last = data.at(-1);
    if (more && (!last || last.id === query.starting_after)) return unknown("The list does not move on");
    const wanted = data.map((row) => rowOf(row)).filter((row) => row !== null);
    const rows = wanted.filter((row) => row !== undefined);
    const next = more ? pagesOf(ask, resource, rowOf, { ...query, starting_after: last?.id }, mayDoWithout) : null;
    // The next page can have more of the same second.
    const reached = typeof last?.created === "number" ? (last.created + 1) * 1000 : undefined;
    return { outcome: "succeeded", value: { rows, unreadable: wanted.length - rows.length, reached, next } };
  };
}

export function listOf<Row>(
  ask: Ask,
  resource: string,
  rowOf: RowOf<Row>,
  expand?: string[],
  expandForScan = expand,
): List<Row> {
  return ({ since, until, pageSize: limit = PAGE_SIZE, forScan = false }) => {
    const created = { gte: Math.floor(since / 1000), lte: Math.ceil(until / 1000) };
    return pagesOf(ask, resource, rowOf, { created, limit, expand: forScan ? expandForScan : expand }, forScan);
  };
}

export function stripeLists(ask: Ask): PaymentLists {
  return {
    payments: listOf(ask, "payment_intents", listedPaymentOf, undefined, ["data.latest_charge"]),
    refunds: listOf(ask, "refunds", refundOf, ["data.charge"]),
    disputes: listOf(ask, "disputes", disputeOf),
    lagMs: LAG_MS,
  };
}

/** Confirming a payment expands its charge, which a restricted key may be forbidden to read. */
export function readCharges(ask: Ask, context: CallContext): Promise<Answer<unknown>> {
  return ask(context, pageReply, get<Stripe.ChargeListParams>(["charges"], { limit: 1 }));
}

const ownerReply = z.object({ payment_intent: z.string().nullable() }).transform((reply) => reply.payment_intent);

export function stripeTrace(ask: Ask): PaymentProvider["trace"] {
  return {
    ids: /\b(?:ch|re)_\w{8,}/,
    async paymentOf(id, context): Promise<Answer<string | null>> {
      const answer = await ask(context, ownerReply, get([id.startsWith("ch_") ? "charges" : "refunds", id], {}));
      return answer.outcome === "refused" && answer.evidence?.status === 404
        ? { outcome: "succeeded", value: null }
        : answer;
    },
  };
}
