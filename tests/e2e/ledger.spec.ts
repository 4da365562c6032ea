import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { inspect } from "./support/axe";
import { test } from "./support/desk";

test("finance maps an account, downloads it for Xero, and follows a balance to an order's postings @axe", async ({
  as,
  desk,
}) => {
  const order = await desk.confirmedOrder({ price: { amount: 21_137, currency: "EUR" } });
  const page = await as("finance", "/finance/ledger/accounts");
  await page.getByRole("button", { name: "Map Sales" }).click();
  await page.getByLabel("Xero code").fill("200");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("cell", { name: "200", exact: true })).toBeVisible();
  await inspect(page);

  await page.getByRole("navigation", { name: "Breadcrumb" }).getByRole("link", { name: "Ledger" }).click();
  await page.getByLabel("File").selectOption("xero");
  await page.getByLabel("Currency", { exact: true }).selectOption("EUR");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toContain(`${order.id},200,Tax Exempt,-211.37`);
  await inspect(page);

  await page.getByRole("table", { name: "Balances in EUR" }).getByRole("link", { name: "Sales" }).click();
  const sale = page.getByRole("row").filter({ hasText: "-€211.37" });
  await expect(sale).toBeVisible();
  await inspect(page);
  await sale.getByRole("link").click();
  await expect(page.getByRole("region", { name: "Postings" })).toContainText("Margin €59.37");
});
