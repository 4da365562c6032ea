import { formatDay, formatStay } from "@/components/ui/format";
import type { CardPart, CardRecord } from "@/lib/features/support/card-record";
import type { Related, RelatedOrder } from "@/lib/features/support/views";
import { formatMoney, type Money } from "@/lib/orders/money";
import { WORDINGS } from "./wording";

/** The reply to a guest. Each sentence states a record, and none says what anybody will do, or when. */

type Sentence = string | false;

const REFUNDS: Readonly<Record<CardRecord["refunds"][number]["standing"], (amount: string) => string>> = {
  succeeded: (amount) => `${amount} refunded.`,
  pending: (amount) => `A refund of ${amount} is pending at our payment provider.`,
  failed: (amount) => `A refund of ${amount} did not go through.`,
  unsent: (amount) => `A refund of ${amount} has not been sent yet.`,
  unknown: (amount) => `We asked for a refund of ${amount}, and do not know yet whether it went through.`,
};

const DISPUTES: Readonly<Record<CardRecord["disputes"][number]["status"], (amount: string) => string>> = {
  unread: () => "Your bank has raised a dispute or a question about this charge.",
  inquiry: (amount) => `Your bank has asked us about ${amount} of this charge.`,
  open: (amount) => `A dispute over ${amount} is not decided yet.`,
  won: (amount) => `A dispute over ${amount} ended with no money taken back.`,
  lost: (amount) => `Your bank took back ${amount} in a dispute.`,
};

const PARTS: Readonly<Record<CardPart["purpose"], string>> = {
  price: "First payment",
  deposit: "Deposit",
  balance: "Balance",
  top_up: "Extra for your change",
  collection: "Rest of what was owed",
  replacement: "New payment in place of the first",
};

/** Null if nothing was held or charged. */
function standingOf(
  { held, captured, released, unknownOutcome, ended }: CardRecord | CardPart,
  asked: Money,
): string | null {
  const amount = formatMoney(held.amount > 0 ? held : asked);
  if (unknownOutcome === "authorising") return `we do not know yet whether ${amount} is on hold.`;
  if (unknownOutcome === "capturing")
    return `${amount} was put on hold, and we do not know yet whether it was charged.`;
  if (captured.amount > 0) return `${formatMoney(captured)} charged.`;
  if (unknownOutcome === "releasing")
    return `not charged. We do not know yet whether ${amount} is on hold or released.`;
  if (held.amount > 0) return `${amount} on hold, not charged.${ended ? " The hold has not been released." : ""}`;
  return released.amount > 0 ? `${formatMoney(released)} held and released, never charged.` : null;
}

function paymentOf({ card, price, settlement }: RelatedOrder): string {
  if (card.payments) {
    const each = card.payments.map(
      ({ amount, isCharge }) => `${formatMoney(amount)} ${isCharge ? "charged" : "on hold when last checked"}`,
    );
    return `${each.join(", and ") || "we found no charge"}.`;
  }
  if (settlement === "billed") return "billed to the company you booked with. We charged no card for it.";
  if (settlement === "hotel") return "ordered to be paid at the hotel. We charged no card for it.";
  const parts = card.parts?.map((part): Sentence => {
    const standing = standingOf(part, part.amount);
    return standing !== null && `${PARTS[part.purpose]}: ${standing}`;
  });
  const said = parts ? join(parts) : standingOf(card, price ?? card.held);
  return said || (card.ended && settlement !== "account" ? "not charged, and nothing is on hold." : "not charged.");
}

function balanceOf({ balance, unknownOutcome }: CardRecord): Sentence {
  // The payment in doubt may be this very balance.
  if (!balance || (balance.isDue && unknownOutcome)) return false;
  const amount = formatMoney(balance.amount);
  if (balance.dueAt === null) return `${amount} is still to be paid.`;
  const day = formatDay(new Date(balance.dueAt).toISOString().slice(0, 10));
  return balance.isDue
    ? `A balance of ${amount} was due on ${day} (UTC), and has not been charged.`
    : `A balance of ${amount} is still to come, and is due on ${day} (UTC).`;
}

function sentencesOf(order: RelatedOrder): Sentence[] {
  const { captured, refunds, disputes, owed, kept, unknownOutcome } = order.card;
  const isCancelled = order.state === "cancelled";
  return [
    paymentOf(order),
    order.settlement === "paid_elsewhere" &&
      `${order.card.parts ? "The first payment" : "It"} is recorded as paid another way.`,
    !order.lostRoom && balanceOf(order.card),
    order.state === "supplier_pending" && "The room is on request, and the hotel has not confirmed it.",
    isCancelled && "The booking was cancelled.",
    order.lostRoom && "Our supplier no longer has this booking.",
    order.someRoomsCancelled && "Our supplier shows a part of this booking as cancelled.",
    ...refunds.map(({ amount, standing }) => REFUNDS[standing](formatMoney(amount))),
    ...disputes.map(({ amount, status }) => DISPUTES[status](formatMoney(amount))),
    owed.amount > 0 && `${formatMoney(owed)} is due back to you, and has not been sent.`,
    (isCancelled || order.lostRoom) &&
      kept.amount > 0 &&
      `No refund to your card is on record for ${kept.amount < captured.amount ? "the other " : "the "}${formatMoney(kept)}.`,
    unknownOutcome === "outdated" && "This may have changed since our payment provider last confirmed it.",
  ];
}

function join(sentences: Sentence[]): string {
  return sentences.filter(Boolean).join(" ");
}

function scopeOf({ orders, coverage }: Related): string {
  if (coverage === "erased") return "This order's contact details were erased, so this covers no other order.";
  if (coverage === "no_email") return "We have no email address for this order, so this covers only its order number.";
  if (coverage === "nearest")
    return `This covers ${orders.length} orders under your email address, and there are more.`;
  return "These are our records under your email address.";
}

function closingOf({ orders }: Related): string {
  const any = (part: "held" | "captured" | "released" | "refunded"): boolean =>
    orders.some(({ card }) => card[part].amount > 0);
  return join([
    orders.some(({ card }) => !card.payments && card.captured.amount > 0) &&
      "We hold an amount before we charge it, and some banks show both lines for a while.",
    (any("held") || any("released")) && "A hold is not a charge, and your bank may still show one after its release.",
    any("refunded") && "Your bank decides when a refund shows on your statement.",
    "If your statement shows anything else, please send us its date and amount.",
  ]);
}

/** It names no guest that the agent cannot see, so an agent can send it without revealing one. */
export function replyTo(related: Related): string {
  const lines = related.orders.toReversed().map((order) => {
    const stay = order.stay ? `${order.stay.hotel || "Stay"}, ${formatStay(order.stay)}` : "Order";
    // A guest has never seen a watched order's reference, and a masked number would mean nothing to them.
    const name = order.state === "watched" ? order.number : order.reference;
    return `- ${stay}${name && !name.includes("•") ? ` (${name})` : ""}: ${join(sentencesOf(order))}`;
  });
  return [join([scopeOf(related), WORDINGS[related.verdict].opening]), lines.join("\n"), closingOf(related)].join(
    "\n\n",
  );
}
