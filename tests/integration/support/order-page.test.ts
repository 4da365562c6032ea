import { expect, test } from "vitest";
import { changesIn } from "../../../components/audit/entry-changes";
import { formatDay } from "../../../components/ui/format";
import { createAdyen } from "../../../lib/connectors/adyen/index";
import { createStripe } from "../../../lib/connectors/stripe/index";
import { markOrders, reviewDuplicate } from "../../../lib/features/casework/duplicates";
import { order as orderPage } from "../../../lib/features/orders/order-view";
import { paymentLinks } from "../../../lib/features/orders/payment-links";
import { related } from "../../../lib/features/support/views";
import type { Role } from "../../../lib/orders/roles";
import { DAY_MS, dateOf } from "../../../lib/sandbox/catalogue";
import { createRig, type Rig } from "../../support/rig";
import { readAs } from "./desk";

const guest = { firstName: "Ann", lastName: "Quimby", email: "ann@example.org" };

async function entriesOf(rig: Rig, { id }: { id: string }, role: Role = "ops") {
  const { timeline } = await readAs(rig, role, orderPage, { id });
  return timeline.items.flatMap((item) => ("entry" in item ? item.entry : []));
}

test("a change shows the old and the new, with names masked and out of the chain, and a refused one says so", async () => {
  const rig = await createRig();
  const order = await rig.place({ guest });
  const { checkIn = "", checkOut = "" } = order.agreed.booking?.stay ?? {};
  const [newIn = "", newOut = ""] = [checkIn, checkOut].map((day) => dateOf(Date.parse(day) + DAY_MS));
  const changes = { checkIn: newIn, checkOut: newOut, holder: { firstName: "Ann", lastName: "Roe" } };
  await rig.act(order, { action: "modify", changes });
  const changed = async (role: Role) => (await entriesOf(rig, order, role)).filter(({ kind }) => kind === "changed");

  expect((await changed("ops")).map(changesIn)).toEqual([
    expect.arrayContaining([
      { what: "Check-in", was: formatDay(checkIn), now: formatDay(newIn) },
      { what: "Lead guest", was: "Ann Quimby", now: "Ann Roe" },
    ]),
  ]);
  const masked = await changed("auditor");
  expect(masked.flatMap(changesIn)).toContainEqual({ what: "Lead guest", was: "A••• Q•••", now: "A••• R•••" });
  expect(JSON.stringify(masked)).not.toMatch(/Quimby|Roe/);

  const longer = { checkOut: dateOf(Date.parse(newOut) + 9 * DAY_MS) };
  await rig.act(order, { action: "modify", changes: longer });
  const back = (await entriesOf(rig, order)).findLast(({ to }) => to === "confirmed");
  expect([back?.facts.refused, await changed("ops")]).toMatchObject(["modify", { length: 1 }]);
});

test("a payment links to the test or live dashboard of its provider, and to none in the sandbox", async () => {
  const rig = await createRig();
  const order = await rig.place();
  expect((await readAs(rig, "support", orderPage, { id: order.id })).paymentLinks).toEqual([]);

  // These are only opened, which sends nothing.
  const stripe = (secretKey: string) => createStripe({ secretKey });
  const adyen = (baseUrl: string) => createAdyen({ ...rig.sandbox.adyen, baseUrl });
  const providers = { ...rig.engine.providers, payments: new Map([["stripe", stripe("sk_test_1")]]) };
  expect(paymentLinks(providers, order)).toMatchObject([
    { provider: "stripe", url: `https://dashboard.stripe.com/test/payments/${order.seen.payment?.id}` },
  ]);
  const others = [
    stripe("rk_live_1"),
    adyen("https://checkout-test.adyen.com/v72"),
    adyen("https://shop-checkout-live.adyenpayments.com/checkout/v72"),
    adyen(rig.sandbox.adyen.baseUrl),
  ];
  expect(others.map((one) => one.dashboardUrl?.("A/1"))).toEqual([
    "https://dashboard.stripe.com/payments/A%2F1",
    "https://ca-test.adyen.com/ca/ca/accounts/showTx.shtml?pspReference=A%2F1&txType=Payment",
    "https://ca-live.adyen.com/ca/ca/accounts/showTx.shtml?pspReference=A%2F1&txType=Payment",
    null,
  ]);
});

test("a duplicate is put as a choice, and both pages then say what was decided, by whom and why", async () => {
  const rig = await createRig();
  const [first, second] = [await rig.place({ guest }), await rig.place({ guest })];
  const review = () => markOrders(rig.db).then(() => reviewDuplicate(rig, second.id));
  const decisions = (role: Role) =>
    Promise.all([first, second].map(async ({ id }) => (await readAs(rig, role, related, { id }))?.decision));
  await review();
  expect((await readAs(rig, "ops", orderPage, { id: second.id })).recommendations).toMatchObject([
    { title: "Cancel this order of €184.00, or keep both", action: "resolve", or: "cancel" },
  ]);
  expect(await decisions("ops")).toEqual([null, null]);

  const keep = { action: "resolve", cause: "probable_duplicate", resolution: "as_intended" } as const;
  await rig.act(second, keep, { reason: "Quimby wants two rooms" });
  const kept = { outcome: { kind: "kept", resolution: "as_intended" }, reason: "Q••• wants two rooms" };
  expect(await decisions("auditor")).toMatchObject([
    { ...kept, other: { id: second.id } },
    { ...kept, other: { id: first.id } },
  ]);

  await rig.act(first, { action: "cancel", refund: first.terms.price }, { reason: "One will do" });
  await review();
  const undone = {
    outcome: { kind: "undone", undone: [{ id: first.id }] },
    by: expect.any(String),
    reason: "One will do",
  };
  expect(await decisions("ops")).toMatchObject([undone, undone]);
});
