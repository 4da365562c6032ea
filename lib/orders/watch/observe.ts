import type { Payment, ProviderRefund, Stay, SupplierBooking } from "../calls";
import type { Draft } from "../decision/draft";
import { particularsOf, recordChanges } from "../decision/particulars";
import { required } from "../knowledge";
import type { Money } from "../money";
import { NO_AMOUNT } from "../money";
import type { PendingCall, Terms } from "../order";
import { searchText } from "../search-text";
import { judge } from "./faults";
import { isLive, totalOf } from "./sums";
import { chargeTwins } from "./twins";
import {
  type Evidence,
  type Observation,
  orderKey,
  type ShopOrder,
  type Watch,
  type WatchedBooking,
  type WatchedPayment,
  type WatchedRecord,
} from "./watch";

/** Folds what lists, files, events and look-ups say into a watched order. The later word wins, whichever comes first. */

export const UNOBSERVED: Watch = {
  number: null,
  shop: null,
  payments: [],
  bookings: [],
  coverage: { payments: null, bookings: null, orders: null },
  faults: [],
  waiting: false,
};

export const UNOBSERVED_TERMS: Terms = {
  supplier: "",
  rooms: [],
  guest: { firstName: "", lastName: "", email: "" },
  price: NO_AMOUNT,
  costLimit: NO_AMOUNT,
  card: null,
};

export function watchOf({ order }: Pick<Draft, "order">): Watch {
  return required(order.watch, "watch");
}

/** Sixteen bits of the lead guest's name, without the apostrophe that an address lacks. */
export function holderMark({ holder }: Pick<SupplierBooking, "holder">): string | undefined {
  if (!holder) return undefined;
  let hash = 0;
  for (const letter of searchText(`${holder.firstName} ${holder.lastName}`).replaceAll("'", ""))
    hash = (hash * 31 + letter.charCodeAt(0)) % 65_521;
  return hash.toString(16);
}

/** The same for whoever paid. Without a name, many addresses spell one, as `ann.lee84@…` does. */
export function payerMark({ firstName, lastName, email }: Observation["guest"] = {}): string | undefined {
  const [first, last] = firstName && lastName ? [firstName, lastName] : (email?.split("@")[0]?.match(/\p{L}+/gu) ?? []);
  return first && last ? holderMark({ holder: { firstName: first, lastName: last } }) : undefined;
}

function isSame(left: WatchedRecord, right: WatchedRecord): boolean {
  return left.provider === right.provider && left.id === right.id;
}

function union<Item extends { id: string }>(earlier: Item[], later: Item[]): Item[] {
  return [...new Map([...earlier, ...later].map((item) => [item.id, item])).values()];
}

function mergedPayment(known: WatchedPayment, said: WatchedPayment): WatchedPayment {
  const [earlier, later] = said.at >= known.at ? [known, said] : [said, known];
  const [before, after] = (said.refundsUntil ?? 0) >= (known.refundsUntil ?? 0) ? [known, said] : [said, known];
  return {
    ...said,
    at: later.at,
    status: later.status,
    amount: later.amount,
    holdExpiresAt: later.status === "held" ? (later.holdExpiresAt ?? earlier.holdExpiresAt) : null,
    refunds: union(before.refunds, after.refunds),
    disputes: union(before.disputes, after.disputes),
    refundsUntil: after.refundsUntil,
    scannedAt: said.scannedAt ?? known.scannedAt,
  };
}

function mergedBooking(known: WatchedBooking, said: WatchedBooking): WatchedBooking {
  if (said.at < known.at) return { ...known, linkedBy: said.linkedBy };
  const booking = { ...said, stay: said.stay ?? known.stay, holder: said.holder ?? known.holder };
  if (isLive(said)) return booking;
  if (isLive(known)) return { ...booking, costWhenLive: known.cost, cancelledAt: said.at };
  const { cost, feeUnknown, costWhenLive, cancelledAt } = known;
  // A list does not always give the fee that a look-up gave.
  return { ...booking, ...(said.feeUnknown && { cost, feeUnknown }), costWhenLive, cancelledAt };
}

/** What only the order's own look-up has found is not in the lists yet. Anything else that they leave out has been unlinked. */
function merged<One extends WatchedRecord>(known: One[], said: One[], merge: (known: One, said: One) => One): One[] {
  const found = known.filter((one) => one.linkedBy === "look_up" && !said.some((other) => isSame(one, other)));
  const updated = said.map((one) => {
    const before = known.find((other) => isSame(one, other));
    return before ? merge(before, one) : one;
  });
  return [...updated, ...found].sort((left, right) => left.madeAt - right.madeAt || (left.id < right.id ? -1 : 1));
}

function mergedShop(known: ShopOrder | null, said: ShopOrder | null): ShopOrder | null {
  if (!known || !said) return said ?? known;
  if (said.updatedAt < known.updatedAt) return known;
  if (said.status !== "cancelled") return said;
  return { ...said, cancelledAt: known.status === "cancelled" ? known.cancelledAt : said.updatedAt };
}

function priceOf(watch: Watch): Money {
  const { shop, payments, bookings } = watch;
  const extra = chargeTwins(watch).flatMap((twins) => twins.extra);
  const paid = payments.filter((one) => (one.status === "captured" || one.status === "held") && !extra.includes(one));
  return (
    shop?.amount ?? totalOf(paid.map(({ amount }) => amount)) ?? payments[0]?.amount ?? bookings[0]?.cost ?? NO_AMOUNT
  );
}

function stayOf({ shop }: Watch, booking: WatchedBooking | undefined): Stay | null {
  if (booking?.stay) return booking.stay;
  return shop?.checkIn && shop.checkOut ? { hotel: "", checkIn: shop.checkIn, checkOut: shop.checkOut } : null;
}

/** Judges the evidence, and repeats in the order's own fields what lists and searches read. */
function revise(draft: Draft, evidence: Evidence, guest: Observation["guest"] = {}): void {
  const { order, agreed, progress } = draft;
  const before = order.watch === UNOBSERVED ? null : particularsOf(order);
  const watch = { ...evidence, ...judge(evidence) };
  const booking = watch.bookings.find(isLive) ?? watch.bookings[0];
  const price = priceOf(watch);
  const isErased = progress.erasedAt !== undefined;
  const terms = {
    ...order.terms,
    supplier: booking?.provider ?? watch.shop?.supplier ?? "",
    guest: isErased ? order.terms.guest : { ...order.terms.guest, ...guest },
    price,
    costLimit: price,
    clientReference: isErased ? order.terms.clientReference : (watch.number ?? undefined),
  };
  if (JSON.stringify(terms) !== JSON.stringify(order.terms)) order.terms = terms;
  const [stay, cost] = [stayOf(watch, booking), booking?.cost ?? watch.shop?.cost];
  agreed.booking =
    stay || cost ? { cost: cost ?? { ...price, amount: 0 }, stay, rateIds: [], freeCancellationUntil: null } : null;
  recordNews(draft, watchOf(draft), watch);
  order.watch = watch;
  if (before) recordChanges(draft, before, { type: "system" });
}

/** What history keeps of each record, and of the shop's word. A change to any of it is an entry. */
function factsOf({ shop, payments, bookings }: Watch): Record<string, string | number>[] {
  const ofRecord = ({ provider, id, linkedBy }: WatchedRecord): Record<string, string> => ({ provider, id, linkedBy });
  return [
    ...(shop ? [{ about: "shop", status: shop.status ?? "", ...shop.amount }] : []),
    ...payments.flatMap((payment) => [
      { about: "payment", ...ofRecord(payment), status: payment.status, ...payment.amount },
      ...payment.refunds.map(({ id, status, amount }) => ({
        about: "refund",
        provider: payment.provider,
        id,
        status,
        ...amount,
      })),
      ...payment.disputes.map(({ id, status, amount }) => ({
        about: "dispute",
        provider: payment.provider,
        id,
        status,
        ...amount,
      })),
    ]),
    ...bookings.map((booking) => ({ about: "booking", ...ofRecord(booking), status: booking.status, ...booking.cost })),
  ];
}

function recordNews(draft: Draft, before: Watch, after: Watch): void {
  const known = new Set(factsOf(before).map((facts) => JSON.stringify(facts)));
  for (const facts of factsOf(after)) {
    if (!known.has(JSON.stringify(facts))) draft.record({ kind: "observed", actor: { type: "system" }, facts });
  }
}

/** Leaves out what moves with every scan, so that a sound order is not written again for it. */
function substanceOf({ coverage: _coverage, ...watch }: Watch): string {
  const passing = ["at", "refundsUntil", "scannedAt", "updatedAt", "readAt", "usualPrice"];
  return JSON.stringify(watch, (name, value) =>
    passing.includes(name)
      ? undefined
      : value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).sort())
        : value,
  );
}

/** Such a reading can lack a record that the later one has, and would unlink it. */
export function isOvertaken({ readAt = 0 }: Evidence, known: Evidence | undefined): boolean {
  return readAt < (known?.readAt ?? 0);
}

/** False if it is no news. */
export function observe(draft: Draft, { guest, ...said }: Observation): boolean {
  const { order } = draft;
  const [before, { terms }] = [watchOf(draft), order];
  if (isOvertaken(said, before)) return false;
  if (before === UNOBSERVED) draft.record({ kind: "transition", to: "watched", actor: { type: "system" } });
  const shop = mergedShop(before.shop, said.shop);
  const payments = merged(before.payments, said.payments, mergedPayment);
  const bookings = merged(before.bookings, said.bookings, mergedBooking);
  // The shop's own word on the guest outranks a provider's.
  const isOutranked = shop !== null && (said.shop?.updatedAt ?? 0) < shop.updatedAt;
  const number = draft.progress.erasedAt === undefined ? said.number : before.number;
  revise(draft, { ...said, number, shop, payments, bookings }, isOutranked ? {} : guest);
  return before === UNOBSERVED || order.terms !== terms || substanceOf(before) !== substanceOf(watchOf(draft));
}

// Answers to the order's own calls

function revisePayment(
  draft: Draft,
  call: PendingCall,
  change: (known: WatchedPayment) => Partial<WatchedPayment>,
): void {
  const watch = watchOf(draft);
  const { paymentId } = JSON.parse(call.request);
  const payments = watch.payments.map((known) =>
    known.provider === call.provider && known.id === paymentId
      ? mergedPayment(known, { ...known, ...change(known) })
      : known,
  );
  revise(draft, { ...watch, payments });
}

export function learnWatchedPayment(draft: Draft, said: Payment, call: PendingCall): void {
  const { status, amount, holdExpiresAt, refunds = [], disputes = [] } = said;
  const ofLookUp = call.step === "find_payment" && { refunds, disputes, refundsUntil: call.at };
  revisePayment(draft, call, () => ({ status, amount, holdExpiresAt, at: draft.now, ...ofLookUp }));
}

export function learnWatchedRefund(draft: Draft, refund: ProviderRefund, call: PendingCall): void {
  revisePayment(draft, call, ({ refunds }) => ({ refunds: union(refunds, [refund]) }));
}

export function learnWatchedBookings(draft: Draft, found: SupplierBooking[], { provider }: PendingCall): void {
  const { order, now } = draft;
  const watch = watchOf(draft);
  const said = found.flatMap((booking): WatchedBooking[] => {
    const { supplierReference: id, reference, status, cost, feeUnknown, stay } = booking;
    const known = watch.bookings.find((one) => one.provider === provider && one.id === id);
    if (!known && (watch.number === null || orderKey(reference) !== orderKey(watch.number))) return [];
    const record = known ?? { provider, id, madeAt: order.createdAt, madeBy: now, linkedBy: "look_up" };
    return [{ ...record, at: now, status, cost, feeUnknown, stay, holder: holderMark(booking) }];
  });
  const rest = watch.bookings.filter((one) => !said.some((other) => isSame(one, other)));
  revise(draft, { ...watch, bookings: merged(watch.bookings, [...rest, ...said], mergedBooking) });
}
