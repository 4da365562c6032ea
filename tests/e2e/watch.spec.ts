import { expect } from "@playwright/test";
import { createDesk, interactive, openAs, openDialog, test, verdict } from "./support/desk";

test("a scan finds another shop's double charge, which can be refunded once an admin allows it", async ({
  browser,
}) => {
  const desk = await createDesk();
  try {
    await desk.control.openShop();
    const page = await openAs(browser, desk.server, desk.accounts.admin);
    await page.getByRole("link", { name: "Set up a scan" }).click();
    await page.getByRole("button", { name: "Find the fields" }).click();
    await page.getByRole("radio", { name: /order_id/ }).check();
    await page.getByRole("button", { name: "Start the scan" }).click();
    await expect(verdict(page)).toHaveText(/^\d+ faults in \d+ orders\. Up to .* to recover/, { timeout: 60_000 });

    await page.getByRole("link", { name: /^Charged twice \d/ }).click();
    await expect(page.getByRole("link", { name: "Show every kind" })).toBeVisible();
    const row = page.getByRole("row", { name: /was charged twice\./ }).first();
    const number = await row.getByRole("cell").nth(1).innerText();
    const refunds = async () =>
      (await desk.control.books(number)).payments.flatMap(({ id, refunds }) => refunds.map(() => id));
    await row.getByRole("link").click();
    await expect(page.getByRole("heading", { name: /^Recommended: Refund the extra/ })).toBeVisible();
    await expect(page.getByRole("button", { name: "Undo" })).toHaveAccessibleDescription(/An admin has not allowed/);
    const address = page.url();

    await page.goto("/watch/setup");
    await interactive(page);
    await (await openDialog(page, "Allow repairs", "Finance agreed")).submit.click();
    await expect(page.getByRole("button", { name: "Stop allowing repairs" })).toBeVisible();
    expect(await refunds()).toEqual([]);

    await page.goto(address);
    const { dialog, submit } = await openDialog(page, "Undo", "Charged twice");
    const extra = dialog.getByRole("radio", { name: /Extra/ });
    const paymentId = await extra.getAttribute("value");
    await extra.check();
    await submit.click();
    await expect(verdict(page)).toContainText("No fault was found.");
    expect(await refunds()).toEqual([paymentId]);
  } finally {
    await desk.stack.close();
  }
});
