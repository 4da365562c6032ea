import { z } from "zod";
import { inPriceCurrency } from "../balance";
import type { Modification } from "../calls";
import type { DecisionContext } from "../change";
import type { Draft } from "../decision/draft";
import { bookingDifferences, isLeftUnpaid } from "../differences";
import { withVariants } from "../guests";
import { liveRoomCount } from "../knowledge";
import { excessOver, formatMoney, isWithin, type Money } from "../money";
import type { CommandResult, Order } from "../order";
import { largestAtRisk } from "../stakes";
import { beginAmendment } from "../steps/amendment";
import { costLimitAfter } from "../steps/modify";
import { providerLabel } from "../wording";
import { failedPaymentText, startPayment, unlessPaying } from "./collect";
import {
  type ActionDefinition,
  type CommandOf,
  type Offer,
  off,
  on,
  refused,
  rejectUnlessOffered,
  storedCardSchema,
  storedMoneySchema,
  unlessConfirmed,
} from "./definition";
import { failedRefundOf, failedRefundText, refundStake } from "./refund";

const text = z.string();
const name = z.object({ firstName: text, lastName: text });
const changes = z.object({
  holder: name.optional(),
  guests: z.array(z.array(name.extend({ age: z.number().optional() }))).optional(),
  remark: text.optional(),
  checkIn: text.optional(),
  checkOut: text.optional(),
  dropRoom: z.int().optional(),
} satisfies Record<keyof Modification, z.ZodType>);

const schema = z.object({
  action: z.literal("modify"),
  changes,
  /** The new total. */
  price: storedMoneySchema.optional(),
  maxCost: storedMoneySchema.optional(),
  /** For the difference. By default, the card that the order has. */
  card: storedCardSchema.optional(),
  /** The partner has the permission to give back more than a shorter stay accounts for. */
  mayRefund: z.boolean().optional(),
});
type Schema = typeof schema;

/** Staff and partners both send it. `steps/modify.ts` makes the calls and settles the money. */
export const modifyAction: ActionDefinition<Schema> = {
  schema,
  offer,
  stake,
  approvalText,
  facts: ({ price }) => (price ? { ...price } : null),
  perform,
  failure(order, { operation }): string | null {
    const refund = failedRefundOf(order, operation);
    const failure = refund ? `The ${failedRefundText(refund)}` : failedPaymentText(order, operation);
    return failure && `The booking was changed. ${failure}`;
  },
  stopsForNews: true,
};

/** At the hotel, the difference is not ours to charge or refund. */
export function riseTo({ terms }: Order, price: Money | undefined): number {
  return price && !terms.atHotel ? price.amount - terms.price.amount : 0;
}

/** What the guest would get back, or what the supplier could bill beyond the order's own limit. */
function stake({ price, maxCost }: z.output<Schema>, order: Order): Money | null {
  const limit = costLimitAfter(order, { price });
  const stakes = [
    riseTo(order, price) < 0 && refundStake(order, inPriceCurrency(order, -riseTo(order, price))),
    maxCost && !isWithin(maxCost, limit) && excessOver(maxCost, limit),
  ];
  return largestAtRisk(stakes.flatMap((atRisk) => (atRisk ? { atRisk } : [])));
}

function approvalText({ changes, price, maxCost }: z.output<Schema>, { terms }: Order): string {
  const { checkIn, checkOut, holder, guests, dropRoom } = changes;
  const named = ({ firstName, lastName }: z.output<typeof name>): string => `${firstName} ${lastName}`;
  const parts = [
    checkIn && `check-in on ${checkIn}`,
    checkOut && `check-out on ${checkOut}`,
    holder && `lead guest ${named(holder)}`,
    guests && `guests ${guests.flat().map(named).join(", ")}`,
    dropRoom !== undefined && `without room ${dropRoom + 1}`,
  ].filter(Boolean);
  return [
    `change the booking${parts.length > 0 ? ` (${parts.join("; ")})` : ""}`,
    maxCost && ` at a cost of up to ${formatMoney(maxCost)}`,
    price && `, and its price from ${formatMoney(terms.price)} to ${formatMoney(price)}`,
  ].join("");
}

function offer(order: Order, { supplier }: DecisionContext): Offer {
  if (!supplier.canModify) return off(`${providerLabel(supplier.name)} takes no changes from Onceover.`);
  const differs = bookingDifferences(order).length > 0;
  const booked = differs
    ? off("The supplier's record differs from the booking, and staff must settle that first.")
    : null;
  const effect = "Changes the booking at the supplier. With a new price, the difference is charged or refunded.";
  return unlessConfirmed(order) ?? booked ?? on("Change the booking", effect);
}

export function objectionToChange(order: Order, { changes: { dropRoom }, price }: z.output<Schema>): string | null {
  if (dropRoom !== undefined && liveRoomCount(order) < 2) return "The booking has one room left, so cancel it instead.";
  if (dropRoom !== undefined && order.seen.booking?.voucher?.rooms?.[dropRoom]?.cancelled)
    return "That room is already cancelled.";
  if (riseTo(order, price) === 0) return null;
  if (order.agreed.settledOutside || order.agreed.balancePaidElsewhere || isLeftUnpaid(order))
    return "The price cannot change, because it was not all paid through Onceover.";
  const paying = unlessPaying(order);
  return paying && !paying.available ? paying.why : null;
}

function perform(draft: Draft, command: CommandOf<Schema>): CommandResult | null {
  const { order } = draft;
  const objection = objectionToChange(order, command);
  const rise = riseTo(order, command.price);
  const rejection =
    rejectUnlessOffered(draft, offer) ??
    (objection ? refused(objection) : null) ??
    (rise > 0 ? startPayment(draft, command, { purpose: "top_up", amount: inPriceCurrency(order, rise) }) : null);
  if (rejection) return rejection;
  order.terms = withVariants(order.terms, command.changes);
  beginAmendment(draft, command);
  return null;
}
