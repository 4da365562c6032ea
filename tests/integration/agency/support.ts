import { expect } from "vitest";
import { createRig, HOUR, type Rig, type RigOptions } from "../../support/rig";
import { afterEvents, byAdyen } from "../connectors/adyen-support";

export const DAY = 24 * HOUR;
export const euros = (whole: number) => ({ amount: whole * 100, currency: "EUR" });
export const later = (date: string, days: number) => new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);

export const CARDS = {
  stripe: {
    good: { paymentMethod: "pm_card_visa" },
    declinesLater: { paymentMethod: "pm_sandbox_declinesLater", customer: "cus_guest" },
    declined: { paymentMethod: "pm_card_visa_chargeDeclined" },
    challenged: { paymentMethod: "pm_card_threeDSecure2Required", returnUrl: "https://shop.example/back" },
  },
  adyen: {
    good: { paymentMethod: "adyen_visa" },
    declinesLater: { paymentMethod: "adyen_declinesLater" },
    declined: { paymentMethod: "adyen_declined" },
    challenged: { paymentMethod: "adyen_alwaysAuthenticates", returnUrl: "https://shop.example/back" },
  },
};

export type Provider = keyof typeof CARDS;
export const PROVIDERS = Object.keys(CARDS) as Provider[];

/** One sale of €210, whose room costs €152. */
export async function sell(provider: Provider, body: (now: number) => object = () => ({}), options: RigOptions = {}) {
  const rig = await createRig({ webhooks: provider === "adyen", ...options });
  const given = { ...(provider === "adyen" && byAdyen()), price: euros(210), ...body(rig.engine.now()) };
  const order = await rig.place(given, "sale");
  const quiet = () => (provider === "adyen" ? afterEvents(rig, order) : rig.parked(order.id));
  await quiet();

  async function post(path: string, body: object, more: Parameters<Rig["request"]>[2] = {}) {
    const response = await rig.request("POST", path, { body, ...more });
    const answer = { ...(await response.json()), status: response.status };
    await rig.parked(order.id);
    await quiet();
    return answer;
  }

  return {
    rig,
    order,
    quiet,
    checkoutAgain: async () => (await rig.book({ key: "sale", body: given })).json(),
    cancel: (body = {}, more = {}) => post(`/v1/hotels/bookings/${order.id}/cancel`, body, more),
    modify: (body: object, more = {}) => post(`/v1/hotels/bookings/${order.id}/modify`, body, more),
    collect: (body = {}, more = {}) => post(`/v1/bookings/${order.id}/payments`, body, more),
    refund: (whole: number, more = {}) => post(`/v1/bookings/${order.id}/refunds`, { amount: euros(whole) }, more),
    post,
    booking: async () => (await rig.request("GET", `/v1/bookings/${order.id}`)).json(),
    async pass(ms: number, steps = 1) {
      for (let step = 0; step < steps; step++) {
        await rig.pass(order, ms / steps);
        await rig.parked(order.id);
        await quiet();
      }
    },
    /** Money in whole euros and rooms by the providers' books, beside the order's state and cases. */
    async shows(expected: object) {
      const { totals } = await rig.control.books(order.reference);
      const { held = 0, captured = 0, refunded = 0 } = totals.money.EUR ?? {};
      const { state, progress } = await rig.order(order.id);
      const money = { held: held / 100, charged: captured / 100, refunded: refunded / 100 };
      const cases = progress.cases.map(({ cause, needsPerson }) => (needsPerson ? cause : `${cause}, automatic`));
      const standing = { state, rooms: totals.liveBookings, charges: totals.captures, ...money, cases };
      expect(standing).toMatchObject({ held: 0, cases: [], ...expected });
    },
  };
}
