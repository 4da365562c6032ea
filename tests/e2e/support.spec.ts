import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import Papa from "papaparse";
import { addPartner } from "../../lib/features/partners/partners";
import { addUser } from "../../lib/features/staff/users";
import { multiply } from "../support/multiply";
import { book, createStack } from "../support/stack";
import { BOOKED_AND_CHARGED_ONCE, interactive, openAs, test, UNDONE, verdict } from "./support/desk";

const someone = () => ({ firstName: "Zelda", lastName: "Quux", email: `zelda.${randomUUID()}@example.org` });
const charges = (page: Page) => page.getByRole("region", { name: "Was the guest charged twice?" });

/** One step. */
async function search(page: Page, text: string) {
  await interactive(page);
  await page.keyboard.press("Control+k");
  await page.keyboard.insertText(text);
  await page.keyboard.press("Enter");
}

/** One step. */
async function openNewest(page: Page, orders: number) {
  const rows = page.getByRole("table", { name: "Orders", exact: true }).locator("tbody tr");
  await expect(rows).toHaveCount(orders);
  await rows.first().getByRole("link").click();
}

async function copy(page: Page, what: string) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: `Copy ${what}` }).click();
  await expect(page.getByRole("button", { name: "Copied" }).first()).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

test.describe("a guest says that they were charged twice", () => {
  test("a hold and its capture are one charge, however often the request was replayed", async ({ desk, as }) => {
    const [guest, key] = [someone(), randomUUID()];
    const order = await desk.confirmedOrder({ guest }, key);
    for (let replay = 0; replay < 3; replay++) await desk.confirmedOrder({ guest }, key);
    const page = await as("support", "/");

    await search(page, ` ${guest.email.toUpperCase()} `);

    await expect(charges(page)).toContainText("No, charged once. The amount was held and then captured.");
    await expect(charges(page)).toContainText("repeated a request 3 times, which charged nothing");
    await expect(charges(page).locator("tbody tr")).toHaveCount(1);
    expect(await copy(page, "reply")).toContain(`(${order.reference}): €184.00 charged.`);
    expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
  });

  test("a voided hold beside a new order is one charge", async ({ desk, as }) => {
    const guest = someone();
    const refusal = await (await desk.send({ body: { guest, rateId: "sandbox-sold-out-at-booking" } })).json();
    const voided = await desk.stack.db.prisma.order.findUniqueOrThrow({ where: { id: refusal.bookingId } });
    const order = await desk.confirmedOrder({ guest });
    const page = await as("support", "/");

    await search(page, guest.email);
    await openNewest(page, 2);

    await expect(charges(page)).toContainText("No, charged once. Another order's hold was released.");
    expect(await copy(page, "reply")).toContain(`(${voided.reference}): €184.00 held and released, never charged.`);
    await expect(charges(page).getByRole("button", { name: "Raise a duplicate case" })).toHaveCount(0);
    expect([await desk.books(voided), await desk.books(order)]).toEqual([UNDONE, BOOKED_AND_CHARGED_ONCE]);
  });

  test("two orders under different keys are two charges, and have a case", async ({ desk, as }) => {
    const guest = someone();
    const [first, second] = [await desk.confirmedOrder({ guest }), await desk.confirmedOrder({ guest })];
    const page = await as("support", "/");

    await search(page, guest.email);
    await openNewest(page, 2);
    await expect(charges(page)).toContainText("Yes, charged more than once.");
    await expect(page.getByText("more than one live order for this stay")).toBeInViewport();
    await expect(charges(page).getByText("Probable duplicate")).toHaveCount(2);
    await expect(charges(page)).toContainText(`Operations has a case for this, on ${second.reference}`);
    const cases = await desk.stack.db.prisma.case.findMany({ where: { orderId: { in: [first.id, second.id] } } });
    expect(cases).toMatchObject([{ orderId: second.id, cause: "probable_duplicate", closedAt: null }]);
    expect(page.url() + (await page.getByRole("main").innerHTML())).not.toMatch(/zelda|quux/i);
    for (const order of [first, second]) {
      expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
      expect((await desk.control.books(order.reference)).totals.refunds).toBe(0);
      expect(await desk.entries(order, "reveal")).toBe(0);
    }
  });
});

test.describe("a partner asks about a key", () => {
  test("one paste shows the field that changed, and the other partner with the same text", async ({ desk, as }) => {
    const [guest, key] = [someone(), `Basket-${randomUUID()}`];
    const sentAt = (at: string) => ({ guest, metadata: { sentAt: at } });
    const order = await desk.confirmedOrder(sentAt("2027-01-01T10:00:00Z"), key);
    expect((await desk.send({ key, body: sentAt("2027-01-01T10:00:05Z") })).status).toBe(409);
    const other = await addPartner(desk.stack.db, { name: "Another storefront" });
    expect((await book(desk.server, other.apiKey, { key })).status).toBe(201);
    const page = await as("support", "/");

    await search(page, `${key} `);

    await expect(verdict(page)).toContainText("Refused: the key was reused with another body.");
    await expect(page.getByRole("table", { name: "Keys with this text" })).toContainText(
      /Test storefront Shown here.*POST \/v1\/hotels\/bookings.*Another storefront/,
    );
    await expect(page.getByRole("row", { name: /metadata.sentAt.*10:00:00Z.*10:00:05Z/ })).toBeVisible();
    await expect(page.getByRole("figure", { name: /Stored response/ })).toContainText(order.id);
    await expect(page.getByRole("main")).not.toContainText(guest.email);
    expect(await copy(page, "fingerprint")).not.toBe(await copy(page, "refused fingerprint"));
    const explanation = await copy(page, "explanation");
    expect(explanation).toContain("It differed in metadata.sentAt.");
    expect(explanation).not.toMatch(/zelda|Another storefront/i);
    expect(await copy(page, "link")).toBe(page.url());

    await page.getByRole("button", { name: "Reveal (logged)" }).click();
    await expect(page.getByRole("main")).toContainText(guest.email);
    expect(await desk.entries(order, "reveal")).toBe(1);
    expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
  });

  test("in progress, finished, expired and never seen each read differently", async ({ desk, as }) => {
    const [running, finished, purged, unknown] = [randomUUID(), randomUUID(), randomUUID(), randomUUID()];
    await Promise.all([
      desk.stuckOrder({}, running),
      desk.confirmedOrder({}, finished),
      desk.confirmedOrder({}, purged),
    ]);
    const data = { request: null, response: null };
    await desk.stack.db.prisma.idempotencyKey.updateMany({ where: { key: purged }, data });
    const page = await as("support", "/");
    for (const [key, heading, advice] of [
      [running, "In progress.", "do not use a new key"],
      [finished, "Finished.", "always gets that stored response"],
      [purged, "Expired: its request and answer are no longer kept.", "The key stays used"],
    ] as const) {
      await search(page, `"${key.toUpperCase()}"`);
      await expect(page.getByRole("main")).toContainText(heading);
      expect(await copy(page, "explanation")).toContain(advice);
    }
    await search(page, unknown);
    await expect(page.getByRole("main")).toContainText("No order matches");
    await expect(page.getByRole("main")).not.toContainText("never seen");
    await page.getByRole("link", { name: "Look it up as an idempotency key" }).click();
    await expect(page.getByRole("main")).toContainText("Onceover has never seen this key");
    expect(await copy(page, "explanation")).toContain("safe to send the request again");
  });
});

test("the palette shows matches as they are typed, and goes to pages, by keyboard alone", async ({ desk, as }) => {
  const guest = someone();
  const [older] = [await desk.confirmedOrder({ guest }), await desk.confirmedOrder({ guest })];
  const page = await as("ops", "/orders");
  await page.keyboard.press("Control+k");
  await page.keyboard.type(guest.email);
  await expect(page.getByRole("dialog").getByRole("link", { name: "Zelda Quux · €184.00" })).toHaveCount(2);
  for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
  await expect(page).toHaveURL(`/orders/${older.id}`);
  await search(page, guest.email.slice(1));
  await expect(page.getByText("only in part")).toBeVisible();
  await expect(page.getByRole("main").getByText("2 orders")).toBeVisible();
  await search(page, "Hand");
  await expect(page).toHaveURL("/orders?q=Hand");
  await search(page, "audit");
  await expect(page).toHaveURL("/audit");
});

test("a list downloads with its filters, in the reader's zone, and only for someone signed in", async ({
  desk,
  as,
  request,
}) => {
  const guest = { ...someone(), firstName: "=Zoë" };
  const order = await desk.confirmedOrder({ guest, clientReference: "007" });
  await desk.confirmedOrder();
  const page = await as("ops", `/orders?q=${guest.email}`);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export CSV" }).click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/^orders-[\d-]{10}-Europe-London\.csv$/);
  expect(
    Papa.parse(await readFile(await download.path(), "utf8"), { header: true, skipEmptyLines: true }).data,
  ).toMatchObject([
    {
      Order: order.id,
      Guest: "'=Zoë Quux",
      "Client reference": "'007",
      Price: "184.00",
      "Created (Europe/London)": new Date(order.createdAt).toLocaleString("sv", { timeZone: "Europe/London" }),
    },
  ]);
  expect((await request.get(`${desk.server.url}/export/orders`)).status()).toBe(401);
  expect((await page.request.get("/export/nothing")).status()).toBe(404);
});

test("an export that fails part-way is a failed download, not a shorter file", async ({ browser }) => {
  const stack = await createStack();
  try {
    const server = await stack.start({ dashboard: true });
    const [oldest] = await multiply(stack, await (await book(server, stack.partner.apiKey)).json(), 3500);
    const page = await openAs(browser, server, await addUser(stack.db, { email: "ops@example.com", role: "ops" }));
    expect((await (await page.request.get("/export/orders")).text()).trim().split("\r\n")).toHaveLength(3502);

    await stack.db.prisma.order.update({ where: { id: oldest }, data: { terms: {} } });
    await page.goto("/orders");
    const started = page.waitForEvent("download");
    await page.getByRole("link", { name: "Export CSV" }).click();
    expect(await (await started).failure()).not.toBeNull();
  } finally {
    await stack.close();
  }
});
