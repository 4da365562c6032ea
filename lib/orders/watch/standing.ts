import { formatMoney, type Money } from "../money";
import { checkOf } from "./faults";
import { isLive, keptOf, returnedOf, totalOf } from "./sums";
import type { Watch, WatchedRecord } from "./watch";

/** Where a watched order's money and rooms stand, by the records that were linked to it. There may be others. */

export interface WatchedPosition {
  /** Each is null while there is nothing, or if the payments are in several currencies. */
  held: Money | null;
  captured: Money | null;
  returned: Money | null;
  charges: number;
  liveBookings: number;
  cancelledBookings: number;
}

export function watchedPosition({ payments, bookings }: Watch): WatchedPosition {
  const captured = payments.filter(({ status }) => status === "captured");
  const live = bookings.filter(isLive).length;
  return {
    held: totalOf(payments.filter(({ status }) => status === "held").map(({ amount }) => amount)),
    captured: totalOf(captured.map(({ amount }) => amount)),
    returned: totalOf(
      captured.map((one) => ({ ...one.amount, amount: returnedOf(one) })).filter(({ amount }) => amount > 0),
    ),
    charges: captured.filter((one) => keptOf(one).amount > 0).length,
    liveBookings: live,
    cancelledBookings: bookings.length - live,
  };
}

function roomText({ liveBookings: live, cancelledBookings }: WatchedPosition): string {
  if (live > 0) return live === 1 ? "one booking" : `${live} bookings`;
  return cancelledBookings > 0 ? "no booking that still stands" : "no booking";
}

function moneyText({ held, captured, returned, charges }: WatchedPosition): string {
  const parts = [
    captured &&
      `${formatMoney(captured)} charged${returned ? `, of which ${formatMoney(returned)} has gone back` : ""}`,
    !captured && charges > 0 && "charges in several currencies",
    held && `${formatMoney(held)} on hold`,
  ];
  return parts.filter(Boolean).join(", and ") || "no charge";
}

function doubtOf(watch: Watch, { charges, held, liveBookings }: WatchedPosition, resolved: string[]): string | null {
  const { shop, payments, bookings } = watch;
  const open = watch.questions?.filter((one) => !resolved.includes(checkOf(one))) ?? [];
  if (open.length > 0) return open.map(({ text, settledBy }) => `${text} ${settledBy}`).join(" ");
  if (watch.hasSuggestion) return "Another record may belong to it.";
  if (watch.waiting) return "It is too early to tell whether more will follow.";
  if ((charges > 0 || held) && bookings.length === 0) return "Whether it has a booking is not known.";
  if (liveBookings > 0 && charges === 0 && !held) return "Whether it has been paid is not known.";
  const isUnseen = shop?.status === "paid" && !payments.some(({ status }) => status === "captured") && !held;
  if (isUnseen) return "The shop says that it is paid, and nothing that was read bears that out.";
  return payments.length + bookings.length === 0 ? "There is nothing to check the order against." : null;
}

/** For an order with no fault. It says what was seen, and does not call it right. */
export function watchedStanding(watch: Watch, resolved: string[]): string {
  const position = watchedPosition(watch);
  const seen = `The records that were read show ${roomText(position)} and ${moneyText(position)}.`;
  return `${seen} ${doubtOf(watch, position, resolved) ?? "No fault was found."}`;
}

/** Without what our own checkout made, which a sum over orders counts on its own order. */
export function foreignPart(watch: Watch): Watch {
  const isForeign = ({ ownOrderId }: WatchedRecord): boolean => !ownOrderId;
  return { ...watch, payments: watch.payments.filter(isForeign), bookings: watch.bookings.filter(isForeign) };
}
