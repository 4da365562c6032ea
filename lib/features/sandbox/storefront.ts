import { z } from "zod";
import { placeBooking } from "../../api/checkout";
import { type KeyOutcome, readBody, referenceFor } from "../../engine/keys";
import { providerLabel } from "../../orders/wording";
import { requiredText } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import { rateCost } from "../../sandbox/catalogue";
import type { Fault } from "../../sandbox/commands";
import { emailFor, inventGuest, roomsAt, WHEREABOUTS } from "../../sandbox/samples/guests";
import { seededRandom } from "../../sandbox/shop/sale";
import type { Named } from "../../sandbox/stand-in";
import { PROVIDER_NAMES, STAND_INS } from "../../sandbox/stand-ins";
import type { Context } from "../context";
import { defineAction } from "../feature";
import { createAuthenticator, type Partner } from "../partners/index";
import { type Followed, follow } from "./following";
import { controlOf, idOf } from "./happenings";

/** It covers the rate whose price changes, and not the one whose price jumps. */
const MARKUP = 1.2;
const DEPOSIT_SHARE = 0.25;
/** Long enough for a checkout that goes well. The page follows one that takes longer. */
const WAIT_MS = 2000;

/** A provider, with its named rates or cards. */
export interface Offer {
  id: string;
  label: string;
  items: readonly Named[];
}

function offersOf(kind: "rates" | "cards"): Offer[] {
  return PROVIDER_NAMES.flatMap((id) => {
    const items = STAND_INS[id][kind];
    return items ? { id, label: providerLabel(id), items } : [];
  });
}

const ON_ACCOUNT: Offer = {
  id: "account",
  label: "The partner's account",
  items: [{ id: "none", label: "None", description: "The price goes on the partner's balance." }],
};

const AT_HOTEL: Offer = {
  id: "hotel",
  label: "The hotel",
  items: [{ id: "none", label: "None", description: "No payment is made. It needs a rate that is paid at the hotel." }],
};

const SETTLEMENTS: Record<string, string> = { [ON_ACCOUNT.id]: "partner", [AT_HOTEL.id]: "hotel" };

export const SUPPLIERS = offersOf("rates");
export const WAYS_TO_PAY = [...offersOf("cards"), ON_ACCOUNT, AT_HOTEL];

function offered(offers: Offer[], provider: string, item: string): Named | undefined {
  return offers.find(({ id }) => id === provider)?.items.find(({ id }) => id === item);
}

/** What the tour makes a provider do to one order, once. */
const TROUBLES = {
  lost_booking: { operation: "book", kind: "drop_response", times: 1 },
  refused_capture: { operation: "capture", kind: "refuse", times: 1 },
} as const satisfies Record<string, Fault>;

export type Trouble = keyof typeof TROUBLES;

const orderInput = z
  .object({
    key: requiredText(255).regex(/^[ -~]*$/, "must be printable ASCII"),
    supplier: idOf(SUPPLIERS),
    rateId: z.string(),
    paymentProvider: idOf(WAYS_TO_PAY),
    paymentMethod: z.string(),
    /** With it, a deposit is charged now. */
    balanceDueAt: z.iso.datetime().optional(),
    /** Made up from the key where they are left out. */
    firstName: requiredText(100).optional(),
    lastName: requiredText(100).optional(),
    trouble: z.enum(Object.keys(TROUBLES) as Trouble[]).optional(),
  })
  .refine(({ supplier, rateId }) => offered(SUPPLIERS, supplier, rateId), {
    path: ["rateId"],
    error: "must be one of that supplier's",
  })
  .refine(({ paymentProvider, paymentMethod }) => offered(WAYS_TO_PAY, paymentProvider, paymentMethod), {
    path: ["paymentMethod"],
    error: "must be one of that provider's",
  });

export interface Placed {
  kind: KeyOutcome["kind"];
  status: number | null;
  replayed: boolean;
  order: Followed | null;
}

export async function storefrontOf({ db, demoAccess }: Context): Promise<Partner | null> {
  return (demoAccess && (await createAuthenticator(db)(demoAccess.apiKey))) ?? null;
}

/** Sends what a storefront would send, as the sandbox's own partner. */
export const placeSandboxOrder = defineAction({
  permission: "act",
  input: orderInput,
  async handle(context, _staff, input): Promise<Placed> {
    const { engine, settings } = context;
    const { key, supplier, rateId, paymentProvider, paymentMethod, balanceDueAt, trouble } = input;
    const partner = await storefrontOf(context);
    if (!partner) throw new RequestError("not_found", "This installation has no sandbox storefront.");
    const rooms = offered(SUPPLIERS, supplier, rateId)?.rooms ?? 1;
    // A room costs the same at every named rate.
    const cost = rateCost("sandbox-ok");
    const price = { ...cost, amount: Math.round(cost.amount * rooms * MARKUP) };
    const invented = inventGuest(seededRandom(key));
    const name = { firstName: input.firstName ?? invented.firstName, lastName: input.lastName ?? invented.lastName };
    const guest = { ...name, ...WHEREABOUTS, email: emailFor(key) };
    const card = {
      paymentProvider,
      paymentMethod,
      customer: "cus_sandbox",
      returnUrl: new URL("/sandbox", settings.publicUrl).href,
    };
    const settlement = SETTLEMENTS[paymentProvider];
    const deposit = balanceDueAt && { ...price, amount: Math.round(price.amount * DEPOSIT_SHARE) };
    const payment = { ...(settlement ? { settlement } : card), deposit, balanceDueAt };
    const body = readBody(
      Buffer.from(JSON.stringify({ supplier, ...roomsAt(rateId, rooms, name), ...payment, price, guest })),
    );
    const reference = referenceFor(engine.installation, partner.id, key);
    if (trouble) await controlOf(context).setFault({ ...TROUBLES[trouble], reference });
    const outcome = await placeBooking(engine, partner, { key, body, waitMs: WAIT_MS });
    const { orderId, kind } = outcome;
    return {
      kind,
      status: kind === "finished" ? outcome.status : null,
      replayed: kind !== "reused" && outcome.replayed,
      order: orderId ? await follow(context, orderId) : null,
    };
  },
});
