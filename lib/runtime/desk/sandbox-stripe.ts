import { z } from "zod";
import type { Disturbance } from "../../sandbox/commands";
import type { SandboxControl } from "../../sandbox/control";
import type { PaymentRecord } from "../../sandbox/records";
import { refundedOf } from "../../sandbox/stripe/wire";
import type { Runtime } from "../runtime";
import { type Entry, Refusal } from "./entry";
import { id } from "./inputs";

/** What happens at the sandbox's Stripe without Onceover asking, and how the news of it travels. */

export interface Choice {
  id: string;
  label: string;
  description: string;
}

export function controlOf({ sandbox }: Runtime): SandboxControl {
  if (!sandbox) throw new Refusal("not_found", "This installation is not a sandbox.");
  return sandbox;
}

interface Happening extends Choice {
  fits(payment: PaymentRecord): boolean;
  run(control: SandboxControl, payment: PaymentRecord): Promise<unknown>;
}

const HAPPENINGS: Happening[] = [
  {
    id: "authenticate",
    label: "Pass 3-D Secure",
    description: "The guest approves the payment, and the checkout goes on.",
    fits: ({ status }) => status === "requires_action",
    run: (control, { id }) => control.authenticate(id, true),
  },
  {
    id: "fail_authentication",
    label: "Fail 3-D Secure",
    description: "The bank turns the guest away, and nothing is booked.",
    fits: ({ status }) => status === "requires_action",
    run: (control, { id }) => control.authenticate(id, false),
  },
  {
    id: "expire",
    label: "Let the hold lapse",
    description: "The bank gives the money back before it is captured.",
    fits: ({ status }) => status === "requires_capture",
    run: (control, { id }) => control.expireHold(id),
  },
  {
    id: "refund",
    label: "Refund in Stripe",
    description: "A colleague refunds all that is left, in Stripe's own dashboard.",
    fits: (payment) => !payment.disputed && payment.captured > refundedOf(payment),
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
    fits: ({ status, disputed }) => status === "succeeded" && !disputed,
    run: (control, { id }) => control.dispute(id),
  },
  {
    id: "replay",
    label: "Send events again",
    description: "Those sent since the sandbox started, in a random order. Nothing should change.",
    fits: () => true,
    run: (control, { reference }) => control.replayEvents(reference),
  },
];

export function happeningsFor(payment: PaymentRecord): Choice[] {
  return HAPPENINGS.filter(({ fits }) => fits(payment)).map(({ id, label, description }) => ({
    id,
    label,
    description,
  }));
}

const happenInput = z.object({ reference: id, paymentId: id, happening: id });

export const happenAtStripe: Entry<z.output<typeof happenInput>, null> = {
  permission: "act",
  input: happenInput,
  async handle(runtime, _staff, input): Promise<null> {
    const control = controlOf(runtime);
    const payment = (await control.books(input.reference)).payments.find(({ id }) => id === input.paymentId);
    const happening = HAPPENINGS.find(({ id }) => id === input.happening);
    if (!payment || !happening?.fits(payment))
      throw new Refusal("invalid", "That can no longer happen to this payment.");
    await happening.run(control, payment);
    return null;
  },
};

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

const disturbInput = z.object({ id: z.enum(DISTURBANCES.map(({ id }) => id)), on: z.boolean() });

export const disturbEvents: Entry<z.output<typeof disturbInput>, null> = {
  permission: "act",
  input: disturbInput,
  async handle(runtime, _staff, { id, on }): Promise<null> {
    await controlOf(runtime).disturbEvents(id === "lateMs" ? { lateMs: on ? LATE_MS : 0 } : { [id]: on });
    return null;
  },
};
