import { agreedToKeep, inPriceCurrency, kept } from "../balance";
import type { Modification, RequestOf, RoomGuest, SupplierBooking } from "../calls";
import { agreeToPrice } from "../decision/agreed";
import { type Draft, type Move, ruleOut } from "../decision/draft";
import { recheck, requote } from "../decision/look-ups";
import { particularsOf, recordChanges } from "../decision/particulars";
import { changesIn } from "../differences";
import { accessTo, holderOf, isBookingGone, isCaptured, liveRoomCount, lookUpCovers, required } from "../knowledge";
import { isWithin, type Money } from "../money";
import type { AgreedBooking, Amendment, Order, Task } from "../order";
import { holdPayment } from "../payments/further";
import { furtherPayments } from "../payments/payments";
import { searchText } from "../search-text";
import { costObjection } from "../stakes";
import { withoutPenalties } from "../voucher";
import { endAmendment, failAmendment, verifyAttested } from "./amendment";
import type { Readiness, StepDefinition } from "./index";
import { requestRefund } from "./refund";

type Change = Extract<Amendment, { action: "modify" }>;

/** A dropped room shows as the number that are left. */
type Details = Omit<Modification, "dropRoom"> & { liveRooms?: number };

function names(people: (Pick<RoomGuest, "firstName" | "lastName"> | undefined)[] | undefined): string | undefined {
  return people?.map((one) => searchText(`${one?.firstName} ${one?.lastName}`)).join();
}

function detailsOf({ holder, guests, remark, checkIn, checkOut, liveRooms }: Details): (string | undefined)[] {
  const ages = guests?.flat().map((guest) => (guest.age !== undefined && guest.age < 18 ? guest.age : ""));
  const party = guests && `${guests.map(names).join(";")} ${ages}`;
  return [holder && names([holder]), party, remark && searchText(remark), checkIn, checkOut, liveRooms?.toString()];
}

function detailsIn(booking: SupplierBooking): Details {
  return { ...booking, ...booking.stay, liveRooms: booking.rooms?.live };
}

function askedFor(order: Order): Details {
  const { dropRoom, ...changes } = modificationOf(order).changes;
  return dropRoom === undefined ? changes : { ...changes, liveRooms: liveRoomCount(order) - 1 };
}

function shownBy(booking: SupplierBooking): (string | undefined)[] {
  return detailsOf(detailsIn(booking));
}

/** Whether the booking shows `wanted` in every detail that `changes` touches. */
function shows(booking: SupplierBooking, wanted: Details, changes: Details): boolean {
  const [shown, expected] = [shownBy(booking), detailsOf(wanted)];
  return detailsOf(changes).every((touched, index) => touched === undefined || shown[index] === expected[index]);
}

/** Suppliers respell names and remarks, so those count as made unless they are as they were. Dates must be exact. */
function contradictsChange(booking: SupplierBooking, before: SupplierBooking, changes: Details): boolean {
  const { checkIn, checkOut, ...words } = changes;
  const { stay } = booking;
  if (stay && ((checkIn ?? stay.checkIn) !== stay.checkIn || (checkOut ?? stay.checkOut) !== stay.checkOut))
    return true;
  const [shown, was] = [shownBy(booking), shownBy(before)];
  return detailsOf(words).some(
    (wanted, index) =>
      wanted !== undefined && shown[index] !== undefined && shown[index] !== wanted && shown[index] === was[index],
  );
}

function modificationOf({ progress }: Order): Change {
  return required(progress.amendment?.action === "modify" ? progress.amendment : null, "modification");
}

/** The limit follows the price. It rises by as much, and falls only so far that the sale is no worse than it was allowed to be. */
export function costLimitAfter({ terms }: Order, { price, maxCost }: Pick<Change, "price" | "maxCost">): Money {
  const { costLimit: limit } = terms;
  if (maxCost || !price || limit.currency !== price.currency) return maxCost ?? limit;
  const moved = limit.amount + price.amount - terms.price.amount;
  return { ...limit, amount: Math.max(moved, Math.min(limit.amount, price.amount)) };
}

/** A dearer change is made only once the difference is held. Null from then on. */
export function holdTopUp(draft: Draft, { price }: Change): Move | null {
  const { order } = draft;
  if (!price || price.amount <= order.terms.price.amount || order.terms.atHotel) return null;
  const topUp = required(furtherPayments(order).at(-1), "top-up");
  if (!topUp.ending) return isCaptured(topUp) ? null : holdPayment(draft, topUp);
  failAmendment(draft, topUp.ending);
  return "again";
}

/** Where the supplier gives no terms for the new dates, the old ones stand. They move with check-in only to be earlier. */
function keptDeadline({ freeCancellationUntil: until, stay }: AgreedBooking, checkIn?: string): number | undefined {
  const earlierByMs = checkIn && stay ? Math.max(0, Date.parse(stay.checkIn) - Date.parse(checkIn)) : 0;
  return until === null ? undefined : until - earlierByMs;
}

/** Agrees to what was asked for, and to no other change that came with it. `vouched`: only a person says it was made. */
export function completeModification(draft: Draft, task: Task, vouched = false): true {
  const { order, agreed, seen } = draft;
  const modification = modificationOf(order);
  const { holder, guests, remark = order.terms.remark, checkIn, checkOut, liveRooms } = askedFor(order);
  const before = particularsOf(order);
  const costLimit = costLimitAfter(order, modification);
  const was = required(agreed.booking, "quote");
  const booking = required(seen.booking, "booking");
  const rooms = order.terms.rooms.map((room, index) => ({ ...room, guests: guests?.[index] ?? room.guests }));
  // A person's limit is the quote that they saw. It must not bind the partner's later changes.
  const followed = costLimitAfter(order, { price: modification.price });
  const lasting = modification.actor.type === "staff" && isWithin(costLimit, followed) ? followed : costLimit;
  order.terms = { ...order.terms, guest: { ...order.terms.guest, ...holder }, rooms, remark, costLimit: lasting };

  const stay = was.stay && {
    ...was.stay,
    checkIn: checkIn ?? was.stay.checkIn,
    checkOut: checkOut ?? was.stay.checkOut,
  };
  const isAllowed = !vouched && isWithin(booking.cost, costLimit);
  const cost = isAllowed ? booking.cost : (task.quoted ?? was.cost);
  const confirmed = { ...was.confirmed };
  if (holder) confirmed.holder = vouched ? undefined : holderOf(booking);
  // The deadline was quoted for the old dates.
  const isMoved = (checkIn ?? checkOut) !== undefined;
  const given = vouched ? undefined : booking.freeCancellationUntil;
  if (isMoved) confirmed.freeCancellationUntil = given ?? keptDeadline(was, checkIn);
  const freeCancellationUntil = isMoved ? (confirmed.freeCancellationUntil ?? null) : was.freeCancellationUntil;
  if (liveRooms !== undefined) confirmed.rooms = liveRooms;
  const dropped = liveRooms === undefined ? null : { cancelledRooms: (was.cancelledRooms ?? 0) + 1 };
  agreed.booking = { ...was, ...dropped, cost, stay, freeCancellationUntil, confirmed };
  if (vouched) {
    const voucher = isMoved ? withoutPenalties(booking.voucher) : booking.voucher;
    const rooms = booking.rooms && { ...booking.rooms, live: liveRooms ?? booking.rooms.live };
    seen.booking = { ...booking, cost, stay, rooms, freeCancellationUntil: undefined, voucher, vouched };
  }
  recordChanges(draft, before, modification.actor);
  endAmendment(draft, "confirmed", null);
  if (modification.price) settlePrice(draft, modification, modification.price);
  return true;
}

/** The plan captures a top-up. */
function settlePrice(draft: Draft, { actor, keyId, operation }: Change, price: Money): void {
  const { order } = draft;
  const was = order.terms.price.amount;
  if (price.amount === was) return;
  // A refund made elsewhere counts towards it. Sending more would agree to that refund, with no loss recorded.
  const overpaid = Math.min(agreeToPrice(draft, price), kept(order) - Math.max(0, agreedToKeep(order)));
  draft.record({ kind: "price", actor, keyId, facts: { was, ...price } });
  if (overpaid > 0) requestRefund(draft, inPriceCurrency(order, overpaid), operation);
}

export const modifyStep: StepDefinition<"modify"> = {
  changes: true,
  topic: "booking",
  request(order, { quoted }): RequestOf<"modify"> {
    const modification = modificationOf(order);
    const { before, changes } = modification;
    const access = accessTo(order, before.supplierReference);
    return { ...access, changes, cost: before.cost, maxCost: costLimitAfter(order, modification), quoted };
  },
  settle(draft, task): boolean {
    const [{ before }, changes] = [modificationOf(draft.order), askedFor(draft.order)];
    const booking = required(draft.seen.booking, "booking");
    // Suppliers fold case and accents, so a look-up cannot prove a change that is only in those.
    const isShown = shows(booking, changes, changes) && !shows(before, changes, changes);
    if (task.succeeded && contradictsChange(booking, before, changes)) task.succeeded = undefined;
    if (task.succeeded || (task.unknownOutcome && isShown)) return completeModification(draft, task);
    if (task.unknownOutcome && modifyStep.isDisproved?.(draft, task.unknownOutcome)) {
      task.refusal ??= { code: "supplier_refused", detail: "The supplier did not make the change." };
    }
    return false;
  },
  refuse: failAmendment,
  prepare(draft, task): Readiness {
    const { order, agreed, seen } = draft;
    const checking = verifyAttested(draft, task) ?? (task.unknownOutcome ? null : recheck(draft, task, "booking"));
    if (checking) return checking;
    // The answer to a change is taken as agreed, so nothing that the supplier altered by itself may ride on it.
    const altered =
      isBookingGone(order) ||
      changesIn(order, required(agreed.booking, "quote"), required(seen.booking, "booking")).length > 0;
    if (altered && !task.unknownOutcome) {
      const detail =
        "Nothing was changed: the supplier's record differs from the booking, and staff must settle that first.";
      return ruleOut(draft, { code: "not_possible", detail });
    }
    const asking = requote(draft, task, "quote_modification", modifyStep.request(order, task));
    if (asking) return asking;
    const cost = task.quoted;
    const limit = costLimitAfter(order, modificationOf(order));
    // A supplier that quotes nothing is sent the limit with the change.
    if (!cost || isWithin(cost, limit)) return "ready";
    return ruleOut(draft, costObjection("The changed booking costs", cost, limit));
  },
  // Only a replay: a change that ran twice could undo one made in between, or add a room.
  mayResend: (_draft, _task, replays) => replays,
  isDisproved({ order, seen, progress, context }, unknownOutcome): boolean {
    const [{ before }, changes] = [modificationOf(order), askedFor(order)];
    const booking = seen.lookUpResult?.bookings?.find((one) => one.supplierReference === before.supplierReference);
    if (!booking || progress.fresh.booking !== "known" || !lookUpCovers(order, unknownOutcome.deadline, context))
      return false;
    // A detail that the supplier does not report proves nothing either way.
    const shown = shownBy(booking);
    const reported = detailsOf(changes).every((touched, index) => touched === undefined || shown[index] !== undefined);
    return reported && !shows(before, changes, changes) && shows(booking, detailsIn(before), changes);
  },
};
