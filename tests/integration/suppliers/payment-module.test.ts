import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { asPaymentModule, createModulePayments } from "../../../lib/connectors/module/payments";
import { createLog } from "../../../lib/platform/telemetry/log";
import { openProviders } from "../../../lib/server/connectors";
import { readFields, serverSettings } from "../../../lib/server/settings/settings";
import { temporaryFolder } from "../../support/folders";
import { createRig, HOUR, MINUTE } from "../../support/rig";
import { eur } from "./support";
import { serveTill } from "./till";

const CONTEXT = { key: "k", maySend: () => true };
const UNKNOWN = [{ cause: "payment_unknown", needsPerson: true }];

async function rigWithTill({ replays = false, finds = false } = {}) {
  const till = await serveTill({ replays });
  const module = { ...till.module, find: finds ? till.find : undefined };
  const rig = await createRig({ payments: createModulePayments(module, { name: "till" }) });
  return {
    rig,
    till,
    place: (body = {}) => rig.place({ paymentProvider: "till", paymentMethod: "visa", ...body }),
    rooms: async () => (await rig.control.books()).totals.liveBookings,
    async cancel({ id }) {
      await rig.request("POST", `/v1/hotels/bookings/${id}/cancel`, { body: {} });
      await rig.engine.idle();
    },
  };
}

test("the example gets the browser's card and the order number, charges, refunds and declines", async () => {
  const { rig, till, place, cancel, rooms } = await rigWithTill({ replays: true });
  const card = { token: "encrypted-in-the-browser" };
  const order = await place({ paymentMethod: card, clientReference: "basket-7" });
  expect([order.state, till.holds]).toMatchObject([
    "confirmed",
    [{ state: "taken", amount: 18_400, card, orderNumber: "basket-7", reference: order.reference }],
  ]);
  expect(JSON.stringify([order, await rig.db.prisma.call.findMany({ select: { request: true } })])).not.toContain(
    card.token,
  );

  await cancel(order);
  const declined = await place({ paymentMethod: "declined" });
  expect([declined.state, till.books(), await rooms()]).toEqual(["payment_failed", [["taken", 18_400]], 0]);
  const plain = await rig.book({ body: { paymentProvider: "till", paymentMethod: { number: "4111111111111111" } } });
  expect([plain.status, till.sent("/holds")]).toEqual([400, 2]);
});

test.each([
  [{ replays: true }, 2],
  [{ finds: true }, 1],
])("with %o, every lost answer is settled and nothing happens twice", async (traits, times) => {
  const { rig, till, place, cancel } = await rigWithTill(traits);
  const paths = ["/holds", "/captures", "/refunds"];
  for (const path of paths) till.troubles[path] = ["lose answer"];
  const order = await rig.pass(await place(), 2 * MINUTE, 3);
  expect([order.state, till.books()]).toEqual(["confirmed", [["taken", 0]]]);

  await cancel(order);
  const { progress } = await rig.pass(order, 2 * MINUTE, 2);
  expect([progress.refunds.map(({ status }) => status), till.books()]).toEqual([["succeeded"], [["taken", 18_400]]]);
  expect([paths.map(till.sent), await rig.openCases(order)]).toEqual([[times, times, times], []]);
});

test.each([
  [{}, "lose answer", [["free", 0]]],
  [{ finds: true }, "lose request", []],
])("with %o, an authorisation that stays unknown (%s) is not resent, and Void ends it", async (traits, loss, books) => {
  const { rig, till, place, rooms } = await rigWithTill(traits);
  till.troubles["/holds"] = [loss];
  const order = await rig.pass(await place(), 48 * HOUR, 4);
  expect(await rig.openCases(order)).toEqual(UNKNOWN);
  expect(await rig.act(order, { action: "retry" })).toMatchObject({ ok: false });

  expect(await rig.act(order, { action: "void" })).toMatchObject({ ok: true });
  expect([(await rig.parked(order.id)).state, till.books(), till.sent("/holds")]).toEqual(["voided", books, 1]);
  expect([await rooms(), await rig.openCases(order)]).toEqual([0, []]);
});

test.each([
  ["/captures", 0],
  ["/refunds", 18_400],
])("a module that declares nothing is never sent %s twice, and a person settles it", async (path, refunded) => {
  const { rig, till, place, cancel } = await rigWithTill();
  till.troubles[path] = ["lose answer"];
  const order = await place();
  if (refunded) await cancel(order);
  await rig.pass(order, 48 * HOUR, 4);

  expect(await rig.act(order, { action: "retry" })).toMatchObject({ ok: false });
  expect([till.sent(path), till.books()]).toEqual([1, [["taken", refunded]]]);
  expect(await rig.openCases(order)).toEqual(UNKNOWN);

  const word = { action: "resolve", cause: "payment_unknown", resolution: "result_succeeded" } as const;
  expect(await rig.act(order, word)).toMatchObject({ ok: true });
  const { state } = await rig.pass(order, HOUR);
  expect([state, await rig.openCases(order), till.sent(path)]).toEqual([refunded ? "cancelled" : "confirmed", [], 1]);
});

test("a call that was not sent is sent again, and a dead key is no decline", async () => {
  const { rig, till, place } = await rigWithTill();
  Object.assign(till.troubles, { "/holds": Array(20).fill(401), "/captures": [429] });
  const order = await place();
  expect(await rig.openCases(order)).toMatchObject([{ cause: "account_fault" }]);

  till.troubles["/holds"] = [];
  expect([(await rig.pass(order, 10 * MINUTE, 4)).state, till.books()]).toEqual(["confirmed", [["taken", 0]]]);
});

const FOUND = { paymentId: "H1", reference: "R", status: "held", amount: eur(1) };

test.each([
  ["authorise", { paymentId: "H1", status: "failed" }],
  ["authorise", { refused: "sold_out" }],
  ["capture", undefined],
  ["capture", { captured: false }],
  ["release", {}],
  ["refund", { refundId: "" }],
  ["find_payment", null],
  ["find_payment", { refused: "rejected" }],
  ["find_payment", { ...FOUND, paymentId: "H2" }],
  ["find_payment", { ...FOUND, reference: "OTHER" }],
  ["find_payment", { ...FOUND, status: "captured" }],
])("%s that gives %o is unknown", async (step, result) => {
  const module = { [step.replace("_payment", "")]: () => result };
  const request = { paymentId: step === "authorise" ? null : "H1", reference: "R", amount: eur(1) };
  const { operations } = createModulePayments(module as never, { name: "till" });
  expect(await operations[step](request, CONTEXT)).toMatchObject({ outcome: "unknown" });
});

test("card data stays out of an error, and a call whose time has passed is not made", async () => {
  const authorise = vi.fn(({ paymentMethod }) => Promise.reject(new Error(`Bad ${paymentMethod.token}`)));
  const { operations } = createModulePayments({ authorise } as never, { name: "till" });
  const browserData = JSON.stringify({ paymentMethod: { token: "encrypted-in-the-browser" } });
  const send = (more: object) => operations.authorise({ paymentId: null } as never, { ...CONTEXT, ...more });

  expect(await send({ browserData })).toMatchObject({ detail: expect.stringMatching(/Bad \[redacted]$/) });
  expect([(await send({ maySend: () => false })).outcome, authorise.mock.calls.length]).toEqual(["unsent", 1]);
});

const INN = { SUPPLIER_INN_MODULE: join(ROOT, "docs/examples/supplier.mjs") };
const TILL = { PAYMENTS_TILL_MODULE: join(ROOT, "docs/examples/payments.mjs") };
const open = async (variables: Record<string, string>) =>
  openProviders(
    serverSettings(readFields(variables, join(temporaryFolder(), ".env")), { sandbox: false }),
    createLog("silent"),
  );

test("the settings load a payment module", async () => {
  const { payments } = await open({ ...INN, ...TILL, PAYMENTS_TILL_TIMEOUT_MS: "900", PAYMENTS_TILL_OWN: "x" });
  expect([...payments.values()]).toMatchObject([{ name: "till", timeoutMs: 900, replayMs: 23 * HOUR }]);
  expect(() => asPaymentModule({ authorise() {}, capture() {}, release() {}, refund() {}, replayMs: true })).toThrow(
    "must export replayMs",
  );
});

test.each([
  [{ ...INN, PAYMENTS_INN_MODULE: "x" }, "PAYMENTS_INN_MODULE needs another name"],
  [{ ...INN, PAYMENTS_STRIPE_MODULE: "x" }, "stripe is taken"],
  [{ ...INN, PAYMENTS_ACCOUNT_MODULE: "x" }, "account is taken"],
  [{ SUPPLIER_ACCOUNT_MODULE: "x" }, "account is taken"],
  [
    { ...INN, ...TILL, PAYMENTS_TILL_MODE: "live" },
    "PAYMENTS_TILL_MODE is live, but SUPPLIER_INN_MODULE counts as test",
  ],
  [{ ...INN, PAYMENTS_TILL_API_KEY: "x" }, "so PAYMENTS_TILL_MODULE is required"],
  [{ ...INN, PAYMENTS_TILL_MODULE: INN.SUPPLIER_INN_MODULE }, "must export authorise as a function"],
])("the settings %o are refused", async (variables, message) => {
  await expect(open(variables)).rejects.toThrow(message);
});
