import type { z } from "zod";
import type {
  Answer,
  Dispute,
  Modification,
  Payment,
  PaymentCalls,
  PaymentReport,
  PaymentTraits,
  ProviderRefund,
  ProviderTraits,
  RequestOf,
  Step,
  SupplierBooking,
  SupplierCalls,
  SupplierTraits,
  ValueOf,
} from "../orders/calls";
import type { Money } from "../orders/money";
import type { Terms } from "../orders/order";
import type { Check } from "../platform/check";
import type { Environment } from "../platform/setting-checks";

export interface CallContext {
  /** The idempotency key saved with the intent. */
  key: string;
  /** False once the intent's send-by time has passed. Ask just before writing a changing request to the socket. */
  maySend(): boolean;
  /** JSON from the guest's browser, for `authorise` and `authenticate`. It is no part of the request, which is kept. */
  browserData?: string;
  /** Ends the call before its deadline. */
  signal?: AbortSignal;
  /** Where a limit is known: called before each request, and resolves in its turn or after that long. */
  takeTurn?(patienceMs: number): Promise<unknown> | undefined;
  /** Told of each response, or of each result of a module, which has no headers. */
  onReply?(headers: Record<string, string | string[] | undefined>): void;
}

/**
 * One attempt, with no retry of its own, which ends within its provider's `timeoutMs`. The same request always gives
 * the same bytes. Failures are values.
 */
export type Operation<S extends Step> = (request: RequestOf<S>, context: CallContext) => Promise<Answer<ValueOf<S>>>;

export interface ListPage<Row> {
  rows: Row[];
  /** Rows of this page that could not be understood. One is enough to make the list incomplete. */
  unreadable?: number;
  /** From a list that goes newest first: all that was made after this time has now been given. */
  reached?: number;
  /** Null only when everything has been read. */
  next: ReadPage<Row> | null;
}

/**
 * One attempt at one page, which changes nothing. The caller paces pages and asks again after a failure. If it gives
 * up, the list is incomplete, and nothing is concluded from what is absent.
 */
export type ReadPage<Row> = (context: CallContext) => Promise<Answer<ListPage<Row>>>;

/**
 * Gives the first page of everything that the account made from `since` to `until`, in any status and whoever made
 * it. Rows from just outside the period do no harm, and neither does a row that comes twice. `pageSize` asks for
 * small pages, so that paging can be tried on few rows. `forScan` asks for rows with all that they can have,
 * and to do without whatever part of that the key may not read.
 */
export type List<Row> = (period: { since: number; until: number; pageSize?: number; forScan?: true }) => ReadPage<Row>;

/** Calendar dates, `YYYY-MM-DD`, both included. */
export interface DateRange {
  from: string;
  to: string;
}

/** `reference` is ours, or empty for a payment that was made elsewhere. */
export interface ListedPayment extends Pick<Payment, "status" | "amount" | "holdExpiresAt"> {
  id: string;
  reference: string;
  madeAt: number;
  metadata: Record<string, string>;
  email?: string;
  name?: string;
  /** Its maker has marked it as a part of the price. */
  instalment?: true;
}
/** The earliest and the latest that it can have been made, where the list says. */
export type ListedBooking = SupplierBooking & { madeAt?: number; madeBy?: number };
export type ListedRefund = ProviderRefund & { paymentId: string; reference: string };
export type ListedDispute = Dispute & { paymentId: string };

export interface PaymentLists {
  payments: List<ListedPayment>;
  refunds: List<ListedRefund>;
  disputes: List<ListedDispute>;
  /** How late a row can appear. */
  lagMs: number;
}

/** All that is kept of what an event says. Except for a `report`, it decides only whether the provider is worth asking. */
export type Claim =
  | { about: "payment"; status: Payment["status"]; amount: Money }
  | { about: "refund"; id: string; status: ProviderRefund["status"]; amount: Money }
  /** The sum of a charge's refunds. */
  | { about: "refunded"; amount: Money }
  | { about: "dispute"; id: string | null }
  /** From a provider with no look-up. */
  | { about: "report"; report: PaymentReport }
  /** From a supplier. `cancelled` counts only for a watched order, whose booking cannot be asked about. */
  | { about: "booking"; cancelled?: true };

export interface ReadEvent {
  id: string;
  type: string;
  paymentId: string | null;
  /** The reference that its object is tagged with. On a shared account it can be another installation's. */
  reference: string | null;
  /** Null for an object that is not understood, which is always worth asking about. */
  claim: Claim | null;
  /**
   * For a record that another checkout made: its order number, or else the metadata that may hold one, and when it was
   * made. None of it is kept unless orders are watched.
   */
  origin?: { number?: string; metadata?: Record<string, string>; madeAt?: number };
}

/** A row of a provider's own report, which says what one of its events would have. */
export interface ReportRow {
  paymentId: string;
  /** The order number or our reference, where the row surely bears the payment's own. */
  number: string | null;
  at: number;
  report: PaymentReport;
}

/** A file that a provider makes of what it has settled. */
export interface ReportLayout<Row = ReportRow> {
  /** The columns that it must have. A file may have others. */
  headings: readonly string[];
  /** How long after a payment its row can be dated. */
  lagMs: number;
  /** Null for a row that is not wanted. Text says why the row cannot be read. A column that the file lacks is empty. */
  read(cell: (heading: string) => string, has: (heading: string) => boolean): Row | null | string;
}

export interface Payout {
  id: string;
  /** Negative if the provider took money from the bank. */
  amount: Money;
  madeAt: number;
  /** `YYYY-MM-DD`. It is an estimate. */
  arrivalDate: string;
  /** One that is `paid` can still fail. */
  status: "pending" | "in_transit" | "paid" | "failed" | "canceled";
  bankReference: string | null;
  descriptor: string | null;
}

/** One movement of the provider's balance, which a payout has settled. */
export interface PayoutRow {
  id: string;
  /** `carried` moves money between payouts, as a reserve does. A `payment` is negative where a capture is undone. */
  kind:
    | "payment"
    | "refund"
    | "refund_returned"
    | "dispute"
    | "dispute_returned"
    | "fee"
    | "carried"
    | "payout_returned"
    | "other";
  /** The provider's own word for it. */
  category: string;
  at: number;
  /** In the payout's currency, and positive if it comes to us. The net is this less `fee`. */
  gross: Money;
  fee: number;
  /** What the guest saw, with the same sign, and the rate as the provider states it. Only where it converted. */
  original: Money | null;
  rate: string | null;
  /** Null if the file or the key does not show it. */
  paymentId: string | null;
  /** The refund's or the dispute's id, or the returned payout's id or bank reference. */
  itemId: string | null;
  reference: string | null;
}

export interface ListedPayout extends Payout {
  /** Or why there are none to read: it was made by hand, or the provider has yet to itemise it. */
  rows: ReadPage<PayoutRow> | "manual" | "waiting";
}

/** A line of a report: a row, or the payout itself. `sequence` counts payouts from 1, with no gaps. */
export type PayoutLine = { payoutId: string; sequence?: number } & (
  | { row: PayoutRow; arrivalDate?: string }
  | { payout: Pick<Payout, "amount" | "madeAt" | "bankReference" | "descriptor"> }
);

export interface Payouts {
  /** Its `lagMs` is also how long a capture can wait for a payout. */
  report: ReportLayout<PayoutLine> & {
    /** It has a line for the payout, so one that lacks rows does not add up. */
    statesPayouts: boolean;
    /** Lines with the same id are one row. Otherwise each line counts. */
    hasRowIds: boolean;
  };
  /** What to do about rows that do not name their payment, as a sentence. */
  unnamedAdvice?: string;
  api?: {
    list: List<ListedPayout>;
    find(id: string, context: CallContext): Promise<Answer<Payout>>;
    /** What a restricted key must be allowed to read. */
    needs: string;
  };
}

/** Checks a request's signature, then reads its events. `problem` is told to the sender. */
export type EventReader = (
  body: Buffer,
  header: (name: string) => string | undefined,
) => Promise<ReadEvent[] | { problem: string }>;

/** What the provider posts to `eventsPath`. */
export interface Events {
  maxBytes: number;
  /** The variable that holds the signing secret. */
  secretSetting: string;
  /** Null while that is not set. */
  read: EventReader | null;
  /** The body to answer with, if the provider expects one. */
  acknowledgement?: string;
  /** The ids that events could have if this text is the id of a capture, a refund or a dispute. For searching. */
  idsFor?(text: string): string[];
}

export function eventsPath({ name }: Pick<ProviderTraits, "name">): string {
  return `/webhooks/${name}`;
}

/** Why a provider cannot take a checkout. `field` is a path in the request, and `problem` follows it in a sentence. */
export interface FieldProblem {
  field: string;
  problem: string;
}

/** How many requests the provider takes from our account, over all processes. */
export interface Limits {
  /** To each endpoint. */
  perSecond?: number;
  /** To all of them together. */
  accountPerSecond?: number;
  perDay?: number;
}

/** Under this, one order's look-ups on the usual schedule would take a tenth of the day's requests. */
const SMALL_QUOTA = 3000;

export function hasSmallQuota({ limits }: Pick<Provider, "limits">): boolean {
  return (limits?.perDay ?? Infinity) < SMALL_QUOTA;
}

interface Provider {
  /** A connector gives what its provider publishes, and only for the provider's own address. */
  limits?: Limits;
  events?: Events;
  /** The fields of its answers that never hold a guest's details, beside those that the masking already knows. */
  safeFields?: readonly string[];
  /** For `onceover doctor`. It changes nothing at the provider. */
  check(): Promise<Check[]>;
}

export interface Supplier
  extends Provider,
    Omit<SupplierTraits, "canFind" | "canCancel" | "canModify" | "hasSmallQuota"> {
  operations: { [S in "price" | "book"]: Operation<S> } & { [S in keyof SupplierCalls]?: Operation<S> };
  /** An order's `price` step sends it no request, since it checks the price when it books. */
  pricesLocally?: true;
  /** It turns a second booking under one reference away, although it does not replay the first. */
  refusesRepeats?: true;
  /** It shows a booking only given the guest's details, so nothing can be asked about an order that has been erased. */
  needsGuest?: true;
  /** Asked before anything is held. */
  checkoutProblem?(terms: Pick<Terms, "guest" | "rooms" | "remark">): FieldProblem | null;
  /** Why it can make no such change to any booking, as a sentence. Asked before anything is held. */
  changeProblem?(changes: Modification): string | null;
  /** Without either list, the supplier is reconciled only against statements. */
  list?: List<ListedBooking>;
  /** As `list`, but for the bookings whose check-in is on those dates, whenever they were made. */
  listByCheckIn?: (dates: DateRange) => ReadPage<ListedBooking>;
}

/** As the partner sent it. */
export interface GivenCard {
  paymentMethod: string | Record<string, unknown>;
  customer?: string;
  returnUrl?: string;
  /** It is to be charged again without the guest. */
  keepCard?: true;
}

type OptionalPaymentStep = "create_payment" | "authenticate" | "find_payment";

export interface PaymentProvider extends Provider, Omit<PaymentTraits, "canCreate" | "canFind"> {
  operations: { [S in Exclude<keyof PaymentCalls, OptionalPaymentStep>]: Operation<S> } & {
    [S in OptionalPaymentStep]?: Operation<S>;
  };
  lists?: PaymentLists;
  report?: ReportLayout;
  payouts?: Payouts;
  /** Finds the payment behind the id of a charge or a refund, which `ids` picks out of text. Null if there is none. */
  trace?: { ids: RegExp; paymentOf(id: string, context: CallContext): Promise<Answer<string | null>> };
  /** The payment's page in the provider's own dashboard. Null where a stand-in answers for the provider. */
  dashboardUrl?(paymentId: string): string | null;
  /** The smallest amount that it takes, in our minor units. */
  unitOf(currency: string): number;
  /** Why this amount cannot be charged exactly, or null if it can. */
  amountProblem(amount: Money): string | null;
  /** Asked before anything is held. */
  cardProblem?(card: GivenCard): FieldProblem | null;
}

export interface Providers {
  payments: ReadonlyMap<string, PaymentProvider>;
  suppliers: ReadonlyMap<string, Supplier>;
  /** For a checkout that names none, where there are several. */
  defaultPayments?: string;
  defaultSupplier?: string;
}

export function everyProvider({ payments, suppliers }: Providers): (PaymentProvider | Supplier)[] {
  return [...payments.values(), ...suppliers.values()];
}

/** Undefined for one that is no longer set up. */
export function providerNamed(
  { payments, suppliers }: Providers,
  name: string,
): PaymentProvider | Supplier | undefined {
  return payments.get(name) ?? suppliers.get(name);
}

/** Why the order's card cannot be refunded exactly that amount, or null if it can. */
export function refundProblem({ payments }: Providers, { card }: Terms, refund: Money): string | null {
  return (card && refund.amount > 0 && payments.get(card.provider)?.amountProblem(refund)) || null;
}

/** What one provider's settings say that the installation is. */
export interface ModeClaim {
  mode: "test" | "live";
  because: string;
}

/** How the server sets up one provider from the environment. `lib/server/connectors.ts` lists them. */
export interface Connector<Opened extends Supplier | PaymentProvider> {
  /** The provider's. Orders store it, and screens show it capitalised. */
  name: string;
  /** Its variables and their checks. Each is optional here, since the provider may not be in use. */
  fields: z.ZodObject;
  /** The variables that it cannot do without. */
  credentials: readonly [string, ...string[]];
  /** The variable for its address. Setting this or any credential puts the provider in use. */
  addressSetting: string;
  /** Throws if its variables contradict each other. Like `open`, it is called only with every credential set. */
  modeOf(given: Environment): ModeClaim;
  /** Sends nothing. */
  open(given: Environment): Opened;
}
