import AxeBuilder from "@axe-core/playwright";
import { type Browser, expect, type Page } from "@playwright/test";
import type { Onceover } from "../support/onceover";
import { book } from "../support/stack";
import { type Account, interactive, openAs, test, verdict } from "./support/desk";

function openAsOps(browser: Browser, server: Onceover) {
  return openAs(browser, server, server.welcome.signIns?.find(({ role }) => role === "ops") as Account);
}

async function placeOrder(page: Page, rate: string) {
  await page.getByLabel("Rate").selectOption({ label: rate });
  await page.getByRole("button", { name: "Place order" }).click();
  return String(await page.getByRole("link", { name: "Open the order" }).getAttribute("href"));
}

test("a newcomer breaks the supplier, orders twice under one key, and finds one booking and one charge", async ({
  browser,
  sandboxServer,
}) => {
  const page = await openAsOps(browser, sandboxServer);
  await page.getByRole("link", { name: "Sandbox" }).click();
  const broken = page.getByRole("switch", { name: /Booking answers are lost/ });
  await broken.click();
  await expect(broken).toBeChecked();

  const path = await placeOrder(page, "Books normally");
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

  await page.goto(path);
  await expect(verdict(page)).toContainText("once.");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText("Outcome unknown");
  await page.context().close();
});

const LOOKS = [
  { name: "in light", colorScheme: "light", width: 1440 },
  { name: "in dark", colorScheme: "dark", width: 1440 },
  { name: "on a phone", colorScheme: "light", width: 375 },
] as const;

for (const { name, colorScheme, width } of LOOKS) {
  test(`every page passes axe, fits its width and says that it is the sandbox ${name}`, async ({
    browser,
    sandboxServer,
  }) => {
    const page = await openAsOps(browser, sandboxServer);
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 900 });
    const inspect = async () => {
      await expect(page.getByText("Sandbox", { exact: true }).first()).toBeVisible();
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(
        violations.map(({ id, nodes }) => [id, nodes[0]?.html, nodes[0]?.failureSummary]),
        page.url(),
      ).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBeLessThanOrEqual(width);
    };

    const send = (body: object) =>
      book(sandboxServer, String(sandboxServer.welcome.apiKey), {
        key: `axe-${colorScheme}-${width}`,
        body,
        headers: { Prefer: "wait=0" },
      });
    const { id } = await (await send({ paymentMethod: "pm_sandbox_captureRefused" })).json();
    await send({ remark: "Another body" });
    const { checkoutKey } = (await (await page.request.get(`/data/order?id=${id}`)).json()).data;

    for (const path of [
      "/",
      "/orders",
      "/queue",
      "/keys",
      `/keys/${checkoutKey.id}`,
      "/audit",
      "/sandbox",
      "/orders/none",
      `/orders/${id}`,
    ]) {
      await page.goto(path);
      await interactive(page);
      await inspect();
    }
    await page.getByText("Book the room").click();
    await inspect();
    await page.getByRole("button", { name: "Void", exact: true }).click();
    await inspect();
    await page.context().clearCookies();
    await page.goto("/sign-in");
    await inspect();
    expect(errors).toEqual([]);
    await page.context().close();
  });
}
