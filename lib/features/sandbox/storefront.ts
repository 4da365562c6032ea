import { z } from "zod";
import { placeBooking } from "../../api/checkout";
import { type KeyOutcome, readBody } from "../../engine/keys";
import { loadOrder } from "../../engine/store/orders";
import { providerLabel } from "../../orders/wording";
import { requiredText } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import { rateCost } from "../../sandbox/catalogue";
import { emailFor, roomsAt, WHEREABOUTS } from "../../sandbox/samples/guests";
import type { Named } from "../../sandbox/stand-in";
import { PROVIDER_NAMES, STAND_INS } from "../../sandbox/stand-ins";
import { defineAction } from "../feature";
import { createAuthenticator } from "../partners/index";
import { idOf } from "./happenings";

/** It covers the rate whose price changes, and not the one whose price jumps. */
const MARKUP = 1.2;
const DEPOSIT_SHARE = 0.25;
/** Long enough for a checkout that goes well. One that does not is more interesting on its own page. */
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

const orderInput = z
  .object({
    key: requiredText(255).regex(/^[ -~]*$/, "must be printable ASCII"),
    supplier: idOf(SUPPLIERS),
    rateId: z.string(),
    paymentProvider: idOf(WAYS_TO_PAY),
    paymentMethod: z.string(),
    /** With it, a deposit is charged now. */
    balanceDueAt: z.iso.datetime().optional(),
    firstName: requiredText(100),
    lastName: requiredText(100),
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
  orderId: string | null;
  kind: KeyOutcome["kind"];
  status: number | null;
  replayed: boolean;
  awaitsGuest: boolean;
  isOnRequest: boolean;
}

/** Sends what a storefront would send, as the sandbox's own partner. */
export const placeSandboxOrder = defineAction({
  permission: "act",
  input: orderInput,
  async handle({ db, engine, demoAccess, settings }, _staff, input): Promise<Placed> {
    const { key, supplier, rateId, paymentProvider, paymentMethod, balanceDueAt, ...name } = input;
    const partner = demoAccess && (await createAuthenticator(db)(demoAccess.apiKey));
    if (!partner) throw new RequestError("not_found", "This installation has no sandbox storefront.");
    const rooms = offered(SUPPLIERS, supplier, rateId)?.rooms ?? 1;
    // A room costs the same at every named rate.
    const cost = rateCost("sandbox-ok");
    const price = { ...cost, amount: Math.round(cost.amount * rooms * MARKUP) };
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
    const outcome = await placeBooking(engine, partner, { key, body, waitMs: WAIT_MS });
    const { orderId, kind } = outcome;
    const state = kind === "running" && (await loadOrder(db, orderId ?? ""))?.state;
    return {
      orderId,
      kind,
      status: kind === "finished" ? outcome.status : null,
      replayed: kind !== "reused" && outcome.replayed,
      awaitsGuest: state === "payment_action_required",
      isOnRequest: state === "supplier_pending",
    };
  },
});
