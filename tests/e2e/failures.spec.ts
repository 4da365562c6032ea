import { expect } from "@playwright/test";
import { addUser } from "../../lib/access/users";
import { createStack } from "../support/stack";
import { openAs, test, verdict } from "./support/desk";

test("an unknown id gives 404, and a bad filter is named", async ({ as }) => {
  const page = await as("ops", "/");
  for (const path of ["/orders/ord_none", "/keys/key_none", "/nowhere"]) {
    expect((await page.goto(path))?.status(), path).toBe(404);
    await expect(verdict(page)).toHaveText("Nothing at this address");
  }
  const bad = { "/orders?state=lost": "state:", "/audit?from=yesterday": "from:", "/keys?q=a%00b": "q:" };
  for (const [path, field] of Object.entries(bad)) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText(field);
  }
});

test("a new installation with no worker says so, and its pages outlive the database's absence", async ({ browser }) => {
  const stack = await createStack();
  try {
    const server = await stack.start({ dashboard: true, args: ["--role", "web"] });
    const page = await openAs(browser, server, await addUser(stack.db, { email: "first@example.com", role: "admin" }));
    await expect(page.getByText("No worker is running")).toBeVisible();
    await expect(page.getByText("Nothing is stuck")).toBeVisible();
    await page.goto("/orders");

    const comeBack = await stack.db.goAway();
    await expect(page.getByText("This page is not live")).toBeVisible();
    await expect(page.getByText("No orders yet")).toBeVisible();
    await page.reload();
    await expect(verdict(page)).toHaveText("This page could not load");
    await expect(page.locator("body")).not.toContainText(stack.db.name);

    await comeBack();
    await expect(verdict(page)).toHaveText("Orders");
    await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
    await page.context().close();
  } finally {
    await stack.close();
  }
});
