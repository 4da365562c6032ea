import { expect } from "@playwright/test";
import { startOnceover } from "../support/onceover";
import { type Account, interactive, signIn, test } from "./support/desk";

test("finance lands on last month, clears what stands in its way, and closes it", async ({ page }) => {
  const isEarly = new Date().getUTCDate() <= 3;
  // biome-ignore lint/suspicious/noSkippedTests: only on those days.
  test.skip(isEarly, "The sample orders of the last two days are stuck on purpose, and some now lie in last month.");
  const server = await startOnceover({ dashboard: true, samples: true });
  const tab = (name: string) => page.getByRole("navigation", { name: "Parts of finance" }).getByRole("link", { name });
  await page.goto(`${server.url}/sign-in`);
  await signIn(page, server.welcome.signIns?.find(({ role }) => role === "finance") as Account);
  await expect(page.getByText(/does not tie yet/)).toBeVisible();
  await interactive(page);
  await page.getByRole("link", { name: "See what is in the way" }).click();

  await page.getByRole("link", { name: /No bank statement/ }).click();
  const buffer = await (await page.request.get(`${server.url}/export/sample-bank`)).body();
  await page.getByLabel("Bank file").setInputFiles({ name: "bank.csv", mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: /^Import \d+ rows/ }).click();
  await expect(page.getByText(/^Read \d+ lines/)).toBeVisible();

  await tab("Close").click();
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

  await tab("Close").click();
  await expect(page.getByText(/ties, and can be closed/)).toBeVisible();
  await page.getByRole("button", { name: /^Close \w+ \d{4}$/ }).click();
  await page.getByRole("button", { name: /^Lock/ }).click();
  await expect(page.getByText(/Closed by Fiona Finance/)).toBeVisible();

  await tab("Month").click();
  await page
    .getByRole("list", { name: "From sales to the bank" })
    .getByRole("link", { name: /^Sales/ })
    .click();
  await expect(page.getByRole("table", { name: "Journals" })).toContainText("Sale");
  await server.stop();
});
