import { randomUUID } from "node:crypto";
import { type Browser, type BrowserContext, test as base, expect, type Page } from "@playwright/test";
import { addUser } from "../../../lib/features/staff/users";
import type { Booking } from "../../../lib/orders/booking-view";
import { ROLES, type Role } from "../../../lib/orders/roles";
import { type Onceover, startOnceover } from "../../support/onceover";
import { book, createStack, type Stack } from "../../support/stack";

export interface Account {
  email: string;
  password: string;
}

export async function signIn(page: Page, { email, password }: Account) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/** Sends what the sign-in form sends, without the cost of showing it. */
async function signedInContext(
  browser: Browser,
  server: Onceover,
  { email, password }: Account,
): Promise<BrowserContext> {
  const context = await browser.newContext({ baseURL: server.url });
  const { csrfToken } = await (await context.request.get("/api/auth/csrf")).json();
  const form = { csrfToken, email, password, json: "true" };
  await expect(await context.request.post("/api/auth/callback/credentials", { form })).toBeOK();
  return context;
}

/** A browser of its own, signed in and on the overview. */
export async function openAs(browser: Browser, server: Onceover, account: Account) {
  const page = await (await signedInContext(browser, server, account)).newPage();
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
  await interactive(page);
  return page;
}

/** With the sign-in that the sandbox printed for the role. */
export function openSandboxAs(browser: Browser, server: Onceover, role: Role) {
  return openAs(browser, server, server.welcome.signIns?.find((signIn) => signIn.role === role) as Account);
}

/** One server for the run. Its supplier has no visibility window, so an unknown booking waits for a person. */
export class Desk {
  constructor(
    readonly stack: Stack,
    readonly server: Onceover,
    readonly accounts: Record<Role, Account>,
  ) {}

  get control() {
    return this.stack.sandbox.control;
  }

  send(options: Parameters<typeof book>[2]) {
    return book(this.server, this.stack.partner.apiKey, options);
  }

  async confirmedOrder(body = {}, key: string = randomUUID()): Promise<Booking> {
    const response = await this.send({ key, body });
    expect(response.status).toBe(201);
    return response.json();
  }

  /** Held and in doubt. With the default rate, the supplier booked nothing. */
  async stuckOrder(body = {}, key: string = randomUUID()): Promise<Booking> {
    const headers = { Prefer: "wait=0" };
    const booking = await (
      await this.send({ key, headers, body: { rateId: "sandbox-supplier-error", ...body } })
    ).json();
    const open = { orderId: booking.id, needsPerson: true };
    await expect.poll(() => this.stack.db.prisma.case.count({ where: open })).toBe(1);
    return booking;
  }

  /** Held and in doubt, although the supplier has booked it. Look-ups fail until faults are cleared. */
  async bookedUnseen() {
    // An error is an answer. After silence, every action would wait out the call's time limit.
    await this.control.setFault({ operation: "book", kind: "error_after", times: 1 });
    await this.control.setFault({ operation: "find", kind: "error_before" });
    const order = await this.stuckOrder({ rateId: "sandbox-ok" });
    const [booking] = (await this.control.books(order.reference)).bookings;
    return { order, supplierReference: String(booking?.id) };
  }

  /** What the providers themselves have under the order's reference. */
  async books({ reference }: Booking) {
    const { bookings, liveBookings, liveHolds, captures } = (await this.control.books(reference)).totals;
    return { bookings, liveBookings, liveHolds, captures };
  }

  entries({ id }: Booking, kind: string) {
    return this.stack.db.prisma.historyEntry.count({ where: { stream: id, kind } });
  }
}

/** For a test that needs other settings than the shared desk's. Close its stack afterwards. */
export async function createDesk(settings: Record<string, string> = {}, args: string[] = []) {
  const stack = await createStack(settings);
  const accounts = {} as Record<Role, Account>;
  for (const role of ROLES) {
    accounts[role] = await addUser(stack.db, { email: `${role}@example.com`, name: `Test ${role}`, role });
  }
  return new Desk(stack, await stack.start({ dashboard: true, args }), accounts);
}

export const BOOKED_AND_CHARGED_ONCE = { bookings: 1, liveBookings: 1, liveHolds: 0, captures: 1 };
export const UNDONE = { bookings: 0, liveBookings: 0, liveHolds: 0, captures: 0 };
export const STILL_HELD = { bookings: 0, liveBookings: 0, liveHolds: 1, captures: 0 };

/** Its first page only keeps the process alive, so that later tests find the dashboard's scripts fetched and compiled. */
async function lastingContext(browser: Browser, { url }: Onceover): Promise<BrowserContext> {
  const context = await browser.newContext({ baseURL: url });
  await (await context.newPage()).goto("/healthz");
  return context;
}

/** The dashboard keeps only cookies, and drafts that go with their tab. */
async function emptied(context: BrowserContext): Promise<BrowserContext> {
  const [, ...used] = context.pages();
  await Promise.all(used.map((page) => page.close()));
  await Promise.all([context.clearCookies(), context.clearPermissions()]);
  return context;
}

type Cookies = Awaited<ReturnType<ReturnType<Page["context"]>["cookies"]>>;

export const test = base.extend<
  { as: (role: Role, path: string, server?: Onceover) => Promise<Page>; sandboxServer: Onceover; tidy: unknown },
  { desk: Desk; cookies: Map<Role, Cookies>; spareContexts: BrowserContext[] }
>({
  desk: [
    async ({ browserName: _ }, use) => {
      const desk = await createDesk();
      await use(desk);
      await desk.stack.close();
    },
    { scope: "worker" },
  ],
  cookies: [({ browserName: _ }, use) => use(new Map()), { scope: "worker" }],
  spareContexts: [({ browserName: _ }, use) => use([]), { scope: "worker" }],
  /** A page that a test left open would go on refreshing beside every later one. */
  tidy: [
    async ({ browser, spareContexts }, use) => {
      await use(null);
      for (const context of browser.contexts()) if (!spareContexts.includes(context)) await context.close();
    },
    { auto: true },
  ],
  /** As `npm start` gives it, but with no sample orders. */
  sandboxServer: async ({ browserName: _ }, use) => {
    const server = await startOnceover({ dashboard: true, asShipped: true });
    await use(server);
    await server.stop();
  },
  /** Opens a page as a role. Each role signs in once in a run. A script error on any page fails the test. */
  as: async ({ browser, desk, cookies, spareContexts }, use) => {
    const pages: Page[] = [];
    const errors: Error[] = [];
    const reusable = new Set<BrowserContext>();
    await use(async (role, path, server = desk.server) => {
      if (!cookies.has(role)) {
        const context = await signedInContext(browser, desk.server, desk.accounts[role]);
        cookies.set(role, await context.cookies());
        await context.close();
      }
      const context = (server === desk.server && spareContexts.pop()) || (await lastingContext(browser, server));
      if (server === desk.server) reusable.add(context);
      await context.addCookies(cookies.get(role) ?? []);
      const page = await context.newPage();
      pages.push(page.on("pageerror", (error) => errors.push(error)));
      await page.goto(path);
      await interactive(page);
      return page;
    });
    for (const context of pages.map((page) => page.context())) {
      if (reusable.has(context)) spareContexts.push(await emptied(context));
      else await context.close();
    }
    await desk.control.clearFaults();
    expect(errors).toEqual([]);
  },
});

/** Waits until scripts have taken the page over. */
export async function interactive(page: Page) {
  await expect(page.getByRole("button", { name: "Search", exact: true })).toBeEnabled();
}

export async function openDialog(page: Page, action: string, reason: string) {
  await page.getByRole("button", { name: action, exact: true }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Reason").fill(reason);
  return { dialog, submit: dialog.locator("button[type=submit]") };
}

export function verdict(page: Page) {
  return page.getByRole("heading", { level: 1 });
}
