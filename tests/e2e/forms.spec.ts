import { randomUUID } from "node:crypto";
import { expect } from "@playwright/test";
import { startReceiver } from "../support/receiver";
import { moneyOf, region } from "./support/casework";
import {
  BOOKED_AND_CHARGED_ONCE,
  interactive,
  openAs,
  openDialog,
  openSandboxAs,
  signIn,
  test,
  verdict,
} from "./support/desk";

test("a refused amount, or a refused booking number, is corrected in the same dialog", async ({ desk, as }) => {
  const order = await desk.confirmedOrder();
  const page = await as("ops", `/orders/${order.id}`);
  const refund = await openDialog(page, "Refund", "Goodwill");
  await refund.dialog.getByLabel("Amount to refund").fill("1850");
  await refund.submit.click();
  await expect(refund.dialog.getByRole("alert")).toHaveText("At most €184.00 can be refunded.");
  await refund.dialog.getByLabel("Amount to refund").fill("18.50");
  await refund.submit.click();
  await expect(refund.dialog).toBeHidden();
  expect(await moneyOf(desk, order)).toMatchObject({ refunded: 1850 });

  const stuck = await desk.stuckOrder();
  await desk.control.addBooking(stuck.reference, "sandbox-ok");
  await desk.control.addBooking(stuck.reference, "sandbox-ok");
  await page.goto(`/orders/${stuck.id}`);
  await page.getByRole("button", { name: "Check now" }).click();
  await expect(verdict(page)).toContainText("2 bookings");
  const { dialog, submit } = await openDialog(page, "Confirm", "The hotel read it out");
  await dialog.getByLabel("Supplier reference").fill("MISHEARD");
  await submit.click();
  await expect(dialog.getByRole("alert")).toContainText("not under the reference given");
  const [booking] = (await desk.control.books(stuck.reference)).bookings;
  await dialog.getByLabel("Supplier reference").fill(String(booking?.id));
  await submit.click();
  await expect(dialog).toBeHidden();
  expect(await desk.books(stuck)).toMatchObject({ captures: 1 });
});

test("a Snooze whose order has changed says so, and goes on from there", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  const page = await as("ops", `/orders/${order.id}`);
  const { dialog, submit } = await openDialog(page, "Snooze", "The hotel will call back");
  await desk.control.expireHold(order.reference);
  await (await as("admin", `/orders/${order.id}`)).getByRole("button", { name: "Check now" }).click();
  await expect(dialog).toContainText("The order has changed since you opened this.");
  await dialog.getByRole("button", { name: "Go on from there" }).click();
  await submit.click();
  await expect(region(page, "Owner")).toContainText("Snoozed");
});

test("the recommended Retry of a stored error captures, with nothing to tick", async ({ desk, as }) => {
  await desk.control.setFault({ operation: "capture", kind: "stored_error_before", times: 1 });
  const order = await desk.stuckOrder({ rateId: "sandbox-ok" });
  const page = await as("ops", `/orders/${order.id}`);
  await expect(region(page, "Actions")).toContainText(/Recommended: (Book|Capture|Retry)/);
  const { submit } = await openDialog(page, "Retry", "As recommended");
  await submit.click();
  await expect(verdict(page)).toContainText("Booked and charged");
  expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
});

test("a Cancel whose refund fails leaves its dialog, and says which half was done", async ({ desk, as }) => {
  const order = await desk.confirmedOrder();
  await desk.control.setFault({ operation: "refund", kind: "refuse" });
  const page = await as("ops", `/orders/${order.id}`);
  const { dialog, submit } = await openDialog(page, "Cancel", "The guest asked");
  await submit.click();
  await expect(dialog).toBeHidden();
  await expect(region(page, "Actions").getByRole("alert")).toContainText(
    "The booking was cancelled, but the refund of €184.00 failed.",
  );
});

test("a threshold says what it replaces, and a declined request leads its requester back", async ({ desk, as }) => {
  const { prisma } = desk.stack.db;
  await prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 50_000 } });
  try {
    const admin = await as("admin", "/settings");
    await admin.getByRole("button", { name: "Add a threshold" }).click();
    // As pasted from a spreadsheet, with spaces that a limit of three characters would count.
    await admin.getByLabel("Currency").fill(" eur ");
    await admin.getByLabel("Amount").fill("100");
    await expect(admin.getByRole("dialog")).toContainText("This replaces the EUR threshold of €500.00.");
    await admin.getByRole("button", { name: "Replace", exact: true }).click();
    await expect(admin.getByRole("list", { name: "Thresholds" })).toContainText("above €100.00");

    const order = await desk.confirmedOrder();
    const page = await as("ops", `/orders/${order.id}`);
    for (const reason of ["The first night", "The second night"]) {
      const { dialog, submit } = await openDialog(page, "Refund", reason);
      await dialog.getByLabel("Amount to refund").fill("60");
      await submit.click();
      await expect(dialog).toBeHidden();
    }
    await page.goto("/queue");
    await expect(page.getByRole("link", { name: /Awaiting approval: Refund, €60.00 \(€120.00/ })).toBeVisible();
    await admin.goto(`/orders/${order.id}`);
    await (await openDialog(admin, "Decline", "One night is enough")).submit.click();
    await page.getByRole("link", { name: /Your request to Refund was declined by Test admin/ }).click();
    await expect(page.getByRole("status").filter({ hasText: "was declined" })).toContainText("One night is enough");
  } finally {
    await prisma.approvalThreshold.deleteMany();
  }
});

test("a download that fails leads back to its page, or through the sign-in", async ({ desk, browser }) => {
  const page = await openAs(browser, desk.server, desk.accounts.ops);
  await page.goto("/orders?state=confirmed");
  await interactive(page);
  await page.evaluate(() => location.assign("/audit/checkpoints/download"));
  await expect(page.getByRole("dialog")).toContainText("Your role may not download this.");
  await page.getByRole("button", { name: "Close" }).click();
  await expect(page).toHaveURL("/orders?state=confirmed");

  await page.context().clearCookies();
  await page.getByRole("link", { name: "Export CSV" }).click();
  await expect(page.getByText("Your sign-in had ended, so nothing was downloaded.")).toBeVisible();
  await signIn(page, desk.accounts.ops);
  await expect(page).toHaveURL("/orders?state=confirmed");
});

test("a double click turns a switch once, and a webhook's dialog follows it out of a filtered list", async ({
  browser,
  sandboxServer,
}) => {
  const { url, welcome } = sandboxServer;
  const page = await openSandboxAs(browser, sandboxServer, "ops");
  await page.getByRole("link", { name: "Sandbox" }).click();
  const twice = page.getByRole("switch", { name: /Twice/ });
  await twice.click();
  await expect(twice).toBeChecked();
  const sent: string[] = [];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.url()));
  // The second half of a double click, which lands after the switch has turned.
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await twice.click();
  await expect(twice).not.toBeChecked();
  expect(sent).toHaveLength(1);

  const receiver = await startReceiver();
  receiver.answer = (response) => response.writeHead(503, { "retry-after": "600" }).end();
  const headers = { authorization: `Bearer ${welcome.apiKey}`, "idempotency-key": randomUUID() };
  const body = JSON.stringify({ url: receiver.url, events: ["booking.confirmed"] });
  await fetch(`${url}/v1/webhook-endpoints`, { method: "POST", headers, body });
  await page.getByRole("button", { name: "Place order" }).click();
  await expect.poll(receiver.types).toEqual(["booking.confirmed"]);
  await page.getByRole("link", { name: "Partners" }).click();
  await page.getByRole("link", { name: "Sandbox storefront" }).click();
  await page.getByRole("link", { name: /^Pending/ }).click();
  await expect(page).toHaveURL(/status=pending/);
  const row = page.getByRole("table", { name: "Deliveries" }).getByRole("row").filter({ hasText: "HTTP 503" });
  await row.getByRole("button", { name: "booking.confirmed" }).click();
  receiver.answer = (response) => response.end();
  await page.getByRole("button", { name: "Resend now" }).click();
  await expect(page.getByRole("dialog")).toContainText("Delivered");

  receiver.close();
});

test("Cancel does not offer to refund while a dispute holds the money", async ({ desk, as }) => {
  const order = await desk.confirmedOrder();
  await desk.control.dispute(order.reference);
  const page = await as("ops", `/orders/${order.id}`);
  await page.getByRole("button", { name: "Check now" }).click();
  await expect(verdict(page)).toContainText("The guest has disputed €184.00.");
  const { submit } = await openDialog(page, "Cancel", "The guest will not come");
  await expect(submit).toHaveText("Cancel, and owe €184.00 if we win");
  await submit.click();
  await expect(verdict(page)).toContainText("€184.00 is owed to the guest if they lose the dispute.");
  expect(await moneyOf(desk, order)).toMatchObject({ refunded: 0 });
});
