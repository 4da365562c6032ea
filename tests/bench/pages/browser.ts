import { type Browser, chromium } from "@playwright/test";
import { ensureChromium } from "../../support/chromium";
import { fillIn, PAGE_PATHS } from "./routes";
import type { Site } from "./site";

/** With an empty cache. The Search button is enabled once scripts have taken the page over. */
async function load(browser: Browser, { url, cookies, samples }: Site, path: string) {
  const page = await browser.newPage();
  const pairs = cookies.admin.split("; ").map((pair) => pair.split("=") as [string, string]);
  await page.context().addCookies(pairs.map(([name, value]) => ({ name, value, url })));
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

export async function loadPages(site: Site): Promise<void> {
  const browser = await chromium.launch({ executablePath: ensureChromium() });
  const figures: Record<string, unknown> = {};
  try {
    for (const path of PAGE_PATHS) figures[path] = await load(browser, site, path);
  } finally {
    await browser.close();
  }
  console.table(figures);
}
