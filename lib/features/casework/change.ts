import { z } from "zod";
import type { Providers } from "../../connectors/contract";
import { checkedChanges } from "../../engine/instruction-checks";
import { type Instruction, offerFor, stakeOf } from "../../orders/actions/index";
import { objectionToChange, riseTo } from "../../orders/actions/modify";
import { balanceOf, inPriceCurrency, marginOf, reductionTo, refundable } from "../../orders/balance";
import { liveRoomCount, required, roomCountOf } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import type { Order } from "../../orders/order";
import { modifySchema } from "../../orders/requests";
import { isOverThreshold } from "../../orders/stakes";
import { costLimitAfter } from "../../orders/steps/modify";
import { amountRule, readAmount } from "../../orders/typed-amount";
import { providerLabel, sentence } from "../../orders/wording";
import { id, requiredText } from "../../platform/calls/inputs";
import { RequestError, refuseField } from "../../platform/calls/outcome";
import { loadThresholds } from "../approvals/index";
import { defineAction } from "../feature";
import { requireOrder } from "../orders/index";

/** A change by staff: what can be changed, and what it would come to. */

const { guest, rooms, checkIn, checkOut, dropRoom } = modifySchema.shape;

/** Only what is to change. `price` is the new total in major units, as typed. */
export const changeFields = { guest, rooms, checkIn, checkOut, dropRoom, price: requiredText(30).optional() };

const input = z.object({ orderId: id, ...changeFields });

type Change = Extract<Instruction, { action: "modify" }>;

function priceFrom({ terms }: Order, typed: string): Money {
  const price = readAmount(typed, terms.price.currency);
  if (!price) refuseField("price", amountRule(terms.price.currency));
  if (price.amount === 0) refuseField("price", "must be more than 0");
  return price;
}

export function changeFrom(
  providers: Providers,
  order: Order,
  given: Omit<z.output<typeof input>, "orderId"> & { maxCost?: Money },
): Change {
  const price = given.price === undefined ? undefined : priceFrom(order, given.price);
  if ((given.guest ?? given.rooms ?? given.checkIn ?? given.checkOut ?? given.dropRoom) === undefined)
    throw new RequestError("invalid", "Change a date, a name or the rooms. To give money back alone, use Refund.");
  const changes = checkedChanges({ ...given, price }, order, providers);
  return { action: "modify", changes, price, maxCost: given.maxCost };
}

export interface Changeable {
  /** Why the supplier takes no other dates or names. */
  detailsProblem: string | null;
  /** The rooms that could be given up, by their places among all that were booked. */
  rooms: number[];
}

export function changeableOf({ suppliers }: Providers, order: Order): Changeable {
  const supplier = suppliers.get(order.terms.supplier);
  const { firstName, lastName } = order.terms.guest;
  const mayDrop = (dropRoom: number): boolean =>
    !order.seen.booking?.voucher?.rooms?.[dropRoom]?.cancelled && !supplier?.changeProblem?.({ dropRoom });
  return {
    detailsProblem: supplier?.changeProblem?.({ holder: { firstName, lastName } }) ?? null,
    rooms: liveRoomCount(order) > 1 ? [...Array(roomCountOf(order)).keys()].filter(mayDrop) : [],
  };
}

export interface ChangeQuote {
  /** For the whole booking afterwards. Null where the supplier gives none beforehand. */
  cost: Money | null;
  /** That, or else the order's own limit. The change is sent with it. */
  maxCost: Money;
  charge: Money;
  /** A lower price comes off the balance first, and the rest is refunded. */
  offBalance: Money;
  refund: Money;
  /** If the supplier bills `maxCost`. */
  margin: Money | null;
  needsApproval: boolean;
}

/** An action, though it changes nothing, because a view would have the guests' names in its address. */
export const quoteChange = defineAction({
  permission: "act",
  input,
  async handle({ db, engine }, _staff, form): Promise<ChangeQuote> {
    const order = await requireOrder(db, form.orderId);
    const context = engine.contextOf(order);
    const offer = offerFor("modify", order, context);
    if (!offer.available) throw new RequestError("invalid", offer.why);
    const change = changeFrom(engine.providers, order, form);
    const objection = objectionToChange(order, change);
    if (objection) throw new RequestError("invalid", objection);

    const supplier = providerLabel(order.terms.supplier);
    const answer = await engine.quoteModification(order, change.changes);
    if (answer.outcome !== "succeeded" && !(answer.outcome === "refused" && answer.reason === "no_quote"))
      throw new RequestError("invalid", `${supplier} gave no quote. ${sentence(answer.detail)}`);
    const cost = answer.outcome === "succeeded" ? answer.value.cost : null;
    if (cost && cost.currency !== required(order.agreed.booking, "quote").cost.currency)
      throw new RequestError("invalid", `${supplier} would bill the change in ${cost.currency}, so it cannot be made.`);

    const maxCost = cost ?? costLimitAfter(order, change);
    const charge = Math.max(0, riseTo(order, change.price));
    const less = reductionTo(order, change.price ?? order.terms.price);
    const offBalance = Math.min(less, balanceOf(order));
    const margin = marginOf(order, maxCost);
    const stake = stakeOf({ ...change, maxCost }, order, context);
    return {
      cost,
      maxCost,
      charge: inPriceCurrency(order, charge),
      offBalance: inPriceCurrency(order, offBalance),
      refund: inPriceCurrency(order, Math.min(less - offBalance, refundable(order).amount)),
      margin: margin && { ...margin, amount: margin.amount + charge - less },
      needsApproval: stake !== null && isOverThreshold(stake, await loadThresholds(db)),
    };
  },
});
