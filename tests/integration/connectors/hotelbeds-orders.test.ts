import { describe, expect, test } from "vitest";
import { createHotelbeds } from "@/lib/connectors/hotelbeds/index";
import { createModuleSupplier } from "@/lib/connectors/module/supplier";
import { toStoredProgress } from "@/lib/engine/store/progress";
import { order as orderPage } from "@/lib/features/orders/order-view";
import { eraseGuest } from "@/lib/features/privacy/erasure-handlers";
import { bookingView } from "@/lib/orders/booking-view";
import { SAMPLE_CHECKOUT } from "@/lib/orders/requests";
import { placesHolding } from "../../support/everywhere";
import { forward, serveLoopback } from "../../support/loopback";
import { createRig, MINUTE, NOTHING, PAID_ONCE, type Rig } from "../../support/rig";
import { createAuditRig } from "../audit/support";
import { createInn, createUpstream } from "../suppliers/support";
import { DAY, eur } from "./support";

const read = async (rig: Rig, { id }: { id: string }) => (await rig.request("GET", `/v1/bookings/${id}`)).json();
const modify = (rig: Rig, { id }: { id: string }, body: object) =>
  rig.request("POST", `/v1/hotels/bookings/${id}/modify`, { body });
const people = (...names: string[]) => names.map((firstName) => ({ firstName, lastName: "Lima" }));

const VOUCHER = {
  comments: [expect.stringContaining("payable on arrival")],
  supplier: { name: "Sandbox Beds, S.L.", taxNumber: "ESB00000000" },
  rooms: [{ name: "Double, standard", board: "ROOM ONLY", confirmationNumber: null, cancelled: false }],
  penalties: [{ from: expect.any(String), amount: eur(7600), nights: null, percent: null }],
};

describe("the voucher", () => {
  test("comes with the checkout, gains the hotel's number at a look-up, and is stored once", async () => {
    const rig = await createRig();
    const booking = await (await rig.book()).json();
    expect(booking.voucher).toEqual(VOUCHER);

    await rig.control.setFault({ operation: "find_confirmations", kind: "error_before", times: 1 });
    await rig.act(booking, { action: "check" });
    expect((await rig.order(booking.id)).seen.lookUpResult?.bookings).toHaveLength(1);
    expect((await read(rig, booking)).voucher).toEqual(VOUCHER);

    await rig.act(booking, { action: "check" });
    expect((await modify(rig, booking, { remark: "Late" })).status).toBe(200);
    const rooms = [{ ...VOUCHER.rooms[0], confirmationNumber: expect.stringMatching(/^H\d+R1$/) }];
    expect((await read(rig, booking)).voucher).toEqual({ ...VOUCHER, rooms });
    expect(JSON.stringify(toStoredProgress(await rig.order(booking.id))).match(/on arrival/g)).toHaveLength(1);
  });

  test("is whole for a booking whose answer was lost", async () => {
    const rig = await createRig();
    const order = await rig.pass(await rig.place({ rateId: "sandbox-lost-response" }), MINUTE);
    expect(bookingView(order)).toMatchObject({ state: "confirmed", voucher: VOUCHER });
  });

  test("passes through another Onceover, with penalties as a share of what that one charges", async () => {
    const { supplier } = await createUpstream();
    // Priced as by a server with no quotes, so that it charges more than its own cost.
    const value = { cost: eur(18_400), stay: null, rateIds: ["sandbox-ok"], freeCancellationUntil: null };
    const operations = { ...supplier.operations, price: async () => ({ outcome: "succeeded", value }) };
    const rig = await createRig({ supplier: () => ({ ...supplier, operations }) });
    expect(bookingView(await rig.place()).voucher).toEqual({
      ...VOUCHER,
      penalties: [{ ...VOUCHER.penalties[0], amount: eur(9200) }],
    });
  });

  test("from a module is put together from its results, and a guest's name in it is masked and erased", async () => {
    const { module } = createInn();
    const comments = ["Ms Quillfeather pays 8 EUR on arrival"];
    const penalties = [{ from: "2031-04-29T00:00:00+02:00", nights: 1 }];
    const inn = {
      ...module,
      price: (request: never) => ({ ...module.price(request), voucher: { comments, penalties } }),
      book: (request: never) => ({
        ...module.book(request),
        voucher: { rooms: [{ name: "Attic", board: null, confirmationNumber: "QUILLFEATHER-7" }] },
      }),
    };
    const rig = await createAuditRig({ supplier: () => createModuleSupplier(inn as never, { name: "hotelbeds" }) });
    const order = await rig.place({ guest: { ...SAMPLE_CHECKOUT.guest, lastName: "Quillfeather" } });
    await rig.act(order, { action: "check" });
    expect((await read(rig, order)).voucher).toMatchObject({
      comments,
      rooms: [{ name: "Attic", confirmationNumber: "QUILLFEATHER-7" }],
      penalties: [{ from: "2031-04-28T22:00:00.000Z", nights: 1 }],
    });
    const page = JSON.stringify(await rig.ask("support", orderPage, { id: order.id }));
    expect(page).toContain("pays 8 EUR on arrival");
    expect(page).not.toMatch(/quillfeather/i);

    await rig.pass(order, Date.parse("2031-06-01") - Date.now() + DAY);
    await rig.run("admin", eraseGuest, { orderIds: [order.id] });
    expect(await placesHolding(rig.db, ["quillfeather"])).toEqual([]);
    expect((await read(rig, order)).voucher.rooms).toMatchObject([{ name: "Attic" }]);
  });
});

describe("a rate for two rooms", () => {
  const twoRooms = (...names: string[]) => ({
    rateId: undefined,
    rooms: [{ rateId: "sandbox-ok|2~2~0", guests: names.length > 0 ? people(...names) : undefined }],
    price: eur(36_800),
  });
  const namesIn = async (rig: Rig) =>
    (await rig.control.books()).bookings.at(-1)?.rooms.map((room) => room.map(({ name }) => name ?? "?").join(""));

  test("shares its guests out in order, when booked and when changed, and counts as two with no difference", async () => {
    const rig = await createRig();
    const order = await rig.place(twoRooms("A", "B", "C", "D"));
    expect(await namesIn(rig)).toEqual(["AB", "CD"]);
    for (const [names, expected] of [
      ["EFGH", ["EF", "GH"]],
      ["IJ", ["I?", "J?"]],
    ] as const) {
      expect((await modify(rig, order, { rooms: [{ guests: people(...names) }] })).status).toBe(200);
      expect(await namesIn(rig)).toEqual(expected);
    }
    await rig.act(order, { action: "check" });
    const booking = await read(rig, order);
    expect(booking).toMatchObject({ roomCount: 2, cost: eur(30_400), supplierDiffers: [], rooms: [{}] });
    expect(booking.voucher.rooms.map((room: never) => room.confirmationNumber.slice(-2))).toEqual(["R1", "R2"]);
    expect(await rig.openCases(order)).toEqual([]);
  });

  test("books with one guest or none, and is refused with too many before any card is held", async () => {
    const rig = await createRig();
    expect((await rig.place(twoRooms(..."ABCDE"))).state).toBe("price_failed");
    expect((await rig.control.books()).payments).toEqual([]);
    await rig.place(twoRooms("A"));
    expect(await namesIn(rig)).toEqual(["A", "?"]);
    expect(bookingView(await rig.place(twoRooms()))).toMatchObject({ state: "confirmed", roomCount: 2 });
  });
});

test("a name or an age that Hotelbeds cannot take gets 400 and leaves the key unused, also in a change", async () => {
  const rig = await createRig();
  const guest = { firstName: "A".repeat(51), lastName: "Lima" };
  const old = [{ guests: [{ ...people("Ana")[0], age: 100 }] }];
  for (const body of [
    { guest: { ...SAMPLE_CHECKOUT.guest, ...guest } },
    { rateId: undefined, rooms: [{ rateId: "sandbox-ok", ...old[0] }] },
  ]) {
    expect((await rig.book({ key: "one", body })).status).toBe(400);
  }
  expect(await rig.control.requests()).toEqual([]);
  const order = await rig.place({ guest: { ...SAMPLE_CHECKOUT.guest, firstName: "A".repeat(50) } }, "one");
  for (const body of [{ guest }, { rooms: old }]) expect((await modify(rig, order, body)).status).toBe(400);
  expect(await rig.books(order)).toEqual(PAID_ONCE);
});

/** A rig whose Hotelbeds answers pass through the test. */
async function rigThrough(alter: (path: string, body: Record<string, never>) => unknown, settings = {}) {
  const wire = await serveLoopback(async (request) => {
    const answer = await forward(new URL(rig.sandbox.hotelbeds.baseUrl).origin, request, ["api-key", "x-signature"]);
    return alter(request.path, answer.body) === "fails" ? { status: 500 } : answer;
  });
  const rig: Rig = await createRig({
    supplier: (_same, { hotelbeds }) =>
      createHotelbeds({ ...hotelbeds, baseUrl: `${wire.url}/hotel-api/1.0`, ...settings }),
  });
  return rig;
}

test("a rate that may not be sold as it was ordered is refused before any card is held", async () => {
  let terms = {};
  const rig = await rigThrough((_path, { hotel }) => hotel && Object.assign(hotel.rooms[0].rates[0], terms));
  for (terms of [{ paymentType: "AT_HOTEL" }, { packaging: true }, { hotelMandatory: true, sellingRate: "184.01" }]) {
    const order = await rig.place();
    expect([order.state, await rig.books(order)]).toEqual(["price_failed", NOTHING]);
  }
  expect((await rig.control.books()).payments).toEqual([]);
  for (terms of [{ hotelMandatory: true, sellingRate: "184.00" }, { sellingRate: "200.00" }]) {
    expect((await rig.place({ maxCost: eur(16_000) })).state).toBe("confirmed");
  }
});

test("the settings allow package rates, and leave the tolerance out", async () => {
  const settings = { sellsPackages: true, sendsTolerance: false };
  const rig = await rigThrough(
    (_path, { hotel }) => hotel && Object.assign(hotel.rooms[0].rates[0], { packaging: true }),
    settings,
  );
  expect(await rig.books(await rig.place())).toEqual(PAID_ONCE);
  expect((await rig.control.requests({ operation: "book" }))[0]?.body).not.toContain("tolerance");
});

test("while only the list is down, a delayed capture goes ahead, and a lost booking is not taken for absent", async () => {
  const rig = await rigThrough((path) => path.includes("/bookings?") && "fails", { visibilityMs: 0 });
  await rig.control.setFault({ operation: "capture", kind: "throttle", times: 1 });
  expect(await rig.books(await rig.pass(await rig.place(), MINUTE))).toEqual(PAID_ONCE);
  const lost = await rig.pass(await rig.place({ rateId: "sandbox-lost-response" }), 10 * MINUTE, 3);
  expect([lost.state, (await rig.books(lost)).liveBookings]).toEqual(["pending_reconciliation", 1]);
});
