import { DAY_MS, MINUTE_MS } from "../durations";
import { groupBy } from "../group-by";
import { type Money, sameMoney } from "../money";
import { searchText } from "../search-text";
import { chargesOf, costOf, hasFee, isLive, keptOf, returnedOf, sumOf, totalOf } from "./sums";
import type { Evidence, WatchedBooking, WatchedPayment, WatchedRecord } from "./watch";

/** Which of a watched order's charges and bookings are repeats. Two that are alike can both be wanted, if the order accounts for both. */

/** Nobody pays a deposit and its balance this close together. */
const SECOND_CLICK_MS = 10 * MINUTE_MS;
/** With nothing else to go by, equal charges further apart than this were each meant. */
const REPEAT_WITHIN_MS = DAY_MS;
/** Failed jobs and events are tried again for this long. Equal charges further apart were meant, unless the price says not. */
const RETRY_WITHIN_MS = 3 * DAY_MS;
/** A price is taken to lie between these multiples of its cost. A coupon can bring it below. */
const LEAST_MARK_UP = 0.85;
export const MOST_MARK_UP = 1.5;
/** In another currency, a price is taken to be at least this share of the most that the shop usually charges. */
const LEAST_OF_USUAL = 0.75;
/** A supplier's price moves by less than this share between two attempts at one room. */
const PRICE_DRIFT = 0.05;
const SHARE_ROUNDING = 0.1;

export interface Twins<One> {
  alike: One[];
  /** Those that are too many. */
  extra: One[];
}

function byAmount(payments: WatchedPayment[]): WatchedPayment[][] {
  return [...groupBy(payments, ({ amount }) => `${amount.amount} ${amount.currency}`).values()];
}

/** Leaves out each that followed another within that time. */
function apartBy(payments: WatchedPayment[], gapMs: number): WatchedPayment[] {
  const times = payments.toSorted((left, right) => left.madeAt - right.madeAt);
  return times.filter((one, index) => one.madeAt - (times[index - 1]?.madeAt ?? -Infinity) > gapMs);
}

/** First the one that the shop names, since that is the one to keep, and then the oldest. */
function keptFirst<One extends WatchedRecord>(twins: One[]): One[] {
  const rank = ({ linkedBy, ownOrderId }: One): number => (linkedBy === "id" || ownOrderId ? 0 : 1);
  return twins.toSorted((left, right) => rank(left) - rank(right));
}

/** An order of several lines can name each of its records, and still leave unclear what they come to. */
function areAllNamed({ shop }: Evidence, alike: WatchedRecord[]): boolean {
  return !shop?.amount && alike.every(({ linkedBy }) => linkedBy === "id");
}

function isNear(left: Money, right: Money): boolean {
  return left.currency === right.currency && Math.abs(left.amount - right.amount) <= right.amount * PRICE_DRIFT;
}

export function isUsualMarkUp(price: Money, cost: Money): boolean {
  const markUp = price.amount / cost.amount;
  return price.currency === cost.currency && markUp >= LEAST_MARK_UP && markUp <= MOST_MARK_UP;
}

// Bookings

function stayKey({ stay, cost, holder }: WatchedBooking, all: WatchedBooking[]): string {
  const what = stay ? `${searchText(stay.hotel)} ${stay.checkIn} ${stay.checkOut}` : `${cost.amount} ${cost.currency}`;
  return all.every((one) => one.holder) ? `${what} ${holder}` : what;
}

/** The shop's price, or else what the guest meant to pay: a checkout that ran twice also charged twice. */
function meantPrice(evidence: Evidence): Money | null {
  const held = evidence.payments.filter(({ status }) => status === "held");
  const meant = byAmount([...chargesOf(evidence), ...held]).flatMap((alike) => apartBy(alike, REPEAT_WITHIN_MS));
  return evidence.shop?.amount ?? totalOf(meant.map(({ amount }) => amount));
}

function isUsualPrice({ usualPrice }: Evidence, price: Money | null, cost: Money): boolean {
  if (!price || usualPrice?.currency !== price.currency) return false;
  return price.amount >= cost.amount * usualPrice.perCost * LEAST_OF_USUAL;
}

/** Whether the order is for all its live bookings. Null if nothing can be compared with their cost. */
function paysForAll(evidence: Evidence): boolean | null {
  const live = evidence.bookings.filter(isLive);
  const [cost, expected, price] = [costOf(live), evidence.shop?.cost, meantPrice(evidence)];
  if (!cost) return null;
  const [costs, sells] = [expected, price].map((one) => (one?.currency === cost.currency ? one.amount : null));
  if (!expected || !costs)
    return typeof sells === "number"
      ? sells >= cost.amount * LEAST_MARK_UP
      : isUsualPrice(evidence, price, cost) || null;
  // A cost that is one booking's can be that of one line of the order, if the price covers them all.
  const isOneLine = live.some((one) => isNear(one.cost, expected)) && (sells ?? 0) >= cost.amount;
  return isOneLine || cost.amount <= costs * (1 + PRICE_DRIFT);
}

/** A scan reads stays that are still to come, however long before its list of payments they were booked. */
function isPriceUnread({ shop, coverage }: Evidence, live: WatchedBooking[]): boolean {
  return !shop?.amount && !shop?.cost && live.every(({ madeAt }) => madeAt < (coverage.payments?.from ?? -Infinity));
}

function sameStays(evidence: Evidence): WatchedBooking[][] {
  const live = evidence.bookings.filter(isLive);
  return [...groupBy(live, (one) => stayKey(one, live)).values()].filter(
    (group) => group.length > 1 && !areAllNamed(evidence, group),
  );
}

/** The sets of live bookings that are for one stay and guest, unless the order is for all of them. */
export function bookingTwins(evidence: Evidence): Twins<WatchedBooking>[] {
  const [live, groups] = [evidence.bookings.filter(isLive), sameStays(evidence)];
  const isPaidFor = groups.length === 0 || paysForAll(evidence);
  if (isPaidFor || isPriceUnread(evidence, live)) return [];
  // With no money to go by, rooms at different costs are different rooms.
  const isRepeat = (group: WatchedBooking[]): boolean =>
    isPaidFor === false || group.every(({ cost }) => isNear(cost, group[0]?.cost ?? cost));
  return groups.filter(isRepeat).map((alike) => ({ alike, extra: keptFirst(alike).slice(1) }));
}

/** The repeats of a stay, where the price covers them and would be a usual one without them too. */
export function doubtfulBookings(evidence: Evidence): WatchedBooking[] {
  const repeats = sameStays(evidence).flatMap((alike) => keptFirst(alike).slice(1));
  if (repeats.length === 0 || !paysForAll(evidence)) return [];
  const [cost, price] = [
    costOf(evidence.bookings.filter((one) => isLive(one) && !repeats.includes(one))),
    meantPrice(evidence),
  ];
  if (!cost || price?.currency !== cost.currency || evidence.shop?.cost?.currency === cost.currency) return [];
  return price.amount <= cost.amount * MOST_MARK_UP ? repeats : [];
}

/** The repeats of a stay that was booked before any payment that was read, or on a day that is not known. */
export function unpricedRepeats(evidence: Evidence): WatchedBooking[] {
  const groups = sameStays(evidence);
  if (groups.length === 0 || paysForAll(evidence) || !isPriceUnread(evidence, evidence.bookings.filter(isLive)))
    return [];
  return groups.flatMap((alike) => keptFirst(alike).slice(1));
}

export function wantedBookings(evidence: Evidence): WatchedBooking[] {
  const extra = bookingTwins(evidence).flatMap((twins) => twins.extra);
  return evidence.bookings.filter((one) => isLive(one) && !extra.includes(one));
}

// Charges

/** How many of some equal charges the shop's price accounts for, when `left` of it is not paid by other charges. */
function explainedByPrice(alike: WatchedPayment[], each: number, left: number): number {
  const unpaid = left - sumOf(alike.map(keptOf));
  if (unpaid < 0) return Math.round(left / each);
  // Friends who each pay a share do it minutes apart too, but their shares divide the price.
  const areShares = Math.abs(unpaid - Math.round(unpaid / each) * each) <= each * SHARE_ROUNDING;
  return areShares || alike.some(returnedOf) ? alike.length : apartBy(alike, SECOND_CLICK_MS).length;
}

/** The same with no price, where what the suppliers bill says roughly what it is. */
function explainedByCost(alike: WatchedPayment[], each: number, others: number, cost: number): number {
  if (others + sumOf(alike.map(keptOf)) <= cost * MOST_MARK_UP) return alike.length;
  return Math.max(Math.ceil((cost * LEAST_MARK_UP - others) / each), apartBy(alike, RETRY_WITHIN_MS).length);
}

function chargesExplained(evidence: Evidence, alike: WatchedPayment[], each: Money): number {
  const rest = chargesOf(evidence).filter((one) => !alike.includes(one) && one.amount.currency === each.currency);
  const others = sumOf(rest.map(keptOf));
  const price = evidence.shop?.amount;
  // A cancelled booking that cost a fee can have had a payment of its own, which the price leaves out.
  const fees = evidence.bookings.filter(hasFee);
  const billed = [...wantedBookings(evidence), ...fees];
  if (price?.currency === each.currency) {
    const rebookings = Math.min(fees.length, billed.length - 1);
    const left = price.amount - others;
    // Several rooms can each have had a deposit.
    const deposits = Math.min(billed.length, Math.floor(left / each.amount));
    return Math.max(deposits, explainedByPrice(alike, each.amount, left)) + Math.max(0, rebookings);
  }

  const cost = costOf(billed);
  if (cost?.currency === each.currency)
    return Math.max(billed.length - rest.length, explainedByCost(alike, each.amount, others, cost.amount));
  const areParts = rest.length === 0 && alike.some(({ instalment }) => instalment);
  return areParts ? alike.length : Math.max(billed.length - rest.length, apartBy(alike, REPEAT_WITHIN_MS).length);
}

/** Neither a price nor a cost says what the order comes to, so only their timing makes these charges repeats. */
export function mayBeParts({ shop, payments, bookings }: Evidence, extra: WatchedPayment[]): boolean {
  if (payments.some(({ ownOrderId }) => ownOrderId)) return false;
  const currencies = [shop?.amount?.currency, costOf(bookings)?.currency];
  return extra.some(({ amount }) => !currencies.includes(amount.currency));
}

/** Equal charges belong together. So does a retry at a new price, if the price or the cost can show it to be one. */
function chargeGroups(evidence: Evidence, charges: WatchedPayment[]): WatchedPayment[][] {
  const latest = charges.at(-1)?.amount;
  const price = evidence.shop?.amount ?? (costOf(evidence.bookings)?.currency === latest?.currency && latest);
  const near = charges.filter(({ amount }) => price && isNear(amount, price));
  return [near, ...byAmount(charges.filter((one) => !near.includes(one)))];
}

function judgedCharges(evidence: Evidence): WatchedPayment[] {
  return chargesOf(evidence).filter(({ refundsUntil, linkedBy }) => refundsUntil !== null && linkedBy !== "shared");
}

/** Equal charges minutes apart that the order has room for. They are shares of its price, or a deposit charged again. */
export function doubtfulCharges(evidence: Evidence): WatchedPayment[] {
  if (evidence.shop?.status === "paid" || evidence.payments.length < 2) return [];
  const rooms = evidence.bookings.filter((one) => isLive(one) || hasFee(one)).length;
  return byAmount(judgedCharges(evidence)).flatMap((alike) => {
    if (alike.length <= rooms || alike.some(returnedOf) || areAllNamed(evidence, alike)) return [];
    const meant = apartBy(alike, SECOND_CLICK_MS);
    return alike.filter((one) => !meant.includes(one));
  });
}

/** Equal charges too far apart for a retry, of which each would be a usual price for all that is booked. */
export function wholeRepeats(evidence: Evidence): WatchedPayment[] {
  const cost = costOf(evidence.bookings);
  if (evidence.shop?.amount || !cost || evidence.payments.length < 2 || !evidence.bookings.every(isLive)) return [];
  const whole = judgedCharges(evidence).filter(
    (one) => !one.instalment && returnedOf(one) === 0 && isUsualMarkUp(one.amount, cost),
  );
  return byAmount(whole).flatMap((alike) => (areAllNamed(evidence, alike) ? [] : keptFirst(alike).slice(1)));
}

/** The sets of charges of which some are too many. */
export function chargeTwins(evidence: Evidence): Twins<WatchedPayment>[] {
  const price = evidence.shop?.amount;
  // One that was partly refunded is the first to go, and then one that is not for the price.
  const doubt = (one: WatchedPayment): number =>
    returnedOf(one) > 0 ? 2 : Number(!!price && !sameMoney(one.amount, price));
  return chargeGroups(evidence, judgedCharges(evidence)).flatMap((alike) => {
    const ranked = keptFirst(alike).sort((left, right) => doubt(left) - doubt(right));
    const [first, second] = ranked;
    if (!first || !second || areAllNamed(evidence, alike)) return [];
    const extra = ranked.slice(Math.max(1, chargesExplained(evidence, alike, first.amount)));
    return extra.length > 0 ? [{ alike, extra }] : [];
  });
}
