import type { Answer, Modification, Payment, PaymentTraits } from "../../../lib/orders/calls";
import { isPaymentStep } from "../../../lib/orders/knowledge";
import type { Money } from "../../../lib/orders/money";
import type { PendingCall } from "../../../lib/orders/order";
import { bookOf, executePayment, presentOf } from "./payments";
import {
  COST,
  copies,
  HOUR,
  ok,
  PRICE,
  REFUSAL,
  SERVER_ERROR,
  STAY,
  type SupplierModel,
  type Twist,
  type World,
  WRONG_STATE,
} from "./world";

export interface Models {
  supplier: SupplierModel;
  payments: PaymentTraits;
}

const TOO_DEAR = { ...COST, amount: 99_000 };

function book(world: World, call: PendingCall, now: number, supplier: SupplierModel, twist: Twist): Answer<unknown> {
  if (supplier.isByRoom && world.bookings.length > 0)
    return { ...WRONG_STATE, detail: "duplicate", claimed: true } as Answer<unknown>;
  const { reference, cost } = JSON.parse(call.request);
  if (twist === "the price moves") world.cost = { ...COST, amount: world.cost.amount + 1000 };
  if (twist === "the price jumps") world.cost = TOO_DEAR;
  if (world.cost !== COST && cost.amount !== world.cost.amount)
    return { ...REFUSAL, reason: "price_changed", currentCost: world.cost };
  const made = {
    supplierReference: `B${world.bookings.length}`,
    reference,
    status: world.answersInMs ? "pending" : "confirmed",
    cost: costOf(world.cost, twist),
    stay: STAY,
    remark: "before",
    ...((supplier.isByRoom || world.hasTwoRooms) && { rooms: { all: 2, live: 2 } }),
  } as const;
  // As late as the supplier's stated window allows, or hours late where it states none.
  const lateAt = call.deadline + (supplier.visibilityMs ?? 2 * HOUR);
  const visibleAt = twist === "late" ? lateAt : twist === "later than its window" ? lateAt + 9 * HOUR : now;
  world.bookings.push({ ...made, visibleAt, ...(world.answersInMs && { confirmsAt: now + world.answersInMs }) });
  return ok(made);
}

function costOf(cost: Money, twist: Twist) {
  return twist === "dearer" ? TOO_DEAR : cost;
}

/** Each night costs half of the first stay, as does each of two rooms. */
function costAfter({ checkOut, dropRoom }: Modification) {
  const nights = checkOut && (Date.parse(checkOut) - Date.parse(STAY.checkIn)) / (24 * HOUR);
  const halves = dropRoom === undefined ? nights : 1;
  return halves ? { ...COST, amount: (halves * COST.amount) / 2 } : undefined;
}

/** The guest agrees to the same margin on any stay. */
export function priceAfter(changes: Modification) {
  const cost = costAfter(changes);
  return cost && { ...PRICE, amount: cost.amount + PRICE.amount - COST.amount };
}

function modify(world: World, booking: World["bookings"][number], changes: Modification) {
  const { remark = booking.remark, checkOut, dropRoom } = changes;
  const price = priceAfter(changes)?.amount ?? world.price;
  Object.assign(world, { price, chargeable: world.chargeable + Math.max(0, price - world.price) });
  Object.assign(booking, { remark, cost: costAfter(changes) ?? booking.cost });
  if (checkOut) booking.stay = { ...(booking.stay ?? STAY), checkOut };
  if (dropRoom !== undefined) booking.rooms = { all: 2, live: (booking.rooms?.live ?? 2) - 1 };
}

function executeAtSupplier(world: World, call: PendingCall, now: number, supplier: SupplierModel, twist: Twist) {
  const request = JSON.parse(call.request);
  const booking = world.bookings.find(({ supplierReference }) => supplierReference === request.supplierReference);
  const whole = world.price === PRICE.amount ? COST.amount : (booking?.cost.amount ?? 0);
  const fee = { ...COST, amount: twist === "dearer" || world.feeApplies ? whole : 0 };
  switch (call.step) {
    case "price":
      return ok({
        cost: costOf(world.cost, twist),
        payAtHotel: world.payAtHotel,
        stay: supplier.isByRoom ? null : STAY,
        rateIds: ["rate"],
        freeCancellationUntil: null,
      });
    case "book":
      return book(world, call, now, supplier, twist);
    case "find":
      return ok(copies(world.bookings.filter(({ visibleAt }) => visibleAt <= now)));
    case "quote_cancellation":
      return ok({ fee });
    case "quote_modification":
      return ok({ cost: costOf(costAfter(request.changes) ?? booking?.cost ?? COST, twist) });
    case "cancel":
      if (!booking) return REFUSAL;
      if (booking.status === "cancelled") return WRONG_STATE;
      if (twist === "one room only" || twist === "one room is refused") {
        const cost = { ...COST, amount: (COST.amount + fee.amount) / 2 };
        Object.assign(booking, { rooms: { all: 2, live: 1 }, cost });
        return twist === "one room only" ? SERVER_ERROR : ok({ ...booking });
      }
      Object.assign(booking, { status: "cancelled", cost: fee }, booking.rooms && { rooms: { all: 2, live: 0 } });
      return ok({ ...booking });
    default:
      if (booking?.status !== "confirmed") return REFUSAL;
      if (twist !== "ignored") modify(world, booking, request.changes);
      return ok({ ...booking });
  }
}

function execute(world: World, call: PendingCall, now: number, models: Models, twist: Twist): Answer<unknown> {
  if (twist === "stored error") return SERVER_ERROR;
  if (!isPaymentStep(call.step))
    return twist === "refuse" ? REFUSAL : executeAtSupplier(world, call, now, models.supplier, twist);
  const paying = bookOf(world, call);
  if (twist === "refuse") {
    if (call.step === "authorise" && paying.payment === "new") paying.payment = "declined";
    return REFUSAL;
  }
  const answer = executePayment(
    { world, book: paying, payments: models.payments, now },
    call,
    twist === "stored error after running" ? undefined : twist,
  );
  return twist?.startsWith("stored error") ? SERVER_ERROR : answer;
}

const CHANGING = [
  "create_payment",
  "authorise",
  "authenticate",
  "capture",
  "release",
  "refund",
  "book",
  "cancel",
  "modify",
];

export function isChanging(step: string) {
  return CHANGING.includes(step);
}

const ACCOUNT_FAULT = { outcome: "unsent", detail: "account", accountFault: true } as const;

/** Runs the call against the books, replaying by key where the provider does. */
export function serve(world: World, call: PendingCall, now: number, models: Models, twist?: Twist): Answer<unknown> {
  const { payments, supplier } = models;
  const isDown = world.down.includes(call.step);
  if (isDown && world.accountFault !== "stored")
    return world.accountFault ? ACCOUNT_FAULT : (world.strain ?? { outcome: "unsent", detail: "down" });
  const isPayment = isPaymentStep(call.step);
  // A payment provider keeps a key for a little longer than is counted on.
  const keptMs =
    isChanging(call.step) && (isPayment ? payments.replayMs && payments.replayMs + HOUR : supplier.replayMs);
  const stored = world.stored[call.key];
  if (keptMs && stored && now < stored.at + keptMs) {
    const { answer } = stored;
    // Only a provider that creates its payments marks a replay, and gives the payment as it is now.
    if (isPayment && !payments.canCreate) return answer;
    const present =
      answer.outcome === "succeeded" && isPayment && call.step !== "refund"
        ? ok(presentOf(world, answer.value as Payment))
        : answer;
    return { ...present, evidence: { target: "", status: 200, ...answer.evidence, replayed: true } };
  }
  const answer = isDown ? ACCOUNT_FAULT : execute(world, call, now, models, twist);
  if (keptMs) world.stored[call.key] = { at: now, answer };
  return answer;
}
