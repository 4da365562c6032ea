import { formatCount } from "@/components/ui/format";
import type { ToneName } from "@/components/ui/tone";
import type { ChargeVerdict } from "@/lib/features/support/charges";
import type { Related, RelatedOrder } from "@/lib/features/support/views";

interface Wording {
  tone: ToneName;
  /** For the agent. */
  answer: string;
  reason: string;
  /** For the guest, before the list of their orders. */
  opening: string;
}

const CHOOSE = "If you wanted only one, please tell us which to keep.";
const UNSEEN =
  "Another checkout ran an order here. A charge that is not linked to it, or is newer than the last scan, does not show.";
const NOT_AGAIN = "Please do not order again in the meantime.";

export const WORDINGS: Readonly<Record<ChargeVerdict, Wording>> = {
  charged_twice: {
    tone: "bad",
    answer: "Yes, charged more than once.",
    reason: "The same email, hotel and dates were ordered more than once, and more than one order was charged.",
    opening: `We received several orders for the same stay, and charged more than one of them. ${CHOOSE}`,
  },
  extra_charge: {
    tone: "bad",
    answer: "Yes, charged more than once.",
    reason: "A watched order has more charges than it accounts for.",
    opening: "We found more than one charge for one order.",
  },
  extra_payment: {
    tone: "bad",
    answer: "Yes, charged more than was agreed.",
    reason: "A payment that was given up went through after all, beside another. Check below how much has gone back.",
    opening: "We charged one order more than was agreed.",
  },
  in_parts: {
    tone: "good",
    answer: "No, one order was paid in parts.",
    reason: "A deposit, a balance and the extra for a change are each a charge of their own. None repeats another.",
    opening: "We charged one order in more than one part. None of the charges repeats another.",
  },
  replaced_card: {
    tone: "good",
    answer: "No, charged once. A new payment replaced the first.",
    reason: "The first was not charged. The bank may still show its hold, or a charge that has since come back.",
    opening: "We made one charge, in place of a first payment that did not go through.",
  },
  own_open_hold: {
    tone: "info",
    answer: "No, charged once. Another payment for that order is on hold.",
    reason: "The bank can show that hold beside the charge.",
    opening: "We made one charge, and a further amount for the same order is on hold.",
  },
  own_released_hold: {
    tone: "good",
    answer: "No, charged once. Another hold for that order was released.",
    reason: "The bank may still show that hold.",
    opening: "We made one charge. A further amount for the same order was on hold, and was released.",
  },
  several_seen: {
    tone: "info",
    answer: "More than one charge is on record.",
    reason: `They can be for separate orders, parts of one price, or refunded since. ${UNSEEN}`,
    opening: "We found more than one charge.",
  },
  one_seen: { tone: "info", answer: "One charge is on record.", reason: UNSEEN, opening: "We found one charge." },
  none_seen: { tone: "info", answer: "No charge is on record.", reason: UNSEEN, opening: "We found no charge." },
  paid_twice: {
    tone: "bad",
    answer: "Yes, paid twice.",
    reason: "The card was charged for an order that is also recorded as paid another way.",
    opening: "We charged your card for an order that is also recorded as paid another way.",
  },
  ordered_twice: {
    tone: "caution",
    answer: "Ordered more than once.",
    reason: "The same email, hotel and dates were ordered more than once. Each order could end as a paid room.",
    opening: `We received more than one order for the same stay. ${CHOOSE}`,
  },
  same_reference: {
    tone: "caution",
    answer: "Perhaps.",
    reason: "Another live order has the same client reference. Only the partner can say whether it repeats this one.",
    opening: `We cannot tell yet whether your order was placed twice. ${NOT_AGAIN}`,
  },
  uncertain: {
    tone: "caution",
    answer: "Not known yet.",
    reason: "The payment provider has not confirmed where a payment stands. The amounts below are its last word.",
    opening: `Our payment provider has not confirmed every payment yet. ${NOT_AGAIN}`,
  },
  separate_orders: {
    tone: "info",
    answer: "Charged for more than one order.",
    reason: "None was charged twice, and no two are known to be live bookings of the same stay.",
    opening:
      "We charged more than one order, and none of them twice. If you did not mean to make one, please tell us which.",
  },
  cancelled_order: {
    tone: "info",
    answer: "Charged for more than one order, and not all of them stand.",
    reason: "A cancelled order is not always refunded. Check below how much has gone back.",
    opening: "We charged more than one order, and none of them twice.",
  },
  card_and_account: {
    tone: "info",
    answer: "Charged once here. Another order is on a partner's account.",
    reason: "Only that partner knows what it charged the guest.",
    opening: "We made one charge. Another order is billed to the company you booked with, which may charge you itself.",
  },
  open_hold: {
    tone: "info",
    answer: "No, charged once. Another order still has a hold.",
    reason: "The bank can show that hold beside the charge.",
    opening: "We made one charge, and another order has an amount on hold.",
  },
  released_hold: {
    tone: "good",
    answer: "No, charged once. Another order's hold was released.",
    reason: "The bank may still show that hold.",
    opening: "We made one charge. Another order had an amount on hold, which was released.",
  },
  hold_then_charge: {
    tone: "good",
    answer: "No, charged once.",
    reason: "The amount was held and then captured. Some banks show both lines for a few days.",
    opening: "We made one charge.",
  },
  only_held: {
    tone: "info",
    answer: "No, nothing is charged.",
    reason: "An amount is on hold.",
    opening: "We have made no charge, but an amount is on hold.",
  },
  on_account: {
    tone: "info",
    answer: "No card was charged here.",
    reason: "The price is on a partner's account, and only that partner knows what it charged the guest.",
    opening: "We have made no charge. The company you booked with can tell you what it has charged you.",
  },
  // Only an order that was refused or undone gets this answer.
  not_charged: {
    tone: "info",
    answer: "No, nothing was charged.",
    reason: "The bank may still show a hold that was released.",
    opening: "We have made no charge.",
  },
};

/** What the table's amounts do not show. */
export function troublesOf({ card: { refunds, disputes, owed, unknownOutcome }, lostRoom }: RelatedOrder): string[] {
  const troubles = [
    lostRoom && "No room",
    unknownOutcome && "Payment in doubt",
    refunds.some(({ standing }) => standing !== "succeeded" && standing !== "failed") && "Refund not complete",
    owed.amount > 0 && "Refund owed",
    disputes.some(({ status }) => status !== "won" && status !== "lost") && "Disputed",
    disputes.some(({ status }) => status === "lost") && "Dispute lost",
  ];
  return troubles.flatMap((trouble) => trouble || []);
}

export function replayNote({ orders }: Related): string | null {
  const replays = orders.reduce((sum, order) => sum + order.replays, 0);
  if (replays === 0) return null;
  return `The partner repeated a request ${replays === 1 ? "once" : `${formatCount(replays)} times`}, which charged nothing.`;
}
