import { awaitedResults } from "../../../lib/orders/operations";
import type { Order } from "../../../lib/orders/order";
import type { Books, DisputeRecord, RefundRecord } from "../../../lib/sandbox/records";
import { isUnder } from "../../../lib/sandbox/references";
import type { Agreement } from "../support/agreements";

/** What each sentence about an order claims, and what the sandbox's books must then show. Amounts are in cents. */

const sum = (rows: { amount: number }[]) => rows.reduce((total, { amount }) => total + amount, 0);

export type Truth = ReturnType<typeof truthOf>;

export function truthOf(order: Order, books: Books, agreement?: Agreement) {
  const { reference, terms, progress } = order;
  const isAwaiting = awaitedResults(order).length > 0;
  const payments = books.payments.filter((one) => isUnder(reference, one.reference));
  const bookings = books.bookings.filter((one) => one.reference === reference);
  const [refunds, disputes] = [payments.flatMap((one) => one.refunds), payments.flatMap((one) => one.disputes)];
  const total = (part: "held" | "holds" | "captured" | "captures") =>
    payments.reduce((all, payment) => all + payment[part], 0);
  return {
    onCard: terms.card !== null,
    agreement,
    isInParts: terms.balanceDueAt !== undefined || progress.further !== undefined,
    /** One of our calls may have charged a further payment since its provider last spoke. */
    isPaying: progress.further !== undefined && (progress.task !== null || isAwaiting),
    /** The provider accepts a refund of a capture that it never made, and its books keep no trace of that. */
    mayRefundNothing: isAwaiting && payments.some(({ holds, captured }) => holds > 0 && captured === 0),
    /** Those that have any of that. */
    payments: (part: "held" | "holds" | "captured") => payments.filter((one) => one[part] > 0),
    isOnRequest: bookings.some(({ status }) => status === "pending"),
    /** A capture has come back, which only an event can tell. */
    isUnsteady: payments.some(({ cancellationReason }) => cancellationReason === "capture_failed"),
    ...{ held: total("held"), holds: total("holds"), captured: total("captured"), captures: total("captures") },
    rooms: bookings.filter(({ status }) => status !== "cancelled").length,
    everBooked: bookings.length > 0,
    refunds: (...among: RefundRecord["status"][]) => refunds.filter(({ status }) => among.includes(status)),
    disputes: (...among: DisputeRecord["status"][]) => disputes.filter(({ status }) => among.includes(status)),
    /** The refunds that were asked for here, and that the provider has not made. */
    unsent: progress.refunds
      .filter(
        ({ id, providerId }) =>
          !refunds.some(
            (made) => made.id === id || made.id === providerId || Object.values(made.metadata).includes(id),
          ),
      )
      .map(({ amount }) => amount),
  };
}

interface Claim {
  /** `€` stands for an amount, which is passed on. */
  words: string;
  /** It speaks of an order's only payment. Where there are several, the same words are of one of them. */
  ofOnly?: true;
  /** Only our own calls could make it false, so it must hold even while news is on its way. */
  always?(truth: Truth, amount: number): boolean;
  /** Must hold once all news has arrived. */
  settled?(truth: Truth, amount: number): boolean;
}

const has = (rows: { amount: number }[], amount: number) => rows.some((row) => row.amount === amount);
const uncharged = ({ captured }: Truth) => captured === 0;
const unheld = ({ held }: Truth) => held === 0;
const charged = ({ captured, isPaying }: Truth, amount: number) =>
  captured === amount || (isPaying && captured > amount);
const onHold = ({ held }: Truth, amount: number) => held === amount;
const noRoom = ({ rooms }: Truth) => rooms === 0;
const everHeld = ({ holds }: Truth) => holds > 0;
const cardOnly = (check: (truth: Truth, amount: number) => boolean) => (truth: Truth, amount: number) =>
  !truth.onCard || check(truth, amount);
const undecided = ({ disputes }: Truth, amount: number) => has(disputes("needs_response", "under_review"), amount);

/** The headline, and the words for the room and the money below it. */
export const PAGE_CLAIMS: Claim[] = [
  { words: "(?:Booked|word) and charged €|^Charged €|Money: € charged", always: charged },
  { words: ", once\\.", always: ({ captures }) => captures === 1 },
  {
    words: "[Nn]othing (?:was|is|is booked or) charged|[Nn]ot (?:yet )?charged|shows no charge|but unpaid",
    always: uncharged,
  },
  { words: "Nothing held or charged", always: (truth) => uncharged(truth) && unheld(truth) },
  { words: "nothing is held|booked or held yet", always: unheld },
  {
    words: "€ is (?:still )?on hold|The hold of € lapses|Money: € held",
    ofOnly: true,
    always: (truth) => truth.onCard && everHeld(truth) && uncharged(truth),
    settled: onHold,
  },
  { words: "accepted the (?:capture|release) of €", always: ({ onCard }) => onCard },
  { words: "partner's account|on account", always: ({ onCard, holds }) => !onCard && holds === 0 },
  { words: "[Tt]he card\\b", always: ({ onCard }) => onCard },
  { words: "^Not booked|Nothing is booked|Room: Not booked", always: noRoom },
  {
    words: "^(?:Still booked|Booked)|Room: Booked",
    always: ({ everBooked }) => everBooked,
    settled: ({ rooms }) => rooms > 0,
  },
  { words: "there is no (?:room|booking)|has no room|Cancelled at the supplier|Room: Cancelled", settled: noRoom },
  {
    words: "€ has been refunded",
    always: cardOnly(({ refunds }, amount) => sum(refunds("succeeded", "failed")) >= amount),
    settled: cardOnly(({ refunds }, amount) => sum(refunds("succeeded")) === amount),
  },
  {
    words: "€ is being refunded",
    always: cardOnly(
      ({ refunds, mayRefundNothing }, amount) =>
        mayRefundNothing || sum(refunds("succeeded", "pending", "failed")) >= amount,
    ),
    settled: cardOnly(
      ({ refunds, mayRefundNothing }, amount) => mayRefundNothing || sum(refunds("pending")) === amount,
    ),
  },
  { words: "€ is to be refunded, and has not been sent", always: ({ unsent }, amount) => sum(unsent) >= amount },
  { words: "The guest has disputed €", settled: undecided },
  { words: "The guest won a dispute over €", always: ({ disputes }, amount) => has(disputes("lost"), amount) },
  { words: "The guest lost a dispute over €", always: ({ disputes }, amount) => has(disputes("won"), amount) },
  { words: "€ (?:was )?taken back", settled: ({ disputes }, amount) => sum(disputes("lost")) === amount },
];

/** One order's line in the reply to its guest. */
export const LINE_CLAIMS: Claim[] = [
  { words: "^€ charged", always: charged },
  { words: "not charged|never charged|charged no card", ofOnly: true, always: uncharged },
  { words: "^€ on hold", always: everHeld, settled: onHold },
  { words: "held and released", ofOnly: true, always: (truth) => everHeld(truth) && unheld(truth) },
  { words: "nothing is on hold", always: unheld },
  { words: "€ was put on hold, and we do not know", always: everHeld },
  { words: "billed to the company", always: ({ onCard }) => !onCard },
  { words: "booking was cancelled", always: ({ everBooked }) => everBooked },
  {
    words: "€ refunded",
    always: ({ refunds }, amount) => has(refunds("succeeded", "failed"), amount),
    settled: ({ refunds }, amount) => has(refunds("succeeded"), amount),
  },
  { words: "refund of € is pending", settled: ({ refunds }, amount) => has(refunds("pending"), amount) },
  { words: "refund of € has not been sent", always: ({ unsent }, amount) => has(unsent, amount) },
  { words: "dispute over € is not decided", settled: undecided },
  { words: "dispute over € ended", always: ({ disputes }, amount) => has(disputes("won"), amount) },
  { words: "took back €", always: ({ disputes }, amount) => has(disputes("lost"), amount) },
  {
    words: "€ is due back|on record for (?:the|the other) €",
    settled: ({ captured, refunds, disputes }, amount) =>
      amount <= captured - sum(refunds("succeeded", "pending")) - sum(disputes("lost")),
  },
];

const PART = "(?:deposit|balance|top-up|payment)";
const LINE_PART = "(?:payment|Deposit|Balance|change|owed|first)";
const isAtHotel = ({ agreement, holds }: Truth) => agreement?.isAtHotel === true && holds === 0;
const chargedOne = ({ payments }: Truth, amount: number) => has(payments("captured"), amount);
const everHeldOne = cardOnly(({ payments }, amount) => has(payments("holds"), amount));
const heldOne = cardOnly(({ payments }, amount) => has(payments("held"), amount));
/** A refund or a failed capture may have left less to pay, but never more. */
const lacks = cardOnly(
  ({ agreement, captured, isPaying }, amount) => isPaying || amount <= (agreement?.chargeable ?? 0) - captured,
);

/** The same, for the orders that agencies sell. */
export const SALE_PAGE_CLAIMS: Claim[] = [
  { words: `(?:charged|and|\\d,) a (?:collected )?${PART} of €`, always: chargedOne },
  { words: `${PART} of € is on hold|: € held`, always: everHeldOne, settled: heldOne },
  { words: "balance of € is (?:due in|unpaid)|still owes €|€ still to pay", always: lacks },
  { words: "(?:paid|Payable) at the hotel", always: isAtHotel },
  {
    words: "^On request|Room: On request",
    always: ({ everBooked }) => everBooked,
    settled: ({ isOnRequest }) => isOnRequest,
  },
];

export const SALE_LINE_CLAIMS: Claim[] = [
  { words: `${LINE_PART}: € charged`, always: chargedOne },
  { words: `${LINE_PART}: € held and released`, always: everHeldOne },
  { words: "balance of € (?:was due|is still to come)|€ is still to be paid", always: lacks },
  { words: "paid at the hotel", always: isAtHotel },
  { words: "room is on request", always: ({ everBooked }) => everBooked, settled: ({ isOnRequest }) => isOnRequest },
];

function amountsIn(text: string, words: string): number[] {
  const pattern = new RegExp(words.replaceAll("€", "€([\\d,]+\\.\\d\\d)"), "gm");
  return [...text.matchAll(pattern)].map(([, ...groups]) => Number(groups.find(Boolean)?.replace(/\D/g, "") ?? 0));
}

/** The claims in the text that the books contradict. Each claim that the text makes is added to `met`. */
export function falseClaims(claims: Claim[], text: string, truth: Truth, isSettled: boolean, met: Set<string>) {
  return claims.flatMap(({ words, ofOnly, always, settled }) =>
    amountsIn(ofOnly && truth.isInParts ? "" : text, words).flatMap((amount) => {
      met.add(words);
      const holds =
        ((truth.isUnsteady && !isSettled) || (always?.(truth, amount) ?? true)) &&
        (!isSettled || (settled?.(truth, amount) ?? true));
      return holds ? [] : `"${words}" is false`;
    }),
  );
}

/** What the books show and the line leaves out, once all news has arrived. */
export function omissions(line: string, { captured, held, refunds, disputes }: Truth): string[] {
  const told = (words: string) => amountsIn(line, words).reduce((total, amount) => total + amount, 0);
  const pairs = {
    charges: [told("(?:^|: )€ charged"), captured],
    holds: [told("(?:^|: )€ on hold"), held],
    refunds: [told("€ refunded"), sum(refunds("succeeded"))],
    "pending refunds": [told("refund of € is pending"), sum(refunds("pending"))],
    disputes: [told("dispute over €|took back €"), sum(disputes("needs_response", "under_review", "won", "lost"))],
  };
  return Object.entries(pairs).flatMap(([name, [said, booked]]) =>
    said === booked ? [] : `it lists ${said} in ${name}, and the books have ${booked}`,
  );
}

/** The reply's opening, against the charges on each order under the email. */
export function miscounts(reply: string, captures: number[]): boolean {
  const charges = captures.reduce((total, count) => total + count, 0);
  if (/We have made no charge/.test(reply)) return charges !== 0;
  if (/We made one charge/.test(reply)) return charges !== 1;
  if (/in more than one part/.test(reply)) return captures.every((count) => count < 2);
  // The checker has found that none was.
  if (/more than was agreed/.test(reply)) return true;
  return /charged more than one/.test(reply) && captures.filter(Boolean).length < 2;
}
