import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ROOT } from "../../../lib/cli/bootstrap/build.js";
import { checkPaymentModule } from "../../../lib/connectors/conformance/index";
import { sandboxAccounts } from "../../../lib/sandbox/control";
import { startSandbox } from "../../../lib/sandbox/index";
import { RAPID_RATES } from "../../../lib/sandbox/rapid/rates";
import { certifyProvider } from "../../../lib/server/certify/index";
import { readFields } from "../../../lib/server/settings/settings";
import { temporaryFolder } from "../../support/folders";
import { serveLoopback } from "../../support/loopback";
import { runOnceover, spawnOnceover } from "../../support/onceover";
import { createRig } from "../../support/rig";
import { eur, named } from "./support";
import { serveTill } from "./till";

const RAPID_RATE = RAPID_RATES[0].id;

async function certify(provider: string, variables: Record<string, string>, more = {}) {
  const folder = temporaryFolder();
  const fields = readFields({ ONCEOVER_DATA_DIR: folder, ...variables }, join(folder, ".env"));
  const rateId = provider === "rapid" ? RAPID_RATE : "sandbox-ok";
  const options = { provider, rateId, maxCost: eur(100_000), amount: eur(10_000), waitMs: 20_000, ...more };
  const closers = [];
  const lifetime = { onEnd: (close) => closers.push(close) };
  return certifyProvider(fields, options, lifetime as never).finally(() => Promise.all(closers.map((end) => end())));
}

async function sandboxForTest() {
  const requests: unknown[] = [];
  const sandbox = await startSandbox({
    witness: ({ url }) => url.pathname.startsWith("/control") || requests.push(url),
  });
  onTestFinished(() => sandbox.close());
  return { sandbox, control: sandbox.control, env: sandboxAccounts(sandbox), requests };
}

/** All zero once everything has been undone. */
async function outstanding(control) {
  const { liveBookings, liveHolds, money } = (await control.books()).totals;
  return [liveBookings, liveHolds, (money.EUR?.captured ?? 0) - (money.EUR?.refunded ?? 0)];
}

test.each([
  ["stripe", 24],
  ["hotelbeds", 21],
  ["rapid", 16],
])("%s passes %i checks within a day's test quota, and its books are left clean", async (provider, count) => {
  const { control, env, requests } = await sandboxForTest();
  // A second row, for paging.
  await control.addBooking("ELSEWHERE", "sandbox-ok");
  const result = await certify(provider, env);

  expect([named(result, "failed"), named(result, "passed").length, result.leftOver]).toEqual([[], count, []]);
  expect([result.passed, await outstanding(control)]).toEqual([true, [1, 0, 0]]);
  if (provider === "hotelbeds") expect(requests.length).toBeLessThanOrEqual(35);
});

test("Adyen's results are read from a running installation, which opens nothing for them", async () => {
  const rig = await createRig({ webhooks: true });
  const result = await certify("adyen", { ...sandboxAccounts(rig.sandbox), DATABASE_URL: rig.db.url });

  expect([named(result, "failed"), named(result, "passed").length, result.leftOver]).toEqual([[], 14, []]);
  expect(await outstanding(rig.control)).toEqual([0, 0, 0]);
  const { providerEvent, case: cases } = rig.db.prisma;
  expect([await providerEvent.count({ where: { outcome: { not: "foreign" } } }), await cases.count()]).toEqual([0, 0]);

  await rig.control.disturbEvents({ held: true });
  const silent = await certify("adyen", { ...sandboxAccounts(rig.sandbox), DATABASE_URL: rig.db.url }, { waitMs: 0 });
  expect(named(silent, "failed")).toEqual([expect.stringContaining("No event about")]);
  expect(await outstanding(rig.control)).toEqual([0, 0, 0]);
});

test("with no installation, what only Adyen's events show is not tried, and is named as not known to be undone", async () => {
  const { control, env } = await sandboxForTest();
  const result = await certify("adyen", env);

  expect(named(result, "skipped")).toEqual(expect.arrayContaining(["captures the hold", "refunds the rest"]));
  expect(result.leftOver[0]).toMatch(/^Payment \w+ of €100.00, .* may still be charged\. .*No test installation/);
  expect([result.passed, await outstanding(control)]).toEqual([true, [0, 0, 0]]);
});

test.each([404, 200])("a server that answers %i and {} to everything passes nothing", async (status) => {
  const { url, received } = await serveLoopback(() => ({ status, body: {} }));
  const { sandbox, env } = await sandboxForTest();
  vi.stubEnv("INN_URL", url).stubEnv("TILL_URL", url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const variables = {
    ...JSON.parse(JSON.stringify(env).replaceAll(sandbox.url, url)),
    SUPPLIER_BEDS_BASE_URL: url,
    SUPPLIER_BEDS_API_KEY: "key",
    SUPPLIER_INN_MODULE: join(ROOT, "docs/examples/supplier.mjs"),
    PAYMENTS_TILL_MODULE: join(ROOT, "docs/examples/payments.mjs"),
  };
  for (const provider of ["stripe", "adyen", "hotelbeds", "rapid", "beds", "inn", "till"]) {
    const before = received.length;
    const result = await certify(provider, variables, { card: "card", declinedCard: "bad", customer: "cus" });
    expect([provider, named(result, "passed"), result.passed]).toEqual([provider, [], false]);
    expect([named(result, "failed").length > 0, received.length > before]).toEqual([true, true]);
  }
});

test.each([
  ["stripe", "authorise"],
  ["stripe", "capture"],
  ["stripe", "refund"],
  ["adyen", "authorise"],
  ["adyen", "capture"],
  ["hotelbeds", "book"],
  ["hotelbeds", "cancel"],
  ["rapid", "book"],
])("when %s loses its answer to %s, the run fails and still cleans up", async (provider, operation) => {
  const { control, env } = await sandboxForTest();
  await control.setFault({ operation, kind: "drop_response", times: 1 });
  const result = await certify(provider, env);
  expect([result.passed, await outstanding(control)]).toEqual([false, [0, 0, 0]]);
});

test.each([
  ["hotelbeds", "cancel", ({ bookings }) => [bookings[0]]],
  ["stripe", "refund", ({ payments }) => payments.filter(({ captured }) => captured > 0)],
])("what %s will not %s is named", async (provider, operation, leftIn) => {
  const { control, env } = await sandboxForTest();
  await control.setFault({ operation, kind: "refuse" });
  const { leftOver } = await certify(provider, env);
  expect(leftOver).toEqual(leftIn(await control.books()).map(({ id }) => expect.stringContaining(id)));
});

test("live settings are refused before a module is even loaded", async () => {
  const variables = { PAYMENTS_TILL_MODULE: "absent.mjs", PAYMENTS_TILL_MODE: "live" };
  await expect(certify("till", variables)).rejects.toThrow("do not run with live settings");
  await expect(certify("till", {})).rejects.toThrow("No provider is set up");
});

const CARDS = { card: "visa", declinedCard: "declined", amount: eur(10_000) };
const REFUNDED_OR_FREE = [
  ["taken", 10_000],
  ["free", 0],
  ["free", 0],
  ["taken", 10_000],
  ["taken", 10_000],
];

test.each([
  [{ replays: true }, 12],
  [{ replays: true, finds: true }, 15],
  [{ replays: false }, 9],
])("a payment module with %o passes %i checks, and leaves nothing", async ({ replays, finds }, count) => {
  const { module, find, books } = await serveTill({ replays });
  const result = await checkPaymentModule({ ...module, find: finds && find }, CARDS);
  expect([named(result, "failed"), named(result, "passed").length, books()]).toEqual([[], count, REFUNDED_OR_FREE]);
});

test.each([
  ["gives the same hold", () => ({ replayMs: 1000 })],
  ["releases a hold, which", () => ({ release: () => ({ released: true }) })],
  [
    "releases a hold by our",
    ({ module }) => ({
      release: (one, context) => (one.paymentId ? module.release(one, context) : { released: true }),
    }),
  ],
  [
    "shows the refund",
    ({ find }) => ({ find: (one) => JSON.parse(JSON.stringify(find(one)).replace(/,"key":"[^"]*"/g, "")) }),
  ],
])("the check “%s…” fails a payment module that does not, and the money goes back", async (name, flaw) => {
  const till = await serveTill({ replays: false });
  const result = await checkPaymentModule({ ...till.module, ...flaw(till) }, CARDS);

  expect(named(result, "failed").join("\n")).toContain(name);
  expect(till.books().filter(([state, refunded]) => state !== "free" && refunded !== 10_000)).toEqual([]);
});

test("a hold that the look-up still shows is not called cleaned up", async () => {
  const { module, find } = await serveTill();
  const { leftOver } = await checkPaymentModule({ ...module, find, release: () => ({ released: true }) }, CARDS);
  expect(leftOver).toEqual([expect.stringContaining("Payment H2"), expect.stringContaining("Payment H3")]);
});

test("the command runs on a sandbox of its own", async () => {
  const { code, stdout } = await runOnceover(["certify", "--provider", "adyen", "--sandbox", "--json"]);
  const result = JSON.parse(stdout);
  expect([code, result.mode, named(result, "passed").length, result.leftOver]).toEqual([0, "sandbox", 14, []]);
});

test("Ctrl-C lets the call in flight finish, then cleans up", async () => {
  const { control, env } = await sandboxForTest();
  await control.setFault({ operation: "capture", kind: "hang_after", times: 1 });
  const { child, output, ended } = spawnOnceover(["certify", "--provider", "stripe"], { env });
  await control.waitForHeld();
  child.kill("SIGINT");
  await expect.poll(() => output.stderr).toContain("Stopping");
  await control.clearFaults();

  expect(await ended).toMatchObject({ code: 1, stdout: expect.stringContaining("Everything was cleaned up.") });
  expect([(await control.books()).totals.captures, await outstanding(control)]).toEqual([1, [0, 0, 0]]);
});
