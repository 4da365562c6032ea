import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createAdyen } from "@/lib/connectors/adyen/index";
import { createStripe } from "@/lib/connectors/stripe/index";
import { PAID_ONCE } from "../../support/rig";
import { adyenRig, afterEvents, byAdyen, RETURN_URL } from "./adyen-support";
import { accessTo, eur, sandboxed, succeeded } from "./support";

const ORDER = "A1B2C3D4E5F6G7H8J9K0";
const BALANCE = `${ORDER}_B1`;
const amount = eur(5000);
const DECLINED = { outcome: "refused", reason: "declined" };

test("a card that is to be kept needs a customer, unless it is a test token", () => {
  const stripe = createStripe(accessTo("http://127.0.0.1").stripe);
  const adyen = createAdyen({ apiKey: "k", merchantAccount: "m", hmacKey: "00", baseUrl: "http://127.0.0.1/v72" });
  const fields = [
    stripe.cardProblem?.({ paymentMethod: "pm_1Abc", keepCard: true }),
    adyen.cardProblem?.({ paymentMethod: { type: "scheme" }, keepCard: true }),
    stripe.cardProblem?.({ paymentMethod: "pm_1Abc", keepCard: true, customer: "cus_1" }),
    stripe.cardProblem?.({ paymentMethod: "pm_card_visa", keepCard: true }),
  ].map((problem) => problem?.field);
  expect(fields).toEqual(["customer", "customer", undefined, undefined]);
});

test.each([
  ["pm_once_a", "cus_1", { outcome: "succeeded" }],
  ["pm_once_a", undefined, { outcome: "refused", reason: "rejected" }],
  ["pm_card_visa", undefined, { outcome: "succeeded" }],
  ["pm_sandbox_declinesLater", "cus_1", DECLINED],
  ["pm_card_authenticationRequired", "cus_1", DECLINED],
  ["pm_card_authenticationRequiredOnSetup", "cus_1", { outcome: "succeeded" }],
])("at Stripe, %s of %s pays a deposit, and without the guest gets %o", async (paymentMethod, customer, later) => {
  const { call, control } = await sandboxed();
  const { id } = succeeded(await call("create_payment", { reference: ORDER, amount, customer, keepCard: true }));
  const first = succeeded(await call("authorise", { paymentId: id, paymentMethod, returnUrl: RETURN_URL }));
  if (first.status === "action_required") await control.authenticate(ORDER, true);
  const deposit = succeeded(await call("find_payment", { paymentId: id, reference: ORDER, amount }));
  expect([deposit.status, deposit.storedMethod]).toEqual(["held", customer && paymentMethod]);

  const { id: paymentId } = succeeded(await call("create_payment", { reference: BALANCE, amount, customer }));
  const balance = { paymentId, paymentMethod, returnUrl: RETURN_URL, guestAbsent: true } as const;
  expect(await call("authorise", balance)).toMatchObject(later);
  const { payments, totals } = await control.books(ORDER);
  expect(payments.map(({ reference }) => reference)).toEqual([ORDER, BALANCE]);
  expect(totals.liveHolds).toBe(later.outcome === "succeeded" ? 2 : 1);
});

test.each([
  ["adyen_visa", "both", "held"],
  ["adyen_visa", "event", "held"],
  ["adyen_declinesLater", "both", "declined"],
])("at Adyen, %s is stored with its id in %s, and is then %s", async (card, storedIdIn, status) => {
  const events = [];
  const { sandbox, control } = await sandboxed({ courier: (event) => events.push(event) });
  await control.assume("adyen", { storedIdIn });
  const adyen = createAdyen(sandbox.adyen);
  const request = { paymentId: null, amount, customer: "shopper-7", guest: { email: "a@example.com" } };
  const pay = (more: object, browserData?: string) =>
    adyen.operations.authorise(
      { ...request, reference: BALANCE, paymentMethod: "(from the browser)", ...more },
      { key: randomUUID(), maySend: () => true, browserData },
    );
  const paymentMethod = { encryptedCardNumber: `test_${card}`, encryptedExpiryMonth: "m", encryptedExpiryYear: "y" };
  const deposit = succeeded(await pay({ reference: ORDER, keepCard: true }, JSON.stringify({ paymentMethod })));
  const read = async (index: number) => (await adyen.events.read(Buffer.from(events[index].body), () => ""))[0];
  const { storedMethod } = (await read(0)).claim.report;
  expect(deposit.storedMethod).toBe(storedIdIn === "both" ? storedMethod : undefined);

  const later = { guestAbsent: true, paymentMethod: storedMethod };
  expect(await pay({ guestAbsent: true })).toMatchObject(DECLINED);
  expect(await pay({ ...later, customer: "somebody-else" })).toMatchObject({ outcome: "refused" });
  expect(succeeded(await pay(later)).status).toBe(status);
  expect((await read(1)).reference).toBe(BALANCE);
});

test("a storefront's test passes or fails 3-D Secure at either provider", async () => {
  const rig = await adyenRig();
  for (const card of [{ paymentMethod: "pm_card_threeDSecure2Required" }, byAdyen("adyen_challenge")]) {
    for (const passes of [true, false]) {
      const order = await rig.place({ ...card, returnUrl: RETURN_URL });
      const face = () => rig.request("POST", `/v1/sandbox/bookings/${order.id}/3ds`, { body: { passes } });
      expect((await face()).status).toBe(200);
      await afterEvents(rig, order);
      await expect.poll(async () => (await rig.order(order.id)).state).toMatch(passes ? "confirmed" : /failed|voided/);
      expect(await rig.books(order)).toMatchObject(passes ? PAID_ONCE : { liveHolds: 0, captures: 0 });
      expect(await (await face()).json()).toMatchObject({ code: "invalid_state" });
    }
  }
});
