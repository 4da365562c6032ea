import type { SandboxOperation } from "../commands";
import { IdempotencyKeys } from "../idempotency";
import { payoutsOf } from "../payouts/payouts";
import {
  type AccountFault,
  type Action,
  type IdempotencyClaim,
  json,
  type Protocol,
  type Reply,
  type WireRequest,
} from "../protocol";
import type { PaymentRecord, PayoutRecord } from "../records";
import { randomId, type World } from "../world";
import { KEY_RULES } from "./idempotency";
import { PARAMETERS, type Paging, parametersOf } from "./parameters";
import { behaviourOf, DECLINED, Payments } from "./payments";
import { payoutObject, transactionsOf } from "./payouts";
import {
  chargeId,
  chargeObject,
  disputeObject,
  intentObject,
  invalid,
  refundObject,
  SERVER_ERROR,
  stripeError,
} from "./wire";

const BAD_KEY = invalid(401, "The API key is not valid.");
/** A disabled account can still read, release and refund. */
const CHARGING: SandboxOperation[] = ["create_payment", "authorise", "capture"];

/** Newest first, as all of Stripe's lists are. */
function page<Row extends { id: string; createdAt: number }>(
  { url }: WireRequest,
  { created: { gte = 0, lte = Infinity }, limit, starting_after }: Paging,
  rows: Row[],
  toObject: (row: Row) => object,
): Reply {
  const wanted = rows
    .filter(({ createdAt }) => createdAt >= gte * 1000 && createdAt < (lte + 1) * 1000)
    .sort((left, right) => left.createdAt - right.createdAt)
    .reverse();
  const rest = wanted.slice(wanted.findIndex(({ id }) => id === starting_after) + 1);
  const data = rest.slice(0, limit).map(toObject);
  return json(200, { object: "list", url: url.pathname, has_more: rest.length > limit, data });
}

export class StripeProtocol implements Protocol {
  readonly provider = "stripe";
  private readonly payments: Payments;
  private readonly keys: IdempotencyKeys;

  constructor(
    private readonly world: World,
    private readonly secretKey: string,
  ) {
    this.payments = new Payments(world);
    this.keys = new IdempotencyKeys(world, KEY_RULES);
  }

  route(request: WireRequest): Action {
    if (request.headers.authorization !== `Bearer ${this.secretKey}`) throw BAD_KEY;
    const [, , resource, id = "", ...verb] = request.url.pathname.split("/");
    switch ([request.method, resource, ...(id ? [":id"] : []), ...verb].join(" ")) {
      case "POST payment_intents":
        return this.create(request);
      case "GET payment_intents":
        return this.list(request);
      case "GET payment_intents :id":
        return this.retrieve(request, id);
      case "POST payment_intents :id confirm":
        return this.confirm(request, id);
      case "POST payment_intents :id capture":
        return this.capture(request, id);
      case "POST payment_intents :id cancel":
        return this.cancel(request, id);
      case "GET charges":
        return this.listCharges(request);
      case "GET charges :id":
        return this.retrieveCharge(id);
      case "POST refunds":
        return this.refund(request);
      case "GET refunds":
        return this.listOf(request, "find_payment", ({ refunds }) => refunds, refundObject);
      case "GET refunds :id":
        return this.retrieveRefund(id);
      case "GET disputes":
        return this.listOf(request, "find_disputes", ({ disputes }) => disputes, disputeObject);
      case "GET disputes :id":
        return this.retrieveDispute(id);
      case "GET payouts":
        return this.listPayouts(request);
      case "GET payouts :id":
        return { operation: "find_payouts", reference: "", run: () => json(200, payoutObject(this.payout(id))) };
      case "GET balance_transactions":
        return this.listTransactions(request);
      default:
        throw invalid(404, `The sandbox does not serve ${request.method} ${request.url.pathname}.`);
    }
  }

  claim(request: WireRequest): IdempotencyClaim | undefined {
    return this.keys.claim(request);
  }

  refusal(operation: SandboxOperation): Reply {
    if (operation === "find_disputes") return invalid(403, "This key may not read disputes.").reply;
    if (operation === "find_payouts" || operation === "find_payout_rows")
      return invalid(403, "This key may not read payouts.").reply;
    return operation === "authorise" || operation === "capture"
      ? stripeError(402, "card_error", DECLINED.message, DECLINED)
      : invalid(400, "That cannot be done to this payment at present.", { param: "payment_intent" }).reply;
  }

  accountFault(kind: AccountFault, operation: SandboxOperation): Reply | undefined {
    if (kind === "dead_key") return BAD_KEY.reply;
    return CHARGING.includes(operation)
      ? invalid(400, "Your account cannot currently make live charges.").reply
      : undefined;
  }

  replyHeaders(): Record<string, string> {
    return { "request-id": randomId("req") };
  }

  unfamiliarError(): Reply {
    return invalid(400, "The ledger is out of step.", { code: "ledger_out_of_step" }).reply;
  }

  failure(status: 429 | 500 | 503): Reply {
    if (status !== 429) return { ...SERVER_ERROR, status };
    return invalid(429, "Too many requests.", { code: "rate_limit" }).reply;
  }

  private on(id: string, operation: SandboxOperation, run: (payment: PaymentRecord) => Reply): Action {
    const reference = this.world.payments.get(id)?.reference ?? "";
    return { operation, reference, run: () => run(this.payments.get(id)) };
  }

  private create(request: WireRequest): Action {
    const given = parametersOf(request, PARAMETERS.create);
    const { amount, currency, customer = null, metadata, expand } = given;
    const keepsCard = given.setup_future_usage && true;
    const reference = metadata.onceover_reference ?? "";
    const terms = { reference, amount, currency: currency.toUpperCase(), customer, metadata, keepsCard };
    const run = (): Reply => json(200, intentObject(this.payments.create(terms), expand));
    return { operation: "create_payment", reference, run };
  }

  private retrieve(request: WireRequest, id: string): Action {
    const { expand } = parametersOf(request, PARAMETERS.retrieve);
    return this.on(id, "find_payment", (payment) => json(200, intentObject(payment, expand)));
  }

  private confirm(request: WireRequest, id: string): Action {
    const { payment_method, error_on_requires_action, off_session, expand } = parametersOf(request, PARAMETERS.confirm);
    return this.on(id, "authorise", (payment) => {
      this.payments.confirm(payment, payment_method, !error_on_requires_action && !off_session, off_session);
      const behaviour = behaviourOf(payment_method);
      if (behaviour === "stored_error") return SERVER_ERROR;
      return { ...json(200, intentObject(payment, expand)), lost: behaviour === "lost_authorisation" };
    });
  }

  private capture(request: WireRequest, id: string): Action {
    const { amount_to_capture, expand } = parametersOf(request, PARAMETERS.capture);
    return this.on(id, "capture", (payment) => ({
      ...json(200, intentObject(this.payments.capture(payment, amount_to_capture), expand)),
      lost: behaviourOf(payment.paymentMethod) === "lost_capture",
    }));
  }

  private cancel(request: WireRequest, id: string): Action {
    const { cancellation_reason = null, expand } = parametersOf(request, PARAMETERS.cancel);
    return this.on(id, "release", (payment) =>
      json(200, intentObject(this.payments.cancel(payment, cancellation_reason), expand)),
    );
  }

  private refund(request: WireRequest): Action {
    const { payment_intent, amount, metadata } = parametersOf(request, PARAMETERS.refund);
    return this.on(payment_intent, "refund", (payment) =>
      json(200, refundObject(payment, this.payments.refund(payment, amount, metadata))),
    );
  }

  private everyPayment(): PaymentRecord[] {
    return [...this.world.payments.rows.keys()].map((id) => this.payments.get(id));
  }

  private list(request: WireRequest): Action {
    const paging = parametersOf(request, PARAMETERS.list);
    const expand = paging.expand?.flatMap((path) => /^data\.(.+)/.exec(path)?.[1] ?? []);
    const run = (): Reply => page(request, paging, this.everyPayment(), (payment) => intentObject(payment, expand));
    return { operation: "find_payment", reference: "", run };
  }

  /** The refunds or disputes of one payment, or of all. */
  private listOf<Row extends { id: string; createdAt: number }>(
    request: WireRequest,
    operation: SandboxOperation,
    rowsOf: (payment: PaymentRecord) => Row[],
    toObject: (payment: PaymentRecord, row: Row) => object,
  ): Action {
    const { payment_intent, ...paging } = parametersOf(request, PARAMETERS.listByPayment);
    const pageOf = (payments: PaymentRecord[]): Reply => {
      const rows = payments.flatMap((payment) => rowsOf(payment).map((row) => ({ ...row, payment })));
      return page(request, paging, rows, (row) => toObject(row.payment, row));
    };
    if (payment_intent) return this.on(payment_intent, operation, (payment) => pageOf([payment]));
    return { operation, reference: "", run: () => pageOf(this.everyPayment()) };
  }

  private listCharges(request: WireRequest): Action {
    const paging = parametersOf(request, PARAMETERS.list);
    const charged = (): PaymentRecord[] => this.everyPayment().filter(({ holdExpiresAt }) => holdExpiresAt !== null);
    const run = (): Reply => page(request, paging, charged(), (one) => chargeObject(one, one.holdExpiresAt ?? 0));
    return { operation: "find_payment", reference: "", run };
  }

  private payout(id: string): PayoutRecord {
    const payout = this.world.payouts.get(id);
    if (payout?.provider !== this.provider)
      throw invalid(404, `There is no payout ${id}.`, { code: "resource_missing" });
    return payout;
  }

  private listPayouts(request: WireRequest): Action {
    const paging = parametersOf(request, PARAMETERS.list);
    const run = (): Reply => page(request, paging, payoutsOf(this.world, this.provider), payoutObject);
    return { operation: "find_payouts", reference: "", run };
  }

  private listTransactions(request: WireRequest): Action {
    const { payout: id, ...paging } = parametersOf(request, PARAMETERS.listByPayout);
    const expanded = paging.expand?.includes("data.source") ?? false;
    const run = (): Reply => {
      const payout = this.payout(id);
      if (payout.manual) throw invalid(400, "Only an automatic payout can be itemised.", { param: "payout" });
      return page(request, paging, transactionsOf(payout, expanded), ({ object }) => object);
    };
    return { operation: "find_payout_rows", reference: "", run };
  }

  private retrieveCharge(id: string): Action {
    const owner = this.world.payments.get(id.replace(/^ch_/, "pi_"));
    const holdExpiresAt = owner && chargeId(owner) === id ? owner.holdExpiresAt : null;
    if (!owner || holdExpiresAt === null) throw invalid(404, `There is no charge ${id}.`, { code: "resource_missing" });
    return this.on(owner.id, "find_payment", (payment) => json(200, chargeObject(payment, holdExpiresAt)));
  }

  private retrieveRefund(id: string): Action {
    const owner = this.world.refundOwners.get(id);
    const refund = owner && this.payments.get(owner.paymentId).refunds.find((candidate) => candidate.id === id);
    if (!owner || !refund) throw invalid(404, `There is no refund ${id}.`, { code: "resource_missing" });
    return this.on(owner.paymentId, "find_payment", (payment) => json(200, refundObject(payment, refund)));
  }

  private retrieveDispute(id: string): Action {
    for (const owner of this.world.payments.rows.values()) {
      const dispute = owner.disputes.find((candidate) => candidate.id === id);
      if (dispute) return this.on(owner.id, "find_disputes", (payment) => json(200, disputeObject(payment, dispute)));
    }
    throw invalid(404, `There is no dispute ${id}.`, { code: "resource_missing" });
  }
}
