import { defineConfig } from "@playwright/test";
import { ensureChromium } from "./tests/support/chromium";

/** Fewer processes, and no optimising compilers for pages that live for seconds. */
const LEAN_CHROMIUM = [
  "--disable-gpu",
  "--in-process-gpu",
  "--disable-lcd-text",
  // A context's pages share one process, and the scripts that it has compiled.
  "--process-per-site",
  "--renderer-process-limit=1",
  // This replaces Playwright's own list, which has the second.
  "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
  "--js-flags=--no-opt --no-maglev --no-sparkplug --single-threaded-gc --min-semi-space-size=16",
];

export default defineConfig({
  testDir: "tests/e2e",
  globalSetup: "./tests/support/browser-setup.ts",
  forbidOnly: true,
  // Each has its own server and browser, and spends part of its time waiting for a page to refresh.
  workers: 3,
  projects: [
    { name: "browser", grepInvert: /@release/ },
    { name: "release", grep: /@release|@axe/, workers: 1 },
  ],
  reporter: "list",
  // The limits only catch a hang. They are wide so that a loaded machine fails nothing.
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions: { executablePath: ensureChromium(), args: LEAN_CHROMIUM },
    viewport: { width: 1440, height: 900 },
    locale: "en-GB",
    contextOptions: { reducedMotion: "reduce" },
    timezoneId: "Europe/London",
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
  },
});
