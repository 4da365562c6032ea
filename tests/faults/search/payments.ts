import type { Answer, Dispute, Payment, PaymentReport, PaymentTraits } from "../../../lib/orders/calls";
import type { PendingCall } from "../../../lib/orders/order";
import {
  booksOf,
  chargedOn,
  copies,
  emptyBook,
  HOUR,
  keptOn,
  ok,
  type PaymentBook,
  REFUSAL,
  START,
  type Twist,
  totalOf,
  type World,
  WRONG_STATE,
} from "./world";

/** What a payment provider does with each call. One whose results come by event only accepts it, and posts the result. */

/** One payment, at one moment. */
export interface Till {
  world: World;
  book: PaymentBook;
  payments: PaymentTraits;
  now: number;
}

export function hasEvents({ resultWithinMs }: PaymentTraits) {
  return resultWithinMs !== null;
}

function idOf({ name, payment, payments }: PaymentBook) {
  return payment ? `${name}_${payments}` : null;
}

function snapshot(book: PaymentBook): Payment {
  return { id: idOf(book), status: book.payment ?? "new", amount: book.amount, holdExpiresAt: START + 168 * HOUR };
}

/** The payment that a call names by its id, or else the latest under its reference. */
export function bookOf(world: World, { request }: PendingCall): PaymentBook {
  const { paymentId, reference = world.reference, amount } = JSON.parse(request);
  const named = paymentId && world.further.find((one) => idOf(one) === paymentId);
  if (named || reference === world.reference) return named || world;
  return world.further.findLast((one) => one.reference === reference) ?? emptyBook("", reference, amount);
}

/** Nothing but a key keeps a second payment from being made under the same reference. */
function openBook(world: World, { reference, amount }: PaymentBook) {
  const book = emptyBook(`pi${world.further.length + 2}`, reference, amount);
  world.further.push(book);
  return book;
}

export function newId(world: World) {
  return `op_${++world.ids}`;
}

export function post({ world, book, now }: Till, report: PaymentReport, paymentId = idOf(book)) {
  world.events = [...world.events, { paymentId, reference: book.reference, report, arrivesAt: now }];
}

const STAGES = { inquiry: 0, open: 1, lost: 2, won: 3 };

export function postDispute(till: Till, dispute: Dispute) {
  post(till, { ...dispute, about: "dispute", stage: STAGES[dispute.status], openedAt: till.now });
}

export function bankDecides(till: Till, status: "held" | "declined") {
  const { book, payments } = till;
  Object.assign(book, { payment: status, decidesAt: Infinity });
  const result = status === "held" ? "succeeded" : "failed";
  if (hasEvents(payments)) post(till, { about: "authorise", id: `${idOf(book)}`, result, amount: book.amount });
}

/** The answer to an authorisation that makes its payment, and to the second step of 3-D Secure. */
function askBank(till: Till, twist: Twist) {
  const { book, now } = till;
  if (twist === "challenge") {
    book.payment = "action_required";
    return ok({ ...snapshot(book), id: null, action: "{}" });
  }
  if (twist === "pending") Object.assign(book, { payment: "processing", decidesAt: now + 60_000 });
  else if (twist === "stored error before running")
    Object.assign(book, { payment: "processing", decidesAt: now + 30 * HOUR });
  else bankDecides(till, twist === "declined" ? "declined" : "held");
  return ok(snapshot(book));
}

function move(book: PaymentBook, from: (Payment["status"] | null)[], to: Payment["status"]) {
  if (!from.includes(book.payment)) return WRONG_STATE;
  book.payment = to;
  return ok(snapshot(book));
}

function accept(till: Till, about: "capture" | "release", byReference: boolean, twist: Twist) {
  const { world, book } = till;
  const [id, status] = [newId(world), about === "capture" ? "captured" : "released"] as const;
  const isFound = !byReference || ["held", "captured", "released"].includes(book.payment ?? "");
  const result = book.payment === "held" && !twist ? "succeeded" : "failed";
  if (result === "succeeded") Object.assign(book, { payment: status }, about === "capture" && { captureId: id });
  if (twist !== "ignored") post(till, { about, id, result, amount: book.amount }, isFound ? undefined : null);
  return ok({ ...snapshot(book), ...(byReference && { id: null }), status, acceptedAs: id });
}

function refund(till: Till, { key, request }: PendingCall, twist: Twist) {
  const { world, book, payments } = till;
  const { amount } = JSON.parse(request);
  const isPossible = !book.disputes.some(({ status }) => status === "open") && amount.amount <= keptOn(book);
  const made = { id: newId(world), operation: key, amount, status: twist === "pending" ? twist : "succeeded" } as const;
  if (!hasEvents(payments)) {
    if (isPossible) book.refunds.push({ ...made });
    return isPossible ? ok(made) : REFUSAL;
  }
  const result = isPossible && !twist ? "succeeded" : "failed";
  if (result === "succeeded") book.refunds.push({ ...made });
  if (twist !== "ignored") post(till, { about: "refund", id: made.id, result, amount });
  return ok({ ...made, status: "pending" });
}

function authorise(till: Till, call: PendingCall, twist: Twist) {
  const { world, book, payments } = till;
  const isDeclined = world.needsGuest && JSON.parse(call.request).guestAbsent;
  if (payments.canCreate)
    return move(book, ["new"], isDeclined ? "declined" : twist === "challenge" ? "action_required" : "held");
  world.heldTwice ||= ["processing", "held", "captured"].includes(book.payment ?? "");
  const made = book === world ? book : openBook(world, book);
  Object.assign(made, { payments: made.payments + 1, refunds: [] });
  return askBank({ ...till, book: made }, isDeclined ? "declined" : twist);
}

function capture(till: Till, twist: Twist) {
  const { world, book, payments } = till;
  const wasHeld = book.payment === "held";
  // A further payment can be for the guest's share of a cancellation fee.
  const isUnbooked = ({ status, cancelledByHotel, cost }: World["bookings"][number]) =>
    status === "cancelled" && !cancelledByHotel && (book === world || cost.amount === 0);
  world.capturedUnbooked ||= wasHeld && world.bookings.every(isUnbooked);
  const answer = hasEvents(payments) ? accept(till, "capture", false, twist) : move(book, ["held"], "captured");
  world.overcharged ||= wasHeld && totalOf(world, chargedOn) > world.chargeable;
  return answer;
}

/** The payment as it is now, for a provider whose replays give that. */
export function presentOf(world: World, { id }: Payment) {
  return snapshot(booksOf(world).find((one) => idOf(one) === id) ?? world);
}

export function executePayment(till: Till, call: PendingCall, twist: Twist): Answer<unknown> {
  const { world, book, payments } = till;
  switch (call.step) {
    case "create_payment": {
      const made = book === world ? book : openBook(world, book);
      if (!made.payment) Object.assign(made, { payment: "new", payments: made.payments + 1 });
      return ok(snapshot(made));
    }
    case "authorise":
      return authorise(till, call, twist);
    case "authenticate": {
      if (book.payment !== "action_required") return ok(snapshot(book));
      const answer = askBank(till, twist);
      return twist === "pending" ? ok({ ...snapshot(book), id: null }) : answer;
    }
    case "capture":
      return capture(till, twist);
    case "release":
      if (hasEvents(payments)) return accept(till, "release", !JSON.parse(call.request).paymentId, twist);
      if (twist === "captured elsewhere" && book.payment === "held") {
        book.payment = "captured";
        // An excess that we did not charge must have a case, and is not held against our next capture.
        world.chargeable = Math.max(world.chargeable, totalOf(world, chargedOn));
      }
      if (!book.payment) return ok({ ...snapshot(book), status: "released" });
      return move(book, ["new", "declined", "action_required", "held"], "released");
    case "refund":
      return refund(till, call, twist);
    default:
      return ok({
        ...snapshot(book),
        refunds: copies(book.refunds),
        disputed: book.disputes.length > 0,
        disputes: copies(book.disputes),
      });
  }
}
