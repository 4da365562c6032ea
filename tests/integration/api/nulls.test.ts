import { expect, test } from "vitest";
import { parseDocument } from "../../../components/reference/document";
import { createClient } from "../../../lib/client/index";
import { EVENT_TYPES } from "../../../lib/orders/event-types";
import { SAMPLE_CHECKOUT } from "../../../lib/orders/requests";
import { createRig, PAID_ONCE } from "../../support/rig";

const { guest, price, rateId, paymentMethod } = SAMPLE_CHECKOUT;
const ANN = { firstName: "Ann", lastName: "Lee" };
const WITH_NULLS = {
  ...{ rateId: null, supplier: null, settlement: null, customer: null, returnUrl: null, maxCost: null, remark: null },
  price: { ...price, amount: 40_000 },
  paymentMethod,
  clientReference: null,
  guest: { ...guest, phone: null },
  metadata: { coupon: null },
  rooms: [
    { rateId, guests: [{ ...ANN, age: null }] },
    { rateId, guests: null },
  ],
};
const WITHOUT = {
  price: WITH_NULLS.price,
  paymentMethod,
  guest,
  metadata: {},
  rooms: [{ rateId, guests: [ANN] }, { rateId }],
};

test.each([
  ["null and then absence", WITH_NULLS, WITHOUT],
  ["absence and then null", WITHOUT, WITH_NULLS],
])("a checkout sent with %s books once and replays", async (_, first, second) => {
  const rig = await createRig();
  const client = createClient({ baseUrl: rig.url, apiKey: rig.partner.apiKey });
  const booked = await client.book(first, { key: "k" });

  expect(booked).toMatchObject({ outcome: "done", booking: { metadata: {}, clientReference: null } });
  expect(await client.book(second, { key: "k" })).toMatchObject({ replayed: true });
  expect(await client.book({ ...second, remark: "Quiet" }, { key: "k" }).catch(({ problem }) => problem)).toMatchObject(
    { status: 409, fields: ["remark"] },
  );
  expect((await rig.control.books()).totals).toMatchObject(PAID_ONCE);
});

test("null leaves a field as it is in a change, and gives the default in a cancellation and an endpoint", async () => {
  const rig = await createRig();
  const client = createClient({ baseUrl: rig.url, apiKey: rig.partner.apiKey });
  const { id } = await rig.place({ remark: "Quiet" });
  const nothing = { guest: null, rooms: null, remark: null, checkIn: null, checkOut: null };

  await expect(client.modify(id, nothing, { key: "k" })).rejects.toThrow("must name something to change");
  expect(await client.modify(id, { ...nothing, guest: ANN }, { key: "k" })).toMatchObject({
    booking: { guest: ANN, remark: "Quiet" },
  });
  expect((await client.setMetadata(id, { a: "b", c: null })).metadata).toEqual({ a: "b" });
  await client.cancel(id, { maxFee: null, refund: null }, { key: "k" });
  expect(await client.cancel(id, {}, { key: "k" })).toMatchObject({ replayed: true });
  expect((await rig.control.books()).totals).toMatchObject({ money: { EUR: { refunded: price.amount } } });

  const post = async (path: string, body: object) => (await rig.request("POST", path, { body })).json();
  const endpoint = await post("/v1/webhook-endpoints", { url: rig.url, events: null });
  expect(endpoint.events).toEqual(EVENT_TYPES);
  expect(await post(`/v1/webhook-endpoints/${endpoint.id}/rotate-secret`, { overlapSeconds: null })).toMatchObject({
    secretVersion: endpoint.secretVersion + 1,
  });
});

test("null is still refused for a required field, a misspelt one and a member of a list", async () => {
  const rig = await createRig();
  for (const [body, pointer, detail] of [
    [{ price: null }, "/price", "is required"],
    [{ guest: { ...guest, email: null } }, "/guest/email", "is required"],
    [{ paymentMethod: null }, "/paymentMethod", "is required"],
    [{ maxCots: null, remark: null }, "/maxCots", "is not a known field"],
    [{ rateId: null, rooms: [null, { rateId }] }, "/rooms/0", expect.stringContaining("null")],
  ]) {
    expect(await (await rig.book({ body })).json()).toMatchObject({ status: 400, errors: [{ pointer, detail }] });
  }
  expect(await rig.control.requests()).toEqual([]);
});

test("the OpenAPI document allows null for a request's optional fields alone", async () => {
  const rig = await createRig();
  const { paths } = parseDocument(await (await fetch(`${rig.url}/openapi.json`)).text());
  const fieldsOf = (path: string) => paths[path].post.requestBody.content["application/json"].schema.properties;

  expect(fieldsOf("/v1/hotels/bookings")).toMatchObject({
    price: { type: "object", properties: { amount: { type: "integer" } } },
    maxCost: { type: ["object", "null"], properties: { amount: { type: "integer" } } },
    settlement: { enum: ["card", "partner", "hotel", null] },
    guest: { properties: { email: { type: "string" }, phone: { type: ["string", "null"] } } },
    metadata: { additionalProperties: { type: ["string", "null"] } },
    rooms: {
      items: {
        type: "object",
        properties: { guests: { items: { properties: { age: { type: ["integer", "null"] } } } } },
      },
    },
  });
  expect(fieldsOf("/v1/webhook-endpoints").events).toMatchObject({
    type: ["array", "null"],
    items: { type: "string" },
  });
});
