import type { Answer, SupplierBooking } from "../calls";
import type { Entry } from "../change";
import { HOUR_MS } from "../durations";
import { everyoneOn } from "../guests";
import { holdsAddress } from "../ip-addresses";
import { liveBookings } from "../knowledge";
import type { Card, Order, Terms } from "../order";
import { furtherPayments, openPayment, paymentsOf } from "../payments/payments";
import { searchText } from "../search-text";
import { isResting } from "../states";
import { anonymousVoucher } from "../voucher";
import { isLive } from "../watch/sums";
import type { Draft } from "./draft";

export const ERASED = "Erased";

/** From the start of a date in UTC until it has ended in every time zone. */
const DAY_ENDS_MS = 36 * HOUR_MS;
/** For a booking whose supplier never told the dates. */
export const UNKNOWN_STAY_MS = 365 * 24 * HOUR_MS;
const SHORTEST_TELLING_WORD = 3;
const PHONE_ENDING = 7;

export type Holdback = { why: "unfinished" | "open_case" | "watched" } | { why: "stay"; until: number };

/** Why the order still needs its guest's details. Null if it does not. */
export function holdbackOf(order: Order, now: number): Holdback | null {
  const { cases, task, pendingCall, command, amendment } = order.progress;
  if (cases.length > 0) return { why: "open_case" };
  if (!isResting(order.state) || task || pendingCall || command || amendment) return { why: "unfinished" };
  const stays = [...liveBookings(order), ...(order.watch?.bookings.filter(isLive) ?? [])].flatMap(({ stay }) => {
    const known = [stay, order.agreed.booking?.stay].filter(Boolean);
    return known.length > 0 ? known : [null];
  });
  const ends = stays.map((stay) =>
    stay ? Date.parse(stay.checkOut) + DAY_ENDS_MS : order.createdAt + UNKNOWN_STAY_MS,
  );
  const until = Math.max(0, ...ends);
  if (now < until) return { why: "stay", until };
  return order.dueAt === null ? null : { why: "watched" };
}

/** Whether something that the partner made up for this order, such as its key, holds any part of a guest's details. */
export function namesGuest(terms: Terms, identifier: string): boolean {
  const { guest } = terms;
  const names = everyoneOn(terms).flatMap((one) => [one.firstName, one.lastName]);
  const words = searchText([...names, guest.email.split("@")[0], guest.phone?.replace(/\D/g, "")].join(" "));
  const text = searchText(identifier);
  const parts = words.split(/[^\p{L}\p{N}]+/u).filter((word) => word.length >= SHORTEST_TELLING_WORD);
  return text.includes("@") || holdsAddress(identifier, guest.ip) || parts.some((word) => text.includes(word));
}

function wordsOf(text: string): string[] {
  return searchText(text).match(/\p{L}+/gu) ?? [];
}

/** Surer than `namesGuest`, for refusing what a person typed: letters that a code holds by chance are no name. */
export function spellsOutGuest(terms: Terms, text: string): boolean {
  const names = everyoneOn(terms).flatMap(({ firstName, lastName }) => {
    const [first, last] = [wordsOf(firstName), wordsOf(lastName)];
    return [...first, ...last, [...first, ...last].join(""), [...last, ...first].join("")];
  });
  const phone = terms.guest.phone?.replace(/\D/g, "").slice(-PHONE_ENDING);
  if (text.includes("@") || (phone && text.replace(/\D/g, "").includes(phone))) return true;
  if (holdsAddress(text, terms.guest.ip)) return true;
  const isTelling = (word: string): boolean => word.length >= SHORTEST_TELLING_WORD || /\p{Lo}/u.test(word);
  return wordsOf(text).some((word) => isTelling(word) && names.includes(word));
}

function erasedCard(card: Card | null): Card | null {
  return card && { provider: card.provider, unit: card.unit, paymentMethod: ERASED };
}

function erasedTerms(terms: Terms): Terms {
  const { supplier, rooms, price, costLimit, card, atHotel, upFront, balanceDueAt, clientReference } = terms;
  // Where no name is known, any word could be one.
  const mayName = (text: string): boolean =>
    namesGuest(terms, text) || (!terms.guest.lastName && /\p{L}{3}|\p{Lo}/u.test(text));
  return {
    ...{ supplier, price, costLimit, atHotel, upFront, balanceDueAt },
    rooms: rooms.map(({ rateId }) => ({ rateId, guests: [] })),
    guest: { firstName: ERASED, lastName: "", email: "" },
    card: erasedCard(card),
    clientReference: clientReference && !mayName(clientReference) ? clientReference : undefined,
  };
}

/** One that is under way still needs its card. */
function erasePayments(order: Order): void {
  const open = openPayment(order);
  for (const { seen } of paymentsOf(order).filter((payment) => payment !== open)) {
    const personal = { declineReason: undefined, storedMethod: undefined, clientSecret: undefined, action: undefined };
    seen.payment &&= { ...seen.payment, ...personal };
    seen.operations &&= seen.operations.map((operation) => ({ ...operation, failure: undefined }));
  }
  for (const payment of furtherPayments(order).filter((payment) => payment !== open)) {
    payment.card = erasedCard(payment.card);
    payment.ending &&= { ...payment.ending, detail: `${ERASED}.` };
  }
}

/** False while the order is held back. */
export function applyErasure(draft: Draft, entry: Pick<Entry, "actor" | "facts">): boolean {
  const { order, progress, now } = draft;
  if (holdbackOf(order, now)) return false;
  order.terms = erasedTerms(order.terms);
  order.metadata = {};
  // A shop can make its order numbers from a guest's details.
  order.watch &&= { ...order.watch, number: order.terms.clientReference ?? null };
  progress.erasedAt = now;
  progress.ending = progress.ending && { ...progress.ending, detail: `${ERASED}.` };
  erasePayments(order);
  progress.refunds = progress.refunds.map((refund) => ({ ...refund, failure: undefined }));
  draft.record({ ...entry, kind: "erased" });
  return true;
}

function anonymous<Booking extends SupplierBooking>(booking: Booking): Booking {
  const voucher = anonymousVoucher(booking.voucher);
  return { ...booking, holder: undefined, guests: undefined, remark: undefined, voucher };
}

function outline(answer: Answer<unknown>): Answer<unknown> {
  const evidence = answer.evidence && { ...answer.evidence, body: undefined };
  return answer.outcome === "succeeded"
    ? { outcome: "succeeded", value: {}, evidence }
    : { ...answer, detail: `${ERASED}.`, evidence };
}

/** Providers still know the guest, so each later answer would bring the details back. */
export function keepErased(draft: Draft): void {
  const { seen, progress, ended } = draft;
  const { booking, others, lookUpResult } = seen;
  const { erasedAt, amendment } = progress;
  if (erasedAt === undefined) return;
  draft.ended = ended && { ...ended, answer: outline(ended.answer) };
  erasePayments(draft.order);
  const { booking: agreed } = draft.agreed;
  if (agreed?.confirmed?.holder || agreed?.voucher) {
    const confirmed = agreed.confirmed && { ...agreed.confirmed, holder: undefined };
    draft.agreed.booking = { ...agreed, confirmed, voucher: anonymousVoucher(agreed.voucher) };
  }
  // A change is settled by comparing names.
  if (amendment?.action === "modify") return;
  seen.booking = booking && anonymous(booking);
  seen.others = others.map(anonymous);
  seen.lookUpResult = lookUpResult && {
    ...lookUpResult,
    bookings: lookUpResult.bookings?.map(anonymous) ?? null,
    detail: undefined,
  };
}
