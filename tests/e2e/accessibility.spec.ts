import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { type Account, interactive, openAs, test } from "./support/desk";

const DESKTOP = { width: 1440, height: 900 };
const PHONE = { width: 375, height: 740 };
const NOT_PAGES = /^\/(export|data|api|v1)\/|\.\w+$/;

/** Addresses that differ only in an id or in their filters are one page. */
const kindOf = (path: string) => path.replace(/\/[^/]*[\d_][^/]*/g, "/*");

async function linkedPaths(page: Page) {
  const hrefs = await page
    .locator('a[href^="/"]:not([download])')
    .evaluateAll((links) => links.map((link) => new URL(String(link.getAttribute("href")), location.href).pathname));
  return hrefs.filter((path) => !NOT_PAGES.test(path));
}

async function violations(page: Page, axe = new AxeBuilder({ page })) {
  const found = (await axe.analyze()).violations;
  return found.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`);
}

/** What invites a click, and that no key can reach. */
function pointerOnly(page: Page) {
  return page.evaluate(() => {
    const focusable = ':is(a[href], button, input, select, textarea, summary, label, [tabindex]):not([tabindex="-1"])';
    const inviting = (element: Element | null) => element && getComputedStyle(element).cursor === "pointer";
    return [...document.querySelectorAll("body *")]
      .filter((element) => element.checkVisibility() && inviting(element) && !inviting(element.parentElement))
      .filter(
        (element) => !element.closest(`${focusable}, [role=radio], [role=tab]`) && !element.querySelector(focusable),
      )
      .map((element) => element.outerHTML.slice(0, 120));
  });
}

async function inspect(page: Page, name: string) {
  await page.setViewportSize(DESKTOP);
  await page.emulateMedia({ colorScheme: "light", reducedMotion: "reduce" });
  expect.soft(await violations(page), `${name}, light`).toEqual([]);
  expect.soft(await pointerOnly(page), `${name}, by keyboard`).toEqual([]);
  await page.emulateMedia({ colorScheme: "dark" });
  const colours = new AxeBuilder({ page }).withRules(["color-contrast", "link-in-text-block"]);
  expect.soft(await violations(page, colours), `${name}, dark`).toEqual([]);
  await page.setViewportSize(PHONE);
  expect.soft(await violations(page), `${name}, on a phone`).toEqual([]);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  expect.soft(width, `${name}, its width on a phone`).toBeLessThanOrEqual(PHONE.width);
}

test("every page that the navigation leads to passes axe in light and dark, by keyboard and on a phone", async ({
  browser,
  sandboxServer,
}) => {
  test.setTimeout(900_000);
  const admin = sandboxServer.welcome.signIns?.find(({ role }) => role === "admin") as Account;
  const page = await openAs(browser, sandboxServer, admin);
  const pages = new Map([["/", "/"]]);
  for (const path of pages.values()) {
    expect.soft((await page.goto(path))?.status(), path).toBe(200);
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await inspect(page, path);
    for (const linked of await linkedPaths(page)) if (!pages.has(kindOf(linked))) pages.set(kindOf(linked), linked);
  }
  expect([...pages.keys()]).toEqual(expect.arrayContaining(["/queue", "/orders/*", "/keys/*", "/sandbox"]));

  await page.context().clearCookies();
  await page.goto("/sign-in");
  await inspect(page, "/sign-in");
  await page.context().close();
});

test("so do the palette, a duplicate, a refused key and a key that was never seen", async ({ desk, as }) => {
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
});

test("on a phone, the bar reaches every page that the sidebar does", async ({ as }) => {
  const page = await as("admin", "/orders");
  const links = page.getByRole("navigation", { name: "Main" }).getByRole("link");
  const hrefs = () => links.evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  const sidebar = await hrefs();
  await page.setViewportSize(PHONE);
  expect((await hrefs()).length).toBeLessThanOrEqual(4);
  await page.getByRole("button", { name: "More" }).click();
  expect(await hrefs()).toEqual(sidebar);
  await page.getByRole("link", { name: "Audit" }).click();
  await expect(page).toHaveURL("/audit");
  await interactive(page);
  await expect(page.getByRole("dialog")).toHaveCount(0);
});
