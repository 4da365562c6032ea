import { type Browser, chromium, type Page } from "@playwright/test";
import { ensureChromium } from "../../support/chromium";
import { median } from "../support/median";
import { fillIn, PAGE_PATHS } from "./routes";
import type { Site } from "./site";

const [MUST_MOVE_MS, AIM_MOVE_MS] = [200, 100];
const LATER_ROUNDS = 5;

type Signed = Pick<Site, "url" | "cookies">;

async function openPage(browser: Browser, { url, cookies }: Signed): Promise<Page> {
  const page = await browser.newPage();
  const pairs = cookies.admin.split("; ").map((pair) => pair.split("=") as [string, string]);
  await page.context().addCookies(pairs.map(([name, value]) => ({ name, value, url })));
  return page;
}

/** With an empty cache. The Search button is enabled once scripts have taken the page over. */
async function load(browser: Browser, site: Site, path: string) {
  const { url, samples } = site;
  const page = await openPage(browser, site);
  await page.goto(url + fillIn(path, samples), { waitUntil: "commit" });
  const usable = await page.waitForFunction(() => {
    const search = document.querySelector<HTMLButtonElement>('button[aria-label="Search"]');
    const isUsable =
      location.pathname === "/reference" ? document.readyState === "complete" : search?.disabled === false;
    if (!isUsable) return null;
    const files = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
    const scripts = files.filter(({ name }) => new URL(name).pathname.endsWith(".js"));
    const [html] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    return {
      "usable, ms": Math.round(performance.now()),
      "JavaScript, kB": Math.round(scripts.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1000),
      "HTML, kB": Math.round((html?.encodedBodySize ?? 0) / 1000),
    };
  });
  const figures = await usable.jsonValue();
  await page.close();
  return figures;
}

const inSidebar = (path: string): [string, string] => [path, `nav[aria-label="Main"] a[href="${path}"]`];
const inPage = (path: string): [string, string] => [path, `main a[href^="${path}"]`];
const inList = (name: string): [string, string] => [name, "main [data-row-link]"];

/** A walk through the desk: each move's name, and the link that makes it from the page before. */
const MOVES = [
  inSidebar("/queue"),
  inList("a case's order"),
  inSidebar("/orders"),
  inList("an order"),
  inSidebar("/keys"),
  inList("a key"),
  ...["/watch", "/reconciliation", "/finance"].map(inSidebar),
  ...["/finance/close", "/finance/payouts", "/finance/ledger"].map(inPage),
  ...["/partners", "/audit", "/settings", "/sandbox", "/"].map(inSidebar),
];

/** From the click to the first frame with the new page. The pointer never rests on the link, so nothing has a head start. */
async function move(page: Page, link: string): Promise<number> {
  return page
    .locator(link)
    .first()
    .evaluate(async (anchor: HTMLAnchorElement) => {
      const frame = () => new Promise(requestAnimationFrame);
      await new Promise((resolve) => requestIdleCallback(resolve));
      const [from, started] = [location.pathname, performance.now()];
      anchor.click();
      // The address changes in the commit that shows the page.
      while (location.pathname === from) await frame();
      await frame();
      return performance.now() - started;
    });
}

/** In one tab. The first visit to a page may have to fetch its scripts. */
async function walk(browser: Browser, site: Signed): Promise<void> {
  const page = await openPage(browser, site);
  await page.goto(site.url, { waitUntil: "networkidle" });
  const times = MOVES.map((): number[] => []);
  for (let round = 0; round <= LATER_ROUNDS; round++)
    for (const [index, [, link]] of MOVES.entries()) times[index]?.push(await move(page, link));
  await page.close();
  const rows = times.map(([first = 0, ...later]) => ({
    "first, ms": Math.round(first),
    "later, ms": Math.round(median(later)),
  }));
  console.table(Object.fromEntries(MOVES.map(([name], index) => [name, rows[index]])));
  const under = (ms: number) => rows.filter((row) => Math.max(...Object.values(row)) < ms).length;
  console.log(
    `Of ${rows.length} moves, ${under(MUST_MOVE_MS)} take under ${MUST_MOVE_MS} ms both first and later, and ${under(AIM_MOVE_MS)} under ${AIM_MOVE_MS}.`,
  );
}

export async function loadPages(site: Site): Promise<void> {
  const browser = await chromium.launch({ executablePath: ensureChromium() });
  const figures: Record<string, unknown> = {};
  try {
    for (const path of PAGE_PATHS) figures[path] = await load(browser, site, path);
    console.table(figures);
    await walk(browser, site);
  } finally {
    await browser.close();
  }
}
