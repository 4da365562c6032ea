import { z } from "zod";
import { id } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import { DAY_MS, dateOf } from "../../sandbox/catalogue";
import type { Disturbance } from "../../sandbox/commands";
import type { SandboxControl } from "../../sandbox/control";
import type { BookingRecord, Books, PaymentRecord } from "../../sandbox/records";
import { faceTheBank } from "../../sandbox/samples/guest-at-bank";
import { STAND_INS } from "../../sandbox/stand-ins";
import { isInquiry, isOpen, refundableOf, refundedOf } from "../../sandbox/sums";
import type { Context } from "../context";
import { defineAction } from "../feature";

/** What happens at the sandbox's providers without Onceover asking, and how their news of it travels. */

export interface Choice {
  id: string;
  label: string;
  description: string;
}

export function controlOf({ sandbox }: Context): SandboxControl {
  if (!sandbox) throw new RequestError("not_found", "This installation is not a sandbox.");
  return sandbox;
}

interface Happening<Row> extends Choice {
  fits(row: Row): boolean;
  run(control: SandboxControl, row: Row, context: Context): Promise<unknown>;
}

function hasOpenDispute({ disputes }: PaymentRecord): boolean {
  return disputes.some(isOpen);
}

function mayBeDisputed(payment: PaymentRecord): boolean {
  return refundableOf(payment) > 0 && !hasOpenDispute(payment);
}

export const TO_A_PAYMENT: Happening<Books["payments"][number]>[] = [
  {
    id: "authenticate",
    label: "Pass 3-D Secure",
    description: "The guest approves the payment, and the checkout goes on.",
    fits: ({ status }) => status === "requires_action",
    run: (control, payment, context) => faceTheBank(context, control, payment, true),
  },
  {
    id: "fail_authentication",
    label: "Fail 3-D Secure",
    description: "The bank turns the guest away, and nothing is booked.",
    fits: ({ status }) => status === "requires_action",
    run: (control, payment, context) => faceTheBank(context, control, payment, false),
  },
  {
    id: "expire",
    label: "Let the hold lapse",
    description: "The bank gives the money back before it is captured.",
    fits: ({ status }) => status === "requires_capture",
    run: (control, { id }) => control.expireHold(id),
  },
  {
    id: "fail_capture",
    label: "Fail the capture",
    description: "The card scheme rejects it after all, so the room is unpaid.",
    fits: ({ status, provider }) => status === "succeeded" && Boolean(STAND_INS[provider].capturesCanFail),
    run: (control, { id }) => control.failCapture(id),
  },
  {
    id: "refund",
    label: "Refund by hand",
    description: "A colleague refunds all that is left, in the provider's own dashboard.",
    fits: (payment) => refundableOf(payment) > 0,
    run: (control, { id }) => control.refundInDashboard(id),
  },
  {
    id: "fail_refund",
    label: "Fail the refund",
    description: "The bank sends the latest refund back, so the guest is owed it again.",
    fits: (payment) => refundedOf(payment) > 0,
    run: (control, { id }) => control.failRefund(id),
  },
  {
    id: "dispute",
    label: "Dispute",
    description: "The guest tells their bank that they never paid this.",
    fits: mayBeDisputed,
    run: (control, { id }) => control.dispute(id),
  },
  {
    id: "dispute_part",
    label: "Dispute half",
    description: "The guest asks their bank for half of the charge back.",
    fits: mayBeDisputed,
    run: (control, { id, captured }) => control.dispute(id, Math.ceil(captured / 2)),
  },
  {
    id: "inquire",
    label: "Open an inquiry",
    description: "The bank asks about the charge, and takes no money yet.",
    fits: mayBeDisputed,
    run: (control, { id }) => control.dispute(id, undefined, { inquiry: true }),
  },
  {
    id: "escalate",
    label: "Escalate the inquiry",
    description: "It becomes a chargeback, which blocks refunds.",
    fits: ({ disputes }) => disputes.filter(isOpen).slice(-1).some(isInquiry),
    run: (control, { id }) => control.updateDispute(id, "escalated"),
  },
  {
    id: "win",
    label: "Win the dispute",
    description: "The money stays with us, and can be refunded again.",
    fits: hasOpenDispute,
    run: (control, { id }) => control.closeDispute(id, "won"),
  },
  {
    id: "lose",
    label: "Lose the dispute",
    description: "The guest gets the disputed amount back from their bank.",
    fits: hasOpenDispute,
    run: (control, { id }) => control.closeDispute(id, "lost"),
  },
  {
    id: "replay",
    label: "Send events again",
    description: "Those sent since the sandbox started, in a random order. Nothing should change.",
    fits: () => true,
    run: (control, { reference }) => control.replayEvents(reference),
  },
];

function isLive({ status }: BookingRecord): boolean {
  return status !== "cancelled";
}

function weekAfter(date: string): string {
  return dateOf(Date.parse(date) + 7 * DAY_MS);
}

export const TO_A_BOOKING: Happening<BookingRecord>[] = [
  {
    id: "confirm",
    label: "Hotel confirms",
    description: "It says yes to a booking that is on request.",
    fits: ({ status }) => status === "pending",
    run: (control, { id }) => control.alterBooking(id, { status: "confirmed" }),
  },
  {
    id: "turn_down",
    label: "Hotel turns it down",
    description: "It has no room after all, and nothing is billed.",
    fits: ({ status }) => status === "pending",
    run: (control, { id }) => control.cancelByHotel(id),
  },
  {
    id: "cancel",
    label: "Hotel cancels",
    description: "The guest has no room, and nothing is billed.",
    fits: ({ status }) => status === "confirmed",
    run: (control, { id }) => control.cancelByHotel(id),
  },
  {
    id: "cancel_room",
    label: "Cancel one room",
    description: "The other rooms stand.",
    fits: (booking) => isLive(booking) && booking.rooms.length - (booking.cancelledRooms ?? 0) > 1,
    run: (control, { id }) => control.alterBooking(id, { cancelRoom: true }),
  },
  {
    id: "move",
    label: "Move the stay",
    description: "Check-in and check-out are a week later.",
    fits: isLive,
    run: (control, { id, checkIn, checkOut }) =>
      control.alterBooking(id, { checkIn: weekAfter(checkIn), checkOut: weekAfter(checkOut) }),
  },
  {
    id: "raise_cost",
    label: "Raise the cost",
    description: "The same stay is billed at a fifth more.",
    fits: isLive,
    run: (control, { id, cost }) => control.alterCost(id, Math.round(cost.amount * 1.2)),
  },
  {
    id: "unconfirm",
    label: "Fall back to pending",
    description: "The hotel no longer confirms the booking.",
    fits: ({ status }) => status === "confirmed",
    run: (control, { id }) => control.alterBooking(id, { status: "pending" }),
  },
  {
    id: "reinstate",
    label: "Confirm again",
    description: "The booking and all of its rooms stand again.",
    fits: ({ status, cancelledRooms }) => status === "cancelled" || Boolean(cancelledRooms),
    run: (control, { id }) => control.alterBooking(id, { status: "confirmed" }),
  },
];

export function happeningsFor<Row>(happenings: Happening<Row>[], row: Row): Choice[] {
  return happenings.filter(({ fits }) => fits(row)).map(({ id, label, description }) => ({ id, label, description }));
}

const happenInput = z.object({ reference: id, rowId: id, happening: id });

export const happenAtProvider = defineAction({
  permission: "act",
  input: happenInput,
  async handle(context, _staff, input): Promise<null> {
    const control = controlOf(context);
    function start<Row extends { id: string }>(happenings: Happening<Row>[], rows: Row[]): Promise<unknown> | null {
      const row = rows.find(({ id }) => id === input.rowId);
      const happening = happenings.find(({ id }) => id === input.happening);
      return row && happening?.fits(row) ? happening.run(control, row, context) : null;
    }
    const { payments, bookings } = await control.books(input.reference);
    const started = start(TO_A_PAYMENT, payments) ?? start(TO_A_BOOKING, bookings);
    if (!started) throw new RequestError("invalid", "That can no longer happen.");
    await started;
    return null;
  },
});

const LATE_MS = 10_000;

const DISTURBANCES = [
  { id: "lateMs", label: "Late", description: "Each is sent ten seconds after it happens." },
  { id: "twice", label: "Twice", description: "Each arrives with a duplicate." },
  { id: "reversed", label: "Out of order", description: "The newest arrives first." },
  { id: "held", label: "Held back", description: "None arrives until you switch this off." },
] as const satisfies (Choice & { id: keyof Disturbance })[];

export async function readDisturbances(control: SandboxControl): Promise<(Choice & { on: boolean })[]> {
  const disturbance = await control.disturbEvents();
  return DISTURBANCES.map((choice) => ({ ...choice, on: Boolean(disturbance[choice.id]) }));
}

/** The page has its choices as data, so it sends any of them as plain text. */
export function idOf<Id extends string>(choices: readonly { id: Id }[]): z.ZodPipe<z.ZodString, z.ZodType<Id, string>> {
  return z.string().pipe(z.enum(choices.map(({ id }) => id)));
}

const disturbInput = z.object({ id: idOf(DISTURBANCES), on: z.boolean() });

export const disturbEvents = defineAction({
  permission: "act",
  input: disturbInput,
  async handle(context, _staff, { id, on }): Promise<null> {
    await controlOf(context).disturbEvents(id === "lateMs" ? { lateMs: on ? LATE_MS : 0 } : { [id]: on });
    return null;
  },
});
