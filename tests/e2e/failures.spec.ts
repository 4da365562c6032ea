import { expect } from "@playwright/test";
import { addUser } from "../../lib/features/staff/users";
import { createStack } from "../support/stack";
import { NAMED, uncaughtIn, withUncaughtErrors } from "../support/uncaught";
import { BOOKED_AND_CHARGED_ONCE, interactive, openAs, openDialog, test, UNDONE, verdict } from "./support/desk";
import { callAction } from "./support/server-actions";

test("an unknown id gives 404, and a bad filter is named", async ({ as }) => {
  const page = await as("ops", "/");
  for (const path of ["/orders/ord_none", "/keys/key_none", "/nowhere"]) {
    expect((await page.goto(path))?.status(), path).toBe(404);
    await expect(verdict(page)).toHaveText("Nothing at this address");
  }
  const bad = {
    "/orders?state=lost": "“State” must",
    "/audit?from=yesterday": "“From” must",
    "/keys?q=a%00b": "“Search” must",
  };
  for (const [path, field] of Object.entries(bad)) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText(field);
  }
});

test("a new installation with no worker says so, and its pages outlive the database's absence", async ({ browser }) => {
  const stack = await createStack();
  try {
    const server = await stack.start({ dashboard: true, args: ["--role", "web"], env: withUncaughtErrors() });
    const page = await openAs(browser, server, await addUser(stack.db, { email: "first@example.com", role: "admin" }));
    await expect(page.getByText("No worker is running")).toBeVisible();
    await expect(page.getByRole("heading", { name: "Watch my checkout" })).toBeVisible();
    await page.goto("/orders");

    // Next has listeners of its own for these.
    process.kill(server.pid, "SIGUSR2");
    await expect.poll(() => uncaughtIn(server.stderr())).toEqual(["string", "RangeError", "TypeError"]);
    expect(server.stderr()).not.toContain(NAMED);

    const calls = [{ provider: "hotelbeds", calls: 2048, oldestMs: 20_000, cards: 2048 }];
    await stack.db.prisma.process.create({ data: { id: "other", beatAt: new Date(Date.now() + 60_000), calls } });
    await expect(page.getByText("Calls are hanging. 2,048 orders with a card held")).toBeVisible();

    const comeBack = await stack.db.goAway();
    await expect(page.getByText("This page is not live")).toBeVisible();
    await expect(page.getByText("No orders yet")).toBeVisible();
    await page.reload();
    await expect(verdict(page)).toHaveText("This page could not load");
    await expect(page.locator("body")).not.toContainText(stack.db.name);

    await comeBack();
    await expect(verdict(page)).toHaveText("Orders");
    await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
  } finally {
    await stack.close();
  }
});

test("a form that was open during a deploy says that nothing was sent, keeps its text, and then works", async ({
  desk,
  as,
}) => {
  const { order, supplierReference } = await desk.bookedUnseen();
  const before = await desk.stack.start({ dashboard: true, args: ["--role", "web"] });
  const page = await as("ops", `/orders/${order.id}`, before);
  const { dialog, submit } = await openDialog(page, "Confirm", "A long explanation");
  await dialog.getByLabel("Supplier reference").fill(supplierReference);
  await dialog.getByLabel("Note").fill("Late arrival agreed");

  await before.stop();
  const after = await desk.stack.start({
    dashboard: true,
    args: ["--role", "web"],
    env: { PORT: new URL(before.url).port },
  });
  // Both servers run one build, so this gives the old page an action that the new server does not have.
  await page.route(
    `**/orders/${order.id}`,
    (route) => route.continue({ headers: { ...route.request().headers(), "next-action": "0".repeat(42) } }),
    { times: 1 },
  );
  await submit.click();
  await expect(dialog.getByRole("alert")).toContainText("nothing was sent");
  expect((await desk.books(order)).captures).toBe(0);

  await page.reload();
  await interactive(page);
  await page.getByRole("button", { name: "Confirm", exact: true }).click();
  await submit.click();
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(/A long explanation\s+Note: Late arrival/);
  await expect(verdict(page)).toContainText("once.");
  expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
  await after.stop();
});

test("of twenty Confirms and Voids at once on two servers, one wins and none fails", async ({ desk, as }) => {
  const second = await desk.stack.start({ dashboard: true });
  const [ops, admin] = [await as("ops", "/"), await as("admin", "/", second)];
  for (const pair of [
    ["confirm", "void"],
    ["void", "confirm"],
  ]) {
    const { order, supplierReference } = await desk.bookedUnseen();
    const { version: seenVersion } = (await (await ops.request.get(`/data/order?id=${order.id}`)).json()).data;
    const actions = Array.from({ length: 20 }, (_, index) => pair[index % 4 < 2 ? 0 : 1]);
    const outcomes = await Promise.all(
      actions.map((action, index) => {
        const input = { action, orderId: order.id, key: `race-${index}`, reason: "Racing", seenVersion };
        return callAction((index % 2 ? ops : admin).request, "act", { ...input, supplierReference });
      }),
    );

    const codes = outcomes.map((outcome) => outcome.data?.code ?? outcome);
    expect(codes.toSorted()).toEqual(["done", ...Array(19).fill("stale")]);
    expect([await desk.entries(order, "action"), await desk.entries(order, "refusal")]).toEqual([1, 19]);
    // A void cannot cancel a booking that the look-up will not show.
    const voided = { ...UNDONE, bookings: 1, liveBookings: 1 };
    expect(await desk.books(order)).toEqual(
      actions[codes.indexOf("done")] === "void" ? voided : BOOKED_AND_CHARGED_ONCE,
    );
  }
  await second.stop();
});
