import type { Modification, RequestOf, RoomGuest, SupplierBooking } from "../calls";
import { type Draft, ruleOut } from "../decision/draft";
import { recheck, requote } from "../decision/look-ups";
import { changesIn } from "../differences";
import { accessTo, holderOf, isBookingGone, lookUpCovers, required } from "../knowledge";
import { formatMoney, isWithin } from "../money";
import type { Amendment, Order, Task } from "../order";
import { searchText } from "../search-text";
import { withoutPenalties } from "../voucher";
import { endAmendment, failAmendment, verifyAttested } from "./amendment";
import type { Readiness, StepDefinition } from "./index";

function names(people: (Pick<RoomGuest, "firstName" | "lastName"> | undefined)[] | undefined): string | undefined {
  return people?.map((one) => searchText(`${one?.firstName} ${one?.lastName}`)).join();
}

function detailsOf({ holder, guests, remark, checkIn, checkOut }: Modification): (string | undefined)[] {
  const ages = guests?.flat().map((guest) => (guest.age !== undefined && guest.age < 18 ? guest.age : ""));
  const party = guests && `${guests.map(names).join(";")} ${ages}`;
  return [holder && names([holder]), party, remark && searchText(remark), checkIn, checkOut];
}

function shownBy(booking: SupplierBooking): (string | undefined)[] {
  return detailsOf({ ...booking, ...booking.stay });
}

/** Whether the booking shows `wanted` in every detail that `changes` touches. */
function shows(booking: SupplierBooking, wanted: Modification, changes: Modification): boolean {
  const [shown, expected] = [shownBy(booking), detailsOf(wanted)];
  return detailsOf(changes).every((touched, index) => touched === undefined || shown[index] === expected[index]);
}

/** Suppliers respell names and remarks, so those count as made unless they are as they were. Dates must be exact. */
function contradictsChange(
  booking: SupplierBooking,
  { before, changes }: Extract<Amendment, { action: "modify" }>,
): boolean {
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

function modificationOf({ progress }: Order): Extract<Amendment, { action: "modify" }> {
  return required(progress.amendment?.action === "modify" ? progress.amendment : null, "modification");
}

/** Agrees to what was asked for, and to no other change that came with it. `vouched`: only a person says it was made. */
export function completeModification(draft: Draft, task: Task, vouched = false): true {
  const { order, agreed, seen } = draft;
  const { holder, guests, remark = order.terms.remark, checkIn, checkOut } = modificationOf(order).changes;
  const was = required(agreed.booking, "quote");
  const booking = required(seen.booking, "booking");
  const rooms = order.terms.rooms.map((room, index) => ({ ...room, guests: guests?.[index] ?? room.guests }));
  order.terms = { ...order.terms, guest: { ...order.terms.guest, ...holder }, rooms, remark };

  const stay = was.stay && {
    ...was.stay,
    checkIn: checkIn ?? was.stay.checkIn,
    checkOut: checkOut ?? was.stay.checkOut,
  };
  const isAllowed = !vouched && isWithin(booking.cost, order.terms.costLimit);
  const cost = isAllowed ? booking.cost : (task.quoted ?? was.cost);
  const confirmed = { ...was.confirmed };
  if (holder) confirmed.holder = vouched ? undefined : holderOf(booking);
  // The deadline was quoted for the old dates.
  const isMoved = (checkIn ?? checkOut) !== undefined;
  if (isMoved) confirmed.freeCancellationUntil = vouched ? undefined : booking.freeCancellationUntil;
  const freeCancellationUntil = isMoved ? (confirmed.freeCancellationUntil ?? null) : was.freeCancellationUntil;
  agreed.booking = { ...was, cost, stay, freeCancellationUntil, confirmed };
  if (vouched) {
    const voucher = isMoved ? withoutPenalties(booking.voucher) : booking.voucher;
    seen.booking = { ...booking, cost, stay, freeCancellationUntil: undefined, voucher, vouched };
  }
  return endAmendment(draft, "confirmed", null);
}

export const modifyStep: StepDefinition<"modify"> = {
  changes: true,
  topic: "booking",
  request(order, { quoted }): RequestOf<"modify"> {
    const { before, changes } = modificationOf(order);
    const access = accessTo(order, before.supplierReference);
    return { ...access, changes, cost: before.cost, maxCost: order.terms.costLimit, quoted };
  },
  settle(draft, task): boolean {
    const modification = modificationOf(draft.order);
    const { before, changes } = modification;
    const booking = required(draft.seen.booking, "booking");
    // Suppliers fold case and accents, so a look-up cannot prove a change that is only in those.
    const isShown = shows(booking, changes, changes) && !shows(before, changes, changes);
    if (task.succeeded && contradictsChange(booking, modification)) task.succeeded = undefined;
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
    const limit = order.terms.costLimit;
    // A supplier that quotes nothing is sent the limit with the change.
    if (!cost || isWithin(cost, limit)) return "ready";
    const detail = `The changed booking costs ${formatMoney(cost)}, and the order allows ${formatMoney(limit)}.`;
    return ruleOut(draft, { code: "price_changed", detail });
  },
  // Only a replay: a change that ran twice could undo one made in between, or add a room.
  mayResend: (_draft, _task, replays) => replays,
  isDisproved({ order, seen, progress, context }, unknownOutcome): boolean {
    const { before, changes } = modificationOf(order);
    const booking = seen.lookUpResult?.bookings?.find((one) => one.supplierReference === before.supplierReference);
    if (!booking || progress.fresh.booking !== "known" || !lookUpCovers(order, unknownOutcome.deadline, context))
      return false;
    // A detail that the supplier does not report proves nothing either way.
    const shown = shownBy(booking);
    const reported = detailsOf(changes).every((touched, index) => touched === undefined || shown[index] !== undefined);
    return reported && !shows(before, changes, changes) && shows(booking, { ...before, ...before.stay }, changes);
  },
};
