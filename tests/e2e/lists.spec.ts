import { randomUUID } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { newId } from "../../lib/orders/ids";
import { DAY_MS, dateOf, HOTELS, type Hotel, rateId } from "../../lib/sandbox/catalogue";
import { hearFromSupplier } from "../support/outage";
import { openDialog, test, verdict } from "./support/desk";

const rows = (page: Page) => page.locator("tbody tr");
const view = async (page: Page, name: string, params: Record<string, string> = {}) =>
  (await (await page.request.get(`/data/${name}`, { params })).json()).data;

/** With an email of its own each time, so that the orders are no duplicates. */
const named = (firstName: string, lastName: string) => ({
  guest: { firstName, lastName, email: `${crypto.randomUUID()}@example.com` },
});

test("the keyboard alone searches, moves down the list and opens an order, and Back keeps the view", async ({
  desk,
  as,
}) => {
  const older = await desk.confirmedOrder(named("Keyboard", "Only"));
  const newer = await desk.confirmedOrder(named("Keyboard", "Only"));
  const page = await as("ops", "/");
  await page.keyboard.press("/");
  await expect(page.getByRole("textbox", { name: "Search everything" })).toBeFocused();
  await page.keyboard.type("keyboard only\n");
  await expect(page.getByRole("table", { name: "Orders" }).locator("tbody tr")).toHaveCount(2);

  for (const [key, order] of [
    ["j", newer],
    ["j", older],
    ["k", newer],
  ] as const) {
    await page.keyboard.press(key);
    await expect(page.getByRole("link", { name: order.reference })).toBeFocused();
  }
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`/orders/${newer.id}`);
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("keyboard only");
  await page.keyboard.type("gq");
  await expect(page).toHaveURL("/queue");
});

test("filters live in the address, and a search that a filter hides offers a way out", async ({ desk, as }) => {
  const order = await desk.confirmedOrder();
  const page = await as("ops", "/orders?state=voided");
  await page.keyboard.press("/");
  await page.keyboard.type(order.reference);
  await expect(page).toHaveURL(`/orders?state=voided&q=${order.reference}`);
  await page.getByRole("link", { name: "Search without filters" }).click();
  await expect(rows(page)).toHaveCount(1);

  const day = new Date(order.createdAt).toLocaleDateString("sv", { timeZone: "Europe/London" });
  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByLabel("To", { exact: true }).fill(day);
  await expect(page).toHaveURL(new RegExp(`to=${day}&zone=Europe%2FLondon`));
  await expect(page.getByRole("columnheader", { name: "Placed (Europe/London)" })).toBeVisible();
  await page.getByLabel("Time zone").selectOption("UTC");
  await expect(page.getByRole("link", { name: "Export CSV" })).toHaveAttribute("href", /zone=UTC/);
  await page.getByLabel("Time zone").selectOption("Europe/London");
  await expect(page).toHaveURL(/zone=Europe/);
  await expect(rows(page)).toHaveCount(1);
  await page.getByLabel("From", { exact: true }).fill("2999-01-01");
  await expect(page.getByText("No order matches")).toBeVisible();
  await page.getByRole("link", { name: "Search without filters" }).click();
  await expect(page.getByLabel("From", { exact: true })).toHaveValue("");
});

test("a hotel's name leads to tomorrow's arrivals, which can be sorted, saved and opened again", async ({
  desk,
  as,
}) => {
  const hotel = HOTELS.find(({ name }) => name === "Pension Notenblatt") as Hotel;
  const today = new Date().toLocaleDateString("sv", { timeZone: "Europe/London" });
  const stay = rateId(hotel, dateOf(Date.parse(today) + DAY_MS), 1);
  const order = await desk.confirmedOrder({ ...named("Early", "Arrival"), rateId: stay, clientReference: "WEB-4711" });
  const page = await as("support", "/");
  await page.keyboard.press("/");
  await page.keyboard.type("notenblatt");
  await page.getByRole("link", { name: /Pension Notenblatt.*Who arrives tomorrow/ }).click();
  await expect(rows(page)).toHaveText([new RegExp(`${order.reference}.*WEB-4711`)]);

  await page.getByRole("link", { name: "Price", exact: true }).click();
  await expect(page.getByLabel("Sort")).toHaveValue("-amount");
  const shared = page.url();
  await page.getByRole("button", { name: "Save view" }).click();
  await page.getByLabel("Name").fill("Front desk");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("button", { name: "Remove view" })).toBeVisible();
  await page.getByRole("link", { name: "Arriving tomorrow" }).click();
  await expect(page).not.toHaveURL(/arrives/);
  await page.getByRole("link", { name: "Front desk" }).click();
  await expect(page).toHaveURL((url) =>
    [...new URL(shared).searchParams].every(([name, value]) => url.searchParams.get(name) === value),
  );
});

test("every list pages forwards and back without losing or repeating a row", async ({ desk, as }) => {
  await Promise.all(Array.from({ length: 55 }, () => desk.stuckOrder()));
  await hearFromSupplier(desk.stack, desk.server);
  const page = await as("auditor", "/orders");
  const { prisma } = desk.stack.db;
  // Orders from earlier tests can still move between the counting and the paging.
  await expect(async () => {
    const totals = {
      orders: await prisma.order.count(),
      keys: await prisma.idempotencyKey.count(),
      queue: await prisma.case.count({ where: { closedAt: null } }),
      audit: await prisma.historyEntry.count(),
    };
    for (const [name, total] of Object.entries(totals)) {
      const all = name === "queue" ? { tab: "all" } : {};
      const pages = [await view(page, name, all)];
      while (pages.at(-1).next) pages.push(await view(page, name, { ...all, after: pages.at(-1).next }));
      const ids = pages.map((one) => one.rows.map(({ id }: { id: string }) => id));
      expect([ids.flat().length, new Set(ids.flat()).size], name).toEqual([total, total]);
      const back = await view(page, name, { ...all, before: pages[1].previous });
      expect([back.rows.map(({ id }: { id: string }) => id), back.previous], name).toEqual([ids[0], null]);
    }
  }).toPass({ timeout: 90_000 });
  await page.getByRole("link", { name: "Older" }).click();
  await expect(page.getByRole("link", { name: "Newer" })).toBeVisible();
});

test("the overview's counts and money agree with the orders and with the provider's books", async ({ desk, as }) => {
  await Promise.all([desk.stuckOrder(), desk.confirmedOrder()]);
  const page = await as("ops", "/");
  // Orders from earlier tests can still move between the readings.
  await expect(async () => {
    const { counts, held, volume } = await view(page, "overview");
    const groups = await desk.stack.db.prisma.order.groupBy({ by: ["state"], _count: true });
    expect(counts).toMatchObject(Object.fromEntries(groups.map(({ state, _count }) => [state, _count])));
    const { totals } = await desk.control.books();
    expect(held).toEqual([{ currency: "EUR", amount: totals.money.EUR?.held, orders: totals.liveHolds }]);
    const charted = volume.bars.reduce((sum: number, bar: { confirmed: number }) => sum + bar.confirmed, 0);
    expect(charted).toBe(counts.confirmed);
  }).toPass({ timeout: 60_000 });
  const [holding] = await Promise.all([
    desk.stuckOrder(named("Held", "Apart")),
    desk.confirmedOrder(named("Held", "Apart")),
  ]);
  expect((await view(page, "orders", { state: "held", q: "held apart" })).rows).toMatchObject([{ id: holding.id }]);
});

test("the queue finds an old case behind pages of newer orders under the same name", async ({ desk, as }) => {
  const stuck = await desk.stuckOrder(named("Frequent", "Traveller"));
  await Promise.all(Array.from({ length: 55 }, () => desk.confirmedOrder(named("Frequent", "Traveller"))));
  const page = await as("support", "/queue?q=frequent+traveller");
  await expect(rows(page)).toHaveText([new RegExp(stuck.reference)]);
  await expect(page.getByText("1 case", { exact: true })).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("only in part");
  await page.getByLabel("Search cases").fill("frequent travel");
  await expect(page.getByText("only in part")).toBeVisible();
  await expect(rows(page)).toContainText(["Partial match"]);
});

test("a new order arrives by itself, but never moves the row under the pointer", async ({ desk, as }) => {
  await desk.confirmedOrder();
  const page = await as("ops", "/orders");
  const first = await desk.confirmedOrder();
  await expect(rows(page).first()).toContainText(first.reference);

  await rows(page).first().hover();
  const second = await desk.confirmedOrder();
  await expect(page.getByText("Changes wait")).toBeVisible();
  await expect(rows(page).first()).toContainText(first.reference);
  await page.mouse.move(0, 0);
  await expect(rows(page).first()).toContainText(second.reference);
});

test("support pastes a key and sees its fingerprint, stored response and the field that differed", async ({
  desk,
  as,
}) => {
  const key = randomUUID();
  const body = { metadata: { "sent.at": "2027-01-01T10:00:00Z" } };
  const order = await desk.confirmedOrder(body, key);
  for (let repeat = 0; repeat < 3; repeat++) await desk.send({ key, body });
  await desk.send({ key, body: { metadata: { "sent.at": "2027-01-01T10:00:05Z" } } });
  const { fingerprint } = await desk.stack.db.prisma.idempotencyKey.findFirstOrThrow({ where: { key } });

  const page = await as("support", "/keys");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("searchbox").fill(`${key} `);
  await expect(rows(page)).toHaveCount(1);
  await page.getByRole("link", { name: key }).click();

  await expect(verdict(page)).toContainText("Refused: the key was reused with another body");
  await expect(page.getByRole("row", { name: /metadata.sent.at.*10:00:00Z.*10:00:05Z/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Attempts" })).toContainText(/Refused.*Replayed3 times.*First/s);
  await expect(page.getByRole("figure", { name: /Stored response/ })).toContainText(`"id": "${order.id}"`);
  await page.getByRole("button", { name: "Copy fingerprint" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(fingerprint);

  await page.goto(`/keys?q=${order.reference.toLowerCase()}-capture`);
  await expect(page.getByText("a key that Onceover sent to Stripe, to capture the payment")).toBeVisible();
  await page.goto("/keys?q=never-sent");
  await expect(page.getByText("Onceover has never seen this key")).toBeVisible();
});

test("a key with thousands of attempts folds them, and pages back to the first", async ({ desk, as }) => {
  const key = randomUUID();
  await desk.confirmedOrder({}, key);
  const { id: keyId, fingerprint } = await desk.stack.db.prisma.idempotencyKey.findFirstOrThrow({ where: { key } });
  const attempt = { keyId, fingerprint, at: new Date(), verdict: "replayed" };
  const data = Array.from({ length: 2500 }, () => ({ ...attempt, id: newId("att") }));
  await desk.stack.db.prisma.keyAttempt.createMany({ data });

  const page = await as("support", `/keys/${keyId}`);
  await expect(verdict(page)).toContainText("Sent 2,501 times, and run once");
  await expect(page.getByRole("region", { name: "Attempts" }).getByRole("listitem")).toHaveCount(1);
  await page.getByRole("link", { name: "Older" }).click();
  await expect(page.getByRole("region", { name: "Attempts" })).toContainText(/500 times.*Started the work/);
});

test("an auditor follows an override from the history to the provider's own answer", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  const ops = await as("ops", `/orders/${order.id}`);
  await (await openDialog(ops, "Void", "Duplicate of a phone booking")).submit.click();
  await expect(verdict(ops)).toContainText("Voided");

  const page = await as("auditor", `/audit?q=${order.reference}`);
  await expect(rows(page).last()).toContainText("Created");
  await expect(rows(page).filter({ hasText: "Chose Void" })).toContainText(
    /Duplicate of a phone booking.*Test ops \(ops\)/,
  );
  await rows(page).filter({ hasText: "Override" }).getByRole("link", { name: order.reference }).click();

  const call = page.getByRole("listitem").filter({ hasText: "Book the room" });
  await call.getByText("Outcome unknown").click();
  await expect(call).toContainText(`${order.reference}-book`);
  await expect(call.getByRole("figure", { name: /own response/ })).toContainText("SYSTEM_ERROR");
  await expect(call.locator("time")).toHaveAttribute("title", /Europe\/London/);
});
