import { z } from "zod";
import type { Mask } from "../../access/masking";
import { type Booking, bookingView } from "../../model/booking-view";
import type { Circumstances } from "../../model/change";
import { mayUseNewKey, type Offer, offerFor } from "../../model/offers";
import type { Action, OpenCase, Order } from "../../model/order";
import { may, type Staff } from "../../model/roles";
import type { State } from "../../model/states";
import { verdict } from "../../model/verdict";
import { pathOf } from "../../store/reads/history";
import { loadKey } from "../../store/reads/keys";
import { namesOf } from "../../store/reads/names";
import { type DeskAction, PERMISSIONS } from "./act";
import type { Entry } from "./entry";
import { id } from "./inputs";
import { maskUnlessRevealed, type Privacy, privacyOf, requireOrder } from "./privacy";
import { moneyStanding, roomStanding, type Standing } from "./standing";
import { type Timeline, timelineOf } from "./timeline";

export interface OrderPage {
  booking: Booking;
  version: number;
  verdict: string;
  room: Standing;
  money: Standing;
  dueAt: number | null;
  cases: OpenCase[];
  running: { action: Action; by: string } | null;
  offers: Record<DeskAction, Offer>;
  mayUseNewKey: boolean;
  path: State[];
  timeline: Timeline;
  partner: { id: string; name: string };
  checkoutKey: { id: string; text: string } | null;
  privacy: Privacy;
}

function offersTo(staff: Staff, order: Order, circumstances: Circumstances): OrderPage["offers"] {
  const entries = Object.entries(PERMISSIONS).map(([action, permission]) => [
    action,
    may(staff.role, permission)
      ? offerFor(action as DeskAction, order, circumstances)
      : { available: false, why: `The ${staff.role} role may not do this.` },
  ]);
  return Object.fromEntries(entries);
}

function maskedBooking(order: Order, mask: Mask): Booking {
  const booking = bookingView(order);
  const { guest, rooms, remark, metadata, failure, clientReference } = booking;
  const personal = mask.value({ guest, rooms, remark, metadata, failure, clientReference });
  return { ...booking, ...personal, payment: { ...booking.payment, clientSecret: undefined } };
}

export const order: Entry<{ id: string }, OrderPage> = {
  permission: "read",
  input: z.object({ id }),
  async handle({ db, engine }, staff, input): Promise<OrderPage> {
    const order = await requireOrder(db, input.id);
    const mask = await maskUnlessRevealed(db, staff, order);
    const [timeline, path, key, nameOf] = await Promise.all([
      timelineOf(db, order, mask),
      pathOf(db, order.id),
      loadKey(db, order.keyId),
      namesOf(db, [order.partnerId]),
    ]);
    const circumstances = engine.circumstances(order);
    const { command, cases } = order.progress;
    return {
      booking: maskedBooking(order, mask),
      version: order.version,
      verdict: verdict(order, circumstances),
      room: roomStanding(order, circumstances),
      money: moneyStanding(order),
      dueAt: order.dueAt,
      cases,
      running: command && {
        action: command.action,
        by: command.actor.type === "system" ? "Onceover" : command.actor.name,
      },
      offers: offersTo(staff, order, circumstances),
      mayUseNewKey: mayUseNewKey(order),
      path,
      timeline,
      partner: { id: order.partnerId, name: nameOf(order.partnerId) },
      checkoutKey: key && { id: key.id, text: mask.identifier(key.key) },
      privacy: privacyOf(staff, mask),
    };
  },
};
