import { DAY_MS, HOUR_MS, MINUTE_MS } from "../durations";
import { excessOver, formatMoney, type Money, sameMoney, toDecimal } from "../money";
import { candidateDoubt, DOUBTS, type Doubt, missingStay } from "./doubts";
import { chargesOf, costOf, hasFee, isLive, keptOf, returnedOf, sumOf, totalOf } from "./sums";
import {
  bookingTwins,
  chargeTwins,
  doubtfulBookings,
  doubtfulCharges,
  mayBeParts,
  unpricedRepeats,
  wantedBookings,
  wholeRepeats,
} from "./twins";
import type {
  Evidence,
  Fault,
  FaultKind,
  Judgement,
  Question,
  WatchedBooking,
  WatchedPayment,
  WatchedRecord,
} from "./watch";

/** What is wrong with a watched order. `tests/unit/orders/watched-faults.test.ts` is the specification. */

/** Time for a checkout to finish, and for a list to show it. */
export const GRACE_MS = 30 * MINUTE_MS;
/** A list must reach this far back before the order's first record, to show that there was no earlier one. */
export const LEAD_MS = DAY_MS;
export const LAPSING_WITHIN_MS = 48 * HOUR_MS;
const LARGEST_DEPOSIT_SHARE = 0.6;
const SEVERAL_ROOMS = " Check with the shop's order that it is not for several rooms.";

function isForeign({ ownOrderId }: WatchedRecord): boolean {
  return !ownOrderId;
}

function times(count: number): string {
  return count === 2 ? "twice" : `${count} times`;
}

function totalText(amounts: Money[]): string {
  const total = totalOf(amounts);
  return total ? formatMoney(total) : amounts.map(formatMoney).join(" and ");
}

class Examination {
  readonly faults: Fault[] = [];
  readonly questions: Question[] = [];
  waiting = false;
  /** The charges and the live bookings that are not extra. */
  private readonly charges: WatchedPayment[];
  private readonly live: WatchedBooking[];
  private readonly isCancelled: boolean;
  private readonly firstAt: number;
  private readonly lastAt: number;

  constructor(private readonly evidence: Evidence) {
    const { shop, payments, bookings } = evidence;
    const extra = chargeTwins(evidence).flatMap((twins) => twins.extra);
    this.charges = chargesOf(evidence).filter((one) => !extra.includes(one));
    this.live = wantedBookings(evidence);
    this.isCancelled = shop?.status === "cancelled" || (bookings.length > 0 && this.live.length === 0);
    const records = [...payments, ...bookings];
    this.firstAt = Math.min(shop?.createdAt ?? Infinity, ...records.map(({ madeAt }) => madeAt));
    this.lastAt = Math.max(...records.map(({ madeBy }) => madeBy));
  }

  twins(): void {
    const { evidence } = this;
    // A charge is no twin until its refunds are read, and then nothing else would bring the order back.
    const all = chargesOf(evidence);
    this.waiting ||= all.length > 1 && all.some(({ refundsUntil }) => refundsUntil === null);
    const rooms = bookingTwins(evidence);
    const mayBeRooms = rooms.length > 0 && !evidence.shop?.amount ? SEVERAL_ROOMS : "";
    for (const { alike, extra } of chargeTwins(evidence)) {
      const amounts = [...new Set(alike.map(({ amount }) => formatMoney(amount)))];
      const what =
        amounts.length === 1
          ? `${amounts[0]} was charged ${times(alike.length)}`
          : `The order was charged ${times(alike.length)}: ${amounts.join(" and ")}`;
      const where = alike.every(isForeign) ? "" : ", and one of them by Onceover's own checkout";
      const caveat = mayBeParts(evidence, extra)
        ? " Check with the shop's order that these are not equal parts of its price."
        : mayBeRooms;
      this.onPayments("charged_twice", extra, `${what}${where}.${caveat}`);
    }
    for (const { alike, extra } of rooms)
      this.onBookings("booked_twice", extra, `The same stay is booked ${times(alike.length)}.${mayBeRooms}`);
  }

  /** What could be a fault, on an order that is not known to have one. */
  doubts(): void {
    const { evidence, charges, live } = this;
    if (this.faults.length > 0 || this.isCancelled) return;
    const [again, spare] = [doubtfulCharges(evidence).filter(isForeign), doubtfulBookings(evidence).filter(isForeign)];
    this.onPayments("charged_twice", again, "The same amount was charged again soon after.", DOUBTS.shares);
    this.onBookings("booked_twice", spare, "The same stay is booked more than once.", DOUBTS.rooms);
    const unpriced = unpricedRepeats(evidence).filter(isForeign);
    this.onBookings("booked_twice", unpriced, "The same stay is booked more than once.", DOUBTS.unpriced);
    if (this.questions.length > 0) return;
    const repeats = wholeRepeats(evidence).filter(isForeign);
    this.onPayments("charged_twice", repeats, "The same amount was charged again.", DOUBTS.halves);
    const unspent = repeats.length === 0 && missingStay(evidence, charges, live);
    if (unspent && this.refundsAreKnown(charges, 0) && this.isAbsent("bookings"))
      this.add("paid_unbooked", charges.filter(isForeign), [unspent.amount], unspent.text, DOUBTS.stays);
  }

  /** A record that is suggested for this order has no order of its own, so nothing else would show it. */
  suggestions(): void {
    for (const candidate of this.evidence.candidates ?? []) {
      if (!candidate.isSuggested || this.questions.some(({ records }) => records.includes(candidate.id))) continue;
      const text = `A ${candidate.kind} of ${formatMoney(candidate.amount)} has no order.`;
      this.add("no_order", [candidate], [candidate.amount], text, candidateDoubt([candidate]));
    }
  }

  lapsingHolds(): void {
    // The hold of a cancelled order is meant to go.
    if (this.isCancelled && this.live.length === 0) return;
    const holds = this.evidence.payments
      .filter(({ status }) => status === "held")
      .sort((left, right) => (right.holdExpiresAt ?? 0) - (left.holdExpiresAt ?? 0));
    for (const [index, hold] of holds.entries()) {
      const { holdExpiresAt, at, amount } = hold;
      const isLapsing = holdExpiresAt !== null && holdExpiresAt - at <= LAPSING_WITHIN_MS;
      if (!isLapsing || !isForeign(hold) || this.isSpare(hold, [...this.charges, ...holds.slice(0, index)])) continue;
      const text = `${formatMoney(amount)} is held and not captured, and the hold is about to lapse.`;
      this.add("hold_lapsing", [hold], [amount], text);
    }
  }

  /** The order loses nothing by it, since it has been paid or held again. */
  private isSpare({ amount }: WatchedPayment, others: WatchedPayment[]): boolean {
    const [price, paid] = [this.evidence.shop?.amount, totalOf(others.map((one) => one.amount))];
    if (price && price.currency === paid?.currency) return paid.amount >= price.amount;
    return others.filter((one) => sameMoney(one.amount, amount)).length >= Math.max(1, this.live.length);
  }

  paidWithNoRoom(): void {
    const { shop, bookings } = this.evidence;
    const charges = this.charges.filter((one) => isForeign(one) && one.linkedBy !== "shared");
    if (charges.length === 0) return;
    if (this.isCancelled) {
      this.unrefunded(charges);
      return;
    }
    const isBookedElsewhere = shop?.supplierReference && !shop.supplier;
    if (bookings.length > 0 || isBookedElsewhere || this.mayBeOlder()) return;
    if (!this.refundsAreKnown(charges, 0) || !this.isAbsent("bookings")) return;
    const text = `${totalText(charges.map(keptOf))} was charged, and the bookings that were read have none under this order's number.`;
    const doubt = this.doubtOver("booking");
    const caveat = doubt ? "" : " Check that the room was not booked elsewhere, or with no number.";
    this.onPayments("paid_unbooked", charges, text + caveat, doubt);
  }

  /** A balance is paid long after its order was made and booked, which can be before any list begins. */
  private mayBeOlder(): boolean {
    const { shop, bookings, payments } = this.evidence;
    return !shop?.createdAt && bookings.length === 0 && payments.some(({ instalment }) => instalment);
  }

  private unrefunded(charges: WatchedPayment[]): void {
    const { shop, bookings } = this.evidence;
    const paid = totalOf(charges.map(keptOf));
    // A refund of any size is the shop's own word on what the cancellation is worth, and many keep a deposit.
    if (!paid || this.hasRefunded() || (charges.length === 1 && this.looksLikeDeposit(paid))) return;
    const cancelled = bookings.filter((one) => !isLive(one));
    const owed = { ...paid, amount: paid.amount - this.shareOfFees(paid, cancelled) };
    const heardAt = Math.max(0, ...[shop, ...cancelled].map((one) => one?.cancelledAt ?? 0));
    // Whoever asks for a scan is told what stands now. Only the schedule and events wait for a refund to follow.
    const since = charges.every(({ scannedAt = 0 }) => scannedAt >= heardAt) ? 0 : heardAt;
    if (owed.amount <= 0 || !this.refundsAreKnown(charges, since) || this.isInGrace(charges)) return;
    // The shop may be booking another room with the same money.
    if (shop?.status !== "cancelled" && !this.isAbsent("bookings")) return;
    const what = shop?.status === "cancelled" ? "The shop has cancelled the order" : "The booking is cancelled";
    const hasFailed = charges.some(({ refunds }) => refunds.length > 0);
    const whole = totalOf(cancelled.flatMap(({ costWhenLive }) => costWhenLive ?? []));
    const mayBeDeposit =
      !shop?.amount &&
      !hasFailed &&
      (whole?.currency !== paid.currency || paid.amount <= whole.amount * LARGEST_DEPOSIT_SHARE);
    const isRecent = !hasFailed && charges.some(({ refundsUntil }) => (refundsUntil ?? 0) < since + GRACE_MS);
    this.waiting ||= isRecent;
    const doubt =
      (isRecent ? DOUBTS.refund : undefined) ??
      (mayBeDeposit && whole?.currency === paid.currency ? DOUBTS.deposit : undefined) ??
      (shop?.status === "cancelled" ? undefined : this.doubtOver("booking"));
    const checks = [
      since === 0 && !hasFailed && "no refund is about to be made",
      mayBeDeposit && "this is not a deposit which the shop keeps",
    ].filter(Boolean);
    const sentences = [
      `${what}, and nothing of ${formatMoney(paid)} has been refunded.`,
      hasFailed && "A refund has failed.",
      this.live.length > 0 && "The booking still stands.",
      (cancelled.some(({ feeUnknown }) => feeUnknown) || bookings.length === 0) && "Any fee for it is not known.",
      !doubt && checks.length > 0 && `Check that ${checks.join(", and that ")}.`,
    ];
    this.add("cancelled_unrefunded", charges, [owed], sentences.filter(Boolean).join(" "), doubt);
  }

  /** The refund of a twin only put that right, so it does not count. */
  private hasRefunded(): boolean {
    const isTwin = (one: WatchedPayment): boolean =>
      !this.charges.includes(one) && this.charges.some(({ amount }) => sameMoney(amount, one.amount));
    return this.evidence.payments.some((one) => returnedOf(one) > 0 && !isTwin(one));
  }

  /** The part of the price that goes towards the suppliers' fees. */
  private shareOfFees(paid: Money, cancelled: WatchedBooking[]): number {
    const { shop } = this.evidence;
    const billed = cancelled.filter((one) => hasFee(one) && !one.feeUnknown);
    if (billed.length === 0) return 0;
    const fee = costOf(billed);
    const whole = totalOf(cancelled.flatMap(({ costWhenLive }) => costWhenLive ?? [])) ?? shop?.cost;
    const price = Math.max(paid.amount, shop?.amount?.currency === paid.currency ? shop.amount.amount : 0);
    if (fee && whole?.currency === fee.currency) return Math.round(price * Math.min(1, fee.amount / whole.amount));
    // It may be the whole cost, unless no margin could be that large.
    return fee?.currency === paid.currency && fee.amount * 2 < paid.amount ? fee.amount : paid.amount;
  }

  roomWithNoPayment(): void {
    const { shop, payments } = this.evidence;
    const rooms = this.live.filter(isForeign);
    if (rooms.length === 0 || this.isBeingPaid()) return;
    if (this.charges.length > 0) {
      const [kept, cost] = [totalOf(this.charges.map(keptOf)), costOf(rooms)];
      const isShort = kept && kept.currency === cost?.currency && kept.amount < cost.amount;
      const text = "The shop has cancelled the order and made a refund, and the room is still booked.";
      if (this.isCancelled && isShort && this.hasRefunded()) this.onBookings("booked_unpaid", rooms, text);
      return;
    }
    const isNotDue = shop?.status === "pending" || shop?.amount?.amount === 0;
    const isPaidElsewhere = shop?.paymentId && !payments.some(({ id }) => id === shop.paymentId);
    if (isNotDue || isPaidElsewhere || !this.isAbsent("payments")) return;
    const why = payments.some(({ status }) => status === "captured")
      ? "all that was paid has gone back"
      : payments.length > 0
        ? "no payment for it went through"
        : "the payments that were read have none under this order's number";
    const doubt = this.doubtOver("payment");
    const caveat =
      doubt || payments.length > 0 ? "" : " Check that it is not paid later, another way or with another order.";
    this.onBookings("booked_unpaid", rooms, `The room is booked, and ${why}.${caveat}`, doubt);
  }

  costDiffers(): void {
    const { shop } = this.evidence;
    const [room, ...others] = this.live;
    // A shop may keep its costs in another currency, or that of one stay alone.
    if (!room || others.length > 0 || this.isCancelled || shop?.cost?.currency !== room.cost.currency) return;
    const text = `The supplier bills ${formatMoney(room.cost)}, and the shop expects ${formatMoney(shop.cost)}.`;
    if (room.cost.amount > shop.cost.amount)
      this.add("amount_differs", [room], [excessOver(room.cost, shop.cost)], text);
  }

  priceDiffers(): void {
    const { charges } = this;
    const { shop, bookings } = this.evidence;
    const price = shop?.amount;
    const [gross, net] = [totalOf(charges.map(({ amount }) => amount)), totalOf(charges.map(keptOf))];
    if (!price || !gross || !net || this.isCancelled || charges.some(({ linkedBy }) => linkedBy === "shared")) return;
    const text = `${formatMoney(net)} was charged, and the shop's order is for ${formatMoney(price)}.`;
    const differs = (by: Money, doubt?: Doubt): void => this.add("amount_differs", charges, [by], text, doubt);
    // Each part of a price can have been rounded.
    const rounding = charges.length - 1;
    if (net.currency !== price.currency) {
      // A provider can convert a price into the guest's currency, but the figure does not then stay the same.
      if (gross.amount === price.amount || Number(toDecimal(gross)) === Number(toDecimal(price))) differs(net);
    } else if (net.amount > price.amount + rounding) {
      if (!bookings.some(hasFee) && this.refundsAreKnown(charges, 0)) differs(excessOver(net, price));
    } else if (gross.amount < price.amount - rounding && !this.mayPayMore(gross, price) && this.isAbsent("payments"))
      differs(excessOver(price, gross), this.doubtOver("payment"));
  }

  private looksLikeDeposit(paid: Money): boolean {
    const price = this.evidence.shop?.amount;
    if (price?.currency === paid.currency && paid.amount <= price.amount * LARGEST_DEPOSIT_SHARE) return true;
    return this.charges.some(({ instalment }) => instalment);
  }

  private mayPayMore(paid: Money, price: Money): boolean {
    const { shop, coverage, payments } = this.evidence;
    // A part that was charged and refunded was a part of the price too.
    const everCharged = sumOf(payments.filter(({ status }) => status === "captured").map(({ amount }) => amount));
    if (shop?.status === "pending" || this.isBeingPaid() || everCharged === price.amount) return true;
    if (shop?.status === "paid" || !(this.charges.length > 1 || this.looksLikeDeposit(paid))) return false;
    const checkIn = shop?.checkIn ?? this.live[0]?.stay?.checkIn;
    const isDue = checkIn !== undefined && Date.parse(checkIn) + DAY_MS < (coverage.payments?.until ?? 0);
    this.waiting ||= checkIn !== undefined && !isDue;
    return !isDue;
  }

  noOrder(): void {
    const { shop, coverage, hasSuggestion, payments, bookings } = this.evidence;
    const [charges, rooms] = [this.charges.filter(isForeign), this.live.filter(isForeign)];
    const { from = Infinity, until = 0 } = coverage.orders ?? {};
    // A booking that is known only by its date can be from after that day's export.
    const firstBy = Math.min(...[...payments, ...bookings].map(({ madeBy }) => madeBy));
    if (shop || hasSuggestion || this.firstAt < from || firstBy > until || this.mayBeOlder()) return;
    const none = "and the shop's orders have none for it.";
    const doubt = this.evidence.number === null ? candidateDoubt(this.evidence.candidates ?? []) : undefined;
    if (charges.length === 0) this.onBookings("no_order", rooms, `A room is booked, ${none}`, doubt);
    else if (this.refundsAreKnown(charges, 0))
      this.onPayments("no_order", charges, `${totalText(charges.map(keptOf))} was charged, ${none}`, doubt);
  }

  private doubtOver(lacking: "payment" | "booking"): Doubt | undefined {
    return candidateDoubt(this.evidence.candidates?.filter(({ kind }) => kind === lacking) ?? []);
  }

  private isBeingPaid(): boolean {
    return this.evidence.payments.some(({ status }) => status === "held" || status === "processing");
  }

  /** Whether a complete list has had its chance to show a record that is not there. */
  private isAbsent(side: "payments" | "bookings"): boolean {
    const { number, coverage } = this.evidence;
    const span = coverage[side];
    if (number === null || !span || span.from > this.firstAt - LEAD_MS) return false;
    const isLateEnough = span.until >= this.lastAt + GRACE_MS;
    this.waiting ||= !isLateEnough;
    return isLateEnough;
  }

  private isInGrace(charges: WatchedPayment[]): boolean {
    const until = this.evidence.coverage.payments?.until ?? Infinity;
    const isNew = charges.some(({ madeBy }) => madeBy <= until && until < madeBy + GRACE_MS);
    this.waiting ||= isNew;
    return isNew;
  }

  private refundsAreKnown(charges: WatchedPayment[], since: number): boolean {
    const areKnown = charges.every(({ refundsUntil }) => refundsUntil !== null && refundsUntil >= since);
    this.waiting ||= !areKnown;
    return areKnown;
  }

  private onPayments(kind: FaultKind, payments: WatchedPayment[], text: string, doubt?: Doubt): void {
    this.add(kind, payments, payments.map(keptOf), text, doubt);
  }

  private onBookings(kind: FaultKind, bookings: WatchedBooking[], text: string, doubt?: Doubt): void {
    const costs = bookings.map(({ cost }) => cost);
    this.add(kind, bookings, costs, text, doubt);
  }

  /** With no records there is no fault. With a doubt, it is a question. */
  private add(
    kind: FaultKind,
    records: Pick<WatchedRecord, "provider" | "id">[],
    amounts: Money[],
    text: string,
    doubt?: Doubt,
  ): void {
    const [provider, atRisk] = [records[0]?.provider, totalOf(amounts) ?? amounts[0]];
    if (!provider || !atRisk) return;
    const ids = records.map(({ id }) => id);
    if (!doubt) this.faults.push({ kind, provider, records: ids, atRisk, text });
    else {
      const all = [...new Set([...ids, ...(doubt.records ?? [])])];
      this.questions.push({
        kind,
        provider,
        records: all,
        atRisk,
        text: `${text} ${doubt.text}`,
        settledBy: doubt.settledBy,
      });
    }
  }
}

export function judge(evidence: Evidence): Judgement {
  const examination = new Examination(evidence);
  examination.twins();
  examination.paidWithNoRoom();
  examination.roomWithNoPayment();
  examination.lapsingHolds();
  examination.costDiffers();
  examination.priceDiffers();
  examination.noOrder();
  examination.doubts();
  examination.suggestions();
  const { faults, questions, waiting } = examination;
  return { faults, questions: questions.length > 0 ? questions : undefined, waiting };
}

/** Names the records and the amount, so that a person's word on one fault does not answer for the next. */
export function findingOf({ kind, records, atRisk }: Fault): string {
  return `${kind}:${records.join(",")}:${atRisk.amount}`;
}

/** The same for a question. Having checked it does not answer for the fault that it may become. */
export function checkOf(question: Question): string {
  return `checked:${findingOf(question)}`;
}
