import { expect } from "@playwright/test";
import { addPartner } from "../../lib/features/partners/partners";
import { book } from "../support/stack";
import { inspect } from "./support/axe";
import { test } from "./support/desk";

test("finance sets a limit, issues a statement and records its payment", { tag: "@axe" }, async ({ as, desk }) => {
  const partner = await addPartner(desk.stack.db, { name: "Blue Lagoon Travel", mayUseAccount: true });
  const body = { settlement: "partner", paymentMethod: undefined, price: { amount: 20_000, currency: "EUR" } };
  expect((await book(desk.server, partner.apiKey, { body })).status).toBe(201);
  const page = await as("finance", `/finance/partners/${partner.id}`);
  const today = new Date().toISOString().slice(0, 10);
  const send = async (name: string, fields: Record<string, string>) => {
    await page.getByRole("button", { name }).click();
    const dialog = page.getByRole("dialog");
    for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
    await dialog.locator("button[type=submit]").click();
    await expect(dialog).toBeHidden();
  };
  await send("Credit limit", { Amount: "300", Reason: "Contract 12" });
  await send("Issue a statement", { "Last day": today, Note: "Pay Blue Tours Ltd" });
  await send("Record a payment", { Amount: "50", Day: today });
  await expect(page.getByText("It owes €150.00. €150.00 of its €300.00 credit limit is left.")).toBeVisible();
  await inspect(page);

  await page.getByRole("link", { name: "ST-000001" }).click();
  await expect(page.getByText(/Please pay €200.00 by .*, quoting ST-000001/)).toBeVisible();
  await inspect(page);
  await page.goto(new URL("/finance/partners", page.url()).href);
  await expect(page.getByRole("row", { name: "Blue Lagoon Travel" })).toContainText("€150.00");
});
