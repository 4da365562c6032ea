import { expect } from "@playwright/test";
import { startReceiver } from "../support/receiver";
import { inspect } from "./support/axe";
import { openSandboxAs, test } from "./support/desk";

test("only an admin lets a partner book on account, and each currency then has its own balance", async ({
  as,
  desk,
}) => {
  const path = `/partners/${desk.stack.partner.id}`;
  const onAccount = { settlement: "partner", paymentMethod: undefined };
  expect((await desk.send({ body: onAccount })).status).toBe(400);
  const ops = await as("ops", path);
  await expect(ops.getByText("Only an admin can change these")).toBeVisible();
  await expect(ops.getByRole("button", { name: /^Allow/ })).toHaveCount(0);

  const page = await as("admin", path);
  const change = async (name: string) => {
    await page.getByRole("button", { name }).click();
    await page.getByLabel("Reason").fill("Contract 12");
    await page.getByRole("dialog").locator("button[type=submit]").click();
    await expect(page.getByRole("dialog")).toBeHidden();
  };
  await change("Allow: Book on account");
  await change("Allow: Set a cost limit in another currency");
  await change("Allow: Refund more than the supplier does");
  const inYen = {
    ...onAccount,
    price: { amount: 31_000, currency: "JPY" },
    maxCost: { amount: 20_000, currency: "EUR" },
  };
  await expect.poll(async () => (await desk.send({ body: inYen })).status).toBe(201);
  await desk.confirmedOrder({ ...onAccount, price: { amount: 20_000, currency: "EUR" } });
  await expect(page.getByRole("table", { name: "Balances" }).locator("tbody td:last-child")).toHaveText([
    "€200.00",
    "JP¥31,000",
  ]);
  const csv = await (await page.request.get("/export/partners")).text();
  expect(csv).toContain(",EUR,200.00,200.00,0.00,0.00,yes,yes,yes");
  expect(csv).toContain(",JPY,31000,31000,0,0,yes,yes,yes");

  await change("Withdraw: Book on account");
  await change("Withdraw: Set a cost limit in another currency");
  await change("Withdraw: Refund more than the supplier does");
  const where = { kind: { startsWith: "partner_permission" }, role: "admin", text: "Contract 12" };
  expect(await desk.stack.db.prisma.historyEntry.count({ where })).toBe(6);
});

test("a newcomer passes 3-D Secure with doubled events, and resends the webhook that the partner dropped", {
  tag: "@axe",
}, async ({ browser, sandboxServer }) => {
  const receiver = await startReceiver();
  receiver.answer = (response) => response.writeHead(503, { "retry-after": "600" }).end();
  const apiKey = String(sandboxServer.welcome.apiKey);
  const headers = { authorization: `Bearer ${apiKey}`, "idempotency-key": "endpoint" };
  const endpoints = `${sandboxServer.url}/v1/webhook-endpoints`;
  const body = JSON.stringify({ url: `${receiver.url}?token=hush`, events: ["booking.confirmed"] });
  const endpoint = await (await fetch(endpoints, { method: "POST", headers, body })).json();

  const page = await openSandboxAs(browser, sandboxServer, "ops");
  await page.getByRole("link", { name: "Sandbox" }).click();
  const twice = page.getByRole("switch", { name: /Twice/ });
  await twice.click();
  await expect(twice).toBeChecked();
  await page.getByLabel("Card").selectOption("pm_card_authenticationRequired");
  await page.getByRole("button", { name: "Place order" }).click();
  const order = String(await page.getByRole("link", { name: "Open the order" }).getAttribute("href"));
  const payment = page.getByRole("table", { name: "Payments" }).locator(`tr:has(a[href="${order}"])`);
  await expect(payment).toContainText("Awaiting guest");
  await payment.getByRole("button", { name: "Simulate" }).click();
  await inspect(page);
  await page.getByRole("button", { name: "Pass 3-D Secure" }).click();
  await expect.poll(receiver.types).toEqual(["booking.confirmed"]);
  await page.getByRole("button", { name: "Close" }).click();
  await twice.click();
  await expect(twice).not.toBeChecked();

  await page.getByRole("link", { name: "Partners" }).click();
  await expect(page.getByRole("row", { name: /Sandbox storefront/ })).toContainText("1 pending");
  await page.getByRole("link", { name: "Sandbox storefront" }).click();
  await expect(page.getByRole("table", { name: "Deliveries" })).toContainText("HTTP 503");
  await expect(page.getByRole("main")).not.toContainText("hush");
  await inspect(page);
  receiver.answer = (response) => response.end();
  await page.getByRole("button", { name: "booking.confirmed" }).click();
  await page.getByRole("button", { name: "Resend now" }).click();
  await expect(page.getByRole("dialog")).toContainText("Delivered");
  await inspect(page);
  expect(new Set(receiver.received.map(({ headers }) => headers["webhook-id"])).size).toBe(1);

  const received = async () =>
    (await (await page.request.get(`/data/orderEvents?id=${order.split("/").at(-1)}`)).json()).data.received;
  await expect
    .poll(received)
    .toContainEqual(expect.objectContaining({ type: "payment_intent.amount_capturable_updated", copies: 2 }));

  await fetch(`${endpoints}/${endpoint.id}`, { method: "DELETE", headers });
  receiver.close();
});
