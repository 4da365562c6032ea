import { z } from "zod";
import type { Money } from "../../orders/money";
import { may } from "../../orders/roles";
import { providerLabel } from "../../orders/wording";
import { RequestError } from "../../platform/calls/outcome";
import type { ActiveFault, Fault } from "../../sandbox/commands";
import { currencyPaidFor, HOME_CURRENCY } from "../../sandbox/payouts/movements";
import type { BookingRecord, PaymentRecord, Totals } from "../../sandbox/records";
import { orderReferenceOf } from "../../sandbox/references";
import { sampleStatement } from "../../sandbox/samples/comparisons";
import { PROVIDER_NAMES } from "../../sandbox/stand-ins";
import { defineAction, type Export, type Handler, type Sheet } from "../feature";
import { idsByReference } from "../orders/index";
import {
  type Choice,
  controlOf,
  happeningsFor,
  idOf,
  readDisturbances,
  TO_A_BOOKING,
  TO_A_PAYMENT,
} from "./happenings";
import { type Offer, SUPPLIERS, WAYS_TO_PAY } from "./storefront";
import { type TourStep, tour } from "./tour";

const NEWEST_ROWS = 12;

const BREAKAGES = [
  ...PROVIDER_NAMES.map((provider) => ({
    id: `${provider}_down`,
    label: `${providerLabel(provider)} is down`,
    description: "Every request to it fails.",
    fault: { provider, kind: "down" } as const,
  })),
  {
    id: "bookings_lost",
    label: "Booking answers are lost",
    description: "Rooms are booked, but Onceover never hears.",
    fault: { operation: "book", kind: "drop_response" },
  },
  {
    id: "bookings_unfamiliar",
    label: "Bookings get a strange error",
    description: "It looks like a refusal, yet they are made.",
    fault: { operation: "book", kind: "unfamiliar_error_after" },
  },
  {
    id: "changes_ignored",
    label: "Changes are ignored",
    description: "The supplier says yes, and changes nothing.",
    fault: { operation: "modify", kind: "ignore" },
  },
  {
    id: "lookups_fail",
    label: "Booking look-ups fail",
    description: "Nobody can tell what was booked.",
    fault: { operation: "find", kind: "error_before" },
  },
  {
    id: "captures_lost",
    label: "Capture answers are lost",
    description: "Cards are charged, but Onceover never hears.",
    fault: { operation: "capture", kind: "drop_response" },
  },
  {
    id: "dead_key",
    label: "Our payment API keys are revoked",
    description: "No card can be held, and the fault is ours.",
    fault: { operation: "authorise", kind: "dead_key" },
  },
] as const satisfies (Choice & { fault: Fault })[];

interface BookRow<Status> {
  id: string;
  provider: string;
  reference: string;
  orderId: string | null;
  status: Status;
  amount: Money;
  happenings: Choice[];
}

export interface SandboxPage {
  tour: TourStep[];
  suppliers: Offer[];
  waysToPay: Offer[];
  breakages: (Choice & { on: boolean })[];
  disturbances: (Choice & { on: boolean })[];
  bookings: BookRow<BookingRecord["status"]>[];
  payments: BookRow<PaymentRecord["status"]>[];
  totals: Totals;
  payouts: { providers: string[]; currencies: string[]; mayRead: boolean; mayPayOut: boolean };
  mayAct: boolean;
}

function isSame(active: ActiveFault, { kind, provider, operation }: Fault): boolean {
  return active.kind === kind && active.provider === provider && active.operation === operation && !active.reference;
}

export const sandbox: Handler<unknown, SandboxPage> = {
  permission: "read",
  input: z.unknown(),
  async handle(context, staff): Promise<SandboxPage> {
    const control = controlOf(context);
    const [books, faults, steps] = await Promise.all([
      control.books(undefined, NEWEST_ROWS),
      control.faults(),
      tour.handle(context, staff, {}),
    ]);
    const ids = await idsByReference(
      context.db,
      [...books.bookings, ...books.payments].map((row) => orderReferenceOf(row.reference)),
    );
    const toRow = <Status>(
      { id, provider, reference, status }: Pick<BookRow<Status>, "id" | "provider" | "reference" | "status">,
      amount: Money,
      happenings: Choice[],
    ): BookRow<Status> => ({
      ...{ id, provider, reference, status, amount, happenings },
      orderId: ids.get(orderReferenceOf(reference)) ?? null,
    });
    return {
      tour: steps,
      suppliers: SUPPLIERS,
      waysToPay: WAYS_TO_PAY,
      breakages: BREAKAGES.map(({ fault, ...choice }) => ({ ...choice, on: faults.some((one) => isSame(one, fault)) })),
      disturbances: await readDisturbances(control),
      bookings: books.bookings.toReversed().map((row) => toRow(row, row.cost, happeningsFor(TO_A_BOOKING, row))),
      payments: books.payments
        .toReversed()
        .map((row) => toRow(row, { amount: row.amount, currency: row.currency }, happeningsFor(TO_A_PAYMENT, row))),
      totals: books.totals,
      payouts: {
        providers: [...context.providers.payments.keys()],
        currencies: [
          ...new Set([
            HOME_CURRENCY,
            ...Object.keys(books.totals.money).map((currency) => currencyPaidFor({ currency })),
          ]),
        ],
        mayRead: may(staff.role, "read_books"),
        mayPayOut: may(staff.role, "keep_books"),
      },
      mayAct: may(staff.role, "act"),
    };
  },
};

const breakInput = z.object({ id: idOf(BREAKAGES), on: z.boolean() });

export const breakProvider = defineAction({
  permission: "act",
  input: breakInput,
  async handle(context, _staff, { id, on }): Promise<null> {
    const control = controlOf(context);
    const faults = await control.faults();
    for (const { fault } of BREAKAGES.filter((breakage) => breakage.id === id)) {
      const active = faults.filter((one) => isSame(one, fault));
      if (!on) await Promise.all(active.map((one) => control.clearFaults(one.id)));
      else if (active.length === 0) await control.setFault(fault);
    }
    return null;
  },
});

export const healProviders = defineAction({
  permission: "act",
  input: z.unknown(),
  async handle(context): Promise<null> {
    await controlOf(context).clearFaults();
    await controlOf(context).disturbEvents({ lateMs: 0, twice: false, reversed: false, held: false });
    return controlOf(context).heal();
  },
});

export const sampleStatementExport: Export<unknown> = {
  permission: "check_bills",
  input: z.unknown(),
  async handle({ db, sandbox }): Promise<Sheet> {
    if (!sandbox) throw new RequestError("not_found", "Only the sandbox has a sample statement.");
    return async function* () {
      yield await sampleStatement(db, sandbox);
    };
  },
};

export const shopOrdersExport: Export<unknown> = {
  permission: "act",
  input: z.unknown(),
  async handle(context): Promise<Sheet> {
    const { csv } = await controlOf(context).openShop();
    return async function* () {
      yield csv;
    };
  },
};
