import type { z } from "zod";
import type { Providers } from "../connectors/contract";
import type { Engine } from "../engine/engine";
import { checkAmount, readCard, refuseFor } from "../engine/instruction-checks";
import type { KeyedRequest, KeyOutcome } from "../engine/keys";
import type { Partner } from "../features/partners/partners";
import type { Order, Terms } from "../orders/order";
import { invalidField, ProblemError } from "../orders/problems";
import { authenticationSchema, checkoutSchema } from "../orders/requests";
import { browserDataOf, costLimitOf } from "./cards";
import { parseBody } from "./input";

const PAUSED_RETRY_SECONDS = 30;

type Checkout = z.output<typeof checkoutSchema>;

export function placeBooking(
  engine: Engine,
  partner: Partner,
  request: Pick<KeyedRequest, "key" | "formerKey" | "body" | "waitMs" | "stepAside">,
): Promise<KeyOutcome> {
  return engine.checkout({ type: "partner", id: partner.id, name: partner.name }, request, async () => {
    const checkout = parseBody(checkoutSchema, request.body);
    const { guest, price, remark, clientReference, metadata } = checkout;
    const { suppliers, defaultSupplier } = engine.providers;
    const supplier = chosen("supplier", checkout.supplier ?? defaultSupplier, suppliers);
    const terms = {
      supplier: supplier.name,
      rooms: roomsOf(checkout),
      guest,
      price,
      costLimit: costLimitOf(price, checkout.maxCost, partner),
      card: cardOf(checkout, partner, engine.providers),
      atHotel: checkout.settlement === "hotel" || undefined,
      ...scheduleOf(checkout),
      remark,
      clientReference,
    };
    refuseFor(supplier.checkoutProblem?.(terms));
    await refuseIfPaused(engine, terms.supplier);
    return { terms, metadata, browserData: browserDataOf(checkout) };
  });
}

/** The second server step of 3-D Secure, where the provider has one. */
export function authenticatePayment(
  engine: Engine,
  { id, name }: Pick<Partner, "id" | "name">,
  { id: orderId, terms }: Order,
  input: Pick<KeyedRequest, "key" | "formerKey" | "body" | "waitMs" | "stepAside">,
): Promise<KeyOutcome> {
  const request = { ...input, route: `POST /v1/hotels/bookings/${orderId}/authentication` };
  return engine.authenticate({ type: "partner", id, name }, orderId, request, () => {
    const details = parseBody(authenticationSchema, input.body);
    if (terms.card && engine.providers.payments.get(terms.card.provider)?.operations.authenticate)
      return JSON.stringify(details);
    const detail = "This payment has no such step. Send the checkout again to learn how it went.";
    throw new ProblemError("not_possible", detail, { bookingId: orderId });
  });
}

/** Only a new key gets this far, so a replay is answered while paused, and a refusal leaves its key unused. */
async function refuseIfPaused(engine: Engine, supplier: string): Promise<void> {
  if (!(await engine.isPaused(supplier))) return;
  const detail = `New bookings with ${supplier} are paused. Nothing was started or held: send the same request later.`;
  throw new ProblemError("unavailable", detail, {}, PAUSED_RETRY_SECONDS);
}

export function chosen<Provider>(
  field: string,
  name: string | undefined,
  among: ReadonlyMap<string, Provider>,
): Provider {
  const provider = name === undefined ? among.size === 1 && [...among.values()][0] : among.get(name);
  if (among.size === 0) throw invalidField(field, "cannot be chosen, because none is set up");
  if (!provider) throw invalidField(field, `must be one of: ${[...among.keys()].join(", ")}`);
  return provider;
}

export function roomsOf({ rateId, rooms }: Pick<Checkout, "rateId" | "rooms">): Terms["rooms"] {
  if (rooms && rateId) throw invalidField("rooms", "cannot be sent together with rateId");
  if (rooms) return rooms;
  if (!rateId) throw invalidField("rateId", "is required, unless rooms is sent");
  return [{ rateId, guests: [] }];
}

function cardOf(checkout: Checkout, partner: Partner, { payments, defaultPayments }: Providers): Terms["card"] {
  const { settlement, paymentProvider, paymentMethod, price, deposit } = checkout;
  if (settlement === "partner" && !partner.mayUseAccount)
    throw invalidField("settlement", "must be card, unless an admin lets this partner book on account");
  if (settlement !== "card") {
    const when = settlement === "hotel" ? "the guest pays at the hotel" : "the price goes on the partner's account";
    if (paymentMethod || deposit)
      throw invalidField(deposit ? "deposit" : "paymentMethod", `must be left out when ${when}`);
    return null;
  }
  if (!paymentMethod) throw invalidField("paymentMethod", "is required");
  if (payments.size === 0)
    throw invalidField(
      "price",
      'cannot be charged to a card, because no card provider is set up. Send "settlement": "partner"',
    );
  const provider = chosen("paymentProvider", paymentProvider ?? defaultPayments, payments);
  checkAmount("price", price, price, provider);
  if (deposit) {
    checkAmount("deposit", deposit, price, provider);
    if (deposit.amount >= price.amount) throw invalidField("deposit", "must be less than the price");
    const problem = provider.amountProblem({ ...price, amount: price.amount - deposit.amount });
    if (problem) throw invalidField("deposit", `leaves a balance that cannot be charged: it ${problem}`);
  }
  return readCard(checkout, provider, price, deposit && true);
}

function scheduleOf({
  deposit,
  balanceDueAt,
  expiresAt,
}: Checkout): Pick<Terms, "upFront" | "balanceDueAt" | "expiresAt"> {
  if (deposit && !balanceDueAt) throw invalidField("balanceDueAt", "is required with a deposit");
  if (balanceDueAt && !deposit) throw invalidField("deposit", "is required with balanceDueAt");
  const timeOf = (text: string | undefined): number | undefined => (text ? Date.parse(text) : undefined);
  const dueAt = timeOf(balanceDueAt);
  // Some languages write an unset time as the year 1 or 1970, which would charge the whole price at once.
  if (dueAt !== undefined && (dueAt < Date.UTC(2000, 0) || dueAt >= Date.UTC(3000, 0)))
    throw invalidField("balanceDueAt", "must be in the years 2000 to 2999");
  return { upFront: deposit, balanceDueAt: dueAt, expiresAt: timeOf(expiresAt) };
}
