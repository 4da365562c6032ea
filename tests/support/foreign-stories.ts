import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../lib/orders/durations";
import type { Money } from "../../lib/orders/money";
import { inventGuest } from "../../lib/sandbox/samples/guests";
import { plus, type Sale, type Story, shareOf } from "../../lib/sandbox/shop/sale";
import { FAULTS, inTwoParts, LOOK_ALIKES, sell, sellAndWait } from "../../lib/sandbox/shop/stories";

/** What else shops and their guests do, beyond the sandbox's shop. None of it is written from the rules. */

export interface ForeignStory extends Story {
  /** Another story leaves records of the same shape, with the opposite truth: until the shop's orders come, or always. */
  unclear?: "without orders" | "always";
  /** Another order comes of the same basket. */
  second?(first: Sale, second: Sale): void;
}

type More = Partial<ForeignStory>;
const story = (name: string, times: number, tell: Story["tell"], more: More = {}): ForeignStory => ({
  name,
  times,
  tell,
  ...more,
});

const WITHOUT_ORDERS: More = { unclear: "without orders" };
const ALWAYS: More = { unclear: "always" };
const OLD: More = { age: [15, 27] };

const inFrancs = (money: Money): Money => ({ amount: Math.round(money.amount * 0.937), currency: "CHF" });

function twoRooms(sale: Sale) {
  sale.says({ amount: shareOf(sale.price, 2), cost: shareOf(sale.stay.cost, 2) });
  return sale.order.amount;
}

function twoStays(sale: Sale) {
  const next = sale.nextStay();
  sale.says({ amount: plus(sale.price, sale.priceOf(next)), cost: plus(sale.stay.cost, next.cost) });
  sale.pay({ amount: sale.order.amount });
  sale.book();
  return next;
}

function inShares(sale: Sale, shares: number, paid: number, leastMs: number, mostMs: number) {
  const share = Math.floor(sale.price.amount / shares);
  for (let index = 1; index <= paid; index++) {
    sale.pay({
      amount: { ...sale.price, amount: index === shares ? sale.price.amount - share * (shares - 1) : share },
    });
    if (index === 1) sale.book();
    sale.wait(leastMs, mostMs);
  }
}

function depositOnly(sale: Sale) {
  const deposit = sale.pay({
    amount: shareOf(sale.price, [0.1, 0.2, 0.25, 0.3, 0.5][Math.floor(sale.between(0, 5))] ?? 0),
  });
  sale.says({ status: "confirmed" });
  return [deposit, sale.book()] as const;
}

function cancelled(sale: Sale, feeShare = 0) {
  const [payment, booking] = sellAndWait(sale);
  sale.cancel(booking, feeShare);
  sale.says({ status: "cancelled" });
  return payment;
}

function chargedTwice(sale: Sale) {
  const twin = sale.pay();
  sale.wait(0, 5 * MINUTE_MS);
  sellAndWait(sale);
  return twin;
}

/** The same nights at another rate. */
function rebook(sale: Sale, costShare: number) {
  const stay = { ...sale.stay, cost: shareOf(sale.stay.cost, costShare) };
  sale.book(stay);
  sale.says({ amount: sale.priceOf(stay), cost: stay.cost });
  return sale.order.amount;
}

/** Moves the story on to a day of the month that is read. */
function intoTheMonth(sale: Sale) {
  const passed = sale.now - sale.madeAt;
  sale.wait(passed - 26 * DAY_MS, passed - 3 * DAY_MS);
}

function balanceOfOldOrder(sale: Sale, part?: "balance") {
  const [deposit] = depositOnly(sale);
  intoTheMonth(sale);
  sale.pay({ amount: plus(sale.price, deposit.amount, -1), part });
  sale.says({ status: "paid" });
}

const SEVERAL_ROOMS = [
  story("two rooms on one payment", 6, (sale) => {
    sale.pay({ amount: twoRooms(sale) });
    sale.book();
    sale.book();
  }),
  story(
    "two rooms on one hold",
    1,
    (sale) => {
      sale.pay({ amount: twoRooms(sale), status: "held" });
      sale.book();
      sale.book();
      sale.says({ status: "confirmed" });
    },
    { age: [0.1, 4] },
  ),
  story("two rooms, each paid by its own guest", 2, (sale) => {
    twoRooms(sale);
    sell(sale);
    sale.wait(MINUTE_MS, HOUR_MS);
    sale.pay();
    sale.book({ holder: { ...inventGuest(sale.random), firstName: "Sam" } });
  }),
  story(
    "two rooms in one name, paid one after the other",
    1,
    (sale) => {
      twoRooms(sale);
      sell(sale);
      sale.wait(MINUTE_MS, 10 * MINUTE_MS);
      sell(sale);
    },
    WITHOUT_ORDERS,
  ),
  story("a second room added days later", 2, (sale) => {
    twoRooms(sale);
    sell(sale);
    sale.wait(1.5 * DAY_MS, 10 * DAY_MS);
    sell(sale);
  }),
  story("two rooms on an equal deposit and balance", 1, (sale) => {
    twoRooms(sale);
    sell(sale);
    sale.book();
    sale.wait(2 * DAY_MS, 14 * DAY_MS);
    sale.pay();
  }),
  story("two rooms, one cancelled and refunded", 2, (sale) => {
    const payment = sale.pay({ amount: twoRooms(sale) });
    sale.cancel(sale.book());
    sale.book();
    sale.wait(HOUR_MS, 2 * DAY_MS);
    sale.refund(payment, sale.price);
    if (sale.random() < 0.5) sale.says({ amount: sale.price, cost: sale.stay.cost });
  }),
  story("two stays at one price, paid apart", 2, (sale) => {
    twoRooms(sale);
    sell(sale);
    sale.wait(MINUTE_MS, HOUR_MS);
    sale.pay();
    sale.book({ ...sale.nextStay(), cost: sale.stay.cost });
  }),
  story(
    "two rooms paid in another currency",
    1,
    (sale) => {
      sale.says({ amount: inFrancs(twoRooms(sale)) });
      sale.pay({ amount: sale.order.amount });
      sale.book();
      sale.book();
    },
    WITHOUT_ORDERS,
  ),
];

const WAYS_TO_PAY = [
  story("a deposit whose balance is not due", 6, depositOnly),
  story("a marked deposit and an equal balance", 2, (sale) => inTwoParts(sale, 0.5, true)),
  story("four weekly instalments", 2, (sale) => inShares(sale, 4, 4, 4 * DAY_MS, 5 * DAY_MS), { age: [16, 27] }),
  story(
    "two of three instalments so far",
    2,
    (sale) => {
      inShares(sale, 3, 2, 7 * DAY_MS, 7 * DAY_MS);
      sale.says({ status: "confirmed" });
    },
    OLD,
  ),
  story("friends who each pay a share", 2, (sale) => {
    const friends = Math.floor(sale.between(2, 6));
    inShares(sale, friends, friends, MINUTE_MS, HOUR_MS);
  }),
  story("a price in the guest's currency", 8, (sale) => {
    sale.says({ amount: inFrancs(sale.price) });
    sale.pay({ amount: sale.order.amount });
    sale.book();
  }),
  story("a charge that the provider converted", 2, (sale) => {
    sale.pay({ amount: inFrancs(sale.price) });
    sale.book();
  }),
  story("a coupon that takes the price below the cost", 3, (sale) => {
    sale.says({ amount: shareOf(sale.price, 0.8) });
    sale.pay({ amount: sale.order.amount });
    sale.book();
  }),
  story("an extra paid for later", 3, (sale) => {
    sellAndWait(sale);
    sale.says({ amount: plus(sale.price, sale.pay({ amount: shareOf(sale.price, 0.1) }).amount) });
  }),
  story(
    "a package in equal halves, of which the room is a small part",
    1,
    (sale) => {
      const half = shareOf(sale.price, 1.5);
      sale.pay({ amount: half });
      sale.book();
      sale.wait(7 * DAY_MS, 14 * DAY_MS);
      sale.pay({ amount: half });
      sale.says({ amount: shareOf(half, 2) });
    },
    OLD,
  ),
  story(
    "book now and pay later",
    1,
    (sale) => {
      sale.book();
      sale.says({ status: "pending" });
    },
    WITHOUT_ORDERS,
  ),
  story(
    "a bank transfer",
    1,
    (sale) => {
      sale.book();
      sale.says({ paymentId: `TRANSFER-${sale.number}` });
    },
    WITHOUT_ORDERS,
  ),
  story("one payment for two orders", 1, sell, {
    ...WITHOUT_ORDERS,
    second(first, second) {
      const [payment] = first.payments;
      if (payment) payment.amount = plus(first.price, first.price);
      second.book({ ...first.nextStay(), cost: first.stay.cost });
      second.says({ amount: first.price, cost: first.stay.cost, paymentId: first.order.paymentId });
    },
  }),
  story("a twin hold that was released", 2, (sale) => {
    sale.pay({ status: "released" });
    sell(sale);
  }),
  story(
    "a twin hold that is left to lapse",
    1,
    (sale) => {
      sale.pay({ status: "held" });
      sell(sale);
    },
    { age: [5.1, 6.9] },
  ),
  story(
    "a hold that has been renewed",
    1,
    (sale) => {
      sale.pay({ status: "held" });
      sale.book();
      sale.wait(4 * DAY_MS, 5 * DAY_MS);
      sale.pay({ status: "held" });
      sale.says({ status: "confirmed" });
    },
    { age: [5.1, 6.9] },
  ),
];

const CHANGES_OF_MIND = [
  story("a rebooking with a fee, paid on top", 2, (sale) => {
    sale.cancel(sellAndWait(sale)[1], 0.3);
    sale.book();
    const fee = sale.pay({ amount: shareOf(sale.price, 0.3) });
    if (sale.random() < 0.5) sale.says({ amount: plus(sale.price, fee.amount) });
  }),
  story("a rebooking with a fee, refunded and paid afresh", 2, (sale) => {
    const [payment, booking] = sellAndWait(sale);
    sale.cancel(booking, 0.3);
    sale.refund(payment, shareOf(sale.price, 0.7));
    sell(sale);
  }),
  story("a non-refundable stay, cancelled and bought again", 1, (sale) => {
    sale.cancel(sellAndWait(sale)[1], 1);
    sell(sale);
  }),
  story("a dearer rebooking with a top-up", 2, (sale) => {
    sale.cancel(sellAndWait(sale)[1]);
    sale.pay({ amount: plus(rebook(sale, sale.between(1.1, 2)), sale.price, -1) });
  }),
  story("a cheaper rebooking with a refund", 2, (sale) => {
    const [payment, booking] = sellAndWait(sale);
    sale.cancel(booking);
    sale.refund(payment, plus(sale.price, rebook(sale, sale.between(0.5, 0.9)), -1));
  }),
  story("a late cancellation, refunded less the fee", 4, (sale) => {
    const share = sale.between(0.2, 0.8);
    sale.refund(cancelled(sale, share), shareOf(sale.price, 1 - share));
  }),
  story("a cancellation refunded in full, with the fee charged apart", 1, (sale) => {
    sale.refund(cancelled(sale, 0.25));
    sale.pay({ amount: shareOf(sale.price, 0.25) });
  }),
  story("a cancellation whose refund is on its way", 2, (sale) => sale.refund(cancelled(sale), sale.price, "pending")),
  story("a refund that failed and was sent again", 1, (sale) => {
    const payment = cancelled(sale);
    sale.refund(payment, sale.price, "failed");
    sale.refund(payment);
  }),
  story("a cancellation that forfeits the deposit, with the balance refunded", 1, (sale) => {
    inTwoParts(sale, 0.3, false);
    for (const booking of sale.bookings) sale.cancel(booking);
    for (const balance of sale.payments.slice(1)) sale.refund(balance);
    sale.says({ status: "cancelled" });
  }),
  story(
    "a cancellation that forfeits the deposit, which was all that was paid",
    1,
    (sale) => {
      sale.cancel(depositOnly(sale)[1]);
      sale.says({ status: "cancelled" });
    },
    WITHOUT_ORDERS,
  ),
  story("a cancellation minutes ago, whose refund comes next", 0.1, (sale) => void cancelled(sale), ALWAYS),
  story(
    "a cancellation whose hold is left to lapse",
    1,
    (sale) => {
      sale.pay({ status: "held" });
      sale.cancel(sale.book());
      sale.says({ status: "cancelled" });
    },
    { age: [5.1, 6.9] },
  ),
  story("a refund for a noisy room", 4, (sale) =>
    sale.refund(sellAndWait(sale)[0], shareOf(sale.price, sale.between(0.05, 0.5))),
  ),
  story("a failed booking that was refunded", 3, (sale) => {
    sale.refund(sale.pay());
    sale.says({ status: "cancelled" });
  }),
  story("a twin booking that has been cancelled", 1, (sale) => {
    sale.cancel(sale.book());
    sell(sale);
  }),
  story("a dispute that is open, or was won", 2, (sale) =>
    sale.dispute(sellAndWait(sale)[0], sale.random() < 0.5 ? "won" : "needs_response"),
  ),
  story("a twin charge that a chargeback took back", 1, (sale) => sale.dispute(chargedTwice(sale), "lost")),
];

const AT_THE_EDGE = [
  story(
    "two rooms from before the month",
    1,
    (sale) => {
      sale.pay({ amount: twoRooms(sale) });
      sale.book();
      sale.book();
    },
    { age: [29, 120] },
  ),
  story(
    "a sale as the month begins, whose booking follows its payment",
    2,
    (sale) => {
      sale.pay();
      sale.wait(0, 12 * HOUR_MS);
      sale.book();
    },
    { age: [29.5, 30.5] },
  ),
  story("the marked balance of an order from before the month", 1, (sale) => balanceOfOldOrder(sale, "balance"), {
    age: [35, 120],
  }),
  story("the unmarked balance of an order from before the month", 1, balanceOfOldOrder, { age: [35, 120] }),
  story(
    "a rebooking of an order from before the month",
    1,
    (sale) => {
      sale.cancel(sell(sale)[1]);
      intoTheMonth(sale);
      sale.book();
    },
    { age: [35, 120] },
  ),
];

const UNNUMBERED = [
  story("a payment with no number, which the order names", 3, (sale) => {
    sale.pay({ number: null });
    sale.book();
  }),
  story("a payment with no number, which the order does not name", 3, (sale) => {
    sale.wait(0, sale.random() < 0.8 ? 5 * MINUTE_MS : 20 * HOUR_MS);
    sale.pay({ number: null });
    sale.book();
    sale.says({ paymentId: null });
  }),
  story("a booking with no number, which the order does not name", 3, (sale) => {
    sale.pay();
    sale.book({ number: null });
    sale.says({ supplierReference: null });
  }),
  story("a payment with no number and no order", 1, (sale) => {
    sale.pay({ number: null });
    sale.isSaved = false;
    sale.plant("no_order", sale.price, { needsOrders: true, orderNumber: null });
  }),
];

const WITH_ORDERS = { needsOrders: true };

const MORE_FAULTS = [
  story("the whole checkout ran twice", 2, (sale) => {
    sell(sale);
    sale.wait(0, 10 * MINUTE_MS);
    sell(sale);
    sale.plant("charged_twice", sale.price);
    sale.plant("booked_twice", sale.stay.cost);
  }),
  story("a loop charged three times", 0.5, (sale) => {
    sale.pay();
    chargedTwice(sale);
    sale.plant("charged_twice", shareOf(sale.price, 2));
  }),
  story("a retried job charged again up to two days later", 1, (sale) => {
    sellAndWait(sale);
    sale.pay();
    sale.plant("charged_twice", sale.price);
  }),
  story("the refund of a twin charge failed", 0.5, (sale) => {
    sale.refund(chargedTwice(sale), sale.price, "failed");
    sale.plant("charged_twice", sale.price);
  }),
  story("a twin charge was only partly refunded", 0.5, (sale) => {
    const part = shareOf(sale.price, 0.4);
    sale.refund(chargedTwice(sale), part);
    sale.plant("charged_twice", plus(sale.price, part, -1));
  }),
  story("a twin charge in the guest's currency", 1, (sale) => {
    const amount = inFrancs(sale.price);
    sale.pay({ amount });
    sale.pay({ amount });
    sale.book();
    sale.says({ amount });
    sale.plant("charged_twice", amount);
  }),
  story("a booking was sent again, for a price in the guest's currency", 0.5, (sale) => {
    sale.says({ amount: inFrancs(sale.price) });
    sale.pay({ amount: sale.order.amount });
    sale.book();
    sale.book();
    sale.plant("booked_twice", sale.stay.cost);
  }),
  story("a balance was charged twice", 0.5, (sale) => {
    inTwoParts(sale, 0.3, sale.random() < 0.5);
    const { amount, part } = sale.payments[1] ?? {};
    sale.plant("charged_twice", sale.pay({ amount, part }).amount);
  }),
  story(
    "a deposit was charged twice, and the balance is not due",
    0.5,
    (sale) => {
      sale.plant("charged_twice", sale.pay({ amount: depositOnly(sale)[0].amount }).amount);
    },
    ALWAYS,
  ),
  story("a retry charged again, at a new price", 0.5, (sale) => {
    const first = sale.pay({ amount: shareOf(sale.price, sale.between(0.97, 0.995)) });
    sale.wait(MINUTE_MS, 10 * MINUTE_MS);
    sell(sale);
    sale.plant("charged_twice", first.amount);
  }),
  story("an agent booked by hand, at another rate, what had been booked", 1, (sale) => {
    sellAndWait(sale);
    const { cost } = sale.book({ cost: shareOf(sale.stay.cost, sale.between(0.9, 1.2)) });
    sale.says({ cost });
    sale.plant("booked_twice", sale.stay.cost);
  }),
  story(
    "one of two stays was booked twice",
    0.5,
    (sale) => {
      const next = twoStays(sale);
      sale.book(next);
      sale.book(next);
      sale.plant("booked_twice", next.cost);
    },
    WITHOUT_ORDERS,
  ),
  story(
    "one of two stays was never booked",
    0.5,
    (sale) => sale.plant("paid_unbooked", sale.priceOf(twoStays(sale))),
    ALWAYS,
  ),
  story("the payment's event was missed, so nothing was booked", 1, (sale) => {
    sale.pay();
    sale.says({ status: "pending", paymentId: null });
    sale.plant("paid_unbooked", sale.price);
  }),
  story("the charge was never made", 1, (sale) => {
    sale.book();
    sale.says({ status: "confirmed" });
    sale.plant("booked_unpaid", sale.stay.cost);
  }),
  story("the guest was refunded, and the room never cancelled", 1, (sale) => {
    sale.refund(sellAndWait(sale)[0]);
    sale.says({ status: "cancelled" });
    sale.plant("booked_unpaid", sale.stay.cost);
  }),
  story("the guest was refunded less a fee, and the room never cancelled", 0.5, (sale) => {
    sale.refund(sellAndWait(sale)[0], shareOf(sale.price, 0.8));
    sale.says({ status: "cancelled" });
    sale.plant("booked_unpaid", sale.stay.cost, WITH_ORDERS);
  }),
  story("a chargeback took the money for a room that stands", 0.5, (sale) => {
    sale.dispute(sellAndWait(sale)[0], "lost");
    sale.plant("booked_unpaid", sale.stay.cost);
  }),
  story("the hotel cancelled, and the shop never heard", 1, (sale) => {
    sale.cancel(sellAndWait(sale)[1]);
    sale.plant("cancelled_unrefunded", sale.price);
  }),
  story("a cancellation's refund failed", 1, (sale) => {
    sale.refund(cancelled(sale), sale.price, "failed");
    sale.plant("cancelled_unrefunded", sale.price);
  }),
  story("a cancellation cost one night, and the rest was never refunded", 1, (sale) => {
    const share = 1 / Math.floor(sale.between(2, 6));
    cancelled(sale, share);
    sale.plant("cancelled_unrefunded", shareOf(sale.price, 1 - share));
  }),
  story("the shop cancelled its order, and did nothing else", 0.5, (sale) => {
    sellAndWait(sale);
    sale.says({ status: "cancelled" });
    sale.plant("cancelled_unrefunded", sale.price, WITH_ORDERS);
  }),
  story("a cheaper rebooking was never refunded", 0.5, (sale) => {
    sale.cancel(sellAndWait(sale)[1]);
    sale.plant("amount_differs", plus(sale.price, rebook(sale, sale.between(0.5, 0.9)), -1), WITH_ORDERS);
  }),
  story("the price was charged in the wrong currency", 0.5, (sale) => {
    const currency = sale.price.currency === "JPY" ? "KRW" : "CAD";
    sale.book();
    sale.plant("amount_differs", sale.pay({ amount: { ...sale.price, currency } }).amount, WITH_ORDERS);
  }),
  story("the supplier billed more than it quoted", 1, (sale) => {
    sale.pay();
    const { cost } = sale.book({ cost: shareOf(sale.stay.cost, sale.between(1.01, 1.15)) });
    sale.plant("amount_differs", plus(cost, sale.stay.cost, -1), WITH_ORDERS);
  }),
  story("an order was marked paid, and its balance never charged", 0.5, (sale) => {
    const [deposit] = depositOnly(sale);
    sale.says({ status: "paid" });
    sale.plant("amount_differs", plus(sale.price, deposit.amount, -1), WITH_ORDERS);
  }),
];

export const UNUSUAL: ForeignStory[] = [
  ...[...LOOK_ALIKES, ...SEVERAL_ROOMS, ...WAYS_TO_PAY, ...CHANGES_OF_MIND, ...AT_THE_EDGE, ...UNNUMBERED],
  ...[...FAULTS, ...MORE_FAULTS],
];
