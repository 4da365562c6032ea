import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as example from "../../../docs/examples/supplier.mjs";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { checkModule } from "../../../lib/connectors/conformance/index";
import { createModuleSupplier } from "../../../lib/connectors/module/supplier";
import { freePort } from "../../../lib/platform/http/ports";
import { temporaryFolder } from "../../support/folders";
import { serveLoopback } from "../../support/loopback";
import { runOnceover } from "../../support/onceover";
import { createRig, HOUR, MINUTE, NOTHING, ONLY_HELD } from "../../support/rig";
import { book, createStack } from "../../support/stack";
import { createInn, eur, STAY } from "./support";
import { serveTill } from "./till";

const CHARGED = { ...NOTHING, captures: 1 };
const FOR_A_PERSON = [{ cause: "fee_unknown", needsPerson: true }];

async function rigWith(module: object) {
  const rig = await createRig({
    mayRefund: true,
    supplier: () => createModuleSupplier(module as never, { name: "inn" }),
  });
  const amend = (id: string, action: string, body = {}, headers = {}) =>
    rig.request("POST", `/v1/hotels/bookings/${id}/${action}`, { body, headers });
  const refunded = () => rig.engine.idle().then(async () => (await rig.control.books()).totals.money.EUR?.refunded);
  return { ...rig, amend, refunded };
}

describe("the worked example, which has no look-up", () => {
  async function serveInn() {
    const reservations: string[] = [];
    const { url } = await serveLoopback(({ path, body }) => {
      const { rates, note } = JSON.parse(body);
      if (rates[0] === "no-such-rate") return { status: 410 };
      const quote = { cents: 15_200, inn: STAY.hotel, arrival: STAY.checkIn, departure: STAY.checkOut };
      if (path === "/quotes") return { status: 200, body: quote };
      const number = `R${reservations.push(note)}`;
      return rates[0] === "lost" ? "drop" : { status: 201, body: { number } };
    });
    vi.stubEnv("INN_URL", url);
    onTestFinished(() => void vi.unstubAllEnvs());
    return { url, reservations };
  }

  test("conforms", async () => {
    await serveInn();
    expect(await checkModule(example, { rateId: "double", maxCost: eur(18_400) })).toMatchObject({ passed: true });
  });

  test("books from a real server, beside Hotelbeds, and a payment module beside Stripe", async () => {
    const { url, reservations } = await serveInn();
    const till = await serveTill();
    const stack = await createStack({
      SUPPLIER_INN_MODULE: join(ROOT, "docs/examples/supplier.mjs"),
      INN_URL: url,
      PAYMENTS_TILL_MODULE: join(ROOT, "docs/examples/payments.mjs"),
      TILL_URL: till.url,
    });
    onTestFinished(() => stack.close());
    const server = await stack.start();
    const send = async (body: object) => (await book(server, stack.partner.apiKey, { body })).json();

    expect((await send({})).detail).toBe("supplier: must be one of: hotelbeds, inn");
    const booking = await send({ supplier: "inn" });
    expect(booking).toMatchObject({ state: "confirmed", supplierReference: "R1", ...STAY });
    expect([reservations, (await stack.sandbox.control.books()).totals.captures]).toEqual([[booking.reference], 1]);
    const { payment } = await send({ supplier: "inn", paymentProvider: "till" });
    expect([payment.provider, till.books()]).toEqual(["till", [["taken", 0]]]);
  });

  test("never rebooks after a lost answer, and is settled from the queue", async () => {
    const { reservations } = await serveInn();
    const rig = await rigWith(example);
    const order = await rig.pass(await rig.place({ rateId: "lost" }, "k"), 48 * HOUR, 10);
    expect([await rig.openCases(order), await rig.books(order)]).toEqual([
      [{ cause: "booking_unknown", needsPerson: true }],
      ONLY_HELD,
    ]);

    expect(await rig.act(order, { action: "confirm", supplierReference: "R1" })).toMatchObject({ ok: true });
    expect((await rig.book({ key: "k", body: { rateId: "lost" } })).status).toBe(201);
    expect([reservations.length, await rig.books(order), await rig.openCases(order)]).toEqual([1, CHARGED, []]);
    expect(await (await rig.amend(order.id, "cancel")).json()).toMatchObject({ code: "not_possible" });
  });
});

test.each([
  ["throws", () => Promise.reject(new Error("sold out"))],
  ["returns nothing", () => undefined],
  ["returns a failure as if it were a booking", () => ({ supplierReference: "X", status: "failed" })],
  ["refuses and books at once", () => ({ supplierReference: "X", refused: "sold_out" })],
  ["has an unknown field, though it is null", () => ({ supplierReference: "X", state: null })],
  ["gives a cost in major units", () => ({ supplierReference: "X", cost: eur(152.5) })],
])("a book that %s is unknown, not refused", async (_, attempt) => {
  const book = vi.fn(attempt);
  const rig = await rigWith({ ...createInn().module, book });
  const order = await rig.pass(await rig.place(), HOUR, 3);
  expect([order.state, book.mock.calls.length, await rig.books(order)]).toEqual([
    "pending_reconciliation",
    1,
    ONLY_HELD,
  ]);
});

test.each([
  [{ all: 2, live: 1 }, { value: [{ rooms: { all: 2, live: 1 }, freeCancellationUntil: Date.parse("2031-04-29") }] }],
  [
    { all: 1, live: 2 },
    { outcome: "unknown", detail: expect.stringContaining("rooms.live") },
  ],
])("a found booking with rooms %o and its own cancellation terms gives %o", async (rooms, expected) => {
  const terms = { rooms, freeCancellationUntil: "2031-04-29T02:00:00+02:00" };
  const find = () => [{ supplierReference: "X", reference: "R", status: "confirmed", cost: eur(1), ...terms }];
  const { operations } = createModuleSupplier({ find } as never, { name: "inn" });
  expect(await operations.find?.({ reference: "R" } as never, { key: "k", maySend: () => true })).toMatchObject(
    expected,
  );
});

test("null for an optional field of a result means that it is absent", async () => {
  const found = { supplierReference: "X", reference: "R", status: "confirmed", cost: eur(1), fee: null, stay: null };
  const { operations, list } = createModuleSupplier(
    {
      price: () => ({ refused: "sold_out", detail: null }),
      book: () => ({ supplierReference: "X", cost: null, stay: null }),
      list: () => [{ ...found, status: "confirmed", guests: [[{ firstName: "A", lastName: "B", age: null }]] }],
    },
    { name: "inn" },
  );
  const context = { key: "k", maySend: () => true };

  expect(await operations.price({ rooms: [] } as never, context)).toMatchObject({ reason: "sold_out" });
  expect(await operations.book({ cost: eur(2), stay: STAY } as never, context)).toMatchObject({
    value: { cost: eur(2), stay: STAY },
  });
  expect(await list?.({ since: 0, until: 1 })(context)).toMatchObject({ value: { rows: [{}], unreadable: 0 } });
});

test("a refusal releases the hold", async () => {
  const rig = await rigWith({ ...createInn().module, book: () => ({ refused: "sold_out" }) });
  const order = await rig.place();
  expect([order.progress.ending?.code, await rig.books(order)]).toEqual(["rate_unavailable", NOTHING]);
});

test.each([
  ["refusal", (_: object, { apiKey }) => ({ refused: "rejected", detail: `Bad key ${apiKey}` })],
  ["error", (_: object, { apiKey }) => Promise.reject(new Error(`Bad key ${apiKey}`))],
])("the supplier's key is kept out of a module's %s", async (_, price) => {
  const { operations } = createModuleSupplier({ price } as never, { name: "inn", apiKey: "inn-secret" });
  const context = { key: "k", maySend: () => true, signal: new AbortController().signal };
  expect(await operations.price({ rooms: [], maxCost: eur(1) }, context)).toMatchObject({
    detail: expect.stringMatching(/Bad key \[redacted]$/),
  });
});

test("a call or a list that ignores its signal still ends, as unknown, at the deadline or when it is stopped", async () => {
  const signals: AbortSignal[] = [];
  const hang = (_: object, { signal }) => new Promise(() => signals.push(signal));
  const inn = (timeoutMs) => createModuleSupplier({ price: hang, list: hang } as never, { name: "inn", timeoutMs });
  const context = { key: "k", maySend: () => true };
  const period = { since: 0, until: 1 };
  const stopping = new AbortController();
  const answers = [
    inn(1).operations.price({ rooms: [], maxCost: eur(1) }, context),
    inn(1).list?.(period)(context),
    inn(HOUR).list?.(period)({ ...context, signal: stopping.signal }),
  ];
  stopping.abort();

  expect(await Promise.all(answers)).toMatchObject(Array(3).fill({ outcome: "unknown" }));
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true, true]);
});

test("find settles a book that threw after booking, and other orders' rows are ignored", async () => {
  const { module, books } = createInn();
  const rig = await rigWith({ ...module, book: (request) => Promise.reject(module.book(request)) });
  const orders = [await rig.place(), await rig.place()];
  expect([orders.map(({ seen }) => seen.booking?.supplierReference), books.length]).toEqual([["INN-1", "INN-2"], 2]);
});

test("a module's quote is shown, and is held against maxFee", async () => {
  const { module, books } = createInn();
  let fee: object | null = eur(3800);
  const rig = await rigWith({ ...module, quoteCancellation: () => ({ fee }) });
  const { id } = await rig.place();
  const quote = async () => (await rig.request("GET", `/v1/hotels/bookings/${id}/cancellation`)).json();

  expect(await quote()).toMatchObject({ fee: eur(3800), refund: eur(13_800) });
  expect(await (await rig.amend(id, "cancel", { maxFee: eur(3000) })).json()).toMatchObject({ code: "fee_too_high" });
  fee = { amount: 1, currency: "JPY" };
  expect(await quote()).not.toHaveProperty("fee");
  fee = null;
  expect([(await quote()).code, books[0]?.status]).toEqual(["not_possible", "confirmed"]);
  fee = eur(3800);
  expect(await (await rig.amend(id, "cancel", { maxFee: eur(5000) })).json()).toMatchObject({ state: "cancelled" });
  expect(await rig.refunded()).toBe(13_800);
});

test("a fault in our account is not a sold-out room, and the checkout goes on once it is mended", async () => {
  const { module, books } = createInn();
  let isMended = false;
  const rig = await rigWith({
    ...module,
    book: (request) => (isMended ? module.book(request) : { unsent: "account_fault" }),
  });
  const order = await rig.place();
  expect(await rig.openCases(order)).toMatchObject([{ cause: "account_fault" }]);
  isMended = true;
  expect([(await rig.pass(order, 10 * MINUTE, 2)).state, books.length]).toEqual(["confirmed", 1]);
});

describe("with no quote beforehand", () => {
  test("cancel refunds by the fee that the supplier then states, and a maxFee that it could exceed stops it", async () => {
    const { module, books } = createInn();
    const rig = await rigWith(module);
    const { id } = await rig.place();

    expect(await (await rig.request("GET", `/v1/hotels/bookings/${id}/cancellation`)).json()).toMatchObject({
      code: "not_possible",
    });
    expect(await (await rig.amend(id, "cancel", { maxFee: eur(5000) })).json()).toMatchObject({ code: "fee_too_high" });
    expect(books[0]?.status).toBe("confirmed");
    expect(await (await rig.amend(id, "cancel")).json()).toMatchObject({ state: "cancelled", cost: eur(3800) });
    expect(await rig.refunded()).toBe(13_800);
  });

  test.each([
    [{}, 0, FOR_A_PERSON],
    [{ refund: eur(1000) }, 1000, []],
  ])("a fee that is never stated is not taken as zero (%o)", async (body, refunded, cases) => {
    const rig = await rigWith({ ...createInn().module, cancel: () => ({ fee: null }) });
    const order = await rig.place();

    expect(await (await rig.amend(order.id, "cancel", body)).json()).toMatchObject({ state: "cancelled", cost: null });
    expect([await rig.refunded(), await rig.openCases(order)]).toEqual([refunded, cases]);
  });

  test("nor is the fee of a cancellation that a person vouches for", async () => {
    const rig = await rigWith({
      ...createInn().module,
      find: undefined,
      cancel: () => Promise.reject(new Error("reset")),
    });
    const order = await rig.place();
    await rig.amend(order.id, "cancel", {}, { prefer: "respond-async" });
    await rig.pass(await rig.parked(order.id), 2 * MINUTE);
    await rig.act(order, { action: "resolve", cause: "change_unknown", resolution: "change_applied" });

    expect([(await rig.order(order.id)).state, await rig.refunded(), await rig.openCases(order)]).toEqual([
      "cancelled",
      0,
      FOR_A_PERSON,
    ]);
  });

  test.each([
    [15_200, []],
    [30_000, [{ cause: "booking_changed", needsPerson: true }]],
  ])("modify is told the limit, and a cost of %i is checked afterwards", async (amount, cases) => {
    const modify = vi.fn(() => ({ cost: eur(amount) }));
    const rig = await rigWith({ ...createInn().module, modify });
    const order = await rig.place();
    const changed = await (await rig.amend(order.id, "modify", { checkOut: "2031-05-04" })).json();

    expect(changed).toMatchObject({ ...STAY, checkOut: "2031-05-04", cost: eur(15_200) });
    expect(changed.supplierDiffers).toEqual(cases.map(() => "cost"));
    expect(modify.mock.calls).toMatchObject([[{ maxCost: eur(18_400) }, {}]]);
    expect(await rig.openCases(order)).toEqual(cases);
  });
});

test.each([
  ["is not a file", null],
  ["could not be loaded: SyntaxError", "export function price( {"],
  ["must export book as a function", "export function price() {}"],
  ["must export find as a function", "export default { price() {}, book() {}, find: true };"],
])("a module that %s stops the start with one line", async (message, source) => {
  const cwd = temporaryFolder();
  if (source) writeFileSync(join(cwd, "inn.mjs"), source);
  const env = { SUPPLIER_INN_MODULE: "inn.mjs", PORT: String(await freePort()) };
  const { code, stderr } = await runOnceover(["start"], { cwd, env });

  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(`^onceover: SUPPLIER_INN_MODULE names .*, which ${message}.*\n$`),
  ]);
});
