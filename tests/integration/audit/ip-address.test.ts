import { randomUUID } from "node:crypto";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { downloadPack, drawPack } from "../../../lib/features/audit/pack/handlers";
import { audit, historyExport } from "../../../lib/features/audit/views";
import { addNote } from "../../../lib/features/casework/notes";
import { downloadOf } from "../../../lib/features/export";
import { key as keyPage } from "../../../lib/features/keys/key-view";
import { keys, keysExport } from "../../../lib/features/keys/list-view";
import { ordersExport } from "../../../lib/features/orders/list-export";
import { orders } from "../../../lib/features/orders/list-view";
import { order as orderPage } from "../../../lib/features/orders/order-view";
import { eraseGuest } from "../../../lib/features/privacy/erasure-handlers";
import type { Role } from "../../../lib/orders/roles";
import { placesHolding } from "../../support/everywhere";
import { RAPID_GUEST, rapidCheckout } from "../../support/rapid";
import { MINUTE, OLIVE } from "../../support/rig";
import { type AuditRig, createAuditRig, DAY, dayOf } from "./support";

const ADYEN = { paymentProvider: "adyen", paymentMethod: "adyen_visa", customer: "shopper" };

async function everythingShown(rig: AuditRig, role: Role, { id, keyId }: { id: string; keyId: string }) {
  const lists = await Promise.all([audit, keys, orders].map((view) => rig.ask(role, view as typeof audit)));
  const pages = [await rig.ask(role, orderPage, { id }), await rig.ask(role, keyPage, { id: keyId })];
  const files = [historyExport, keysExport, ordersExport].map(async (entry) =>
    new Response((await rig.ask(role, downloadOf("list", entry as typeof keysExport))).body).text(),
  );
  return JSON.stringify([lists, pages, await Promise.all(files)]);
}

test.each([
  ["Rapid", rapidCheckout(), "203.0.113.77", "203.0.113.77"],
  ["Adyen", ADYEN, "2001:db8::77ab", "2001:0DB8:0:0:0:0:0:77AB"],
])("the addresses of a guest at %s are masked, and go with the guest", async (_name, checkout, ip, respelt) => {
  const rig = await createAuditRig({ webhooks: checkout === ADYEN });
  const telling = String.raw`203\.0\.113|:77ab|K1A ?0B1|\WQZQ\W`;
  const guest = { ...RAPID_GUEST, ip, country: "CA", postalCode: "K1A 0B1", state: "QZQ" };
  const body = { ...checkout, guest, clientReference: `cart-${ip}`, metadata: { from: ip } };
  const [order, other] = [await rig.place(body, `key-${ip}`), await rig.place({}, "other")];
  await expect.poll(async () => (await rig.order(order.id)).seen.operations?.at(-1)?.status).not.toBe("pending");
  const note = (orderId: string) => addNote(rig.engine, { orderId, key: randomUUID(), staff: OLIVE }, `At ${respelt}.`);
  await Promise.all([note(order.id), note(other.id)]);
  await addNote(rig.engine, { orderId: order.id, key: randomUUID(), staff: OLIVE }, "Lives in k1a0b1.");
  const { bookings } = await rig.control.books(order.reference);
  expect(bookings).toMatchObject([checkout === ADYEN ? {} : { country: "CA", postalCode: "K1A 0B1", state: "QZQ" }]);
  expect((await rig.book({ key: "other", body })).status).toBe(409);
  await rig.act(order, { action: "check" });

  expect(await everythingShown(rig, "admin", order)).toMatch(new RegExp(telling));
  for (const one of [order, other]) {
    expect(await everythingShown(rig, "auditor", one)).not.toMatch(new RegExp(telling, "i"));
  }
  await rig.seal();
  const period = { from: dayOf(Date.now() - DAY), to: dayOf(Date.now() + DAY), seed: "Q1", random: 2, manual: 0 };
  const { bytes } = await rig.ask("auditor", downloadPack, await rig.run("auditor", drawPack, period));
  expect(Buffer.concat(Object.values(unzipSync(bytes))).toString()).not.toMatch(new RegExp(telling, "i"));

  await rig.pass(order, 200 * DAY);
  await rig.run("admin", eraseGuest, { orderIds: [order.id] });
  await rig.act(order, { action: "check" });
  expect(await placesHolding(rig.db, [telling, "xanthe"])).toEqual([]);
});

test("an erased order is not looked up at Rapid, and its booking is not taken for absent", async () => {
  const rig = await createAuditRig({ visibilityMs: MINUTE });
  const order = await rig.place(rapidCheckout());
  await rig.pass(order, 200 * DAY);
  await rig.run("admin", eraseGuest, { orderIds: [order.id] });
  const before = await rig.control.requests({ provider: "rapid" });

  await (await rig.engine.tell(order.id, { type: "hint", about: "booking" }))?.parked;
  expect((await rig.act(order, { action: "check" })).message).toContain("Rapid cannot be asked");

  const { dueAt, seen } = await rig.pass(order, DAY);
  expect([dueAt, seen.booking?.status, seen.booking?.absent]).toEqual([null, "confirmed", undefined]);
  expect([await rig.control.requests({ provider: "rapid" }), await rig.openCases(order)]).toEqual([before, []]);
});
