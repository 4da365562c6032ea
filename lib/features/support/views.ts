import { z } from "zod";
import { findAlike } from "../../engine/store/order-marks";
import { loadOrders } from "../../engine/store/orders";
import { isDuplicateResolved } from "../../orders/decision/findings";
import { type Likeness, likenessOf } from "../../orders/duplicates";
import { ownOrderIdsIn } from "../../orders/knowledge";
import type { Order } from "../../orders/order";
import { may } from "../../orders/roles";
import { id } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import type { Handler } from "../feature";
import { countRepeats } from "../keys/index";
import { maskFor } from "../masking/index";
import { type OrderSummary, requireOrder, summarise } from "../orders/index";
import { findNeighbours, findOnceHeld, watchedNamedBy } from "../search/index";
import { type CardRecord, cardRecordOf } from "./card-record";
import {
  type Charge,
  type ChargeVerdict,
  hasLostRoom,
  hasLostSomeRooms,
  isBilledToPartner,
  isCharged,
  judgeCharges,
} from "./charges";
import { type DuplicateDecision, duplicateDecision } from "./duplicate-decision";

const MOST_EACH_SIDE = 25;
const MOST_REPEATS_COUNTED = 10_000;

export interface RelatedOrder extends OrderSummary {
  card: CardRecord;
  /** On `account` no card is touched, and once the price is on the partner's account the order is `billed`. */
  settlement: "card" | "paid_elsewhere" | "account" | "billed" | "hotel";
  /** Requests that repeated its checkout, and ran nothing. */
  replays: number;
  probableDuplicate: boolean;
  lostRoom: boolean;
  /** The supplier shows some of its rooms as cancelled, and the rest as booked. */
  someRoomsCancelled: boolean;
}

export interface Related {
  verdict: ChargeVerdict;
  /** Newest first. */
  orders: RelatedOrder[];
  /** Which of the orders with this email these are. An erased order has no email to go by. */
  coverage: "all" | "nearest" | "erased" | "no_email";
  /** For a duplicate: another order that is like this one, and the order that has the case or that a case belongs on. */
  duplicate: {
    by: Likeness;
    twin: Pick<Order, "id" | "reference">;
    orderId: string;
    reference: string;
    raised: boolean;
    /** A person has closed its case, and left both orders standing. */
    resolved: boolean;
  } | null;
  decision: DuplicateDecision | null;
  mayEscalate: boolean;
}

function settlementOf(charge: Charge): RelatedOrder["settlement"] {
  const { terms, agreed } = charge.order;
  if (terms.atHotel) return "hotel";
  if (!terms.card && !charge.order.watch) return isBilledToPartner(charge) ? "billed" : "account";
  return agreed.settledOutside === "paid_elsewhere" ? "paid_elsewhere" : "card";
}

function newestFirst(left: Order, right: Order): number {
  return left.id < right.id ? 1 : -1;
}

function emailOf({ terms }: Order): string {
  return terms.guest.email.normalize().toLowerCase();
}

/** `orders` are newest first. */
function duplicateIn(own: Order, orders: Order[]): Related["duplicate"] {
  const alike = orders.filter((other) => likenessOf(own, other));
  const twin = alike.find(({ id }) => id === own.progress.duplicateOf?.id) ?? alike.at(-1);
  const by = twin && likenessOf(own, twin);
  if (!by) return null;
  const group = orders.filter((one) => one === own || alike.includes(one));
  const raised = [own, ...group].find(({ progress }) =>
    progress.cases.some(({ cause }) => cause === "probable_duplicate"),
  );
  const { id: orderId, reference } = raised ?? group[0] ?? own;
  // Each order but the first has a case of its own.
  const resolved = !raised && group.filter(isDuplicateResolved).length >= group.length - 1;
  return { by, twin: { id: twin.id, reference: twin.reference }, orderId, reference, raised: !!raised, resolved };
}

/** One open hold is one line on a statement. Anything more can be taken for two charges. */
function needsExplaining(all: Charge[]): boolean {
  const holds = all.filter(({ card }) => card.held.amount > 0 || card.unknownOutcome);
  const isMore = (one: Charge): boolean => isCharged(one) || isBilledToPartner(one) || one.card.released.amount > 0;
  return holds.length > 1 || all.some(isMore) || all.some(({ card }) => card.unknownOutcome === "capturing");
}

/** The other side of each sale that reached both checkouts under one number. A watched order need not have the email. */
async function counterpartsOf(db: Database, orders: Order[]): Promise<Order[]> {
  const numbers = orders.flatMap(({ watch, terms }) => (watch ? [] : (terms.clientReference ?? [])));
  const named = orders.flatMap(ownOrderIdsIn);
  const ids = [...named, ...(await watchedNamedBy(db, numbers))].filter((id) => !orders.some((one) => one.id === id));
  return [...(await loadOrders(db, ids)).values()].filter(
    (other) => named.includes(other.id) || orders.some(({ id }) => ownOrderIdsIn(other).includes(id)),
  );
}

/** "Was I charged twice?" It goes from an order's id to the guest's other orders, so no email crosses to the page. */
export const related: Handler<{ id: string }, Related | null> = {
  permission: "read",
  input: z.object({ id }),
  async handle({ db, engine }, staff, input): Promise<Related | null> {
    const order = await requireOrder(db, input.id);
    const [{ earlier, later }, alike] = await Promise.all([
      findNeighbours(db, order.id, MOST_EACH_SIDE + 1),
      findAlike(db.prisma, order.id),
    ]);
    const near = [earlier, later].flatMap((side) => side.slice(0, MOST_EACH_SIDE));
    const isErased = order.progress.erasedAt !== undefined;
    const found = [order, ...(await loadOrders(db, [...near, ...alike])).values()].sort(newestFirst);
    // The index ignores accents, and an order that shares only its client reference can be another guest's.
    const byEmail = found.filter((one) => one === order || (emailOf(order) !== "" && emailOf(one) === emailOf(order)));
    const guests = [...byEmail, ...(await counterpartsOf(db, byEmail))].sort(newestFirst);
    const [decision, held, repeatsOf] = await Promise.all([
      duplicateDecision(db, staff, order, found),
      findOnceHeld(
        db,
        guests.map(({ id }) => id),
      ),
      countRepeats(
        db,
        guests.map(({ keyId }) => keyId),
        MOST_REPEATS_COUNTED,
      ),
    ]);
    const all = guests.map((one) => ({ order: one, card: cardRecordOf(one, held.has(one.id), engine.now()) }));
    const duplicate = duplicateIn(order, found);
    if (!duplicate && !decision && !needsExplaining(all)) return null;
    const orders = all.map((charge) => {
      const { total, refused } = repeatsOf(charge.order.keyId);
      return {
        ...summarise(charge.order, maskFor(staff, charge.order)),
        card: charge.card,
        settlement: settlementOf(charge),
        replays: total - refused,
        probableDuplicate: found.some((other) => likenessOf(charge.order, other)),
        lostRoom: hasLostRoom(charge),
        someRoomsCancelled: hasLostSomeRooms(charge),
      };
    });
    // The other order may be this guest's under another email, or a stranger's.
    const verdict = judgeCharges(all);
    const isUnclear =
      duplicate?.by === "client_reference" &&
      !duplicate.resolved &&
      !["charged_twice", "paid_twice", "extra_payment", "ordered_twice"].includes(verdict);
    const hasMore = earlier.length + later.length > near.length;
    return {
      verdict: isUnclear ? "same_reference" : verdict,
      orders,
      coverage: isErased ? "erased" : !emailOf(order) ? "no_email" : hasMore ? "nearest" : "all",
      duplicate,
      decision,
      mayEscalate: may(staff.role, "check"),
    };
  },
};
