import { expect } from "@playwright/test";
import { addUser } from "../../lib/features/staff/users";
import { toDecimal } from "../../lib/orders/money";
import { book, createStack } from "../support/stack";
import { interactive, openAs, openDialog, test } from "./support/desk";

const csv = (...lines: string[]) => ({
  name: "file.csv",
  mimeType: "text/csv",
  buffer: Buffer.from(`${lines.join("\n")}\n`),
});

test("finance imports a supplier's statement and the bank's, queries a bill and matches a payment", async ({
  browser,
}) => {
  const stack = await createStack();
  const server = await stack.start({ dashboard: true, args: ["--role", "web"] });
  await book(server, stack.partner.apiKey);
  const { reference, currency, amount } = await stack.db.prisma.bookingFigure.findFirstOrThrow();
  const billed = toDecimal({ amount: Number(amount) + 500, currency: String(currency) });
  const page = await openAs(browser, server, await addUser(stack.db, { email: "fiona@example.com", role: "finance" }));

  await page.goto("/reconciliation");
  await interactive(page);
  await page.getByLabel("Supplier", { exact: true }).selectOption("hotelbeds");
  await page
    .getByLabel("Statement file")
    .setInputFiles(csv("Your reference,Amount,Currency", `${reference},${billed},${currency}`));
  await page.getByRole("button", { name: "Import 1 row" }).click();
  await expect(page.getByRole("button", { name: "Query", exact: true })).toBeVisible();
  await page.goto("/finance/suppliers/queries");
  await interactive(page);
  await openDialog(page, "Query", "Asked for a credit note");
  await page.getByRole("button", { name: "Query this finding" }).click();
  await expect(page.getByRole("link", { name: "With the supplier 1" })).toBeVisible();

  await page.goto("/finance/bank");
  await interactive(page);
  const rows = [`01/02/2026,Hotelbeds,50.00,,${currency},50.00`, `02/02/2026,Interest,,0.10,${currency},50.10`];
  await page.getByLabel("Bank file").setInputFiles(csv("Date,Description,Paid out,Paid in,Currency,Balance", ...rows));
  await expect(page.getByText("could be day first or month first")).toBeVisible();
  await page.getByLabel("Order of dates").selectOption("day-first");
  await expect(page.getByRole("button", { name: "Import 2 rows" })).toBeVisible();
  await page.getByRole("button", { name: "Import 2 rows" }).click();
  await page
    .getByRole("row", { name: /Hotelbeds/ })
    .getByRole("button", { name: "Match" })
    .click();
  await page.getByRole("radio", { name: /Hotelbeds statement/ }).check();
  await page.getByRole("button", { name: /Match and post/ }).click();
  await expect(page.getByText("1 line is unmatched.")).toBeVisible();

  await page.goto("/finance/suppliers");
  await page.getByRole("link", { name: /\D5\.00$/ }).click();
  await expect(page.getByRole("row", { name: reference })).toContainText("5.00");
  await stack.close();
});
