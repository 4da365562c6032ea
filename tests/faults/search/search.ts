import { agreedToKeep, captured, disputesOf, refundable } from "../../../lib/orders/balance";
import type { Step } from "../../../lib/orders/calls";
import { decide } from "../../../lib/orders/decision/decide";
import { isHalted } from "../../../lib/orders/decision/interruptions";
import { awaitedResults } from "../../../lib/orders/operations";
import type { Cause } from "../../../lib/orders/order";
import { openPayment } from "../../../lib/orders/payments/payments";
import { isResting } from "../../../lib/orders/states";
import { verdict } from "../../../lib/orders/verdict";
import { LOSS_CAUSES, STUCK_CAUSES } from "../support/causes";
import { happenings, instructions } from "./happenings";
import { failCapture } from "./news";
import { Story } from "./run";
import type { Models } from "./serve";
import { booksOf, chargedOn, endOutage, HOUR, kept as keptOf, live, PRICE, STAY, type Twist, totalOf } from "./world";

/** Outages last this many waits, which is hours. The story then gets as many again to finish. */
const OUTAGE_WAITS = 6;
const LAST_WAIT = 9;

/** Look-ups that repeat are alike, so faults are placed at the first wait, within a window, and after one. */
const BRANCHING_WAITS = [0, 1, 4, 8];

/** The last wait of a story reaches at least this far, which is past the last look-up before check-in. */
const eveOfStay = ({ order }: Story) => Date.parse((order.agreed.booking?.stay ?? STAY).checkIn) - 20 * HOUR;

const LONGEST_PAUSE_MS = 7 * 60_000;

const MAX_CALLS_IN_A_ROW = 40;

export function twistFirst(run: Story, call: Step, twist: Twist) {
  while (run.pendingCall.step !== call) step(run);
  run.answer(run.serve(twist));
}

export type Opening = (run: Story) => void;

/** Where the faults begin. The last three start from a trouble, so that as many faults again can follow it. */
export const OPENINGS = {
  checkout: (run) => void run.start(),
  cancel(run) {
    finish(run.start());
    run.command({ action: "cancel", maxFee: { ...PRICE, amount: 100 } }, "partner");
  },
  modify(run) {
    finish(run.start());
    run.command({ action: "modify", changes: { remark: "after" } }, "partner");
  },
  "3-D Secure"(run) {
    twistFirst(run.start(), "authorise", "challenge");
    run.authenticate();
  },
  "a second capture"(run) {
    finish(run.start());
    run.isCalm = false;
    failCapture(run, false);
    run.hearNews();
    run.command({ action: "retry" });
  },
  "a void of an unanswered capture"(run) {
    run.isCalm = false;
    twistFirst(run.start(), "capture", "stored error after running");
    run.command({ action: "void" });
  },
} satisfies Record<string, Opening>;

export function require(run: Story, holds: boolean, promise: string) {
  if (!holds)
    throw new Error(`${promise}\n${run.story.join("\n")}\n${JSON.stringify({ world: run.world, order: run.order })}`);
}

/** If the decision itself throws, the error gains the story. */
export function telling(run: Story, tell: () => void) {
  try {
    tell();
  } catch (error) {
    if (!(error as Error).message.includes("\n")) require(run, false, (error as Error).message);
    throw error;
  }
}

function checkAlways(run: Story) {
  const { world, order } = run;
  require(run, live(world).length <= 1 ||
    run.overrides.includes("retry"), "Two live bookings, and nobody booked again");
  require(run, !world.capturedUnbooked, "Money was captured with no booking");
  require(run, !world.overcharged, "More was charged than was agreed");
  for (const { refunds } of booksOf(world)) {
    if (refunds.length === 0) continue;
    const operations = refunds.map(({ operation }) => operation).filter(Boolean);
    require(run, new Set(operations).size === operations.length, "A refund ran twice");
    require(run, operations.length <= run.asked.length + run.lostRequests, "A refund that nobody asked for");
  }
  if (run.wrongs.length > 0) require(run, false, `${run.wrongs}`);
  const hasHaltCase = order.progress.cases.some(({ cause, needsPerson }) => cause === "crash_loop" && needsPerson);
  require(run, hasHaltCase || !isHalted(order), "A halted order has no case");
  const isPaused = order.progress.task && !order.progress.pendingCall && !isHalted(order);
  // A refund waits for the result of the capture, which has a deadline of its own.
  const pauseMs = awaitedResults(order).length > 0 && order.progress.task?.step === "refund" ? HOUR : LONGEST_PAUSE_MS;
  require(run, !isPaused || (order.dueAt ?? Infinity) <= run.now + pauseMs, "A step waits for too long");
  require(run, !world.heldTwice, "The card was held twice");
  require(run, !run.isCalm || order.progress.cases.length === 0, "A case opened, and nothing had gone wrong");
  const { browserData, ending, task } = order.progress;
  const { payment } = (openPayment(order) ?? order).seen;
  const isAuthorising =
    !ending && (task?.step === "authenticate" || task?.step === "authorise" || (!payment?.id && !payment?.action));
  require(run, !browserData || isAuthorising, "What the browser gave outlived the authorisation");
  require(run, isResting(order.state) || order.dueAt !== null, "The order waits with no due time");
}

/** With no event on its way, the headline agrees with the books, or shows a case or an awaited result. */
function checkVerdict(run: Story) {
  const { world, order, context } = run;
  const { cases, pendingCall } = order.progress;
  if ((context.payments.canCreate && !run.isOfAgency) || !order.terms.card || pendingCall || run.newsAt < Infinity)
    return;
  const charged = totalOf(world, chargedOn);
  let text: string | undefined;
  // Whatever else is wrong, it must not deny a charge that the order knows of.
  if (run.isOfAgency && captured(order) > 0 && charged > 0) {
    text = verdict(order, context);
    require(run, !/(Nothing (was|is)|[Nn]ot( yet)?) charged|no charge/.test(text), `Charged, but: ${text}`);
  }
  if (cases.length > 0 || awaitedResults(order).length > 0 || isBeyondKnowing(run)) return;
  if ((run.isOfAgency || world.further.length > 0) && (order.progress.task || run.restoredAt)) return;
  text ??= verdict(order, context);
  const isCharged = charged > 0;
  const parts = /and charged ((?:[^.]|\.\d)*)/.exec(text)?.[1]?.match(/\d+\.\d\d/g);
  const said = parts?.reduce((sum, part) => sum + Number(part.replace(".", "")), 0);
  require(run, (said ?? charged) === charged, `Charged ${charged}, but: ${text}`);
  require(run, isCharged || !/and charged|^Charged/.test(text), `Not charged, but: ${text}`);
  require(run, !isCharged || !/(Nothing was|not) charged|no charge/.test(text), `Charged, but: ${text}`);
  require(run, booksOf(world).every(({ payment }) => payment !== "held") ||
    !/nothing is held/.test(text), `Held, but: ${text}`);
}

/** A person has closed a case about the payment with no word on what it holds. */
function isBeyondKnowing({ order }: Story) {
  return (
    order.seen.operations !== undefined &&
    order.progress.resolved.some((one) => /^(hold(:.*)?|payment_differs)$/.test(one))
  );
}

function checkEvents(run: Story) {
  const { world, order, context } = run;
  for (const { arrivesAt: _, ...event } of world.delivered) {
    const change = decide(order, { type: "payment_report", ...event }, context);
    require(run, change === null, "An event that came again was taken for news");
  }
  const isOverdue = order.progress.cases.some(({ cause }) => cause === "result_overdue");
  require(run, awaitedResults(order).length === 0 || isOverdue, "A result is awaited with no end");
  const isUnconfirmed = booksOf(world).some(
    (book) => chargedOn(book) > 0 && world.lost.some(({ report }) => report.id === book.captureId),
  );
  const isSeenTo = order.progress.cases.length > 0 || run.overrides.includes("resolve");
  require(run, !isUnconfirmed || isSeenTo, "A capture was never confirmed, and has no case");
}

function checkAtEnd(run: Story) {
  checkEvents(run);
  const { world, order, replies, setting } = run;
  const { settledOutside } = order.agreed;
  const { cases, resolved, task, amendment, givingUp, waitingRequests = [], followers } = order.progress;
  const told = replies.find(({ keyId }) => keyId === "checkout");
  const accountedFor = [amendment, givingUp, ...waitingRequests, ...replies];
  const unanswered = run.asked.filter((key) => !accountedFor.some((one) => one?.keyId === key));
  require(run, unanswered.length === 0, "A command was never answered");
  const hasCase = (...causes: Cause[]) => cases.some(({ cause, needsPerson }) => needsPerson && causes.includes(cause));
  const books = booksOf(world);
  // It learns nothing more until a person acts. Settling it does that, and makes these checks then.
  if (isHalted(order)) return;
  const isDisputed = books.some(({ disputes }) => disputes.some(({ status }) => status === "open"));
  const isAnswered = run.overrides.includes("resolve");
  require(run, !isDisputed || hasCase("disputed") || isAnswered, "A dispute has no case");
  if (!isResting(order.state) || task) {
    require(run, hasCase(...STUCK_CAUSES), "The order neither rests nor has a case for a person");
    return;
  }
  require(run, cases.every(({ needsPerson }) => needsPerson), "A case waits for checks that have ended");
  require(run, told !== undefined, "The checkout was never answered");
  const isWaitedFor = givingUp || followers || waitingRequests.length > 0 || openPayment(order);
  require(run, !isWaitedFor || hasCase("result_overdue", "hold_left"), "A request or a payment waits with no case");
  // Where the guest's result must pass through us, a payment that waits for it can never hold money.
  const mayHold = books.some(
    ({ payment }) => payment === "held" || (payment === "action_required" && setting.payments.canCreate),
  );
  const isInDoubt =
    (!setting.payments.canFind &&
      (hasCase("result_overdue", "hold_left", "payment_differs") || isBeyondKnowing(run))) ||
    // A payment that a restore has lost is left to a person.
    (run.restoredAt !== null &&
      world.further.length > 0 &&
      hasCase("balance_unpaid", "booking_changed", "payment_differs"));
  require(run, !mayHold ||
    isInDoubt ||
    hasCase("capture_failed") ||
    /If any of it remains/.test(verdict(order, run.context)), "A hold outlived the order");
  const kept = order.terms.card ? keptOf(world) : refundable(order).amount;
  require(run, refundable(order).amount === Math.max(0, kept) ||
    isInDoubt, "Our record of the money differs from the provider's");
  require(run, isDisputed === disputesOf(order).some(({ status }) => status === "open"), "A dispute's end was missed");
  require(run, !isDisputed || order.dueAt !== null || isAnswered, "An open dispute is not followed");
  const hanging = order.progress.refunds.some(({ status, at }) => status === "pending" && run.now > at + 8 * 24 * HOUR);
  require(run, !hanging || hasCase("refund_overdue", "result_overdue") || isAnswered, "A refund waits with no end");
  const isConfirmed = order.state === "confirmed";
  if (isConfirmed) {
    require(run, told?.status === 201, "Confirmed, but the client was told otherwise");
    const isCharged = totalOf(world, chargedOn) > 0 || !order.terms.card;
    require(run, isCharged !== (settledOutside !== null) ||
      (kept <= 0 && (isCharged || agreedToKeep(order) <= 0)) ||
      isDisputed ||
      isInDoubt ||
      hasCase("paid_twice", "paid_unbooked", "refund_failed", "capture_failed") ||
      isAnswered, "Confirmed, but not paid once");
    const isOwed = hasCase("paid_twice", "refund_owed", "refund_failed", "paid_unbooked", "booking_changed");
    require(run, kept <= world.price ||
      isOwed ||
      isDisputed ||
      isInDoubt ||
      isAnswered, "The guest is left paying more than was agreed");
    const isShort = order.terms.card && totalOf(world, chargedOn) < world.price && order.progress.refunds.length === 0;
    const isForgone = isAnswered || run.story.some((line) => line.includes('"accept"'));
    require(run, !isShort || isForgone || cases.length > 0, "A part of the price is unpaid, with no case");
  } else if (order.state !== "cancelled") {
    require(run, (told?.status ?? 0) >= 400, "Failed, but the client was told otherwise");
  }
  // With no look-up, only a statement can show what a person's guess or the hotel did.
  if (!setting.supplier.canFind && (run.overrides.length > 0 || world.bookings.some((one) => one.alteredAt))) return;
  // The same goes for a cancellation that a restore has lost, if its repeat is refused.
  if (!setting.supplier.canFind && run.lostRequests > 0 && hasCase("capture_failed")) return;
  if (!setting.supplier.canFind && world.further.length > 0 && hasCase("payment_differs")) return;
  if (cases.some(({ finding }) => finding === "booking_lost")) return;
  const unexplained = live(world).filter(({ supplierReference }) => !resolved.includes(supplierReference));
  require(run, unexplained.length <= (isConfirmed ? 1 : 0) ||
    hasCase("duplicate_booking", "booked_after_void"), "A live booking belongs to no order and no case");
  const own = world.bookings.find(
    ({ supplierReference }) => supplierReference === order.seen.booking?.supplierReference,
  );
  const { cost, stay, cancelledRooms = 0 } = order.agreed.booking ?? {};
  const isAsAgreed =
    own?.status === "confirmed" &&
    own.cost.amount === cost?.amount &&
    own.stay?.checkIn === stay?.checkIn &&
    own.stay?.checkOut === stay?.checkOut &&
    (own.rooms?.live ?? 0) === (own.rooms ? 2 - cancelledRooms : 0);
  require(run, !isConfirmed ||
    isAsAgreed ||
    hasCase("booking_changed", "paid_unbooked", "booking_cancelled") ||
    resolved.includes("status:pending"), "The booking is not as agreed, and has no case");
  const billed = world.payAtHotel ? 0 : world.bookings.reduce((sum, booking) => sum + booking.cost.amount, 0);
  const isOwing = order.state === "cancelled" && billed === 0 && hasCase("balance_unpaid");
  require(run, !isOwing || isAnswered, "The guest is said to owe for a cancellation that was free");
  const isEarned = isConfirmed || (order.state === "cancelled" && (billed > 0 || run.isRefundNamed));
  require(run, kept <= 0 ||
    isEarned ||
    isInDoubt ||
    isDisputed ||
    hasCase("paid_unbooked", "refund_failed", "fee_unknown", "paid_twice") ||
    isAnswered, "Paid for, with no booking");
  const losses = (order.agreed.losses ?? []).reduce((sum, { amount }) => sum + amount.amount, 0);
  require(run, billed - kept <= losses || hasCase(...LOSS_CAUSES) || isAnswered, "A loss that nobody recorded");
}

/** Takes the next step in which nothing goes wrong. False at the end of the story. */
export function step(run: Story) {
  if (run.order.progress.pendingCall) run.answer(run.serve());
  else if (run.waits >= LAST_WAIT || (run.order.dueAt === null && run.world.down.length === 0)) {
    if (run.newsAt === Infinity) return false;
    run.hearNews();
    // What the news starts needs time to end.
    run.waits = Math.min(run.waits, OUTAGE_WAITS);
  } else {
    if (run.waits >= OUTAGE_WAITS) {
      endOutage(run.world);
      for (const refund of booksOf(run.world).flatMap(({ refunds }) => refunds))
        if (refund.status === "pending" && !run.world.refundsHang) refund.status = "succeeded";
    }
    run.wait(run.waits === LAST_WAIT - 1 ? eveOfStay(run) : 0);
  }
  return true;
}

/** Checks each moment to the story's end. A `visit` that has itself made something happen returns true. */
export function finish(run: Story, visit: () => unknown = () => {}) {
  for (let calls = 0, going = true; going; ) {
    checkAlways(run);
    checkVerdict(run);
    calls = run.order.progress.pendingCall ? calls + 1 : 0;
    require(run, calls < MAX_CALLS_IN_A_ROW, "The order calls providers without pause");
    if (visit()) calls = 0;
    else going = step(run);
  }
  checkAtEnd(run);
}

export function isOver({ order, waits, world, newsAt }: Story) {
  const isQuiet = waits >= LAST_WAIT || (order.dueAt === null && world.down.length === 0);
  return !order.progress.pendingCall && isQuiet && newsAt === Infinity;
}

/** No dead ends: some few actions of an operator bring the order to rest with no case. */
function canBeSettled(run: Story, actionsLeft: number): boolean {
  if (run.order.progress.cases.length === 0) return true;
  if (actionsLeft === 0) return false;
  const refund = { action: "refund", amount: refundable(run.order) } as const;
  return [
    ...instructions(run)
      .reverse()
      .filter(({ action }) => action !== "refund" && action !== "modify"),
    refund,
  ].some((instruction) => {
    const next = run.fork(`to settle it, staff: ${JSON.stringify(instruction)}`);
    next.command(instruction);
    finish(next);
    return canBeSettled(next, actionsLeft - 1);
  });
}

export function checkNoDeadEnd(run: Story) {
  const { cases } = run.order.progress;
  // A release that is in doubt behind a new card takes one more question.
  const isSettled = (run.isOfAgency ? [0, 1, 2, 3] : [0, 1, 2]).some((more) => canBeSettled(run, cases.length + more));
  require(run, isSettled, "A dead end");
}

/**
 * Tries every story with up to `faults` faults against the decision, and throws at the first broken promise. It follows
 * only the first faults that `isWanted` agrees to, which splits it into parts.
 */
export function search(
  models: Models,
  opening: Opening,
  onAccount: boolean,
  faults: number,
  decision = decide,
  isWanted = () => true,
) {
  const transitions = new Set<string>();
  let stories = 0;

  function explore(run: Story, faultsLeft: number) {
    finish(run, () => {
      if (faultsLeft === 0 || !BRANCHING_WAITS.includes(run.waits)) return;
      for (const happening of happenings(run)) {
        if (faultsLeft === faults && !isWanted()) continue;
        const branch = run.fork();
        telling(branch, () => {
          branch.undergo(happening);
          explore(branch, faultsLeft - 1);
        });
      }
    });
    stories += 1;
    checkNoDeadEnd(run);
  }

  const run = new Story({ ...models, decide: decision, transitions }, onAccount);
  run.isCalm = true;
  opening(run);
  explore(run, faults);
  return { stories, transitions };
}
