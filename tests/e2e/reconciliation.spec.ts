import { readFile, writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { expect } from "@playwright/test";
import { addUser } from "../../lib/features/staff/users";
import { monthOfOrders } from "../support/month-of-orders";
import { book, createStack } from "../support/stack";
import { axeViolations } from "./support/axe";
import { interactive, openAs, openDialog, test, verdict } from "./support/desk";

const ORDERS = 4998;
const german = new Intl.NumberFormat("de-DE", { minimumFractionDigits: 2 });

function choose(page: Page, name: string, text: string) {
  return page.getByLabel("Statement file").setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
}

/** 5,000 rows: 14 price differences, three made elsewhere, two of ours missing, one billed twice and one credit. */
function monthEnd(billed: Awaited<ReturnType<typeof monthOfOrders>>) {
  const rows = Array.from({ length: ORDERS }, (_, number) => billed(number)).flatMap((row, number) => {
    if (number >= 1000 && number < 1014) return { ...row, amount: row.amount + 1250 };
    if (number === 2000 || number === 2001) return [];
    if (number === 3000) return [row, row];
    if (number === 3500)
      return [
        { ...row, amount: row.amount + 100_000 },
        { ...row, amount: -100_000 },
      ];
    // The last order was made after the supplier's cut-off.
    return number === ORDERS - 1 ? [] : row;
  });
  const elsewhere = [1, 2, 3].map((number) => ({ ...billed(2500), id: `55-${number}`, reference: "Phone desk" }));
  const lines = [...rows, ...elsewhere].map(({ id, reference, booked, amount, currency }) =>
    [id, reference, booked.split("-").reverse().join("."), "Jürgen Müller", german.format(amount / 100), currency].join(
      ";",
    ),
  );
  return ["Statement of account", "", "Booking no;Your reference;Booked on;Guest;Net amount;Currency", ...lines].join(
    "\r\n",
  );
}

test("a month-end statement is uploaded, previewed, settled group by group and signed off", async ({ browser }) => {
  const stack = await createStack();
  // With no worker, no scheduled comparison can add to the calls that are counted.
  const server = await stack.start({ dashboard: true, args: ["--role", "web"] });
  await book(server, stack.partner.apiKey);
  const billed = await monthOfOrders(stack.db, ORDERS);
  const statement = monthEnd(billed);
  const page = await openAs(browser, server, await addUser(stack.db, { email: "ops@example.com", role: "ops" }));
  const calls = (await stack.sandbox.control.requests()).length;
  const openCases = () => stack.db.prisma.case.count({ where: { closedAt: null } });

  async function uploadAndAccept(name: string) {
    await page.goto("/reconciliation");
    await interactive(page);
    await choose(page, name, statement);
    await expect(page.getByText(/^5,000 rows, for €/)).toBeVisible();
    await expect(page.getByRole("table", { name: "Preview" })).toContainText(billed(0).reference);
    await page.getByRole("button", { name: "Import 5,000 rows" }).click();
    await expect(verdict(page)).toContainText("4,981 of 5,000 rows matched.");
    await expect(page.getByRole("button", { name: "Sign off" })).toBeVisible();
  }

  await test.step("steps 1 and 2: upload, and accept the preview", async () => {
    await uploadAndAccept("december.csv");
    await expect(verdict(page)).toContainText("17 findings are open.");
    await expect(page.getByRole("navigation", { name: "Kinds of finding" }).getByRole("link")).toHaveText([
      "Booked or billed twice 1",
      "Missing at the supplier 2",
      "Amount differs 14",
      "Made elsewhere 3",
      "Set aside 1",
    ]);
    await expect(page.getByRole("region", { name: "Every row, accounted for" }).getByRole("definition")).toHaveText([
      "4,981",
      "16",
      "3",
      "0",
    ]);
    await expect(page.getByRole("table", { name: "Totals by currency" })).toContainText("EUR");
    expect(await openCases()).toBe(17);
    expect(await axeViolations(page)).toEqual([]);
  });

  for (const [group, action, left] of [
    ["Booked or billed twice", "Query", "16 findings are open."],
    ["Amount differs", "Query all", "2 findings are open."],
    ["Missing at the supplier", "Accept all", "No finding is open."],
  ] as const) {
    await test.step(`one step for the group: ${group}`, async () => {
      const tab = page.getByRole("link", { name: group });
      await tab.click();
      await expect(tab).toHaveAttribute("aria-current", "page");
      await (await openDialog(page, action, `Checked: ${group}`)).submit.click();
      await expect(verdict(page)).toContainText(left);
      await expect(page.getByRole("dialog")).toBeHidden();
    });
  }

  await test.step("step 3: sign off", async () => {
    await page.getByRole("button", { name: "Sign off" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Sign off" }).click();
    await expect(page.getByText("Signed off", { exact: true })).toBeVisible();
  });

  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export queries" }).click();
  const disputes = await readFile(await (await downloading).path(), "utf8");
  expect(disputes.trim().split("\r\n")).toHaveLength(1 + 15);
  expect(disputes).toContain(billed(3000).id);

  await uploadAndAccept("december (1).csv");
  await expect(verdict(page)).toContainText("No finding is open.");
  expect([await openCases(), await stack.db.prisma.case.count()]).toEqual([0, 17]);
  expect(await stack.sandbox.control.requests()).toHaveLength(calls);
  await stack.close();
});

test("an ambiguous file is asked about, the answer is kept, and a row is linked by hand", async ({ browser }) => {
  const stack = await createStack();
  const server = await stack.start({ dashboard: true });
  await book(server, stack.partner.apiKey);
  const billed = await monthOfOrders(stack.db, 3);
  const rows = [0, 1, 2].map(
    (number) =>
      `${number === 1 ? "" : billed(number).reference},${billed(number).booked},${billed(number).amount / 100},$1.000`,
  );
  const statement = ["Ref,Date,Payable,Total", ...rows].join("\n");
  const page = await openAs(browser, server, await addUser(stack.db, { email: "ops@example.com", role: "ops" }));

  await page.goto("/reconciliation");
  await interactive(page);
  await choose(page, "odd.csv", statement);
  await expect(page.getByText('Line 2, column "Total": "$1.000" names no currency')).toBeVisible();
  await page.getByLabel("Currency where none is named").selectOption("EUR");
  await expect(page.getByText('"$1.000" could be 1.000 or 1000')).toBeVisible();
  await page.getByLabel("Amount", { exact: true }).selectOption("Payable");
  await expect(page.getByRole("table", { name: "Preview" })).toBeVisible();
  await page.getByRole("button", { name: "Import 3 rows" }).click();

  await expect(verdict(page)).toContainText("2 of 3 rows matched. 1 finding is open.");
  await page.getByRole("link", { name: "Made elsewhere" }).click();
  const { dialog, submit } = await openDialog(page, "Link", "The supplier dropped our reference");
  await expect(dialog.getByRole("radio")).not.toBeChecked();
  await dialog.getByLabel(billed(1).reference).check();
  await submit.click();
  await expect(verdict(page)).toContainText("3 of 3 rows matched. No finding is open.");
  const tabs = page.getByRole("navigation", { name: "Kinds of finding" }).getByRole("link");
  await expect(tabs).toHaveText(["Made elsewhere 0", "Linked 1"]);

  await page.goto("/reconciliation");
  await interactive(page);
  await choose(page, "odd.csv", `We also take payment in GBP\n${statement}`);
  await expect(page.getByLabel("Currency where none is named")).toHaveValue("");
  await choose(page, "odd.csv", statement);
  await page.getByRole("button", { name: "Import 3 rows" }).click();
  await expect(verdict(page)).toContainText("3 of 3 rows matched.");

  await page.goto("/reconciliation");
  await interactive(page);
  await page.getByRole("button", { name: "Compare now with Stripe payments" }).click();
  await expect(verdict(page)).toContainText("1 of 1 row matched.");
  await stack.close();
});

test("the preview asks about unclear words and lines, and shows what would be missing", async ({ browser }, info) => {
  const stack = await createStack();
  const server = await stack.start({ dashboard: true, args: ["--role", "web"] });
  await book(server, stack.partner.apiKey);
  const billed = await monthOfOrders(stack.db, 30);
  const rowOf = (number: number, type = "Invoice", amount = billed(number).amount) =>
    `${billed(number).id},${billed(number).booked},${type},${(amount / 100).toFixed(2)}`;
  const rows = [rowOf(2, "Partial refund", 3000), ...[20, 21, 22, 24].map((number) => rowOf(number))];
  const path = info.outputPath("february.csv");
  const page = await openAs(browser, server, await addUser(stack.db, { email: "ops@example.com", role: "ops" }));
  async function save(...more: string[]) {
    await writeFile(path, ["Currency: EUR", "Booking no,Booked on,Type,Amount", ...rows, ...more, ""].join("\n"));
    await page.getByLabel("Statement file").setInputFiles(path);
  }

  await page.goto("/reconciliation");
  await interactive(page);
  await save(rowOf(25).replace(/[\d.]+$/, "soon"));
  await expect(page.getByText('"soon" is not an amount')).toBeVisible();
  // Only an empty field reports a file of the same name as a change.
  await expect(page.getByLabel("Statement file")).toHaveValue("");
  await save(rowOf(25), "Carried forward,,,17.00");
  await page.getByLabel("Partial refund").selectOption("credit");
  await page.getByLabel("Line 9").selectOption("skip");
  await expect(page.getByRole("region", { name: "Skipped lines" })).toContainText("Carried forward");
  await expect(page.getByText(/1 row from outside those days .* 1 order would be missing/)).toBeVisible();
  expect(await axeViolations(page)).toEqual([]);

  await page.getByLabel("First day").fill(billed(15).booked);
  await expect(page.getByText("5 orders would be missing")).toBeVisible();
  await page.getByLabel("First day").fill("");
  await expect(page.getByText("1 order would be missing")).toBeVisible();
  expect(await stack.db.prisma.finding.count()).toBe(0);
  await page.getByRole("button", { name: "Import 6 rows" }).click();
  await expect(page.getByRole("link", { name: "Missing at the supplier 1" })).toBeVisible();
  await stack.close();
});

test("a group's decision says what it leaves and can be undone, and an incomplete run says so", async ({ browser }) => {
  const stack = await createStack();
  const server = await stack.start({ dashboard: true, args: ["--role", "web"] });
  await book(server, stack.partner.apiKey);
  const billed = await monthOfOrders(stack.db, 120);
  const page = await openAs(browser, server, await addUser(stack.db, { email: "ops@example.com", role: "ops" }));
  const openCases = () => stack.db.prisma.case.count({ where: { closedAt: null } });
  async function upload(rows: ReturnType<typeof billed>[]) {
    const lines = rows.map(({ id, reference, booked, amount }) => `${id},${reference},${booked},${amount / 100} EUR`);
    await page.goto("/reconciliation");
    await interactive(page);
    await choose(page, "month.csv", ["Booking no,Your reference,Booked on,Amount", ...lines].join("\n"));
    await page.getByRole("button", { name: `Import ${rows.length} rows` }).click();
  }

  await upload([billed(0), billed(119)]);
  await expect(verdict(page)).toHaveText(
    "The run is incomplete, so it may have missed differences. 2 of 2 rows matched.",
  );

  await upload([0, 0, 1, 1, 2].map(billed).concat({ ...billed(2), id: "55-1" }));
  await expect(verdict(page)).toContainText("3 findings are open.");
  await expect.poll(openCases).toBe(3);
  const accepting = await openDialog(page, "Accept all", "Carried forward");
  await expect(accepting.submit).toHaveText("Accept 2 of 3 findings");
  await expect(accepting.dialog).toContainText("1 finding stays open");
  await accepting.submit.click();
  await expect(verdict(page)).toContainText("1 finding is open.");
  await expect(accepting.dialog).toBeHidden();

  const undoing = await openDialog(page, "Undo all accepted", "The wrong group");
  await expect(undoing.submit).toHaveText("Undo 2 acceptances");
  expect(await axeViolations(page)).toEqual([]);
  await undoing.submit.click();
  await expect(verdict(page)).toContainText("3 findings are open.");
  expect(await openCases()).toBe(3);
  await stack.close();
});

test("an auditor can read runs, and cannot upload", async ({ as }) => {
  const page = await as("auditor", "/reconciliation");
  await expect(page.getByRole("heading", { name: "Runs" })).toBeVisible();
  await expect(page.getByLabel("Statement file")).toHaveCount(0);
  expect((await page.request.post("/statements/import", { data: "Booking no,Amount\n1,EUR 1" })).status()).toBe(403);
});
