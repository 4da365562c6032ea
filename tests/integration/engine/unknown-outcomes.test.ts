import { describe, expect, test } from "vitest";
import type { FaultKind } from "../../../lib/sandbox/commands";
import { BOOKED_AND_HELD, createRig, HOUR, MINUTE, NOTHING, ONLY_HELD, PAID_ONCE, SECOND } from "../../support/rig";

const WINDOW = { visibilityMs: 5 * MINUTE };
const LOOK_UP_DOWN = { rateId: "sandbox-lookup-down" };

describe.each(["price", "create_payment", "authorise", "book", "capture"] as const)("trouble at %s", (operation) => {
  const kinds: FaultKind[] = [
    "drop_response",
    "drop_request",
    "error_after",
    "error_before",
    "garbage",
    "throttle",
    "down",
  ];

  test("of any kind ends in one booking and one charge", async () => {
    const rig = await createRig(WINDOW);
    for (const kind of kinds) {
      await rig.control.setFault({ operation, kind, times: 1 });
      const order = await rig.pass(await rig.place(), 8 * MINUTE, 4);

      expect(await rig.control.faults(), kind).toEqual([]);
      expect([order.state, await rig.books(order), await rig.openCases(order)], kind).toEqual([
        "confirmed",
        PAID_ONCE,
        [],
      ]);
    }
  });
});

test("a lost answer to the release still ends with nothing held", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "release", kind: "drop_response", times: 1 });
  const order = await rig.place({ rateId: "sandbox-sold-out-at-booking" });
  expect([order.state, await rig.books(order)]).toEqual(["voided", NOTHING]);
});

test("a call that times out after its effect is found, not repeated", async () => {
  const rig = await createRig({ timeoutMs: 2 * SECOND });
  await rig.control.setFault({ operation: "book", kind: "hang_after" });
  const order = await rig.pass(await rig.place(), MINUTE, 3);

  expect([order.state, await rig.books(order)]).toEqual(["confirmed", PAID_ONCE]);
  expect(await rig.control.requests({ operation: "book" })).toHaveLength(1);
});

describe("a booking that the look-up does not show", () => {
  test("is waited for until the window ends, with rebooking and voiding off", async () => {
    const rig = await createRig(WINDOW);
    await rig.control.setFault({ operation: "book", kind: "late", ms: 5 * MINUTE });
    const order = await rig.pass(await rig.place({ rateId: "sandbox-lost-response" }), 4 * MINUTE, 8);

    expect(await rig.openCases(order)).toEqual([{ cause: "booking_unknown", needsPerson: false }]);
    for (const action of ["retry", "void"] as const) {
      expect(await rig.act(order, { action })).toMatchObject({
        ok: false,
        message: expect.stringContaining("too early"),
      });
    }
    expect((await rig.pass(order, 3 * MINUTE)).state).toBe("confirmed");
    expect([await rig.books(order), await rig.openCases(order)]).toEqual([PAID_ONCE, []]);
  });

  test("is resent once after the window, with the same bytes, and stays watched", async () => {
    const rig = await createRig(WINDOW);
    const order = await rig.pass(await rig.place({ rateId: "sandbox-lost-request" }), 6 * MINUTE, 6);
    const [first, second, third] = await rig.control.requests({ operation: "book" });
    expect([order.state, second?.body, third]).toEqual(["confirmed", first?.body, undefined]);

    await rig.control.addBooking(order.reference);
    await rig.pass(order, HOUR);
    expect(await rig.openCases(order)).toEqual([{ cause: "duplicate_booking", needsPerson: true }]);
  });

  test("is voided after the resend is lost too", async () => {
    const rig = await createRig(WINDOW);
    const order = await rig.pass(await rig.place({ rateId: "sandbox-supplier-error" }), 20 * MINUTE, 10);

    expect([order.state, await rig.books(order)]).toEqual(["voided", NOTHING]);
    expect(await rig.control.requests({ operation: "book" })).toHaveLength(2);
  });

  test("is never rebooked or voided by itself when no window is set", async () => {
    const rig = await createRig();
    const order = await rig.pass(await rig.place({ rateId: "sandbox-lost-request" }), 48 * HOUR, 12);

    expect([order.state, await rig.books(order)]).toEqual(["pending_reconciliation", ONLY_HELD]);
    expect(await rig.openCases(order)).toEqual([{ cause: "booking_unknown", needsPerson: true }]);
  });

  test("is not rebooked once the hold has lapsed", async () => {
    const rig = await createRig(WINDOW);
    const order = await rig.place({ rateId: "sandbox-lost-request" });
    await rig.control.expireHold(order.reference);
    expect([(await rig.pass(order, 6 * MINUTE)).state, await rig.books(order)]).toEqual(["voided", NOTHING]);
  });

  test("is not rebooked once the price has risen", async () => {
    const rig = await createRig(WINDOW);
    const order = await rig.place({ rateId: "sandbox-lost-request" });
    await rig.control.changeRate("sandbox-lost-request", { amount: 30_000 });
    const ended = await rig.pass(order, 6 * MINUTE);
    expect([ended.progress.ending?.code, await rig.books(order)]).toEqual(["price_changed", NOTHING]);
  });
});

test("age is not taken as failure: after 48 hours of failing look-ups it is unknown and escalated", async () => {
  const rig = await createRig(WINDOW);
  const order = await rig.pass(await rig.place(LOOK_UP_DOWN), 48 * HOUR, 24);

  expect([order.state, await rig.books(order)]).toEqual(["pending_reconciliation", BOOKED_AND_HELD]);
  expect(await rig.openCases(order)).toEqual([{ cause: "booking_unknown", needsPerson: true }]);
  expect(await rig.act(order, { action: "retry" })).toMatchObject({ ok: false, code: "refused" });
  expect(await rig.control.requests({ operation: "book" })).toHaveLength(1);
});

test.each([
  ["booking_mismatch", "alterCost", 15_000],
  ["booking_mismatch", "cancelByHotel", undefined],
  ["duplicate_booking", "addBooking", undefined],
] as const)(
  "a look-up that finds anything but the one booking opens %s (%s) and captures nothing",
  async (cause, change, amount) => {
    const rig = await createRig(WINDOW);
    const order = await rig.place(LOOK_UP_DOWN);
    await rig.control[change](order.reference, amount as never);
    await rig.control.heal();
    await rig.pass(order, HOUR, 3);

    expect(await rig.openCases(order)).toEqual([{ cause, needsPerson: true }]);
    expect(await rig.books(order)).toMatchObject({ captures: 0, liveHolds: 1 });
    expect(await rig.control.requests({ operation: "book" })).toHaveLength(1);
  },
);

test("a delayed capture rechecks the booking", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "capture", kind: "throttle", times: 1 });
  const order = await rig.place();
  await rig.control.cancelByHotel(order.reference);
  await rig.pass(order, 2 * MINUTE, 2);

  expect([await rig.books(order), await rig.openCases(order)]).toEqual([
    ONLY_HELD,
    [{ cause: "booking_mismatch", needsPerson: true }],
  ]);
});

test("when the provider has forgotten the key, Retry looks up first and places one hold", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "find_payment", kind: "down" });
  const order = await rig.pass(await rig.place({ paymentMethod: "pm_sandbox_lostAuthorisation" }), 25 * HOUR);
  expect(await rig.act(order, { action: "retry" })).toMatchObject({ ok: false, code: "refused" });
  await rig.control.clearFaults();

  expect(await rig.act(order, { action: "retry" })).toMatchObject({ ok: true });
  expect(await rig.control.requests({ operation: "authorise" })).toHaveLength(1);
  expect(await rig.books(order)).toEqual(PAID_ONCE);
});

test("a stored error is shown as a replay, and a new key is used only when a person asks for one", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "capture", kind: "stored_error_before", times: 1 });
  const order = await rig.pass(await rig.place(), MINUTE, 4);
  const keys = async () => new Set((await rig.control.requests({ operation: "capture" })).map(({ key }) => key)).size;

  expect(await rig.act(order, { action: "retry" })).toMatchObject({
    ok: false,
    message: expect.stringMatching(/replayed.*Check now/),
  });
  expect([await keys(), await rig.books(order)]).toEqual([1, BOOKED_AND_HELD]);
  expect(await rig.act(order, { action: "retry", newKey: true })).toMatchObject({ ok: true });
  expect([await keys(), await rig.books(order)]).toEqual([2, PAID_ONCE]);
});

test("a provider that stays away becomes a case, which closes itself when it is back", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "authorise", kind: "throttle" });
  const order = await rig.pass(await rig.place(), 10 * MINUTE, 5);
  expect(await rig.openCases(order)).toEqual([{ cause: "provider_unreachable", needsPerson: true }]);

  await rig.control.clearFaults();
  await rig.pass(order, 2 * MINUTE);
  expect([await rig.books(order), await rig.openCases(order)]).toEqual([PAID_ONCE, []]);
});

test("a checkout that the database has lost finds the first attempt at the providers", async () => {
  const rig = await createRig();
  const first = await rig.place({}, "k");
  await rig.db.pool.query("DELETE FROM orders; DELETE FROM idempotency_keys");
  const second = await rig.place({}, "k");

  expect(second.id).not.toBe(first.id);
  expect([second.state, second.seen.booking?.supplierReference]).toEqual([
    "confirmed",
    first.seen.booking?.supplierReference,
  ]);
  expect((await rig.control.books()).totals).toMatchObject({ ...PAID_ONCE, bookings: 1 });
});
