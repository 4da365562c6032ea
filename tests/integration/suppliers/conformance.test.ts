import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { checkModule, checkSupplier } from "../../../lib/connectors/conformance/index";
import { startSandbox } from "../../../lib/sandbox/index";
import { temporaryFolder } from "../../support/folders";
import { createInn, createUpstream, eur, named } from "./support";

const TRIAL = { rateId: "sandbox-ok", maxCost: eur(18_400) };

async function sandboxForTest() {
  const sandbox = await startSandbox({});
  onTestFinished(() => sandbox.close());
  return sandbox;
}

test.each([false, true])("the HTTP supplier passes all that it is asked (only required fields: %s)", async (bare) => {
  const { supplier, rig } = await createUpstream({ bare });
  const result = await checkSupplier(supplier, TRIAL);

  expect([named(result, "failed"), named(result, "skipped")]).toEqual([
    [],
    [
      "prices the rate within maxCost",
      "lists the booking by its check-in",
      ...(bare ? ["bills the fee that it quoted"] : []),
    ],
  ]);
  expect((await rig.control.books()).totals).toMatchObject({ bookings: 1, liveBookings: 0 });
});

test("a module passes with every function, or with two, and then its booking is named as left", async () => {
  const { module } = createInn();
  const whole = await checkModule({ ...module, quoteCancellation: () => ({ fee: eur(3800) }) }, TRIAL);
  const least = await checkModule({ price: module.price, book: module.book }, TRIAL);

  expect([named(whole, "failed"), named(whole, "passed").length, whole.leftOver]).toEqual([[], 13, []]);
  expect([least.passed, named(least, "passed").length, least.supplierReference]).toEqual([true, 3, "INN-2"]);
  expect(least.leftOver).toEqual([expect.stringContaining("INN-2")]);
});

test("a result that could not leave the module's thread fails", async () => {
  const { module } = createInn();
  const price = async (request) => new Proxy(await module.price(request), {});
  expect(await checkModule({ ...module, price }, TRIAL)).toMatchObject({ passed: false, supplierReference: null });
});

test("a booking that the look-up still shows is not called cleaned up", async () => {
  const { leftOver } = await checkModule({ ...createInn().module, cancel: () => ({ fee: null }) }, TRIAL);
  expect(leftOver).toEqual([expect.stringContaining("INN-1")]);
});

test.each([
  ["refuses a rate", ({ module }) => ({ price: () => module.price({ rooms: [] }) })],
  ["books the stay", () => ({ book: () => ({ supplierReference: "X", cost: eur(1) }) })],
  ["finds the booking by our", () => ({ find: () => [] })],
  [
    "finds nothing under another",
    ({ books }) => ({ find: ({ reference }) => books.map((one) => ({ ...one, reference })) }),
  ],
  [
    "cancels the booking, and still",
    ({ books }) => ({ find: () => books.filter(({ status }) => status !== "cancelled") }),
  ],
  ["cancels the booking, and still", () => ({ cancel: () => ({ fee: null }) })],
  ["lists the booking", () => ({ list: () => [] })],
  ["lists the booking", () => ({ listByCheckIn: () => [] })],
  ["bills the fee", () => ({ quoteCancellation: () => ({ fee: eur(1) }) })],
  ["changes the lead", () => ({ modify: () => new Promise(() => {}) })],
])("the check that it “%s…” fails a module that does not (case %#)", async (name, flaw) => {
  const inn = createInn();
  const result = await checkModule({ ...inn.module, ...flaw(inn) }, { ...TRIAL, timeoutMs: 200 });

  expect([result.passed, named(result, "failed").join("\n")]).toEqual([false, expect.stringContaining(name)]);
});

test("the command checks a supplier from the settings, and refuses live ones", async () => {
  const { hotelbeds } = await sandboxForTest();
  const { apiKey, secret, baseUrl } = hotelbeds;
  const env = { HOTELBEDS_API_KEY: apiKey, HOTELBEDS_SECRET: secret, HOTELBEDS_BASE_URL: baseUrl };
  const run = (settings: object, maxCost: string) =>
    promisify(execFile)(
      process.execPath,
      [
        join(ROOT, "lib/cli/bootstrap/conformance.js"),
        "--supplier",
        "hotelbeds",
        "--rate",
        "sandbox-ok",
        "--max-cost",
        maxCost,
      ],
      { cwd: temporaryFolder(), env: { PATH: process.env.PATH, ...settings } },
    );

  expect((await run(env, "184.00")).stdout).toContain("passed   cancels the booking");
  await expect(run(env, "1")).rejects.toMatchObject({ code: 1, stdout: expect.stringContaining("failed   prices") });
  await expect(run({ SUPPLIER_INN_MODULE: "inn.js", SUPPLIER_INN_MODE: "live" }, "184")).rejects.toMatchObject({
    stderr: "onceover: The checks make bookings and payments, so they do not run with live settings.\n",
  });
});
