import { expect, type Page } from "@playwright/test";
import { addUser } from "../../lib/features/staff/users";
import { book } from "../support/stack";
import { axeViolations } from "./support/axe";
import { interactive, openAs, signIn, test } from "./support/desk";

const press = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).click();

async function submitWithReason(page: Page, submit: string) {
  await page.getByLabel("Reason").fill("Asked for by their manager");
  await press(page, submit);
}

async function takeSecret(page: Page) {
  const secret = await page.getByRole("dialog").locator("code").innerText();
  await press(page, "Done");
  return secret;
}

test("a colleague is added, changes their password, is given another role and is disabled", async ({
  desk,
  as,
  browser,
}) => {
  const admin = await as("admin", "/settings");
  await press(admin, "Add a user");
  await admin.getByLabel("Email").fill("nia@example.com");
  await admin.getByLabel("Name").fill("Nia New");
  await admin.getByLabel(/^Ops/).check();
  expect(await axeViolations(admin)).toEqual([]);
  await press(admin, "Add user");
  const first = { email: "nia@example.com", password: await takeSecret(admin) };
  expect(await axeViolations(admin)).toEqual([]);

  const nia = await openAs(browser, desk.server, first);
  await nia.getByRole("link", { name: "Nia New" }).click();
  const chosen = { ...first, password: "seven quiet lamps in Oslo" };
  await nia.getByLabel("Current password").fill(first.password);
  await nia.getByLabel("New password", { exact: true }).fill(chosen.password);
  await nia.getByLabel("New password again").fill("a slip of the fingers");
  await press(nia, /^Change password/);
  await expect(nia.getByText("The two new passwords differ")).toBeVisible();
  await nia.getByLabel("New password again").fill(chosen.password);
  await press(nia, /^Change password/);
  await expect(nia.getByText("Your password is changed")).toBeVisible();
  expect(await nia.evaluate(() => sessionStorage.length + localStorage.length)).toBe(0);
  await signIn(nia, chosen);
  await interactive(nia);

  await press(admin, "Change role Nia New");
  await admin.getByLabel(/^Support/).check();
  await submitWithReason(admin, "Change role");
  await press(admin, "Done");
  expect((await nia.request.get("/data/orders")).status()).toBe(401);
  await nia.goto("/");
  await signIn(nia, chosen);
  await expect(nia.getByRole("link", { name: "Nia New Support" })).toBeVisible();

  await press(admin, "Disable Nia New");
  await submitWithReason(admin, "Disable and sign out");
  await press(admin, "Done");
  expect((await nia.request.get("/data/orders")).status()).toBe(401);
  await nia.context().close();
});

test("guesses from elsewhere do not lock out a browser that has signed in, and a reset lets in a new one", async ({
  desk,
  as,
  browser,
  page,
}) => {
  const user = await addUser(desk.stack.db, { email: "guessed@example.com", name: "Gus Guessed", role: "support" });
  const own = await openAs(browser, desk.server, user);
  await press(own, "Sign out");

  await page.goto(`${desk.server.url}/sign-in`);
  for (const password of [...Array(10).fill("a guess"), user.password]) {
    const answer = page.waitForResponse("**/callback/credentials");
    await signIn(page, { ...user, password });
    expect((await answer).status()).toBe(401);
  }
  await signIn(own, user);
  await interactive(own);
  await own.context().close();

  const admin = await as("admin", "/settings");
  await press(admin, "Reset password Gus Guessed");
  await submitWithReason(admin, "Reset password");
  await signIn(page, { ...user, password: await takeSecret(admin) });
  await interactive(page);
});

test("a partner's key is rotated with an overlap, then revoked in another process at once", async ({ desk, as }) => {
  const other = await desk.stack.start({ args: ["--role", "web"] });
  const page = await as("admin", "/settings");
  await press(page, "Add a partner");
  await page.getByLabel("Name").fill("Harbour Holidays");
  await press(page, "Add partner");
  const old = await takeSecret(page);
  const row = page
    .getByRole("listitem")
    .filter({ hasText: `ok_…${old.slice(-4)}` })
    .last();
  await expect(row).toContainText("Never used");
  expect((await book(other, old)).status).toBe(201);
  await expect(row).toContainText("Last used");

  await press(page, `Rotate key ${old.slice(-4)}`);
  await page.getByLabel("24 hours").check();
  await press(page, "Rotate key");
  const next = await takeSecret(page);
  await expect(row).toContainText("Stops in");
  for (const key of [old, next]) expect((await book(other, key)).status).toBe(201);

  await press(page, `Revoke key ${old.slice(-4)}`);
  await submitWithReason(page, "Revoke key");
  await press(page, "Done");
  expect([(await book(other, old)).status, (await book(other, next)).status]).toEqual([401, 201]);
  await other.stop();
});

test("the provider that failed its last call is marked", async ({ desk, as }) => {
  await desk.bookedUnseen();
  const page = await as("ops", "/providers");
  const supplier = page.getByRole("list", { name: "Providers" }).getByRole("listitem").filter({ hasText: "Hotelbeds" });
  await expect(supplier).toContainText("Failed its last call");
});

test("a provider that has tripped is named on the overview and its own page, until a trial is answered", async ({
  desk,
  as,
}) => {
  const trip = { reason: "failing", step: "price", since: Date.now(), trials: {} };
  const row = { revision: "tripped", state: { trip } };
  const provider = "hotelbeds";
  await desk.stack.db.prisma.providerTraffic.upsert({ where: { provider }, create: { provider, ...row }, update: row });
  const page = await as("support", "/");
  await expect(page.getByText("Hotelbeds gave no clear answer")).toBeVisible();
  await page.goto("/providers");
  const heading = page.getByRole("heading", { level: 1 });
  await expect(heading).toContainText("New checkouts are being turned away at Hotelbeds.");
  await expect(page.getByRole("button", { name: /Pause/ })).toHaveCount(0);

  await expect(async () => {
    await book(desk.server, desk.stack.partner.apiKey);
    await page.reload();
    expect(await heading.innerText()).toContain("New checkouts are accepted at every provider.");
  }).toPass();
});
