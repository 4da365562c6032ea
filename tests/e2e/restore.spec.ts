import { expect, test } from "@playwright/test";
import { backUpEmpty } from "../support/lose-orders";
import { createDesk, interactive, openAs } from "./support/desk";

test("a restore shows on every page, lists what was lost, and is closed by a person", { tag: "@release" }, async ({
  browser,
}) => {
  const desk = await createDesk();
  try {
    const page = await openAs(browser, desk.server, desk.accounts.ops);
    const restore = await backUpEmpty(desk.stack.db);
    const lost = await desk.confirmedOrder();
    await restore();
    await page.getByRole("link", { name: "See what was lost" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("2 records at providers have no order.");
    await expect(page.getByRole("row", { name: lost.reference })).toHaveText([
      /Booking at Hotelbeds/,
      /Charge at Stripe/,
    ]);
    await interactive(page);

    await page.getByRole("button", { name: "Close incident" }).click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Reason").fill("Told the partner");
    await dialog.getByRole("button", { name: "Close incident" }).click();
    await expect(page.getByText("Closed by Test ops")).toBeVisible();
    await page.goto("/restores");
    await expect(page.getByRole("row", { name: "Writes were lost" })).toContainText("Closed");
    await expect(page.getByRole("link", { name: "See what was lost" })).toHaveCount(0);
    await page.context().close();
  } finally {
    await desk.stack.close();
  }
});
