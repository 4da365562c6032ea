import { LONGER, newCard, ONE_ROOM, SHORTER } from "./happenings";
import { failCapture, guestAnswers, releaseElsewhere } from "./news";
import { hasEvents } from "./payments";
import type { Story } from "./run";
import { type Opening, step, twistFirst } from "./search";
import type { Models } from "./serve";
import { HOUR, PRICE, START } from "./world";

/** The orders that agencies sell. Each has a search of its own, which starts where it departs from a plain checkout. */

export interface Sale {
  open: Opening;
  /** By default, every supplier and every way to pay. */
  suits?(models: Models, onAccount: boolean): boolean;
}

export const DEPOSIT = { upFront: { ...PRICE, amount: 6000 }, balanceDueAt: START + 72 * HOUR };
const TWO_ROOMS = { rooms: [0, 1].map(() => ({ rateId: "rate", guests: [] })) };
const AT_HOTEL = { card: null, atHotel: true } as const;

const RESET = { outcome: "unknown", detail: "reset" } as const;
const ON_REQUEST = { answersInMs: HOUR / 3 };

const byCard: Sale["suits"] = (_, onAccount) => !onAccount;
const changes: Sale["suits"] = ({ supplier }) => supplier.canModify;
const changesByCard: Sale["suits"] = ({ supplier }, onAccount) => !onAccount && supplier.canModify;
const byEvent: Sale["suits"] = ({ payments }, onAccount) => !onAccount && hasEvents(payments);
const unpaid: Sale["suits"] = (_, onAccount) => onAccount;

/** Every call is answered and every event comes, and no time passes. */
export function settle(run: Story) {
  while (run.order.progress.pendingCall || run.newsAt <= run.now) {
    if (run.order.progress.pendingCall) step(run);
    else run.hearNews();
  }
  return run;
}

function troubled(run: Story) {
  run.isCalm = false;
  return run;
}

function withDeposit(run: Story, world = {}) {
  return settle(run.sell(DEPOSIT, world).start());
}

function pastBalanceDate(run: Story) {
  run.wait();
  run.waits = 0;
  return settle(run);
}

function ask(run: Story, instruction: Parameters<Story["command"]>[0]) {
  run.command(instruction, "partner");
  return run;
}

function loseAnswer(run: Story, call: string, twist?: "late") {
  while (run.pendingCall.step !== call) step(run);
  run.serve(twist);
  troubled(run).answer(RESET);
  return run;
}

export const SALES = {
  "a deposit and its balance": { open: withDeposit, suits: byCard },
  "a balance whose capture is unanswered": {
    open(run) {
      withDeposit(run).wait();
      loseAnswer(run, "capture");
    },
    suits: byCard,
  },
  "a new card for a declined balance": {
    open: (run) =>
      ask(pastBalanceDate(withDeposit(troubled(run), { needsGuest: true })), { action: "collect", ...newCard(run) }),
    suits: byCard,
  },
  "a refund over two payments": {
    open: (run) => ask(pastBalanceDate(withDeposit(run)), { action: "refund", amount: { ...PRICE, amount: 15_000 } }),
    suits: byCard,
  },
  "a cancellation of two payments": {
    open: (run) => ask(pastBalanceDate(withDeposit(run)), { action: "cancel" }),
    suits: byCard,
  },
  "a fee beyond the deposit": {
    open: (run) =>
      ask(settle(ask(withDeposit(troubled(run), { feeApplies: true }), { action: "cancel" })), { action: "collect" }),
    suits: byCard,
  },
  "a dearer change": { open: (run) => ask(settle(run.start()), LONGER), suits: changes },
  "a dearer change that is refused": {
    open: (run) => twistFirst(ask(settle(run.start()), LONGER), "modify", "refuse"),
    suits: changes,
  },
  "a top-up with 3-D Secure": {
    open(run) {
      twistFirst(ask(withDeposit(run), { ...LONGER, ...newCard(run) }), "authorise", "challenge");
      if (run.setting.payments.canCreate) guestAnswers(run, "held", 1);
      else run.authenticate();
    },
    suits: changesByCard,
  },
  "a cheaper change": { open: (run) => ask(settle(ask(settle(run.start()), LONGER)), SHORTER), suits: changes },
  "a dropped room": {
    open: (run) => ask(settle(run.sell({ ...DEPOSIT, ...TWO_ROOMS }, { hasTwoRooms: true }).start()), ONE_ROOM),
    suits: changesByCard,
  },
  "a new card after a refused capture": {
    open(run) {
      twistFirst(troubled(run).start(), "capture", "refuse");
      ask(settle(run), { action: "collect", ...newCard(run) });
    },
    suits: byCard,
  },
  "a new card after a lapsed hold": {
    open(run) {
      releaseElsewhere(settle(troubled(run).sell({}, ON_REQUEST).start()));
      while (!run.order.progress.task?.stuck) step(run);
      run.waits = 0;
      ask(settle(run), { action: "collect", ...newCard(run) });
    },
    suits: ({ payments, supplier }, onAccount) =>
      !onAccount && supplier.canFind && (payments.canFind || hasEvents(payments)),
  },
  "a new card after a failed deposit": {
    open(run) {
      failCapture(withDeposit(troubled(run)), false);
      ask(settle(run), { action: "collect", ...newCard(run) });
    },
    suits: byEvent,
  },
  "on request": {
    open: (run) => void Object.assign(run.sell({}, ON_REQUEST).start(), { isCalm: run.setting.supplier.canFind }),
  },
  "a request that expires": { open: (run) => settle(run.sell({ expiresAt: START + 60_000 }, ON_REQUEST).start()) },
  "an expiry": { open: (run) => run.sell({ expiresAt: START + 2000 }).start() },
  "giving up an unanswered booking": {
    open: (run) => ask(loseAnswer(run.start(), "book", "late"), { action: "cancel" }),
  },
  "giving up an unanswered capture": {
    open: (run) => ask(loseAnswer(run.start(), "capture"), { action: "cancel" }),
    suits: byCard,
  },
  "giving up 3-D Secure": {
    open(run) {
      twistFirst(run.start(), "authorise", "challenge");
      ask(run, { action: "cancel" });
    },
    suits: byCard,
  },
  "a price that moved": { open: (run) => twistFirst(run.start(), "book", "the price moves") },
  "at the hotel": { open: (run) => run.sell(AT_HOTEL, { payAtHotel: true }).start(), suits: unpaid },
  "on request at the hotel": {
    open: (run) =>
      troubled(run)
        .sell(AT_HOTEL, { payAtHotel: true, ...ON_REQUEST })
        .start(),
    suits: unpaid,
  },
} satisfies Record<string, Sale>;

export function openingOf({ open }: Sale): Opening {
  return (run) => open(Object.assign(run, { isOfAgency: true }));
}
