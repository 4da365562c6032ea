import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../../lib/client/index";
import { addPartner } from "../../../lib/features/partners/partners";
import { SAMPLE_CHECKOUT } from "../../../lib/orders/requests";
import { forward, posts, serveLoopback, variants } from "../../support/loopback";
import { book, createStack } from "../../support/stack";

const NO_HOTELBEDS = { HOTELBEDS_API_KEY: "", HOTELBEDS_SECRET: "", HOTELBEDS_BASE_URL: "" };

test("one Onceover supplies another through lost answers and kills of either, booking and charging once", async () => {
  const wholesaler = await createStack({ STRIPE_SECRET_KEY: "", STRIPE_BASE_URL: "" });
  const { apiKey } = await addPartner(wholesaler.db, { name: "Retailer", mayUseAccount: true });
  let [upstream, answersToLose] = [await wholesaler.start(), 0];
  const wire = await serveLoopback(async (request) => {
    const answer = await forward(upstream.url, request);
    return answersToLose-- > 0 ? "drop" : answer;
  });
  const retailer = await createStack({
    ...NO_HOTELBEDS,
    SUPPLIER_WHOLESALE_BASE_URL: wire.url,
    SUPPLIER_WHOLESALE_API_KEY: apiKey,
  });
  onTestFinished(() => Promise.all([retailer.close(), wholesaler.close()]).then(() => {}));
  let downstream = await retailer.start();
  const hotel = wholesaler.sandbox.control;
  const client = () => createClient({ baseUrl: downstream.url, apiKey: retailer.partner.apiKey, retryForMs: 90_000 });

  const refused = await (await book(upstream, apiKey)).json();
  expect(refused).toMatchObject({ code: "invalid_request", detail: expect.stringContaining("no card provider") });

  const troubles = {
    async "lost answers"() {
      answersToLose = 3;
    },
    async "the supplier is killed"() {
      await upstream.kill();
      upstream = await wholesaler.start();
    },
    async "the buyer is killed"() {
      await downstream.kill();
      downstream = await retailer.start();
    },
  };
  const ids: string[] = [];
  for (const [name, trouble] of Object.entries(troubles)) {
    await hotel.setFault({ operation: "book", kind: "hang_after", times: 1 });
    const { request } = await client().book(SAMPLE_CHECKOUT, { key: randomUUID(), waitSeconds: 0 });
    await hotel.waitForHeld();
    await trouble();
    await hotel.clearFaults();

    const result = await client().resume(request);
    expect(result, name).toMatchObject({ outcome: "done", booking: { state: "confirmed", supplier: "wholesale" } });
    ids.push(result.booking.id);
    expect((await hotel.books()).totals, name).toMatchObject({ bookings: ids.length, payments: 0 });
    expect((await retailer.sandbox.control.books()).totals, name).toMatchObject({ captures: ids.length, liveHolds: 0 });
  }
  expect(variants(posts(wire).filter(({ path }) => !path.endsWith("/quotes")))).toBe(3);

  expect(await client().cancel(ids[0] as string, {}, { key: "cancel" })).toMatchObject({ outcome: "done" });
  expect((await hotel.books()).totals.liveBookings).toBe(2);
  await expect.poll(async () => (await retailer.sandbox.control.books()).totals.money.EUR?.refunded).toBe(18_400);
}, 300_000);
