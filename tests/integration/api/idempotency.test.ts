import { describe, expect, test, vi } from "vitest";
import { addPartner } from "../../../lib/features/partners/partners";
import { SAMPLE_CHECKOUT } from "../../../lib/orders/requests";
import { createRig, NOTHING, PAID_ONCE, SECOND } from "../../support/rig";
import { book } from "../../support/stack";

const CHECKOUT = "/v1/hotels/bookings";
const DEARER = { price: { amount: 19_000, currency: "EUR" } };

describe("the same key and body", () => {
  test("books once, then replays the stored status and bytes", async () => {
    const rig = await createRig();
    const [first, second] = [await rig.book({ key: "k" }), await rig.book({ key: "k" })];
    const bytes = await first.text();
    const booking = JSON.parse(bytes);

    expect([first.status, first.headers.get("idempotent-replayed")]).toEqual([201, null]);
    expect([second.status, second.headers.get("idempotent-replayed")]).toEqual([201, "true"]);
    expect(await second.text()).toBe(bytes);
    expect(second.headers.get("location")).toBe(`/v1/bookings/${booking.id}`);
    expect(booking).toMatchObject({ state: "confirmed", reference: expect.stringMatching(/^[A-Z0-9]{20}$/) });
    expect((await rig.control.books()).totals).toMatchObject({ ...PAID_ONCE, money: { EUR: { captured: 18_400 } } });
  });

  test("sent 50 times at once books once, and all get the same answer", async () => {
    const rig = await createRig();
    const responses = await Promise.all(Array.from({ length: 50 }, () => rig.book({ key: "k" })));

    expect(new Set(responses.map(({ status }) => status))).toEqual(new Set([201]));
    expect(new Set(await Promise.all(responses.map((response) => response.text()))).size).toBe(1);
    expect(responses.filter(({ headers }) => !headers.has("idempotent-replayed"))).toHaveLength(1);
    expect((await rig.control.books()).totals).toMatchObject({ ...PAID_ONCE, bookings: 1, payments: 1 });
    expect((await rig.db.prisma.keyAttempt.aggregate({ _sum: { times: true } }))._sum.times).toBe(49n);
  });

  test("replays whatever the field order, spacing, byte order mark or quoting of the key", async () => {
    const rig = await createRig();
    const metadata = { toJSON: "x", a: "1" };
    const { guest, ...rest } = SAMPLE_CHECKOUT;
    const reordered = {
      metadata: { a: "1", toJSON: "x" },
      guest: Object.fromEntries(Object.entries(guest).reverse()),
      ...rest,
    };
    await rig.book({ key: 'a "b"', body: { metadata } });

    const again = await rig.request("POST", CHECKOUT, {
      key: '"a \\"b\\""',
      body: `\uFEFF${JSON.stringify(reordered, null, 4)}`,
    });
    expect([again.status, again.headers.get("idempotent-replayed")]).toEqual([201, "true"]);
  });

  test.each([
    [{ paymentMethod: "pm_card_visa_chargeDeclined" }, 402, "payment_declined", "payment_failed"],
    [{ paymentMethod: "pm_card_threeDSecure2Required" }, 402, "payment_declined", "payment_failed"],
    [{ paymentMethod: "pm_unheard_of" }, 402, "payment_declined", "payment_failed"],
    [{ rateId: "sandbox-sold-out" }, 422, "rate_unavailable", "price_failed"],
    [{ rateId: "no such rate" }, 422, "rate_unavailable", "price_failed"],
    [{ price: { amount: 100, currency: "EUR" } }, 422, "price_changed", "price_failed"],
    [{ price: { amount: 99_000, currency: "USD" } }, 422, "currency_mismatch", "price_failed"],
    [{ maxCost: { amount: 100, currency: "EUR" } }, 422, "price_changed", "price_failed"],
    [{ rateId: "sandbox-sold-out-at-booking" }, 422, "rate_unavailable", "voided"],
    [{ rateId: "sandbox-price-jump" }, 422, "price_changed", "voided"],
  ])("replays the refusal of %j, which leaves nothing held or booked", async (body, status, code, state) => {
    const rig = await createRig();
    const [first, second] = [await rig.book({ key: "k", body }), await rig.book({ key: "k", body })];
    const problem = await first.json();

    expect([first.status, first.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
    expect(problem).toMatchObject({ status, code });
    expect([second.status, await second.json()]).toEqual([status, problem]);
    expect((await rig.order(problem.bookingId)).state).toBe(state);
    const { totals, payments } = await rig.control.books();
    expect(totals).toMatchObject(NOTHING);
    expect(payments.filter((payment) => payment.status !== "canceled")).toEqual([]);
  });

  test("from another partner is another order", async () => {
    const rig = await createRig();
    const other = await addPartner(rig.db, { name: "Other" });
    const [ours, theirs] = [await rig.book({ key: "k" }), await book(rig, other.apiKey, { key: "k" })];

    expect((await ours.json()).reference).not.toBe((await theirs.json()).reference);
    expect((await rig.control.books()).totals).toMatchObject({ liveBookings: 2, captures: 2 });
  });
});

describe("the same key with another body", () => {
  test("is refused in flight and when finished, names the field, and leaves the original alone", async () => {
    const rig = await createRig();
    await rig.control.setFault({ operation: "book", kind: "hang_before" });
    const first = rig.book({ key: "k" });
    await rig.control.waitForHeld();
    const inFlight = await rig.book({ key: "k", body: DEARER });
    await rig.control.clearFaults();
    const { id } = await (await first).json();
    const finished = await rig.book({ key: "k", body: DEARER });

    for (const response of [inFlight, finished]) {
      expect(await response.json()).toMatchObject({
        status: 409,
        code: "idempotency_key_reused",
        fields: ["price.amount"],
        bookingId: id,
      });
    }
    expect((await rig.control.books()).totals).toMatchObject({ ...PAID_ONCE, money: { EUR: { captured: 18_400 } } });
  });

  test("is refused when only the order of the guests differs", async () => {
    const rig = await createRig();
    const guests = [
      { firstName: "A", lastName: "Guest" },
      { firstName: "B", lastName: "Guest" },
    ];
    const body = (list: typeof guests) => ({ rateId: undefined, rooms: [{ rateId: "sandbox-ok", guests: list }] });
    expect((await rig.book({ key: "k", body: body(guests) })).status).toBe(201);
    expect((await rig.book({ key: "k", body: body(guests.toReversed()) })).status).toBe(409);
  });

  test.each(["{}", "not json", '{"\\u0000":"\\ud800"}'])("is refused before %s is validated", async (body) => {
    const rig = await createRig();
    await rig.book({ key: "k" });
    expect((await rig.request("POST", CHECKOUT, { key: "k", body })).status).toBe(409);
  });
});

describe("a checkout that is not settled", () => {
  test("gives a plain client 503 after its wait, and the result once someone settles it", async () => {
    const rig = await createRig();
    const body = { rateId: "sandbox-lookup-down" };
    const waiting = rig.book({ key: "k", body });
    await expect.poll(() => rig.db.prisma.case.count()).toBe(1);
    const realNow = performance.now.bind(performance);
    vi.spyOn(performance, "now").mockImplementation(() => realNow() + 25 * SECOND);
    const waited = await waiting;
    const problem = await waited.json();

    expect(problem).toMatchObject({ status: 503, code: "booking_in_progress" });
    expect(waited.headers.get("location")).toBe(`/v1/bookings/${problem.bookingId}`);
    expect(Number(waited.headers.get("retry-after"))).toBeGreaterThan(0);

    const retry = rig.book({ key: "k", body });
    await rig.control.heal();
    await rig.act({ id: problem.bookingId }, { action: "check" });
    expect((await retry).status).toBe(201);
    expect((await rig.control.books()).totals).toMatchObject(PAID_ONCE);
  });

  test.each(["respond-async", "wait=1", "Respond-Async, wait=0"])(
    "gives 202 for Prefer: %s, and stores nothing",
    async (prefer) => {
      const rig = await createRig();
      await rig.control.setFault({ operation: "book", kind: "hang_before" });
      const early = await rig.book({ key: "k", headers: { prefer } });
      const { id, state } = await early.json();

      expect([early.status, early.headers.get("location")]).toEqual([202, `/v1/bookings/${id}`]);
      expect(state).not.toBe("confirmed");
      await rig.control.clearFaults();
      expect((await rig.book({ key: "k" })).status).toBe(201);
    },
  );

  test("goes on when the client hangs up", async () => {
    const rig = await createRig();
    await rig.control.setFault({ operation: "authorise", kind: "hang_before" });
    const hangUp = new AbortController();
    const headers = { authorization: `Bearer ${rig.partner.apiKey}`, "idempotency-key": "k" };
    const sent = fetch(rig.url + CHECKOUT, {
      method: "POST",
      headers,
      body: JSON.stringify(SAMPLE_CHECKOUT),
      signal: hangUp.signal,
    });
    await rig.control.waitForHeld();
    hangUp.abort();
    await expect(sent).rejects.toThrow();
    await rig.control.clearFaults();

    await expect.poll(() => rig.books({ reference: rig.referenceOf("k") })).toEqual(PAID_ONCE);
  });
});
