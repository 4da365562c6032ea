import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { cancelAsAgreed } from "../../../docs/examples/cancel";
import { priced } from "../../../docs/examples/change";
import { checkOut } from "../../../docs/examples/checkout";
import { withCoupon } from "../../../docs/examples/coupon";
import { payWithCard, withDeposit } from "../../../docs/examples/deposit";
import { bookBasket } from "../../../docs/examples/first-booking";
import { expiring, giveUp } from "../../../docs/examples/giving-up";
import { nextOffer, priceOf } from "../../../docs/examples/moved-price";
import { waitsForHotel } from "../../../docs/examples/on-request";
import { asTheRateIsPaid } from "../../../docs/examples/pay-at-hotel";
import { makeAmends } from "../../../docs/examples/refund";
import { answerChallenge } from "../../../docs/examples/sandbox-three-d-secure";
import { afterAuthentication } from "../../../docs/examples/three-d-secure";
import { messageFor } from "../../../docs/examples/waiting";
import { webhookHandler } from "../../../docs/examples/webhooks";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { createClient, type SavedRequest } from "../../../lib/client/index";
import { SAMPLE_CHECKOUT } from "../../../lib/orders/requests";
import { serveLoopback } from "../../support/loopback";
import { createRig, HOUR, MINUTE, NOTHING, PAID_ONCE, type RigOptions } from "../../support/rig";
import { euros, later } from "../agency/support";

vi.mock("onceover/client", () => import("../../../lib/client/index"));

async function storefront(options: RigOptions = {}) {
  const rig = await createRig(options);
  const onceover = createClient({ baseUrl: rig.url, apiKey: rig.partner.apiKey, retryForMs: 0 });
  const rows = new Map<string, SavedRequest>();
  const table = { insert: async (id, request) => void rows.set(id, request), find: async (id) => rows.get(id) };
  const money = async ({ reference }) => (await rig.control.books(reference)).totals.money.EUR;
  return {
    rig,
    onceover,
    money,
    pay: (more = {}) => checkOut(onceover, table, "basket-1", { ...SAMPLE_CHECKOUT, ...more }),
  };
}

test("the manual shows each example as it is run, or links to it", () => {
  const read = (...path: string[]) => readFileSync(join(ROOT, "docs", ...path), "utf8");
  const manual = read("integration.md") + read("suppliers.md") + read("payment-modules.md");
  const names = readdirSync(join(ROOT, "docs/examples"));
  const shown = [...manual.matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code]) => code);
  const unlinked = names.filter((name) => !manual.includes(`](examples/${name})`));
  expect([names.length, shown.sort()]).toEqual([17, unlinked.map((name) => read("examples", name)).sort()]);
});

test("the first example books once, however often it is run", async () => {
  const rig = await createRig();
  const book = () => bookBasket(rig.url, rig.partner.apiKey, "basket-1");
  const [{ booking }, again] = [await book(), await book()];
  expect([again.replayed, await rig.books(booking)]).toEqual([true, PAID_ONCE]);
});

test("paying twice for one basket books once, and it can be cancelled at the fee shown", async () => {
  const { rig, onceover, pay } = await storefront();
  const [{ booking }, again] = [await pay(), await pay()];
  expect([again.replayed, again.booking, await rig.books(booking)]).toEqual([true, booking, PAID_ONCE]);

  const { fee } = await onceover.quoteCancellation(booking.id);
  expect(await cancelAsAgreed(onceover, booking.id, fee, "form-1")).toMatchObject({ booking: { state: "cancelled" } });
  await expect.poll(() => rig.books(booking)).toEqual({ ...NOTHING, captures: 1, refunds: 1 });
});

test.each([
  [true, "done", PAID_ONCE],
  [false, "refused", NOTHING],
])("3-D Secure (passes: %s) ends as %s", async (passes, outcome, books) => {
  const { rig, onceover, pay } = await storefront({ webhooks: true });
  const first = await pay({ paymentMethod: "pm_card_authenticationRequired", returnUrl: "https://shop.example/back" });
  const [{ clientSecret }] = (await rig.control.books()).payments;
  expect(first).toMatchObject({ outcome: "action_required", clientSecret });

  await answerChallenge(rig.url, rig.partner.apiKey, first.booking.id, passes);
  expect([(await afterAuthentication(onceover, first.request)).outcome, await rig.books(first.booking)]).toEqual([
    outcome,
    books,
  ]);
});

test("a guest who waits is told so until the order is settled", async () => {
  const { rig, onceover } = await storefront();
  const stuck = { ...SAMPLE_CHECKOUT, rateId: "sandbox-lookup-down" };
  const { request, bookingId } = await onceover.book(stuck, { key: "k", waitSeconds: 0 });
  expect(await messageFor(onceover, request)).toContain("do not book again");

  await rig.control.heal();
  const order = await rig.pass(await rig.parked(bookingId), HOUR);
  expect([await messageFor(onceover, request), await rig.books(order)]).toEqual([
    `Booked. Your reference is ${order.reference}.`,
    PAID_ONCE,
  ]);
});

test("the webhook handler saves the booking from a real delivery, and refuses an altered one", async () => {
  const { rig, onceover, pay } = await storefront({ webhooks: true });
  const saved = [];
  const handle = ({ headers, body }) => handler(new Request(shop.url, { method: "POST", headers, body }));
  const shop = await serveLoopback(async (request) => ({ status: (await handle(request)).status }));
  const { secret } = await (await rig.request("POST", "/v1/webhook-endpoints", { body: { url: shop.url } })).json();
  const handler = webhookHandler(onceover, secret, async (booking) => void saved.push(booking));

  await pay();
  await expect.poll(() => saved).toMatchObject([{ state: "confirmed", clientReference: "basket-1" }]);
  const [{ headers, body }] = shop.received;
  expect([(await handle({ headers, body: `${body} ` })).status, saved.length]).toEqual([400, 1]);
});

test("a price that moved too far is offered anew, and a coupon sells below cost", async () => {
  const { onceover, money } = await storefront({ trustedMaxCost: true });
  const rateId = "sandbox-price-jump";
  const order = { ...SAMPLE_CHECKOUT, rateId, price: await priceOf(onceover, rateId) };
  const price = nextOffer(await onceover.book(order, { key: "first" }));
  const { booking } = await onceover.book({ ...order, price }, { key: "second" });
  expect([order.price.amount, await money(booking)]).toMatchObject([18_240, { captured: 29_184 }]);

  const cheap = await onceover.book(withCoupon(SAMPLE_CHECKOUT, 5000), { key: "coupon" });
  expect([cheap.booking.cost, await money(cheap.booking)]).toMatchObject([euros(152), { captured: 13_400 }]);
});

test("a request waits for the hotel until it is given up or expires, and a rate paid at the hotel is not charged", async () => {
  const { rig, onceover } = await storefront();
  const order = expiring({ ...SAMPLE_CHECKOUT, rateId: "sandbox-on-request-unanswered" }, new Date());
  const [left, forgotten] = await Promise.all(["a", "b"].map((key) => onceover.book(order, { key, waitSeconds: 0 })));
  await rig.engine.idle();
  expect(await waitsForHotel(onceover, left)).toBe(true);
  const { booking } = await giveUp(onceover, left.bookingId);
  const expired = await rig.pass({ id: forgotten.bookingId }, 15 * MINUTE);
  for (const ended of [booking, expired]) expect([ended.state, await rig.books(ended)]).toEqual(["voided", NOTHING]);

  const atHotel = await asTheRateIsPaid(onceover, { ...SAMPLE_CHECKOUT, rateId: "sandbox-pay-at-hotel" });
  const stay = await onceover.book(atHotel, { key: "hotel" });
  expect(await rig.books(stay.booking)).toEqual({ ...NOTHING, liveBookings: 1 });
});

test("another card pays a balance that failed, a longer stay is topped up, and a complaint refunds once", async () => {
  const { rig, onceover, money } = await storefront({ mayRefund: true });
  const order = { ...SAMPLE_CHECKOUT, paymentMethod: "pm_sandbox_declinesLater" };
  const due = new Date(rig.engine.now() + HOUR).toISOString();
  const { booking } = await onceover.book(withDeposit(order, "cus_ada", due), { key: "basket" });
  await rig.pass(booking, HOUR);
  expect(await money(booking)).toMatchObject({ captured: 4600 });
  await payWithCard(onceover, booking.id, "pm_card_visa", "form-1");

  const change = await priced(onceover, booking, { checkOut: later(booking.checkOut, 1) });
  expect(await onceover.modify(booking.id, change, { key: "form-2" })).toMatchObject({ outcome: "done" });
  for (let times = 0; times < 2; times++) await makeAmends(onceover, booking.id, euros(20), "complaint-1");
  expect(await money(booking)).toMatchObject({ held: 0, captured: 26_000, refunded: 2000 });
});
