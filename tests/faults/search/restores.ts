import { decide } from "../../../lib/orders/decision/decide";
import { LONGER, newCard } from "./happenings";
import { Story } from "./run";
import { DEPOSIT, settle } from "./sales";
import { finish, require, step } from "./search";
import type { Models } from "./serve";
import { COST, copyOf, HOUR, PRICE, refundedOn } from "./world";

type Life = (run: Story) => void;

const RESET = { outcome: "unknown", detail: "reset" } as const;
const PART = { ...PRICE, amount: 1000 };

/** At once, within any window; and after every key that lasts a day has been forgotten. */
const DOWNTIMES_MS = [1000, 30 * HOUR];

/** How the order's first call of a step goes, before the loss. */
const PASTS: Record<string, [step: string, Life]> = {
  "the booking shows late": ["", () => {}],
  "the booking shows at once": ["book", (run) => run.answer(run.serve())],
  "the first booking never leaves": ["book", (run) => run.answer({ outcome: "unsent", detail: "down" })],
  "the first booking never arrives": ["book", (run) => run.answer(RESET)],
  "the first refund never leaves": ["refund", (run) => run.answer({ outcome: "unsent", detail: "down" })],
  "the guest is challenged": [
    "authorise",
    (run) => {
      run.answer(run.serve("challenge"));
    },
  ],
  "the hold lapses after the booking": [
    "capture",
    (run) => {
      run.world.payment = "released";
      run.answer(run.serve());
    },
  ],
};

/** The request that follows the checkout, which its sender repeats after the restore. */
const SEQUELS: Record<string, Life | null> = {
  nothing: null,
  refund: (run) => run.command({ action: "refund", amount: PART }),
  cancel: (run) => run.command({ action: "cancel", refund: PART }, "partner"),
};

/** Every moment of a life, from before its first commit. */
function momentsOf(first: Story, [twisted, twist]: [string, Life], sequel: Life | null) {
  const moments = [first.fork("the database is backed up")];
  const run = first.start();
  let isTwisted = false;
  for (let going = true; going; ) {
    moments.push(run.fork("the database is backed up"));
    // A bank declines only the first try of a balance.
    if (run.world.further.some(({ payment }) => payment === "declined")) run.world.needsGuest = false;
    const call = run.order.progress.pendingCall?.step;
    if (call === twisted && !isTwisted) {
      isTwisted = true;
      twist(run);
    } else if (call === "book") run.answer(run.serve("late"));
    else if (!call && run.order.seen.payment?.action) run.authenticate();
    else if (!call && sequel && run.asked.length === 0 && run.order.state === "confirmed") sequel(run);
    else going = step(run);
  }
  return moments;
}

/** The backup's order in the later world. */
function restore(backup: Story, lost: Story, downtimeMs: number) {
  const run = backup.fork(`it is restored ${downtimeMs} ms after: ${lost.story.slice(0, -1).join(", ")}`);
  const now = lost.now + downtimeMs;
  Object.assign(run, { world: copyOf(lost.world), now: now + 1, restoredAt: now });
  run.lostRequests = lost.asked.length - backup.asked.length;
  // The provider does not send again an event that was acknowledged.
  run.world.delivered = backup.world.delivered;
  return run;
}

/** Each moment as the backup, with every `stride`th later one as what is lost, after each downtime. */
function* pairsOf(moments: Story[], stride: number) {
  for (const [index, backup] of moments.entries()) {
    for (const lost of moments.filter((_, later) => later > index && (later - index - 1) % stride === 0))
      for (const downtimeMs of DOWNTIMES_MS) yield [backup, lost, downtimeMs] as const;
  }
}

/** Carries a restored order on to its end, and through a further crash. */
function recover(backup: Story, lost: Story, downtimeMs: number, sequel: Life | null, losesAnswer: boolean) {
  const run = restore(backup, lost, downtimeMs);
  // With its key forgotten, the next payment is another one.
  const { canCreate, canFind, replayMs } = run.setting.payments;
  const isForgotten = !backup.order.seen.payment && (canCreate || !canFind) && downtimeMs > (replayMs ?? 0);
  const wasCharged = isForgotten && run.world.payment === "captured";
  if (isForgotten) Object.assign(run.world, { payment: null, refunds: [] });
  if (run.order.progress.counts.calls === 0) {
    run.order = { ...run.order, createdAt: run.now };
    run.start();
  } else run.tell({ type: "due", ownerGone: true });
  if (losesAnswer) {
    while (run.order.progress.pendingCall?.step === "price") step(run);
    if (run.order.progress.pendingCall?.step !== (canCreate ? "create_payment" : "authorise")) return;
    run.serve();
    run.answer(RESET);
  }
  // Where only the key can stop a repeat, the request must come again while the key lasts.
  const isAtRest = () => run.order.state === "confirmed" && !run.order.progress.pendingCall && run.newsAt > run.now;
  while ((canFind || !isAtRest()) && step(run));
  if (sequel && run.asked.length === 0 && run.order.state === "confirmed") sequel(run);
  finish(run);
  const later = run.fork("the database crashes");
  Object.assign(later, { restoredAt: later.now });
  finish(later);
  require(later, !(wasCharged && later.world.payment === "captured"), "The guest was charged twice");
  // With neither a replay nor a look-up, only a person can tell what came of a refund.
  const isStuck = later.order.progress.task?.step === "refund" && replayMs !== null;
  const isRefunded = refundedOn(later.world) === PART.amount && !isStuck;
  require(later, lost.world.refunds.length === 0 || isForgotten || isRefunded, "A refund was repeated or is stuck");
}

/** Restores each moment of an order's life over every `stride`th later one. Throws at the first broken promise. */
export function searchRestores(models: Models, onAccount: boolean, stride: number) {
  let stories = 0;
  for (const past of Object.values(PASTS)) {
    // The guest's part passes through us only where the authorisation makes the payment.
    if (past[0] === "authorise" && (onAccount || models.payments.canCreate)) continue;
    for (const sequel of Object.values(SEQUELS)) {
      const first = new Story({ ...models, decide, transitions: new Set() }, onAccount);
      for (const [backup, lost, downtimeMs] of pairsOf(momentsOf(first, past, sequel), stride)) {
        if (isBeyondTelling(backup, downtimeMs) || losesUnkeyedCall(backup, lost, downtimeMs)) continue;
        for (const losesAnswer of backup.order.seen.payment ? [false] : [false, true])
          recover(backup, lost, downtimeMs, sequel, losesAnswer);
        stories += 1;
      }
    }
  }
  return stories;
}

interface SaleLife {
  prepare?: Life;
  past?: [step: string, Life];
  sequel?: Life;
  suits(models: Models): boolean;
}

const ANY = () => true;

/** The lives of an order with several payments, or whose cost moves again while the database is away. */
const SALE_LIVES: Record<string, SaleLife> = {
  "a balance": { prepare: (run) => run.sell(DEPOSIT), suits: ANY },
  "a balance that is paid at its second try": {
    prepare: (run) => run.sell(DEPOSIT, { needsGuest: true }),
    suits: ANY,
  },
  "a balance that is paid early": {
    prepare: (run) => run.sell(DEPOSIT),
    sequel: (run) => run.command({ action: "collect", ...newCard(run) }, "partner"),
    suits: ANY,
  },
  "a top-up": { sequel: (run) => run.command(LONGER, "partner"), suits: ({ supplier }) => supplier.canModify },
  "a price that moved": { past: ["book", (run) => run.answer(run.serve("the price moves"))], suits: ANY },
};

function recoverSale(backup: Story, lost: Story, downtimeMs: number, { sequel }: SaleLife) {
  const run = restore(backup, lost, downtimeMs);
  if (run.world.cost !== COST) run.world.cost = { ...COST, amount: run.world.cost.amount + 1000 };
  run.tell({ type: "due", ownerGone: true });
  settle(run);
  if (sequel && run.asked.length === 0 && run.order.state === "confirmed") sequel(run);
  finish(run);
}

/** A stated limit: a request for a payment is lost whole, and the balance is tried first or nothing gives its repeat away. */
function losesPayment(backup: Story, lost: Story, downtimeMs: number) {
  const { canFind, canCreate, replayMs } = backup.setting.payments;
  const isKeyed = lost.now + downtimeMs < backup.now + (replayMs ?? 0);
  const isOvertaken = lost.now + downtimeMs >= (backup.order.terms.balanceDueAt ?? Infinity);
  return lost.asked.length > backup.asked.length && (isOvertaken || (!isKeyed && (canCreate || !canFind)));
}

/** The same for the orders that agencies sell, from the moment at which they depart from a plain checkout. */
export function searchSaleRestores(models: Models, stride: number) {
  let stories = 0;
  for (const life of Object.values(SALE_LIVES).filter(({ suits }) => suits(models))) {
    const first = new Story({ ...models, decide, transitions: new Set() });
    life.prepare?.(first);
    const all = momentsOf(first, life.past ?? ["book", (run) => run.answer(run.serve())], life.sequel ?? null);
    const moments = all.slice(
      all.findIndex(({ order }) => order.state === (life.past ? "payment_authorised" : "confirmed")),
    );
    for (const [backup, lost, downtimeMs] of pairsOf(moments, stride)) {
      if (losesPayment(backup, lost, downtimeMs) || losesUnkeyedCall(backup, lost, downtimeMs)) continue;
      recoverSale(backup, lost, downtimeMs, life);
      stories += 1;
    }
  }
  return stories;
}

/** A stated limit: with no look-up, the backup knows nothing of a call that ran, and no key is there to replay it. */
function losesUnkeyedCall({ order, world, now, setting: { payments } }: Story, lost: Story, downtimeMs: number) {
  if (payments.canFind) return false;
  if (payments.replayMs !== null) return lost.now + downtimeMs > now + payments.replayMs;
  const isSent = order.progress.pendingCall?.step === "refund" || world.refunds.length > 0;
  return lost.world.refunds.length > 0 && !isSent;
}

/** Another: the whole order is lost, no payment's key gives it away, and no look-up can be trusted to. */
function isBeyondTelling({ order, setting: { supplier, payments } }: Story, downtimeMs: number) {
  const isUnannounced =
    order.progress.counts.calls === 0 && (!order.terms.card || !payments.canCreate || downtimeMs > 24 * HOUR);
  const isShown = supplier.canFind && (supplier.visibilityMs !== null || downtimeMs > 24 * HOUR);
  return isUnannounced && !isShown && (supplier.replayMs ?? 0) < downtimeMs;
}
