import { randomUUID } from "node:crypto";
import { test as base, expect, type Page } from "@playwright/test";
import { addUser } from "../../lib/features/staff/users";
import type { Booking } from "../../lib/orders/booking-view";
import type { Onceover } from "../support/onceover";
import { outage, placeStuck, spaceOutLookUps } from "../support/outage";
import { book, createStack, type Stack } from "../support/stack";
import { inspect } from "./support/axe";
import { region } from "./support/casework";
import { interactive, openAs, openDialog, verdict } from "./support/desk";

interface Shift {
  stack: Stack;
  /** Serves the pages and the API, and runs no jobs. */
  web: Onceover;
  startWorker(): Promise<Onceover>;
  /** Signed in as a new operator, on the overview. */
  arrive(name: string): Promise<Page>;
}

/** These scenarios count every case, so each has a database of its own. */
const test = base.extend<{ shift: Shift }>({
  shift: async ({ browser }, use) => {
    const stack = await createStack();
    const web = await stack.start({ dashboard: true, args: ["--role", "web"] });
    const pages: Page[] = [];
    const errors: Error[] = [];
    await use({
      stack,
      web,
      startWorker: () => stack.start({ args: ["--role", "worker"] }),
      async arrive(name) {
        const account = await addUser(stack.db, { email: `${randomUUID()}@example.com`, name, role: "ops" });
        const page = await openAs(browser, web, account);
        pages.push(page.on("pageerror", (error) => errors.push(error)));
        return page;
      },
    });
    await Promise.all(pages.map((page) => page.context().close()));
    await stack.close();
    expect(errors).toEqual([]);
  },
});

// Each has its own server, and most check their pages with axe.
test.describe.configure({ mode: "parallel", timeout: 480_000 });

const LONG = { timeout: 200_000 };

/** How many of the orders have each combination of bookings and captures, by the providers' books. */
async function tally({ sandbox }: Stack, orders: Booking[]) {
  const counts: Record<string, number> = {};
  for (const { reference } of orders) {
    const { bookings, captures } = (await sandbox.control.books(reference)).totals;
    const name = `${bookings} booked, ${captures} captured`;
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}

const figure = (page: Page, label: string) => page.locator("dl > div").filter({ hasText: label });

test("an outage's 400 orders take three steps, through a closed tab and a killed worker", { tag: "@axe" }, async ({
  shift,
}) => {
  const { stack, web } = shift;
  const { control } = stack.sandbox;
  const { booked, absent, unanswered } = await outage(stack, web, { booked: 250, absent: 120, unanswered: 30 });
  const worker = await shift.startWorker();
  const page = await shift.arrive("Olive");
  await expect(page.getByRole("list", { name: "Incidents" }).getByRole("link")).toHaveCount(1);
  await inspect(page);

  await test.step("open the incident", async () => {
    await page.getByRole("link", { name: /Booking outcome unknown at Hotelbeds: 400 cases/ }).click();
    await expect(figure(page, "Money held")).toContainText("€73,600.00");
    await expect(figure(page, "Earliest deadline")).toContainText(/in \d+/);
    await expect(page.getByRole("main").getByRole("link", { name: "Providers" })).toBeVisible();
    await inspect(page);
  });

  await test.step("check all", async () => {
    await page.getByLabel("Pace", { exact: true }).selectOption("25");
    await page.getByRole("button", { name: "Check all 400" }).click();
    await expect(verdict(page)).toContainText("The plan is ready", LONG);
    await expect(figure(page, "Settled by the check")).toContainText("250 orders");
    await expect(figure(page, "No booking found")).toContainText("120 orders");
    await expect(figure(page, "No answer")).toContainText("30 orders");
    expect(await tally(stack, absent)).toEqual({ "0 booked, 0 captured": 120 });
  });

  await control.setFault({ operation: "book", kind: "hang_after" });
  await test.step("run the plan", async () => {
    const accept = page.getByRole("checkbox", { name: /Accept that 120 orders went unbooked/ });
    await expect(accept).not.toBeChecked();
    await accept.check();
    await page.getByLabel("Reason").fill("Hotelbeds says that it booked nothing else during the outage");
    await inspect(page);
    await page.getByRole("button", { name: "Run plan on 120 orders, €22,080.00" }).click();
    await expect(verdict(page)).toContainText("Running");
  });

  const address = page.url();
  await page.close();
  // Fifty is as many as a batch has under way, so each is now booked at the supplier with its answer held back.
  await expect.poll(async () => (await control.books(undefined, 1)).totals.bookings, LONG).toBeGreaterThanOrEqual(330);
  await worker.kill();
  await control.clearFaults();
  await shift.startWorker();

  const later = await page.context().newPage();
  await later.goto(address);
  await expect(verdict(later)).toHaveText("Finished. 370 settled; 30 left open.", LONG);
  expect(await tally(stack, [...booked, ...absent])).toEqual({ "1 booked, 1 captured": 370 });
  expect(await tally(stack, unanswered)).toEqual({ "1 booked, 0 captured": 30 });
  expect(await stack.db.prisma.case.count({ where: { closedAt: null } })).toBe(30);
  await inspect(later);
});

test("of twelve holds about to lapse, the nine booked ones are captured in two steps", { tag: "@axe" }, async ({
  shift,
}) => {
  const { stack, web } = shift;
  const { control } = stack.sandbox;
  const paymentMethod = "pm_sandbox_shortHold";
  await control.setFault({ operation: "capture", kind: "refuse" });
  const [lapsed, ...booked] = (await placeStuck(stack, web, 10, { paymentMethod })) as [Booking, ...Booking[]];
  const unknown = await placeStuck(stack, web, 2, { paymentMethod, rateId: "sandbox-supplier-error" });
  await control.expireHold(lapsed.reference);
  await control.clearFaults();
  await spaceOutLookUps(stack);
  await stack.db.prisma.order.update({ where: { id: lapsed.id }, data: { dueAt: new Date() } });
  await shift.startWorker();
  await expect.poll(() => stack.db.prisma.order.count({ where: { held: true } })).toBe(11);
  const page = await shift.arrive("Olive");

  await test.step("open Expiring", async () => {
    await page.getByRole("link", { name: "Expiring 12" }).click();
    await expect(page.getByRole("row").filter({ hasText: /Hold lapses in [56] h/ })).toHaveCount(11);
    await expect(page.getByRole("row").filter({ hasText: lapsed.reference })).toContainText("the hold lapsed");
    await inspect(page);
  });

  await test.step("capture the booked ones", async () => {
    await page.getByRole("button", { name: "Capture the 9 booked" }).click();
    await page.getByLabel("Reason").fill("They lapse before Monday");
    await inspect(page);
    await page.getByRole("button", { name: "Capture €1,656.00" }).click();
    await expect(verdict(page)).toHaveText("Finished. 9 settled.");
  });

  expect(await tally(stack, booked)).toEqual({ "1 booked, 1 captured": 9 });
  expect(await tally(stack, unknown)).toEqual({ "0 booked, 0 captured": 2 });
  expect(await tally(stack, [lapsed])).toEqual({ "1 booked, 0 captured": 1 });
  await page.goto(`/orders/${lapsed.id}`);
  await expect(verdict(page)).toContainText("Booked but unpaid");

  await page.goto("/providers");
  await interactive(page);
  await page.getByRole("button", { name: "Pause Hotelbeds" }).click();
  await page.getByLabel("Reason").fill("Errors on every booking");
  await page.getByRole("dialog").getByRole("button", { name: "Pause Hotelbeds" }).click();
  await expect(page.getByText("Hotelbeds is paused")).toBeVisible();
  expect((await book(web, stack.partner.apiKey)).status).toBe(503);
  await inspect(page);
  await page.goto("/queue");
  await expect(page.getByText("New checkouts are paused for Hotelbeds.")).toBeVisible();
  await page.goto("/audit");
  await expect(page.getByRole("main")).toContainText("Paused Hotelbeds");
  await page.goto("/audit?action=batch_run");
  await expect(page.getByRole("main")).toContainText("Ran a batch on 9 orders: “Booked, not charged”");
});

test("the day shift takes all 23 of the night's cases in two steps", { tag: "@axe" }, async ({ shift }) => {
  const { stack, web } = shift;
  const { prisma } = stack.db;
  const orders = await placeStuck(stack, web, 23, { rateId: "sandbox-supplier-error" });
  await spaceOutLookUps(stack);
  await prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 10_000 } });

  const night = await shift.arrive("Nina");
  await night.goto("/queue/handover");
  await interactive(night);
  await night.getByRole("button", { name: "Take all 23 cases" }).click();
  await expect(night.getByText("You own 23 cases")).toBeVisible();
  for (const { id } of orders.slice(0, 4)) {
    await night.goto(`/orders/${id}`);
    await night.getByRole("button", { name: "Snooze" }).click();
    await night.getByLabel("Waiting for").selectOption("hotel");
    await night.getByLabel("Reason").fill("The hotel calls back at nine");
    if (id === orders[0]?.id) await inspect(night);
    await night.getByRole("dialog").getByRole("button", { name: "Snooze" }).click();
    await expect(night.getByText("Snoozed, back")).toBeVisible();
    await expect(region(night, "Timeline")).toContainText(/Snoozed until [\d :-]+ UTC, waiting for the hotel/);
  }
  for (const { id } of orders.slice(4, 6)) {
    await night.goto(`/orders/${id}`);
    await interactive(night);
    await (await openDialog(night, "Void", "The guest has booked elsewhere")).submit.click();
    await expect.poll(() => prisma.approval.count({ where: { orderId: id } })).toBe(1);
  }
  const day = await shift.arrive("Dara");
  await expect(day.getByRole("link", { name: /Awaiting approval: Void/ }).last()).toBeInViewport();

  await test.step("open the handover", async () => {
    await day.getByRole("link", { name: "Handover" }).click();
    await expect(figure(day, "In the last 8 hours")).toContainText("23 opened");
    await expect(figure(day, "Waiting for someone")).toContainText("4 for the hotel");
    await expect(figure(day, "Awaiting approval")).toContainText("2 requests");
    await expect(figure(day, "Automatic recovery")).toContainText("Stopped");
    await expect(day.getByText("Nina: “The hotel calls back at nine”")).toHaveCount(4);
    await inspect(day);
  });

  await test.step("take all", async () => {
    await day.getByRole("button", { name: "Take all 23 cases" }).click();
    await expect(day.getByText("You own 23 cases")).toBeVisible();
  });

  const dara = await prisma.user.findFirstOrThrow({ where: { name: "Dara" } });
  expect(await prisma.case.count({ where: { ownerId: dara.id } })).toBe(23);
  expect(await tally(stack, orders)).toEqual({ "0 booked, 0 captured": 23 });

  // The supplier turns out to have one of the snoozed orders, twice over.
  const { id, reference } = orders[0] as Booking;
  await stack.sandbox.control.addBooking(reference, "sandbox-ok");
  await stack.sandbox.control.addBooking(reference);
  await prisma.order.update({ where: { id }, data: { dueAt: new Date() } });
  await shift.startWorker();
  await day.goto("/queue");
  await interactive(day);
  await expect(day.getByRole("link", { name: "Snoozed 3" })).toBeVisible();
  await expect(day.getByRole("row").filter({ hasText: reference })).toContainText("Booked more than once");
  await inspect(day);
});

test("a batch is stopped by a double click, and resumed", async ({ shift }) => {
  const { stack, web } = shift;
  const { booked } = await outage(stack, web, { booked: 5, absent: 0, unanswered: 0 });
  const page = await shift.arrive("Olive");
  await page.getByRole("link", { name: /Booking outcome unknown at Hotelbeds: 5 cases/ }).click();
  await expect(page.getByText("5 cases", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Check all 5" }).dblclick();
  await page.getByRole("button", { name: "Stop" }).hover();
  await page.mouse.down();
  await page.mouse.up();
  await expect(verdict(page)).toHaveText("Stopped. 5 of 5 orders to go.");
  // A double click too slow for the browser to count as one.
  await page.mouse.down();
  await page.mouse.up();

  await shift.startWorker();
  await expect(verdict(page)).toContainText("Stopped");
  expect(await tally(stack, booked)).toEqual({ "1 booked, 0 captured": 5 });
  await page.getByRole("button", { name: "Resume" }).click();
  await expect(verdict(page)).toHaveText("Finished. 5 settled.");
  expect(await tally(stack, booked)).toEqual({ "1 booked, 1 captured": 5 });
  expect(await stack.db.prisma.batch.count()).toBe(1);
  await page.getByLabel("Result").selectOption("done");
  await expect(page.getByRole("paragraph").filter({ hasText: /^5 orders$/ })).toBeVisible();
});

test("the keyboard selects, claims and snoozes cases, and goes from one to the next in the list's order", async ({
  shift,
}) => {
  const { stack, web } = shift;
  const [first, second, third] = (await placeStuck(stack, web, 3, { rateId: "sandbox-supplier-error" })) as Booking[];
  for (const [days, order] of [third, second, first].entries())
    await stack.db.prisma.case.updateMany({ where: { orderId: order?.id }, data: { openedAt: new Date(-days * 1e8) } });
  const page = await shift.arrive("Olive");
  const press = async (keys: string) => {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
  };
  await page.goto("/queue?sort=newest");
  await interactive(page);
  const table = page.getByRole("table", { name: "Open cases" });
  await expect(table).not.toContainText("Needs a person");

  await press("j x j x c");
  await expect(page.getByRole("status")).toHaveText("Claimed 2 orders.");
  await expect(table.getByRole("row").filter({ hasText: "Olive" })).toHaveCount(2);
  await press("x s");
  await page.getByLabel("Reason").fill("The hotel calls back");
  await press("Tab Enter");
  await expect(table).not.toContainText(String(second?.reference));

  await press("k Enter");
  await expect(page).toHaveURL(new RegExp(`/orders/${third?.id}`));
  await press("n");
  await expect(page).toHaveURL(new RegExp(`/orders/${first?.id}`));
  await expect(page.getByRole("navigation", { name: "Breadcrumb" })).toContainText(String(first?.reference));
  await press("n");
  await expect(page).toHaveURL("/queue?sort=newest");

  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("/queue");
  const [top, heading] = [await table.boundingBox(), await verdict(page).boundingBox()];
  expect(Number(top?.y) - Number(heading?.y)).toBeLessThan(240);
});

test("a request is withdrawn, made again and declined by a colleague who takes the case over", async ({ shift }) => {
  const { stack, web } = shift;
  const orders = await placeStuck(stack, web, 1, { rateId: "sandbox-supplier-error" });
  await stack.db.prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 10_000 } });
  const [nina, dara] = [await shift.arrive("Nina"), await shift.arrive("Dara")];
  for (const page of [nina, dara]) {
    await page.goto(`/orders/${orders[0]?.id}`);
    await interactive(page);
  }

  await (await openDialog(nina, "Void", "The guest has left")).submit.click();
  await (await openDialog(nina, "Withdraw", "Wrong order")).submit.click();
  await expect(region(dara, "Timeline")).toContainText(/Withdrew the request to Void.*Wrong order/);
  await (await openDialog(nina, "Void", "The right order after all")).submit.click();
  await expect(region(dara, "Waiting for approval")).toContainText("The right order after all");
  await (await openDialog(dara, "Decline", "The hotel is calling back")).submit.click();
  await expect(region(nina, "Timeline")).toContainText("Declined Nina's request to Void");
  await expect(region(nina, "Waiting for approval")).toBeHidden();

  await dara.getByRole("button", { name: "Take over" }).click();
  await dara.getByRole("dialog").getByLabel("Note").fill("Nina's shift is over");
  await dara.getByRole("dialog").getByRole("button", { name: "Take over" }).click();
  await expect(region(nina, "Owner")).toContainText("Owned by Dara");
  await expect(region(nina, "Timeline")).toContainText("Took over from Nina");
  expect((await stack.sandbox.control.books(orders[0]?.reference)).totals.liveHolds).toBe(1);
});
