import { describe, expect, test } from "vitest";
import { replyTo } from "@/components/support/reply";
import { order as orderPage } from "@/lib/features/orders/order-view";
import { reconcile } from "@/lib/features/reconciliation/command/runs";
import { related } from "@/lib/features/support/views";
import { bookingView } from "@/lib/orders/booking-view";
import { HOTELS } from "@/lib/sandbox/catalogue";
import { authorization } from "@/lib/sandbox/rapid/protocol";
import { type Behaviour, namedRapidRate, rapidRateId } from "@/lib/sandbox/rapid/rates";
import { placesHolding } from "../../support/everywhere";
import { RAPID_GUEST, rapidCheckout } from "../../support/rapid";
import { createRig, MINUTE, NOTHING, ONLY_HELD, PAID_ONCE, type Rig } from "../../support/rig";
import { comparer, rowOf } from "../../support/statements";
import { readAs } from "../support/desk";
import { DAY, eur } from "./support";

type Placed = { id: string; reference: string };

const people = (...names: string[]) => names.map((firstName) => ({ firstName, lastName: "Lima" }));
const twoRooms = (behaviour: Behaviour) => ({
  ...rapidCheckout(),
  rateId: undefined,
  rooms: [{ rateId: namedRapidRate(behaviour), guests: people("Ana", "Bea", "Cid", "Dan") }],
  price: eur(36_800),
});
const cancel = (rig: Rig, { id }: Placed, body = {}, prefer = "wait=5") =>
  rig.request("POST", `/v1/hotels/bookings/${id}/cancel`, { body, headers: { prefer } });
const quote = async (rig: Rig, { id }: Placed) =>
  (await rig.request("GET", `/v1/hotels/bookings/${id}/cancellation`)).json();
const causes = async (rig: Rig, order: Placed) => (await rig.openCases(order)).map(({ cause }) => cause);
const sent = async (rig: Rig, operation: "book" | "cancel" | "find", { reference }: Placed) =>
  (await rig.control.requests({ operation, reference })).length;
const refunded = async (rig: Rig, { reference }: Placed) =>
  (await rig.control.books(reference)).totals.money.EUR?.refunded;

describe("a checkout", () => {
  test("books once under our reference, and takes the stay and the voucher from the retrieve", async () => {
    const rig = await createRig();
    const booking = await (await rig.book({ body: rapidCheckout("resort_fee") })).json();
    const [made] = (await rig.control.books(booking.reference)).bookings;
    expect(made).toMatchObject({ email: RAPID_GUEST.email, phone: { country_code: "351", number: "912345678" } });
    expect(booking).toMatchObject({ state: "confirmed", supplierReference: made?.id, checkIn: made?.checkIn });
    expect(Date.parse(booking.freeCancellationUntil)).toBe(Date.parse(booking.checkIn) - 2 * DAY);
    expect(booking.voucher).toMatchObject({
      comments: ["Payable at the hotel: a tax of €8.00.", "Payable at the hotel: a resort fee of €20.00."],
      rooms: [{ confirmationNumber: expect.stringMatching(/^H\d+-1$/) }],
      penalties: [{ from: booking.freeCancellationUntil, nights: 1, amount: null }],
    });
    expect(await rig.books(booking)).toEqual(PAID_ONCE);
    expect(await placesHolding(rig.db, [(made as unknown as { token: string }).token])).toEqual([]);
    const change = await rig.request("POST", `/v1/hotels/bookings/${booking.id}/modify`, { body: { remark: "Late" } });
    expect(await change.json()).toMatchObject({ code: "not_possible" });
  });

  test("is refused before anything is sent if Rapid could not book it", async () => {
    const rig = await createRig();
    const ok = namedRapidRate("ok");
    const cases: [object, string][] = [
      ...["ip", "country", "phone"].map((name): [object, string] => [
        { guest: { ...RAPID_GUEST, [name]: undefined } },
        `guest.${name}`,
      ]),
      [{ guest: { ...RAPID_GUEST, phone: "912 345 678" } }, "guest.phone"],
      [{ guest: { ...RAPID_GUEST, country: "UK" } }, "guest.country"],
      [{ guest: { ...RAPID_GUEST, country: "gb" } }, "guest.postalCode"],
      [{ guest: { ...RAPID_GUEST, country: "AU" } }, "guest.state"],
      [{ guest: { ...RAPID_GUEST, country: "US", postalCode: "98119", state: "Washington" } }, "guest.state"],
      [{ guest: { ...RAPID_GUEST, email: "a&b@example.com" } }, "guest.email"],
      [{ guest: { ...RAPID_GUEST, lastName: "x".repeat(61) } }, "guest.lastName"],
      [{ rateId: undefined, rooms: [{ rateId: ok }, { rateId: ok }] }, "rooms"],
      ...[
        `https://other.example${ok}`,
        `//other.example${ok}`,
        "/v3/notifications?undeliverable=true",
        "/v3/properties/1/rooms/../rates/..?token=a",
        `${ok}&occupancy=many`,
      ].map((rateId): [object, string] => [{ rateId }, "rateId"]),
    ];
    for (const [body, field] of cases) {
      const response = await rig.book({ body: { ...rapidCheckout(), ...body } });
      expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(field)]);
    }
    expect(await rig.control.requests()).toEqual([]);
  });

  test("books a changed price within the limit, and leaves nothing after a refusal", async () => {
    const rig = await createRig();
    const endings: [object, string | undefined][] = [
      [rapidCheckout("price_changed_at_check"), undefined],
      [{ ...rapidCheckout("price_changed_at_check"), maxCost: eur(15_200) }, "price_changed"],
      [rapidCheckout("sold_out"), "rate_unavailable"],
      [rapidCheckout("sold_out_at_booking"), "rate_unavailable"],
      [rapidCheckout("price_jump"), "price_changed"],
      // Its token is for two rooms, which nothing but the booking shows.
      [rapidCheckout("two_rooms"), "supplier_refused"],
    ];
    for (const [body, code] of endings) {
      const order = await rig.place(body);
      expect([order.progress.ending?.code, await rig.books(order)]).toEqual([code, code ? NOTHING : PAID_ONCE]);
    }
  });

  test("shares guests out in order, and prices every room", async () => {
    const rig = await createRig();
    const mixed = rapidRateId(HOTELS[0] as never, "2099-01-01", 1, "ok", ["3", "2", "2"]);
    const guests = people("Ana", "Bea", "Cid", "Dan", "Eva", "Fay");
    const namesOf = async (body: object) => {
      const order = await rig.place({ ...twoRooms("two_rooms"), ...body });
      const [booking] = (await rig.control.books(order.reference)).bookings;
      expect(order.agreed.booking?.cost).toEqual(booking?.cost);
      return booking?.rooms.map(([named]) => named?.name);
    };
    expect(await namesOf({})).toEqual(["Ana", "Cid"]);
    const stated = `${mixed}&occupancy=3&occupancy=2&occupancy=2`;
    expect(await namesOf({ rooms: [{ rateId: stated, guests }] })).toEqual(["Ana", "Dan", "Fay"]);
    const unstated = await rig.place({ ...twoRooms("two_rooms"), rooms: [{ rateId: mixed, guests }] });
    expect([unstated.state, unstated.seen.payment]).toEqual(["price_failed", null]);
  });

  test.each(["not_ready", "partial", "lookup_down"] as const)("waits for a record that is %s", async (behaviour) => {
    const rig = await createRig({ visibilityMs: MINUTE });
    const order = await rig.pass(await rig.place(rapidCheckout(behaviour)), 10 * MINUTE, 2);
    expect([order.state, await rig.books(order)]).toEqual([
      "pending_reconciliation",
      { ...ONLY_HELD, liveBookings: 1 },
    ]);
    await rig.control.heal();
    await rig.pass(order, 10 * MINUTE);
    expect([await rig.books(order), await sent(rig, "book", order)]).toEqual([PAID_ONCE, 1]);
  });

  test("never takes a booking for absent once Rapid has said that it has one", async () => {
    const rig = await createRig({ visibilityMs: MINUTE });
    await rig.control.assume("rapid", { nothingFound: "not_found" });
    await rig.control.setFault({ operation: "book", kind: "late", ms: 45 * MINUTE });
    // One hears the 201. The other hears nothing, books again, and is told of the duplicate.
    const [answered, silent] = [await rig.place(rapidCheckout()), await rig.place(rapidCheckout("lost_response"))];
    // Each step is longer than the longest pause between look-ups.
    for (const order of [answered, silent]) await rig.pass(order, 21 * MINUTE, 3);
    expect([await sent(rig, "book", answered), await sent(rig, "book", silent)]).toEqual([1, 2]);
    for (const order of [answered, silent]) {
      expect(await rig.openCases(order)).toEqual([{ cause: "booking_unknown", needsPerson: true }]);
    }
    for (const order of [answered, silent]) {
      await rig.pass(order, 10 * MINUTE);
      expect(await rig.books(order)).toEqual(PAID_ONCE);
    }
  });

  test.each(["dead_key", "account_disabled"] as const)("takes %s for our own fault, and goes on", async (kind) => {
    const rig = await createRig();
    await rig.control.setFault({ provider: "rapid", operation: "book", kind });
    const order = await rig.place(rapidCheckout());
    expect(await causes(rig, order)).toEqual(["account_fault"]);
    const doctor = async () => (await rig.engine.providers.suppliers.get("rapid")?.check())?.[0]?.status;
    await rig.control.setFault({ provider: "rapid", kind });
    expect(await doctor()).toBe("failure");
    await rig.control.clearFaults();
    expect(await doctor()).toBe("ok");
    await rig.pass(order, MINUTE);
    expect(await rig.books(order)).toEqual(PAID_ONCE);
  });
});

describe("cancelling", () => {
  test("costs what was quoted, whatever form the penalty has", async () => {
    const rig = await createRig();
    const fees = { ok: 0, non_refundable: 15_200, percent_penalty: 4560, amount_penalty: 2500, kept_night: 7600 };
    for (const [behaviour, amount] of Object.entries(fees)) {
      const order = await rig.place(rapidCheckout(behaviour as Behaviour));
      const { fee, refund } = await quote(rig, order);
      expect([behaviour, fee]).toEqual([behaviour, eur(amount)]);
      expect((await cancel(rig, order, { maxFee: fee })).status).toBe(200);
      const { totals } = await rig.control.books(order.reference);
      expect(totals).toMatchObject({ liveBookings: 0, money: { EUR: { billed: amount, refunded: refund.amount } } });
      expect(await causes(rig, order)).toEqual([]);
    }
  });

  test("takes a 202 for neither yes nor no, and goes by the penalties if the refund is not shown", async () => {
    const rig = await createRig();
    await rig.control.assume("rapid", { refund: "absent" });
    const order = await rig.place(rapidCheckout("cancel_unknown"));
    await rig.pass(order, Date.parse(bookingView(order).checkIn ?? "") - DAY - Date.now());
    expect((await cancel(rig, order)).status).toBe(200);
    expect(await refunded(rig, order)).toBe(9200);
  });

  test("that stops halfway is a case, refunds nothing, and can be finished", async () => {
    const rig = await createRig();
    const order = await rig.place(twoRooms("half_cancels"));
    for (const _attempt of ["first", "second"]) {
      const response = await cancel(rig, order);
      expect([response.status, (await response.json()).detail]).toEqual([422, expect.stringMatching(/1 of its 2/)]);
      expect([await causes(rig, order), await rig.books(order)]).toEqual([["booking_changed"], PAID_ONCE]);
    }
    expect((await readAs(rig, "ops", orderPage, { id: order.id })).recommendations[0]?.action).toBe("cancel");
    const answer = await readAs(rig, "support", related, { id: order.id });
    expect(answer && replyTo(answer)).toContain("a part of this booking as cancelled");
    await rig.control.heal();
    expect((await cancel(rig, order)).status).toBe(200);
    expect([await causes(rig, order), await refunded(rig, order)]).toEqual([[], 36_800]);
  });

  test("whose first room's answer is lost goes on with the room that is left", async () => {
    const rig = await createRig();
    const order = await rig.place(twoRooms("two_rooms"));
    await rig.control.setFault({ operation: "cancel", kind: "error_after", times: 1 });
    await rig.control.setFault({ operation: "cancel", kind: "down" });
    expect((await cancel(rig, order, {}, "respond-async")).status).toBe(202);
    await rig.parked(order.id);
    await rig.pass(order, 10 * MINUTE);
    expect([await causes(rig, order), await refunded(rig, order)]).toEqual([["change_unknown"], 0]);
    const vouched = await rig.act(order, { action: "resolve", cause: "change_unknown", resolution: "change_applied" });
    expect([vouched.ok, await refunded(rig, order)]).toEqual([false, 0]);
    await rig.control.clearFaults();
    expect((await rig.pass(order, 10 * MINUTE)).state).toBe("cancelled");
    expect(await rig.books(order)).toEqual({ ...NOTHING, captures: 1, refunds: 1 });
  });
});

describe("a change at the hotel", () => {
  test("is retrieved on a signed notification, of which nothing about the guest is kept", async () => {
    const rig = await createRig({ webhooks: true });
    const order = await rig.place(rapidCheckout());
    const body = JSON.stringify({ event_id: "1", event_type: "itinerary.agent.change" });
    const stale = authorization(rig.sandbox.rapid, Math.floor(Date.now() / 1000) - 3600);
    for (const header of ["", stale, authorization({ ...rig.sandbox.rapid, secret: "other" })]) {
      const headers = { authorization: header };
      expect((await fetch(`${rig.url}/webhooks/rapid`, { method: "POST", headers, body })).status).toBe(400);
    }
    await rig.control.cancelByHotel(order.reference);
    await expect.poll(() => causes(rig, order), { timeout: 20_000 }).toEqual(["paid_unbooked"]);
    expect(await rig.db.prisma.providerEvent.count({ where: { provider: "rapid" } })).toBe(1);
    const places = await placesHolding(rig.db, ["quillfeather", "xanthe", "has news"]);
    expect(places.filter((place) => /event|job/.test(place))).toEqual([]);
  });

  test("is found with no notification, before free cancellation ends and before check-in", async () => {
    const rig = await createRig();
    const order = await rig.place(rapidCheckout());
    const checkIn = Date.parse(bookingView(order).checkIn ?? "");
    const before = await sent(rig, "find", order);
    await rig.pass(order, checkIn - 3 * DAY - Date.now() + MINUTE);
    expect(await sent(rig, "find", order)).toBe(before + 1);
    await rig.control.cancelByHotel(order.reference);
    await rig.pass(order, 2 * DAY);
    expect(await causes(rig, order)).toEqual(["paid_unbooked"]);
  });
});

test("Rapid is reconciled by statement, and says that it has no list", async () => {
  const rig = await createRig();
  const [sound, dearer] = [await rig.place(rapidCheckout()), await rig.place(rapidCheckout())];
  const run = await comparer(rig).statement([rowOf(sound), rowOf(dearer, { amount: 16_000 })], { provider: "rapid" });
  expect([run.found, await causes(rig, dearer)]).toEqual([[["amount_differs", dearer.id]], ["amount_differs"]]);
  const terminal = { openContext: async () => ({ providers: rig.engine.providers }) };
  await expect(reconcile({ supplier: "rapid", sandbox: false, json: false }, terminal as never)).rejects.toThrow(
    "rapid has no booking list. Use onceover statement import.",
  );
});
