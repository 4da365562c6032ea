import { expect, test } from "vitest";
import { addPartner } from "../../../lib/access/partners";
import type { Role } from "../../../lib/model/roles";
import { orders } from "../../../lib/runtime/desk/orders";
import { search } from "../../../lib/runtime/desk/search";
import { multiply } from "../../support/multiply";
import { createRig, type Rig } from "../../support/rig";
import { book } from "../../support/stack";
import { readAs } from "./desk";

const guest = { firstName: "Łucja", lastName: "Østergård Li", email: "Lucja.O@example.org" };

async function found(rig: Rig, q: string, role: Role = "support") {
  return (await readAs(rig, role, search, { q })).orders.map(({ id }) => id);
}

test("every identifier finds its order, whatever spaces, quotes, case or accents came with it", async () => {
  const rig = await createRig();
  const order = await rig.place({ guest, clientReference: "Séjour/77-a" }, "Basket 9-aBcD.");
  await rig.place();
  const [supplierReference, paymentId] = ["Hx-48aB13", "pi_3NxAbCdEfG"];
  await rig.db.prisma.order.update({ where: { id: order.id }, data: { supplierReference, paymentId } });
  const identifiers = [order.id, order.reference, `${order.reference}-capture`, supplierReference, paymentId];
  const manglings = [
    (text: string) => text,
    (text: string) => ` “${text.toUpperCase()}”\u200b `,
    (text: string) => `'${text.toLowerCase()}',`,
    (text: string) => text.replace(/a/i, "à"),
  ];
  for (const role of ["support", "auditor"] as const) {
    for (const text of [...identifiers, "Basket 9-aBcD.", "Séjour/77-a", "sejour/77-a"]) {
      for (const mangle of manglings) expect(await found(rig, mangle(text), role), mangle(text)).toEqual([order.id]);
    }
  }
  for (const text of identifiers) expect(await found(rig, text.replace(/.{4}/g, "$& ")), text).toEqual([order.id]);
  const pasted = [
    `${rig.url}/orders/${order.id}#top`,
    `${rig.url}/keys/${order.keyId}`,
    'Idempotency-Key: "Basket 9-aBcD."',
    "mailto:lucja.o@EXAMPLE.org",
    "<lucja.o @example.org>",
    "ostergard, lucja",
    "li łu",
  ];
  for (const q of pasted) expect(await found(rig, q), q).toEqual([order.id]);
  for (const q of ["%", "l_cja", "nobody at all", '""', "hx-48", "pi_3nxabcdefgh"])
    expect(await found(rig, q), q).toEqual([]);
});

test("a whole email finds only its owner, and a part of one finds everyone", async () => {
  const rig = await createRig();
  const ann = await rig.place({ guest: { ...guest, email: "ann@example.org" } });
  const joann = await rig.place({ guest: { ...guest, email: "joann@example.org" } });
  expect(await found(rig, "ann@example.org")).toEqual([ann.id]);
  expect(await found(rig, "ann@exam")).toEqual([joann.id, ann.id]);
});

test("references that end in the same number are told apart", async () => {
  const rig = await createRig();
  const web = await rig.place({ clientReference: "WEB-123456" });
  const app = await rig.place({ clientReference: "APP-1234567" });
  for (const role of ["support", "auditor"] as const) expect(await found(rig, "web-123456", role)).toEqual([web.id]);
  expect(await found(rig, "123456")).toEqual([app.id, web.id]);
});

test("an auditor cannot search by guest, even for the words that end the search text", async () => {
  const rig = await createRig();
  await rig.place({ guest });
  for (const q of [guest.email, "Łucja", `li ${guest.email}`]) expect(await found(rig, q, "auditor"), q).toEqual([]);
});

test("a rare name is found behind many newer orders, and a common one pages through them all", async () => {
  const rig = await createRig();
  const common = await rig.place();
  const [oldest = ""] = await multiply(rig, common, 2100);
  await rig.db.prisma.orderSearch.update({ where: { orderId: oldest }, data: { text: "zelda quux z@example.org" } });
  expect(await found(rig, "quux")).toEqual([oldest]);

  const narrowed = async (filter: object) => (await readAs(rig, "ops", orders, filter)).rows.map(({ id }) => id);
  expect(await narrowed({ q: "quux", state: "confirmed" })).toEqual([oldest]);
  expect(await narrowed({ q: "test guest", state: "voided" })).toEqual([]);
  expect(await narrowed({ q: "test guest", partner: rig.partner.id })).toEqual(await narrowed({}));

  const seen = [];
  for (let after: string | null | undefined; after !== null; ) {
    const page: { rows: { id: string }[]; next: string | null } = await readAs(rig, "ops", orders, {
      q: "test guest",
      after,
    });
    seen.push(...page.rows.map(({ id }) => id));
    after = page.next;
  }
  expect([seen.length, new Set(seen).size]).toEqual([2100, 2100]);
});

test("of two partners' keys with one text, the one that was refused comes first", async () => {
  const rig = await createRig();
  const other = await addPartner(rig.db, { name: "Other" });
  await rig.place({}, "basket-1");
  await book(rig, other.apiKey, { key: "basket-1" });
  const senders = async () => (await readAs(rig, "support", search, { q: "basket-1 " })).keys.map((key) => key.sender);
  expect(await senders()).toEqual(["Other", "Storefront"]);
  await rig.book({ key: "basket-1", body: { remark: "Changed" } });
  expect(await senders()).toEqual(["Storefront", "Other"]);
});
