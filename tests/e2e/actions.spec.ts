import { expect, type Page } from "@playwright/test";
import { outlastCall } from "../support/outage";
import { moneyOf, region } from "./support/casework";
import { BOOKED_AND_CHARGED_ONCE, interactive, openDialog, STILL_HELD, test, UNDONE, verdict } from "./support/desk";
import { callAction } from "./support/server-actions";

const isAction = (request: { headers(): Record<string, string> }) => "next-action" in request.headers();

function loseNextAnswer(page: Page) {
  return page.route(
    page.url(),
    async (route) => {
      await route.fetch();
      await route.abort("connectionreset");
    },
    { times: 1 },
  );
}

test("an operator goes from the overview to a stuck order and retries it", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  await desk.control.heal(order.reference);
  await outlastCall(desk.stack, order);
  const page = await as("ops", "/");
  await page.getByRole("link", { name: /^Stuck: [1-9]/ }).click();
  await page.getByRole("link", { name: order.reference }).click();
  await expect(verdict(page)).toContainText("may or may not be booked");

  const { dialog, submit } = await openDialog(page, "Retry", "The hotel has no record of it");
  await expect(dialog).toContainText("override");
  await expect(submit).toHaveText("Book again and capture €184.00");
  await submit.click();

  await expect(verdict(page)).toContainText("Booked and charged €184.00, once.");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText("The hotel has no record of it");
  await expect(page.getByRole("img", { name: /Stuck, then Booked, then Captured/ })).toBeVisible();
  expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
});

test("Void releases the hold, and afterwards each action says why it is off", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  const page = await as("admin", `/orders/${order.id}`);
  const { submit } = await openDialog(page, "Void", "The guest booked elsewhere");
  await expect(submit).toHaveText("Release €184.00 and void");
  await submit.click();

  await expect(verdict(page)).toContainText("Voided");
  expect(await desk.books(order)).toEqual(UNDONE);
  await expect(page.getByRole("button", { name: "Retry", exact: true })).toBeHidden();
  await page.getByText("Why the other actions are off").click();
  for (const name of ["Retry", "Void", "Confirm"]) {
    const button = page.getByRole("button", { name, exact: true });
    await expect(button).toBeDisabled();
    await expect(button).toHaveAccessibleDescription(/ended|No step is stuck/);
  }
});

test("Confirm refuses another order's booking, keeps the text, and captures with the right one", async ({
  desk,
  as,
}) => {
  const other = await desk.confirmedOrder();
  const { order, supplierReference } = await desk.bookedUnseen();
  const page = await as("ops", `/orders/${order.id}`);

  const { dialog, submit } = await openDialog(page, "Confirm", "Reception read it out");
  await dialog.getByLabel("Supplier reference").fill(String(other.supplierReference));
  await submit.click();
  await expect(dialog.getByRole("alert")).toContainText(`already the booking of order ${other.reference}`);
  await expect(dialog.getByLabel("Reason")).toHaveValue("Reception read it out");
  expect((await desk.books(order)).captures).toBe(0);

  await dialog.getByLabel("Supplier reference").fill(` ${supplierReference} `);
  await submit.click();
  await expect(verdict(page)).toContainText("Booked on a person's word and charged €184.00, once.");
  expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
});

test("Check now lets support learn that the hotel has cancelled", async ({ desk, as }) => {
  const order = await desk.confirmedOrder();
  await desk.control.cancelByHotel(order.reference);
  const page = await as("support", `/orders/${order.id}`);
  await expect(verdict(page)).toContainText("Booked and charged");
  await page.getByRole("button", { name: "Check now" }).click();
  await expect(verdict(page)).toContainText("has cancelled the booking");
  await page.goto(`/queue?q=${order.reference}`);
  await expect(page.getByRole("link", { name: /Paid, no booking/ })).toBeVisible();
});

test("a double click and a resent request each have one effect", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  await desk.control.heal(order.reference);
  await outlastCall(desk.stack, order);
  const page = await as("ops", `/orders/${order.id}`);
  const { submit } = await openDialog(page, "Retry", "Twice, by accident");
  const sent = page.waitForRequest(isAction);
  await submit.dblclick();
  await expect(verdict(page)).toContainText("once.");

  const resent = await page.request.fetch(await sent);
  expect(await resent.text()).toContain('"replayed":true');
  expect(await desk.entries(order, "action")).toBe(1);
  expect(await desk.entries(order, "refusal")).toBe(0);
  expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
});

test("when the answer is lost the text stays, and sending again does nothing more", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  const page = await as("ops", `/orders/${order.id}`);
  await loseNextAnswer(page);
  const { dialog, submit } = await openDialog(page, "Void", "Typed on a train");
  await submit.click();
  await expect(dialog.getByRole("alert")).toContainText("Sending it again is safe");
  await expect(dialog.getByLabel("Reason")).toHaveValue("Typed on a train");

  await submit.click();
  await expect(page.getByRole("region", { name: "Actions" })).toContainText("had already been sent");
  expect(await desk.entries(order, "action")).toBe(1);
  expect(await desk.books(order)).toEqual(UNDONE);
});

test("a refund whose answer was lost is not offered afresh, before or after a reload", async ({ desk, as }) => {
  const order = await desk.confirmedOrder();
  const page = await as("ops", `/orders/${order.id}`);
  await loseNextAnswer(page);
  const { dialog, submit } = await openDialog(page, "Refund", "No breakfast");
  await dialog.getByLabel("Amount to refund").fill("10");
  await submit.click();
  await expect(dialog.getByRole("alert")).toContainText("Sending it again is safe");
  await expect(verdict(page)).toContainText("€10.00");
  await expect(dialog.getByRole("button", { name: "Go on from there" })).toBeHidden();

  await page.reload();
  await interactive(page);
  await page.getByRole("button", { name: "Refund", exact: true }).click();
  await expect(dialog).toContainText("no answer came");
  await submit.click();
  await expect(region(page, "Actions")).toContainText("had already been sent");
  expect((await moneyOf(desk, order))?.refunded).toBe(1000);
});

test("a blank reason or a missing version is refused in plain words", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  const page = await as("ops", `/orders/${order.id}`);
  const { dialog, submit } = await openDialog(page, "Void", "   ");
  await submit.click();
  await expect(dialog.getByRole("alert")).toContainText("“Reason” must not be empty.");

  const unseen = { action: "void", orderId: order.id, key: "unseen", reason: "No version" };
  expect((await callAction(page.request, "act", unseen)).message).toContain("Reload the page");
  expect(await desk.books(order)).toEqual(STILL_HELD);
});
