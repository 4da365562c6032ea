import type { Page } from "@playwright/test";

/** Collects what the content security policy blocks, from the next navigation on. Not all of it reaches the console. */
export async function watchViolations(page: Page) {
  const violations: string[] = [];
  await page.exposeFunction("reportViolation", (text: string) => violations.push(text));
  await page.addInitScript(`addEventListener("securitypolicyviolation", (event) =>
    reportViolation([location.pathname, event.effectiveDirective, event.blockedURI].join(" ")))`);
  return violations;
}
