import type { Instruction } from "../../../lib/orders/actions/index";
import { offerFor } from "../../../lib/orders/actions/index";
import { resolutionsFor } from "../../../lib/orders/actions/resolve";
import type { Answer, Modification } from "../../../lib/orders/calls";
import { questionOf } from "../../../lib/orders/decision/results";
import { acceptable } from "../../../lib/orders/differences";
import { extraBookings, isPaymentStep, liveBookings } from "../../../lib/orders/knowledge";
import type { Cause, Resolution } from "../../../lib/orders/order";
import { isResting } from "../../../lib/orders/states";
import { eventFaults, paymentNews } from "./news";
import { hasEvents } from "./payments";
import type { Story } from "./run";
import { isChanging, priceAfter } from "./serve";
import { booksOf, COST, emptyBook, endOutage, HOUR, live, PRICE, START, STAY, type Twist } from "./world";

/** Everything that can happen next other than an honest answer or the next timer. Each costs one fault. */
export type Happening = [name: string, apply: (run: Story) => void, needsNoPerson?: true];

const RESET: Answer<unknown> = { outcome: "unknown", detail: "reset" };

const TWISTS: Record<string, Twist[]> = {
  price: ["refuse", "dearer"],
  create_payment: ["refuse", "stored error"],
  authorise: ["refuse", "challenge", "stored error"],
  book: ["refuse", "dearer", "late"],
  capture: ["refuse", "stored error"],
  release: ["refuse", "stored error", "captured elsewhere"],
  refund: ["refuse", "pending", "stored error"],
  quote_cancellation: ["refuse", "dearer"],
  cancel: ["refuse"],
  quote_modification: ["refuse", "dearer"],
  modify: ["refuse", "ignored"],
};

const BY_EVENT: Twist[] = ["refuse", "fails", "ignored", "stored error", "stored error after running"];

const MOVES: Twist[] = ["the price moves", "the price jumps"];

function twistsOf({ pendingCall: { step }, setting: { payments, supplier }, isOfAgency }: Story): Twist[] {
  const usual = [...(TWISTS[step] ?? []), ...(isOfAgency && step === "book" ? MOVES : [])];
  if (supplier.isByRoom && step === "book") return [...usual, "later than its window"];
  if (supplier.isByRoom && step === "cancel") return [...usual, "one room only", "one room is refused"];
  if (payments.canCreate || !isPaymentStep(step) || !isChanging(step)) return usual;
  const isOfBank = step === "authorise" || step === "authenticate";
  if (!hasEvents(payments))
    return isOfBank ? ["refuse", "declined", "challenge"] : step === "refund" ? ["refuse", "pending"] : ["refuse"];
  if (!isOfBank) return BY_EVENT;
  return [
    "refuse",
    "declined",
    "challenge",
    "pending",
    "stored error",
    "stored error after running",
    "stored error before running",
  ];
}

function accountFaults({ pendingCall: { step }, setting, world }: Story): Happening[] {
  if (world.down.length > 0 || !(isChanging(step) || step === "price")) return [];
  const isKeyed = step !== "price" && setting[isPaymentStep(step) ? "payments" : "supplier"].replayMs !== null;
  // A fault that is stored does all that one which is turned away does, and more.
  const accountFault = isKeyed ? "stored" : "turned away";
  return [
    [
      `${step} meets a fault in our account (${accountFault})`,
      (r) => void Object.assign(r.world, { down: [step], accountFault }),
    ],
  ];
}

function callFaults(run: Story): Happening[] {
  const { step } = run.pendingCall;
  const twists = twistsOf(run);
  const faults: Happening[] = [
    [`${step} never arrives`, (r) => r.answer(RESET)],
    [`${step} is down for a long time`, (r) => void r.world.down.push(step)],
    [
      `${step} is throttled, and told to wait a day`,
      (r) => r.answer({ outcome: "unsent", detail: "429", retryAfterMs: 24 * HOUR }),
    ],
    ["the owner dies before sending", (r) => r.tell({ type: "due", ownerGone: true })],
    ...accountFaults(run),
    ...twists.map((twist): Happening => [`${step}: ${twist}`, (r) => r.answer(r.serve(twist))]),
  ];
  if (!isChanging(step)) return faults;
  const lost = (twist: Twist): Happening => [
    `${step} runs (${twist ?? "plainly"}) and its answer is lost`,
    (r) => {
      r.serve(twist);
      r.answer(RESET);
    },
  ];
  const frozen: Happening = [
    `${step} runs, its owner freezes, and its answer comes after a takeover`,
    (r) => {
      const [pendingCall, answer] = [r.pendingCall, r.serve(step === "book" ? "late" : undefined)];
      r.tell({ type: "due", ownerGone: true });
      r.tell({ type: "answered", pendingCall, answer });
    },
  ];
  const overtaken = (twist: Twist): Happening => [
    `${step} runs (${twist ?? "plainly"}) and its event comes before its answer`,
    (r) => {
      const answer = r.serve(twist);
      r.deliver(r.world.events);
      r.answer(answer);
    },
    twist ? undefined : true,
  ];
  const overtakings = [undefined, ...twists.filter((twist) => twist === "fails" || twist === "declined")];
  return [
    ...faults,
    frozen,
    lost(undefined),
    ...twists.filter((twist) => !twist?.startsWith("stored error") && twist !== "one room only").map(lost),
    ...(hasEvents(run.setting.payments) && isPaymentStep(step) ? overtakings.map(overtaken) : []),
  ];
}

const CHANGES = {
  "the hotel cancels": { status: "cancelled", cancelledByHotel: true, cost: { ...COST, amount: 0 } },
  "the supplier raises the cost": { cost: { ...COST, amount: 19_000 } },
  "the supplier moves the stay": { stay: { ...STAY, checkIn: "2027-03-21" } },
  "the booking falls back to pending": { status: "pending" },
};

const SLOW_ANSWERS = {
  "the hotel takes six days to confirm": { confirmsAt: START + 150 * HOUR },
  "the hotel never answers": { confirmsAt: Infinity },
};

/** No supplier announces these. The order's own look-ups must find them, so they end before the last of those. */
function supplierChanges({ world, now }: Story): Happening[] {
  if (live(world).length === 0 || now > Date.parse(STAY.checkIn) - 31 * HOUR) return [];
  const isOnRequest = live(world)[0]?.confirmsAt !== undefined;
  const changes = Object.entries({ ...CHANGES, ...(isOnRequest && SLOW_ANSWERS) }).map(
    ([name, change]): Happening => [
      name,
      (r) => void Object.assign(live(r.world)[0] ?? {}, change, { alteredAt: r.now }),
    ],
  );
  const fee: Happening = ["cancelling starts to cost", (r) => void Object.assign(r.world, { feeApplies: true })];
  return world.feeApplies ? changes : [...changes, fee];
}

/** What a person finds in the provider's own dashboard. Null while the bank has not decided. */
function resultOf({ order, world }: Story, cause: Cause): Resolution | null {
  const { id, step, reference } = questionOf(order, cause) ?? {};
  const { payment, refunds } =
    booksOf(world).findLast((one) => one.reference === reference) ?? emptyBook("", "", PRICE);
  if (payment === "processing") return null;
  const succeeded = {
    authorise: payment === "held",
    capture: payment === "captured",
    release: payment !== "held" && payment !== "captured",
    refund: refunds.some((one) => (one.operation === id || one.id === id) && one.status !== "failed"),
  };
  return step ? (succeeded[step] ? "result_succeeded" : "result_failed") : null;
}

function isChanged({ order: { progress }, world }: Story) {
  const [booking] = live(world);
  const { checkOut, dropRoom } = progress.amendment?.action === "modify" ? progress.amendment.changes : {};
  if (dropRoom !== undefined) return booking?.rooms?.live === 1;
  return checkOut ? booking?.stay?.checkOut === checkOut : booking?.remark === "after";
}

/** What an operator who tells the truth could ask for. Confirming a booking that does not exist is a lie. */
export function instructions(run: Story): Instruction[] {
  const { order, world, context } = run;
  const [booking] = live(world);
  const [extra] = extraBookings(order);
  const [difference] = acceptable(order);
  const done = order.progress.task?.step === "cancel" ? !booking : isChanged(run);
  const all: Instruction[] = [
    { action: "check" },
    { action: "retry" },
    { action: "retry", newKey: true },
    { action: "void" },
    ...(liveBookings(order).length > 0 && (world.feeApplies || order.progress.voidStopped || order.progress.ending)
      ? [{ action: "void", maxFee: { ...COST, amount: 200_000 } } as const]
      : []),
    ...(difference ? [{ action: "accept", cause: difference.cause } as const] : []),
    ...(booking && !booking.confirmsAt
      ? [{ action: "confirm", supplierReference: booking.supplierReference } as const]
      : []),
    ...(extra ? [{ action: "cancel_extra", supplierReference: extra.supplierReference } as const] : []),
    ...(run.isOfAgency ? [{ action: "collect" } as const] : []),
    { action: "cancel" },
    { action: "modify", changes: { remark: "after" } },
    { action: "refund", amount: { ...PRICE, amount: 10_000 } },
    ...order.progress.cases.flatMap(({ cause }) =>
      resolutionsFor(order, cause)
        .filter((resolution) => resolution !== (done ? "change_not_applied" : "change_applied"))
        .filter((resolution) => resolution !== "booking_gone" || !booking)
        .filter((resolution) => !resolution.startsWith("result_") || resolution === resultOf(run, cause))
        .map((resolution) => ({ action: "resolve", cause, resolution }) as const),
    ),
  ];
  return all.filter(({ action }) => offerFor(action, order, context).available);
}

const changeTo = (changes: Modification) => ({ action: "modify", changes, price: priceAfter(changes) }) as const;

export const LONGER = changeTo({ checkOut: "2027-03-23" });
export const SHORTER = changeTo({ checkOut: "2027-03-21" });
export const ONE_ROOM = changeTo({ dropRoom: 1 });

/** An order on account has no card. */
export function newCard({ order: { terms } }: Story) {
  return { card: terms.card ? { ...terms.card, paymentMethod: "pm_other" } : undefined };
}

/** What a partner could ask for. A checkout that is not settled can always be given up. */
function requests(run: Story): Happening[] {
  const { order, world, context } = run;
  const all: Instruction[] = [
    { action: "cancel" },
    { action: "cancel", maxFee: { ...COST, amount: 0 } },
    { action: "collect", ...newCard(run) },
    { action: "refund", amount: { ...PRICE, amount: 5000 } },
    { action: "modify", changes: { remark: "after" } },
    ...(world.hasTwoRooms ? [ONE_ROOM] : [LONGER, SHORTER]),
  ];
  const isCheckout = !isResting(order.state) && !order.progress.amendment;
  return all
    .filter(({ action }) => (action === "cancel" && isCheckout) || offerFor(action, order, context).available)
    .map((one) => [`partner: ${JSON.stringify(one)}`, (r) => r.command(one, "partner")]);
}

const OUTAGE_ENDS: Happening = ["the outage ends early", (r) => endOutage(r.world)];
const DAY_LATER: Happening = ["a day passes", (r) => void Object.assign(r, { now: r.now + 25 * HOUR })];

/** By kind, so that a story which needs only one happening need not list the rest. */
export const HAPPENINGS = {
  call: (run) => (run.order.progress.pendingCall ? callFaults(run) : []),
  time: ({ order: { progress, state }, world }) => [
    ...(!progress.pendingCall && (progress.task || !isResting(state)) ? [DAY_LATER] : []),
    ...(world.down.length > 0 ? [OUTAGE_ENDS] : []),
  ],
  news: paymentNews,
  events: eventFaults,
  supplier: supplierChanges,
  staff: (run) => instructions(run).map((one) => [`staff: ${JSON.stringify(one)}`, (r) => r.command(one)]),
  partner: (run) => (run.isOfAgency ? requests(run) : []),
} satisfies Record<string, (run: Story) => Happening[]>;

export function happenings(run: Story): Happening[] {
  return Object.values(HAPPENINGS).flatMap((kind): Happening[] => kind(run));
}
