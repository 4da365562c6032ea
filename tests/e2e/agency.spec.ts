import { expect } from "@playwright/test";
import { moneyOf, region } from "./support/casework";
import { openDialog, test } from "./support/desk";

const DAY = 86_400_000;

test("staff add a night at the quoted cost, then collect the balance from another card", async ({ desk, as }) => {
  const balanceDueAt = new Date(Date.now() + 7 * DAY).toISOString();
  const order = await desk.confirmedOrder({ deposit: { amount: 6000, currency: "EUR" }, balanceDueAt });
  const page = await as("ops", `/orders/${order.id}`);
  await expect(region(page, "Payments")).toContainText(/Deposit€60.00Captured.*Still to pay€124.00Not due yet/);

  const { dialog, submit } = await openDialog(page, "Change", "The guest stays a night longer");
  await dialog.getByLabel("Check-out").fill(new Date(Date.parse(String(order.checkOut)) + DAY).toJSON().slice(0, 10));
  await dialog.getByRole("button", { name: "Get the quote" }).click();
  await expect(dialog).toContainText(/€228.00.*No money moves.*-€44.00/);
  await dialog.getByLabel("New price").fill("270");
  await expect(submit).toBeDisabled();
  await dialog.getByRole("button", { name: "Get the quote" }).click();
  await expect(submit).toHaveText("Change and charge €86.00");
  await submit.click();
  await expect(region(page, "Timeline")).toContainText("Changed the price from €184.00 to €270.00");

  await openDialog(page, "Collect", "The guest pays early");
  await dialog.getByLabel("Another card").check();
  await dialog.getByLabel("Card id").fill("pm_card_mastercard");
  await expect(submit).toHaveText("Charge €124.00");
  await submit.click();
  await expect(region(page, "Payments")).toContainText("Collected payment€124.00Captured");
  await expect(region(page, "Was the guest charged twice?")).toContainText("No, one order was paid in parts.");
  expect(await moneyOf(desk, order)).toMatchObject({ held: 0, captured: 27_000 });
});
