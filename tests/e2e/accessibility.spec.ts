import { expect, type Page } from "@playwright/test";
import { startOnceover } from "../support/onceover";
import { inspect, PHONE } from "./support/axe";
import { interactive, openDialog, openSandboxAs, test } from "./support/desk";

const NOT_PAGES = /^\/(export|data|api|v1)\/|\/download$|\.\w+$/;

/** Addresses that differ only in an id or in their filters are one page. */
const kindOf = (path: string) => path.replace(/\/[^/]*[\d_][^/]*/g, "/*");

async function linkedPaths(page: Page) {
  const hrefs = await page
    .locator('a[href^="/"]:not([download])')
    .evaluateAll((links) => links.map((link) => new URL(String(link.getAttribute("href")), location.href).pathname));
  return hrefs.filter((path) => !NOT_PAGES.test(path));
}

test("every page that the navigation leads to passes axe in light and dark, by keyboard and on a phone", {
  tag: "@release",
}, async ({ browser }) => {
  test.setTimeout(900_000);
  const server = await startOnceover({ dashboard: true, samples: true });
  const page = await openSandboxAs(browser, server, "admin");
  await page.getByRole("button", { name: "Scan the sample shop" }).click();
  await expect(page.getByRole("heading", { name: /faults in \d+ orders\./ })).toBeVisible({ timeout: 120_000 });
  // A watched order's address looks like any other order's.
  const watched = String(
    await page.getByRole("table", { name: "Findings" }).getByRole("link").first().getAttribute("href"),
  );
  const pages = new Map([
    ["/", "/"],
    [watched, watched],
  ]);
  for (const path of pages.values()) {
    expect.soft((await page.goto(path))?.status(), path).toBe(200);
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await expect(page.getByText("Sandbox", { exact: true }).first()).toBeVisible();
    await inspect(page, path);
    for (const linked of await linkedPaths(page)) if (!pages.has(kindOf(linked))) pages.set(kindOf(linked), linked);
  }
  expect([...pages.keys()]).toEqual(
    expect.arrayContaining([
      "/queue",
      "/orders/*",
      "/keys/*",
      "/sandbox",
      "/watch/setup",
      "/finance",
      "/finance/close",
    ]),
  );

  await page.context().clearCookies();
  await page.goto("/sign-in");
  await inspect(page, "/sign-in");
  await page.context().close();
  await server.stop();
});

test("so do the palette, a duplicate, an open call, a dialog and the pages for what is not there", {
  tag: "@release",
}, async ({ desk, as }) => {
  test.setTimeout(480_000);
  const guest = { firstName: "Axe", lastName: "Twice", email: "axe.twice@example.org" };
  const [order] = [await desk.confirmedOrder({ guest }, "axe-1"), await desk.confirmedOrder({ guest })];
  await desk.send({ key: "axe-1" });
  const page = await as("support", "/keys?q=axe-0");
  await inspect(page, "never seen");
  await page.goto("/search?q=axe-1");
  await inspect(page, "refused");
  await page.goto(`/orders/${order.id}`);
  await expect(page.getByRole("button", { name: "Copy reply" })).toBeVisible();
  await inspect(page, "duplicate");
  await page.keyboard.press("Control+k");
  await page.keyboard.insertText(guest.email);
  await expect(page.getByRole("dialog").getByRole("link")).toHaveCount(3);
  await inspect(page, "palette");
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Help and glossary" }).click();
  await expect(page.getByRole("heading", { name: "Words on this page" })).toBeVisible();
  await inspect(page, "help");

  const ops = await as("ops", "/orders/none");
  await inspect(ops, "not found");
  await ops.goto(`/orders/${(await desk.stuckOrder()).id}`);
  await interactive(ops);
  await ops.getByText("Book the room").first().click();
  await inspect(ops, "open call");
  await openDialog(ops, "Void", "Only looking");
  await inspect(ops, "dialog");
});

test("on a phone, the bar reaches every page that the sidebar does, help is one tap away, and paper has neither", async ({
  as,
}) => {
  const page = await as("admin", "/orders");
  const links = page.getByRole("navigation", { name: "Main" }).getByRole("link");
  const hrefs = () => links.evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  const sidebar = await hrefs();
  await page.setViewportSize(PHONE);
  expect((await hrefs()).length).toBeLessThanOrEqual(4);
  await page.getByRole("button", { name: "More" }).click();
  expect(await hrefs()).toEqual([...sidebar, "/account"]);
  await page.getByRole("link", { name: "Audit" }).click();
  await expect(page).toHaveURL("/audit");
  await interactive(page);
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await page.getByRole("button", { name: "Help and glossary" }).click();
  await expect(page.getByRole("dialog")).toContainText(/Who did what.*Words on this page.*A signed fingerprint/);
  await page.keyboard.press("Escape");
  await page.emulateMedia({ media: "print" });
  for (const width of [PHONE.width, 1440]) {
    await page.setViewportSize({ width, height: 900 });
    await expect(page.getByRole("navigation", { name: "Main" })).toBeHidden();
    expect((await page.getByRole("main").boundingBox())?.x).toBeLessThan(60);
  }
});
