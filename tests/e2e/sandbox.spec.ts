import { expect, type Page } from "@playwright/test";
import { openSandboxAs, test, verdict } from "./support/desk";

async function placeOrder(page: Page, rate: string) {
  await page.getByLabel("Rate").selectOption({ label: rate });
  await page.getByRole("button", { name: "Place order" }).click();
  return String(await page.getByRole("link", { name: "Open the order" }).getAttribute("href"));
}

test("a newcomer breaks the supplier, orders twice under one key, and finds one booking and one charge", async ({
  browser,
  sandboxServer,
}) => {
  const page = await openSandboxAs(browser, sandboxServer, "ops");
  await page.getByRole("link", { name: "Sandbox" }).click();
  const broken = page.getByRole("switch", { name: /Booking answers are lost/ });
  await broken.click();
  await expect(broken).toBeChecked();

  let path = await placeOrder(page, "Books normally");
  await page.getByRole("button", { name: "Send again under the same key" }).click();
  await expect(page.getByRole("status")).toContainText(/nothing (ran|was started) again/);
  await page.getByLabel("Last name").fill("Changed");
  await page.getByRole("button", { name: "Send again under the same key" }).click();
  await expect(page.getByRole("status")).toContainText("409");

  const inBooks = (name: string) => page.getByRole("table", { name }).locator(`tr:has(a[href="${path}"])`);
  await expect(inBooks("Payments")).toHaveText([/Captured/]);
  await expect(inBooks("Bookings")).toHaveText([/Confirmed/]);
  await broken.click();
  await expect(broken).not.toBeChecked();

  for (const [happening, status] of [
    ["Fall back to pending", /Pending/],
    ["Hotel confirms", /Confirmed/],
  ] as const) {
    await inBooks("Bookings").getByRole("button", { name: "Simulate" }).click();
    await page.getByRole("button", { name: happening }).click();
    await expect(page.getByRole("dialog").getByRole("status")).toContainText("Done.");
    await page.getByRole("button", { name: "Close" }).click();
    await expect(inBooks("Bookings")).toHaveText([status]);
  }

  await page.goto(path);
  await expect(verdict(page)).toContainText("once.");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText("Outcome unknown");

  await page.getByRole("link", { name: "Sandbox", exact: true }).click();
  await page.getByLabel("Paid through").selectOption("adyen");
  await page.getByLabel("Supplier", { exact: true }).selectOption("rapid");
  await page.getByLabel("Card").selectOption("adyen_challenge");
  path = await placeOrder(page, "Two rooms");
  await expect(inBooks("Payments")).toHaveText([/Adyen.*Awaiting guest/]);
  await inBooks("Payments").getByRole("button", { name: "Simulate" }).click();
  await page.getByRole("button", { name: "Pass 3-D Secure" }).click();
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("Done.");
  await page.getByRole("button", { name: "Close" }).click();
  await expect(inBooks("Payments")).toHaveText([/Captured/]);
  await expect(inBooks("Bookings")).toHaveText([/Rapid.*Confirmed/]);
  await expect(page.getByRole("list", { name: "States so far" })).toContainText(/Awaiting guest.*Confirmed$/);
  // This server was started as `npm start` does it.
  expect(await import("onceover/client")).toHaveProperty("createClient");
});
