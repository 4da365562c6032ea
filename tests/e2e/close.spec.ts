import { expect } from "@playwright/test";
import { startOnceover } from "../support/onceover";
import { type Account, interactive, openDialog, openSandboxAs, signIn, test } from "./support/desk";

test("a newcomer takes the tour, and after its scan finance can still close the finished month", async ({
  browser,
  page,
}) => {
  const server = await startOnceover({ dashboard: true, samples: true });
  const ops = await openSandboxAs(browser, server, "ops");
  const tour = ops.getByRole("region", { name: "The five-minute tour" });
  const bar = ops.getByRole("complementary", { name: "Tour" });
  await ops.getByRole("link", { name: "Sandbox", exact: true }).click();
  // The samples have failed calls and settled cases of their own.
  await expect(tour).toContainText("0 of 4 done");
  await tour.getByRole("button", { name: "Lose a booking's answer" }).click();
  await expect(tour).toContainText(/1 of 4 done.*Confirmed.*1 live booking, 1 charge and 0 holds/);
  await tour.getByRole("button", { name: "Have a charge refused" }).click();
  await expect(tour).toContainText(/1 of 4 done.*needs a person.*1 live booking, 0 charges and 1 hold/);
  await tour.getByRole("link", { name: "Open the order" }).click();
  await (await openDialog(ops, "Retry", "The bank has lifted its block")).submit.click();
  await expect(bar).toContainText("2 of 4 done");
  await bar.getByRole("link").click();
  await tour.getByRole("button", { name: "Scan the sample shop" }).click();
  await expect(bar).toContainText("3 of 4 done", { timeout: 60_000 });

  const tab = (name: string) => page.getByRole("navigation", { name: "Parts of finance" }).getByRole("link", { name });
  await page.goto(`${server.url}/sign-in`);
  await signIn(page, server.welcome.signIns?.find(({ role }) => role === "finance") as Account);
  await expect(page).toHaveURL(/\/finance$/);
  await interactive(page);
  await tab("Month-end close").click();
  await expect(page.getByText(/does not tie yet/)).toBeVisible();

  await page.getByRole("link", { name: /No bank statement/ }).click();
  const sample = await page.getByRole("link", { name: "Download a sample to try" }).getAttribute("href");
  const buffer = await (await page.request.get(server.url + sample)).body();
  await page.getByLabel("Bank file").setInputFiles({ name: "bank.csv", mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: /^Import \d+ rows/ }).click();
  await expect(page.getByText(/^Read \d+ lines/)).toBeVisible();

  await tab("Month-end close").click();
  await page
    .getByRole("link", { name: /open in the payouts/ })
    .first()
    .click();
  const open = page.getByRole("listitem").filter({ has: page.getByRole("button", { name: "Explain" }) });
  for (let left = 3; left > 0; left--) {
    await expect(open).toHaveCount(left);
    await open.first().getByRole("button").first().click();
    await page.getByLabel("Reason").fill("Stripe confirms its figure");
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^(Accept|Explain)/ })
      .click();
  }
  await expect(open).toHaveCount(0);

  await tab("Month-end close").click();
  await expect(page.getByText(/ties, and can be closed/)).toBeVisible();
  await page.getByRole("button", { name: /^Close \w+ \d{4}$/ }).click();
  await page.getByRole("button", { name: /^Lock/ }).click();
  await expect(page.getByText(/Closed by Fiona Finance/)).toBeVisible();
  await expect(bar).toContainText("You have finished the tour.");
  await ops.context().close();

  const month = await page.getByLabel("Month", { exact: true }).inputValue();
  await page.goto(`${server.url}/finance?month=${month}`);
  await page
    .getByRole("list", { name: "From sales to the bank" })
    .getByRole("link", { name: /^Sales/ })
    .click();
  await expect(page.getByRole("table", { name: "Journals" })).toContainText("Sale");
  await server.stop();
});
