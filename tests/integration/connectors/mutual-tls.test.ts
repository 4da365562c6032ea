import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { request as forward } from "node:http";
import { createServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { checkCertificate, readClientCertificate } from "@/lib/connectors/client-certificate";
import { hotelbeds } from "@/lib/connectors/hotelbeds/connector";
import { rapid } from "@/lib/connectors/rapid/connector";
import { stripe } from "@/lib/connectors/stripe/connector";
import { createLog } from "@/lib/platform/telemetry/log";
import { openProviders } from "@/lib/server/connectors";
import { providerSettings, readProviderFields } from "@/lib/server/settings/providers";
import { makeCertificate } from "../../support/certificates";
import { settingsFor } from "../../support/stack";
import { trust } from "../../support/trust";
import { DAY, eur, sandboxed } from "./support";

type Made = Awaited<ReturnType<typeof makeCertificate>>;

const [theirs, ours, stranger, locked] = await Promise.all([
  makeCertificate(),
  makeCertificate(),
  makeCertificate(),
  makeCertificate({ passphrase: "open sesame" }),
]);

const naming = (prefix: string, { certFile, keyFile }: Made) => ({
  [`${prefix}CLIENT_CERT`]: certFile,
  [`${prefix}CLIENT_KEY`]: keyFile,
});

/** The sandbox, behind a server that lets in only our certificates. */
async function guarded(options: ServerOptions = {}) {
  trust(theirs);
  const { sandbox, control } = await sandboxed();
  const state = { requests: 0, hangsUp: false };
  const demands = { cert: theirs.cert, key: theirs.key, ca: [ours.cert, locked.cert], requestCert: true };
  const server = createServer({ ...demands, ...options }, (request, response) => {
    state.requests += 1;
    const { method, headers, url } = request;
    const onward = forward(sandbox.stripe.baseUrl + url, { method, headers }, (answer) => {
      if (state.hangsUp) response.destroy();
      else answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    request.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { ...settingsFor("", sandbox), STRIPE_BASE_URL: url, HOTELBEDS_BASE_URL: `${url}/hotel-api/1.0` };
  const guest = { firstName: "Ana", lastName: "Lima", email: "ana@example.com" };
  const request = {
    reference: "R1",
    guest,
    rooms: [{ rateId: "sandbox-ok", guests: [] }],
    cost: eur(15200),
    stay: null,
  };
  function bookerWith(more = {}) {
    const { operations } = hotelbeds.open({ ...env, ...more });
    return () => operations.book(request, { key: "key", maySend: () => true });
  }
  return { url, env, sandbox, state, bookerWith, booked: async () => (await control.books()).bookings.length };
}

describe.each(["TLSv1.2", "TLSv1.3"] as const)("a server that demands a certificate over %s", (maxVersion) => {
  test("books with ours, and a booking that it then hangs up on is still unknown", async () => {
    const { bookerWith, booked, state } = await guarded({ maxVersion });
    expect((await bookerWith(naming("HOTELBEDS_", ours))()).outcome).toBe("succeeded");
    state.hangsUp = true;
    expect((await bookerWith(naming("HOTELBEDS_", ours))()).outcome).toBe("unknown");
    expect(await booked()).toBe(2);
  });

  test.each([
    ["none", {}, "none is set"],
    ["a stranger's", naming("HOTELBEDS_", stranger), "HOTELBEDS_CLIENT_CERT"],
  ])("turns %s away as a fault in our account, with nothing left in doubt", async (_what, settings, words) => {
    const { bookerWith, booked } = await guarded({ maxVersion });
    const detail = expect.stringContaining(words);
    expect(await bookerWith(settings)()).toMatchObject({ outcome: "unsent", accountFault: true, detail });
    expect(await booked()).toBe(0);
  });
});

test("a renewed certificate is presented with no restart, and half of a renewal is not", async () => {
  const { bookerWith, booked } = await guarded();
  const files = await makeCertificate();
  const book = bookerWith(naming("HOTELBEDS_", files));
  copyFileSync(ours.certFile, files.certFile);
  expect(await book()).toMatchObject({ accountFault: true });
  copyFileSync(ours.keyFile, files.keyFile);
  expect((await book()).outcome).toBe("succeeded");
  expect(await booked()).toBe(1);
});

test("Stripe and an HTTP supplier present theirs too, and doctor tells of each", async () => {
  const { url, env, state } = await guarded();
  const cards = stripe.open({ ...env, ...naming("STRIPE_", locked), STRIPE_CLIENT_KEY_PASSPHRASE: "open sesame" });
  expect((await cards.check()).filter(({ status }) => status !== "ok")).toEqual([]);
  const given = { SUPPLIER_INN_BASE_URL: url, SUPPLIER_INN_API_KEY: "key", ...naming("SUPPLIER_INN_", ours) };
  const { suppliers } = await openProviders(providerSettings(readProviderFields(given), true), createLog("silent"));
  const inn = suppliers.get("inn");
  state.requests = 0;
  expect(await inn?.check()).toContainEqual(expect.objectContaining({ name: "inn certificate", status: "ok" }));
  expect(state.requests).toBe(1);
});

test.each([
  [{ X_CLIENT_CERT: ours.certFile }, "X_CLIENT_KEY is required, because X_CLIENT_CERT is set"],
  [{ X_CLIENT_KEY: ours.keyFile }, "X_CLIENT_CERT is required, because X_CLIENT_KEY is set"],
  [
    { ...naming("X_", ours), X_CLIENT_CERT: `${ours.certFile}.gone` },
    /X_CLIENT_CERT names .*gone, which is not a file/,
  ],
  [{ ...naming("X_", ours), X_CLIENT_CERT: ours.keyFile }, "holds no PEM certificate"],
  [{ ...naming("X_", ours), X_CLIENT_KEY: ours.certFile }, "holds no PEM private key"],
  [{ ...naming("X_", ours), X_CLIENT_KEY: stranger.keyFile }, "X_CLIENT_KEY does not match"],
  [naming("X_", locked), "X_CLIENT_KEY_PASSPHRASE is required"],
  [{ ...naming("X_", locked), X_CLIENT_KEY_PASSPHRASE: "barley" }, "X_CLIENT_KEY_PASSPHRASE does not open"],
])("a mistake in the settings is named: %#", (given, message) => {
  expect(() => readClientCertificate("X_", given)).toThrow(message);
});

test.each([
  [-100, 31, "ok"],
  [-100, 29, "warning"],
  [-100, -1, "failure"],
  [1, 100, "failure"],
])("doctor calls a certificate that is valid from day %i to day %i %s", async (from, to, status) => {
  const [notBeforeDate, notAfterDate] = [from, to].map((days) => new Date(Date.now() + days * DAY));
  const made = await makeCertificate({ notBeforeDate, notAfterDate });
  expect(checkCertificate("x", readClientCertificate("X_", naming("X_", made)))).toMatchObject([{ status }]);
});

test.each([
  ["api-mtls.test.hotelbeds.com", "test"],
  ["api-mtls.hotelbeds.com", "live"],
])("%s counts as %s", (host, mode) => {
  const given = { HOTELBEDS_API_KEY: "a", HOTELBEDS_SECRET: "b", HOTELBEDS_BASE_URL: `https://${host}/hotel-api/1.0` };
  expect(hotelbeds.modeOf(given).mode).toBe(mode);
});

test("Rapid is sent the certificate in its own settings", async () => {
  const { url, sandbox } = await guarded();
  const env = { RAPID_API_KEY: sandbox.rapid.apiKey, RAPID_SECRET: sandbox.rapid.secret };
  const checkWith = async (more = {}) =>
    (await rapid.open({ ...env, RAPID_BASE_URL: `${url}/v3`, ...more }).check())[0];
  expect(await checkWith()).toMatchObject({ status: "failure" });
  expect(await checkWith(naming("RAPID_", ours))).toMatchObject({ status: "ok" });
});
