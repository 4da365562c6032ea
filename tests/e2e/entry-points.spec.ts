import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type APIRequestContext, type APIResponse, test as base, expect, type Page } from "@playwright/test";
import { createApi } from "../../lib/api/app";
import type { ApiOptions } from "../../lib/api/context";
import { ROOT } from "../../lib/cli/bootstrap/build.js";
import { createStripe } from "../../lib/connectors/stripe/index";
import { BATCH_RATES } from "../../lib/features/batches/shared";
import { PERMISSIONS } from "../../lib/features/casework/act";
import { RESOLUTIONS } from "../../lib/orders/order";
import { SAMPLE_CHECKOUT } from "../../lib/orders/requests";
import { ACTIONS, VIEWS } from "../../lib/server/desk";
import { FEATURES } from "../../lib/server/features";
import { temporaryFolder } from "../support/folders";
import { runOnceover, startOnceover } from "../support/onceover";
import { book } from "../support/stack";
import { interactive, openAs } from "./support/desk";
import { ANYONE, type Caller, ENTRY_POINTS } from "./support/entry-points";
import { callAction, serverActions } from "./support/server-actions";
import { watchViolations } from "./support/violations";

interface World {
  url: string;
  callers: Record<Caller, APIRequestContext>;
  adminPage: Page;
  /** The first partner's. */
  owned: { booking: string; endpoint: string };
}

/** A sandbox of its own, with samples, since only there does every page exist and have something to show. */
const test = base.extend<object, { world: World }>({
  world: [
    async ({ browser, playwright }, use) => {
      const cwd = temporaryFolder();
      const server = await startOnceover({ dashboard: true, samples: true, cwd });
      const { url, welcome } = server;
      const client = (options = {}) => playwright.request.newContext({ baseURL: url, ...options });
      const bearer = (apiKey: string) => client({ extraHTTPHeaders: { Authorization: `Bearer ${apiKey}` } });
      const callers = { stranger: await client(), partner: await bearer(`${welcome.apiKey}`) } as World["callers"];
      let adminPage!: Page;
      for (const account of welcome.signIns ?? []) {
        const page = await openAs(browser, server, account);
        callers[account.role] = await client({ storageState: await page.context().storageState() });
        if (account.role === "admin") adminPage = page;
        else await page.context().close();
      }
      const asAdmin = async (name: string, input: object) => {
        const outcome = await callAction(callers.admin, name, { key: randomUUID(), ...input });
        expect(outcome, name).toMatchObject({ ok: true });
        return outcome.data;
      };
      callers["another partner"] = await bearer((await asAdmin("createPartner", { name: "Another" })).secret);
      await asAdmin("checkAll", { perSecond: BATCH_RATES[0], filter: {} });
      await asAdmin("drawPack", { from: "2020-01-01", to: "2999-01-01", seed: "1", random: "1", manual: "0" });
      const body = { rateId: "sandbox-sold-out", guest: { firstName: "To", lastName: "Go", email: "go@example.com" } };
      const { bookingId } = await (await book(server, `${welcome.apiKey}`, { body })).json();
      await asAdmin("eraseGuest", { orderIds: [bookingId] });

      const account = await addressOf({ callers }, "/finance/partners/[id]");
      const lastDay = new Date().toISOString().slice(0, 10);
      await asAdmin("issueStatement", { id: account.split("/").at(-1), currency: "EUR", lastDay, daysToPay: "30" });

      // With a balance to collect.
      const later = { deposit: { amount: 6000, currency: "EUR" }, balanceDueAt: "2099-01-01" };
      const booking = await (await book(server, `${welcome.apiKey}`, { body: later })).json();
      const endpoint = await (await callApi(callers.partner, "POST", "/v1/webhook-endpoints", url)).json();
      await callApi(callers.partner, "PUT", "/v1/watched-orders/:orderNumber", url);
      await runOnceover(["restored", "--since", new Date().toISOString()], { cwd });
      await use({ url, callers, adminPage, owned: { booking: booking.id, endpoint: endpoint.id } });
      await adminPage.context().close();
      await server.stop();
    },
    { scope: "worker", timeout: 180_000 },
  ],
});

// Each test makes hundreds of requests.
test.describe.configure({ timeout: 300_000 });

/** Actions that take or give a file have a route instead of a server action. */
const FILES: Record<string, [method: string, path: string]> = {
  previewUpload: ["POST", "/statements/preview"],
  importUpload: ["POST", "/statements/import"],
  previewOrdersUpload: ["POST", "/statements/preview-orders"],
  importOrdersUpload: ["POST", "/statements/import-orders"],
  previewBankUpload: ["POST", "/statements/preview-bank"],
  importBankUpload: ["POST", "/statements/import-bank"],
  providerFileUpload: ["POST", "/statements/provider-file"],
  payoutReportUpload: ["POST", "/statements/payout-report"],
  downloadCheckpoint: ["GET", "/audit/checkpoints/download"],
  downloadPack: ["GET", "/audit/packs/none/download"],
};
const QUERIES: Record<string, string> = {
  "/finance/suppliers/rows": "?supplier=hotelbeds&month=2020-01&currency=EUR&figure=owed",
};
const EXAMPLES: Record<string, string> = {
  "[view]": "pulse",
  "[list]": "partners",
  "[step]": "preview",
  "[...nextauth]": "csrf",
};

function callApi(caller: APIRequestContext, method: string, path: string, url: string) {
  const bodies: Record<string, object> = {
    "hotels/bookings": SAMPLE_CHECKOUT,
    "webhook-endpoints": { url: `${url}/healthz`, events: ["refund.failed"] },
    modify: { remark: "Late arrival" },
    modification: { remark: "Late arrival" },
    refunds: { amount: { amount: 100, currency: "EUR" } },
    quotes: { rateId: "sandbox-ok" },
    authentication: { details: { redirectResult: "none" } },
  };
  const body = Object.entries(bodies).find(([ending]) => path.endsWith(ending))?.[1] ?? {};
  const data = { POST: body, PUT: {}, PATCH: { metadata: { seen: "yes" } } }[method];
  return caller.fetch(path, { method, data, headers: method === "POST" ? { "Idempotency-Key": randomUUID() } : {} });
}

/** A route's address. An id is taken from the first link to one on the page above it. */
async function addressOf({ callers }: Pick<World, "callers">, route: string): Promise<string> {
  const [parent, rest] = route.split("/[id]");
  if (rest === undefined) return route.replace(/\[.*\]/, (part) => EXAMPLES[part] ?? part) + (QUERIES[route] ?? "");
  if (parent.endsWith("/statements")) return `${parent}/ST-000001`;
  const link = new RegExp(`href="(${parent}/[a-z]+_\\w+)`).exec(await (await callers.admin.get(parent)).text());
  expect(link, `a link to ${route} on ${parent}`).not.toBeNull();
  return `${link?.[1]}${rest}`;
}

/** Bad input and a missing record count as in, since they are only looked for once the caller has been let in. */
function verdictOf(response: APIResponse) {
  if ([401, 403].includes(response.status())) return "refused";
  return [200, 400, 404].includes(response.status()) ? "in" : response.status();
}

async function tryAction(caller: APIRequestContext, name: string, input: object) {
  const outcome = await callAction(caller, name, input);
  if (outcome.problem === "failed") return outcome.message;
  return ["signed_out", "forbidden"].includes(outcome.problem) ? "refused" : "in";
}

async function tryPage(caller: APIRequestContext, address: string) {
  const response = await caller.get(address, { maxRedirects: 0 });
  const { location } = response.headers();
  const html = await response.text();
  // A redirect has a body too, and every screen's data is sent as its snapshot.
  if (location?.startsWith("/sign-in")) return html.includes("snapshot") ? "leaked" : "refused";
  if (location) return "in";
  if (html.includes("Not open to your role")) return "refused";
  return response.ok() && !/This page could not load|This address cannot be read/.test(html) ? "in" : "broken";
}

async function tryApi({ url, owned, callers }: World, who: Caller, method: string, route: string) {
  const path = route.replace(":id", route.includes("bookings") ? owned.booking : owned.endpoint);
  const response = await callApi(callers[who], method, path, url);
  if (who !== "partner" && path === route)
    expect(await response.text()).not.toMatch(new RegExp(Object.values(owned).join("|")));
  // Only its owner is told that a booking is not waiting for the guest.
  if (response.ok() || (route.endsWith("/authentication") && (await response.json()).code === "not_possible"))
    return "in";
  // Another partner must not learn that the record exists. Stripe's route knows a caller only by its signature.
  const refusal = route.startsWith("/webhooks") ? 400 : who === "another partner" ? 404 : 401;
  return response.status() === refusal ? "refused" : response.status();
}

async function tryEntry(world: World, who: Caller, kind: string, name: string) {
  const caller = world.callers[who];
  switch (kind) {
    case "page":
      return tryPage(caller, name);
    case "GET":
    case "POST":
      return verdictOf(await caller.fetch(name, { method: kind }));
    case "view":
      return verdictOf(await caller.get(`/data/${name}`));
    case "export":
      return verdictOf(await caller.get(`/export/${name}`));
    case "file": {
      const [method, path = ""] = FILES[name] ?? [];
      return verdictOf(await caller.fetch(path, { method }));
    }
    case "action":
      return tryAction(caller, name, {});
    case "act": {
      const details = {
        supplierReference: "1",
        recordId: "1",
        amount: "1",
        maxCost: { amount: 1, currency: "EUR" },
        cause: "escalated",
        resolution: RESOLUTIONS[0],
      };
      const form = name === "check" ? {} : { reason: "Trying", seenVersion: 1, ...details };
      return tryAction(caller, "act", { action: name, orderId: "none", key: randomUUID(), ...form });
    }
    default:
      return tryApi(world, who, kind.replace("api ", ""), name);
  }
}

/** Read from the build and from the code's own registers, so that nothing can be added without showing up. */
function entryPointsInTheCode() {
  const manifest = JSON.parse(readFileSync(join(ROOT, ".next/app-path-routes-manifest.json"), "utf8"));
  const routes = Object.entries<string>(manifest).filter(([file]) => !file.startsWith("/_"));
  const engine = {
    providers: { payments: new Map([["stripe", createStripe({ secretKey: "" })]]), suppliers: new Map() },
  };
  const api = createApi({ db: {}, engine, rateLimit: 0 } as ApiOptions).routes.filter(({ path }) => path !== "/v1/*");
  const actions = [...serverActions().keys(), ...Object.keys(ACTIONS)];
  return new Set([
    ...routes.map(([file, path]) => `${file.endsWith("/page") ? "page" : "route"} ${path}`),
    ...Object.keys(VIEWS).map((name) => `view ${name}`),
    ...FEATURES.flatMap(({ exports = {} }) => Object.keys(exports)).map((name) => `export ${name}`),
    ...actions.map((name) => `${name in FILES ? "file" : "action"} ${name}`),
    ...Object.keys(PERMISSIONS).map((name) => `act ${name}`),
    ...api.map(({ method, path }) => `api ${method} ${path}`),
  ]);
}

test("the table lists every entry point, and nothing else", () => {
  const listed = new Set(ENTRY_POINTS.map(({ kind, name }) => `${kind.replace(/^(GET|POST)$/, "route")} ${name}`));
  expect([...listed].sort()).toEqual([...entryPointsInTheCode()].sort());
});

test("every page works under a policy that runs only its own scripts", async ({ world }) => {
  const page = world.adminPage;
  const violations = await watchViolations(page);
  page.on("pageerror", (error) => violations.push(error.message));
  const pages = ENTRY_POINTS.filter(({ kind }) => kind === "page");
  const policies = new Set<string | undefined>();
  for (const { name } of pages) {
    const headers = (await page.goto(await addressOf(world, name)))?.headers();
    if (name !== "/reference") await interactive(page);
    expect(headers, name).toMatchObject({
      "content-security-policy": expect.stringMatching(
        /^default-src 'none'; script-src 'nonce-\S{24}' 'strict-dynamic';/,
      ),
      "cache-control": expect.stringContaining("no-store"),
      "x-content-type-options": "nosniff",
    });
    policies.add(headers?.["content-security-policy"]);
  }
  await page.goto("/no-such-page");
  expect(violations).toEqual([]);
  expect(policies.size).toBe(pages.length);

  await page.evaluate(() =>
    document.body.insertAdjacentHTML("beforeend", '<img src="data:," onerror="window.ran = 1">'),
  );
  await expect.poll(() => violations).toEqual(["/no-such-page script-src-attr inline"]);
  await page.goto("about:blank");
});

for (const kind of new Set(ENTRY_POINTS.map(({ kind }) => kind))) {
  test(`every ${kind} lets in those that the table says, and nobody else`, async ({ world }) => {
    for (const { name, callers } of ENTRY_POINTS.filter((entry) => entry.kind === kind)) {
      const address = await addressOf(world, name);
      // The owner goes last, so that the others are refused something that is still there.
      for (const who of ANYONE.toSorted((a, b) => Number(a === "partner") - Number(b === "partner"))) {
        const verdict = await tryEntry(world, who, kind, address);
        expect.soft(verdict, `${name} for ${who}`).toBe(callers.includes(who) ? "in" : "refused");
      }
    }
  });
}

test("a route takes no method that the table leaves out", async ({ world }) => {
  const routes = ENTRY_POINTS.filter(({ kind, name }) => ["GET", "POST"].includes(kind) && !name.includes("nextauth"));
  for (const { name } of routes) {
    const listed = routes.filter((route) => route.name === name).map(({ kind }) => kind);
    for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE"].filter((method) => !listed.includes(method))) {
      const response = await world.callers.admin.fetch(await addressOf(world, name), { method });
      expect.soft(response.status(), `${method} ${name}`).toBe(405);
    }
  }
});
