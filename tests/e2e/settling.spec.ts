import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { DAY_MS, dateOf, HOTELS, type Hotel, rateId } from "../../lib/sandbox/catalogue";
import { temporaryFolder } from "../support/folders";
import { book } from "../support/stack";
import { escalate, moneyOf, openCase, openCauses, region, search } from "./support/casework";
import { BOOKED_AND_CHARGED_ONCE, createDesk, type Desk, openAs, openDialog, test, verdict } from "./support/desk";

/** A numbered comment is one step after sign-in: a navigation, a search or a submitted form. */

let own: Desk | undefined;

test.afterEach(async () => {
  await own?.stack.close();
  own = undefined;
});

/** A supplier with no look-up. It writes each booking in its own ledger, and then the line drops. */
function innWithNoLookUp() {
  const folder = temporaryFolder();
  const [module, ledger] = [join(folder, "inn.mjs"), join(folder, "ledger")];
  const stay = {
    hotel: "Harbour Inn",
    checkIn: dateOf(Date.now() + 30 * DAY_MS),
    checkOut: dateOf(Date.now() + 37 * DAY_MS),
  };
  writeFileSync(
    module,
    `import { appendFileSync } from "node:fs";
    export const price = () => (${JSON.stringify({ cost: { amount: 160_000, currency: "EUR" }, stay })});
    export function book({ reference, rooms }) {
      appendFileSync(${JSON.stringify(ledger)}, reference + " ");
      if (rooms[0].rateId === "answers") return { supplierReference: "HX-48218" };
      throw new Error("The line dropped");
    }`,
  );
  return { module, booked: () => readFileSync(ledger, "utf8").trim().split(" ") };
}

test("a booking confirmed by phone is captured once, after a second person approves", async ({ browser }) => {
  const inn = innWithNoLookUp();
  own = await createDesk({ SUPPLIER_INN_MODULE: inn.module, SUPPLIER_INN_TIMEOUT_MS: "3000" });
  const desk = own;
  const [page, admin] = [
    await openAs(browser, desk.server, desk.accounts.ops),
    await openAs(browser, desk.server, desk.accounts.admin),
  ];
  await admin.goto("/settings");
  await admin.getByRole("button", { name: "Add a threshold" }).click();
  await admin.getByLabel("Currency").fill("eur");
  await admin.getByLabel("Amount").fill("1,000");
  await admin.getByRole("button", { name: "Save" }).click();
  await expect(admin.getByRole("list", { name: "Thresholds" })).toContainText("above €1,000.00");
  const stay = { supplier: "inn", price: { amount: 184_000, currency: "EUR" } };
  const other = await desk.confirmedOrder({ ...stay, rateId: "answers" });
  const order = await desk.stuckOrder({ ...stay, rateId: "drops" });

  await page.goto(`/queue?q=${order.reference}`);
  await openCase(page, order); // 1
  await expect(region(page, "Actions")).toContainText(
    /Recommended: Capture €1,840.00 and confirm.*Inn has no look-up, so phone it/,
  );
  const { dialog, submit } = await openDialog(page, "Confirm", "The hotel read it out");
  for (const text of [order.reference, "Test Guest", "Harbour Inn", "€1,840.00"])
    await expect(region(page, "Read out on the phone")).toContainText(text);
  await dialog.getByLabel("Supplier reference").fill(String(other.supplierReference));
  await expect(dialog).toContainText(`That number is on order ${other.reference}`);
  await dialog.getByLabel("Supplier reference").fill("HX-48213");
  await dialog.getByLabel("Spoke to").fill("Rui at reception");
  const calledAt = new Date();
  const local = await page.evaluate((at) => at.toLocaleString("sv").slice(0, 16).replace(" ", "T"), calledAt);
  await dialog.getByLabel("Time of the call").fill(local);
  await expect(submit).toHaveText("Ask for approval: Capture €1,840.00 and confirm");
  await submit.click(); // 2
  await expect(region(page, "Waiting for approval")).toContainText("You ask to confirm");
  await expect(page.getByRole("button", { name: "Approve" })).toBeHidden();
  expect((await desk.books(order)).captures).toBe(0);

  await admin.goto(`/orders/${order.id}`);
  await expect(region(admin, "Waiting for approval")).toContainText(
    new RegExp(`HX-48213.*Rui at reception.*${calledAt.toISOString().slice(11, 16)} UTC`, "s"),
  );
  await admin.getByRole("button", { name: "Approve" }).click(); // 1, for the approver
  await expect(verdict(page)).toContainText("Booked on a person's word and charged €1,840.00, once.");
  await expect(region(page, "Timeline")).toContainText(
    /Chose Confirm, approved by Test admin\s*by Test ops \(ops\)\s*Supplier's reference: HX-48213/,
  );
  expect([(await desk.books(order)).captures, (await moneyOf(desk, order))?.captured]).toEqual([1, 184_000]);
  expect(inn.booked()).toEqual([other.reference, order.reference]);
});

test("a booking that is not found yet keeps Retry and Void off, and settles by itself", async ({ browser }) => {
  own = await createDesk({ HOTELBEDS_VISIBILITY_MS: "300000" });
  const page = await openAs(browser, own.server, own.accounts.ops);
  await own.control.setFault({ operation: "book", kind: "late", ms: 300_000 });
  await own.control.setFault({ operation: "book", kind: "drop_response" });
  const order = await (await own.send({ headers: { Prefer: "wait=0" } })).json();

  await page.goto(`/orders/${order.id}`);
  await expect(verdict(page)).toContainText("Too early to tell");
  await expect(region(page, "Actions")).toContainText(/Recommended: Wait.*There will be more to go on in \d+ min/);
  await expect(region(page, "Timeline")).toContainText("No booking under our reference.");
  await expect(page.getByText(/Next automatic check|An automatic check is due/)).toBeVisible();
  for (const name of ["Retry", "Void"]) {
    await expect(page.getByRole("button", { name, exact: true })).toBeDisabled();
    await expect(page.getByRole("button", { name, exact: true })).toHaveAccessibleDescription(/too early to tell/);
  }

  await own.control.setFault({ operation: "find", kind: "error_before" });
  await page.getByRole("button", { name: "Check now" }).click();
  await expect(region(page, "Hotelbeds")).toContainText("a look-up failed");
  await expect(region(page, "Hotelbeds")).not.toContainText("None listed");

  await own.control.clearFaults();
  await own.control.revealBooking(order.reference);
  await expect(verdict(page)).toContainText("Booked and charged €184.00, once.");
  expect(await own.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
});

test("a booking that appears after a void is a new case, and is cancelled with its fee shown", async ({ desk, as }) => {
  const order = await desk.stuckOrder();
  const page = await as("ops", `/orders/${order.id}`);
  await (await openDialog(page, "Void", "The supplier shows nothing")).submit.click();
  await expect(verdict(page)).toContainText("Voided");
  const late = await desk.control.addBooking(order.reference, "sandbox-non-refundable");
  await expect.poll(() => openCauses(desk, order)).toEqual(["booked_after_void"]);

  await page.goto(`/queue?q=${order.reference}`);
  await openCase(page, order); // 1
  await expect(verdict(page)).toContainText(/Voided.*nobody has paid for/);
  await expect(page.getByText("€152.00 at risk")).toContainText("Free cancellation ends");
  await expect(region(page, "Hotelbeds")).toContainText("Nobody has paid for it");
  await expect(region(page, "Actions")).toContainText(/Recommended: Cancel \S+, with €[\d.]+ at stake/);
  const { submit } = await openDialog(page, "Cancel booking", "The guest has gone elsewhere");
  await expect(submit).toHaveText(`Cancel ${late.id} for €152.00`);
  await submit.click(); // 2

  await expect.poll(() => openCauses(desk, order)).toEqual([]);
  await expect(verdict(page)).toContainText("Voided");
  expect(await desk.books(order)).toEqual({ bookings: 1, liveBookings: 0, liveHolds: 0, captures: 0 });
});

test("of two operators on one case, one acts and the other is told who did what", async ({ desk, as }) => {
  const { order, supplierReference } = await desk.bookedUnseen();
  const [slow, quick] = [await as("ops", `/orders/${order.id}`), await as("admin", `/orders/${order.id}`)];
  const stale = await openDialog(slow, "Void", "Nobody answers the phone");
  const winner = await openDialog(quick, "Confirm", "Reception read it out");
  await winner.dialog.getByLabel("Supplier reference").fill(supplierReference);
  const hang = await desk.control.setFault({
    operation: "find_payment",
    reference: order.reference,
    kind: "hang_before",
  });
  const sent = quick.waitForRequest((request) => "next-action" in request.headers());
  await winner.submit.dblclick(); // 1

  // The page behind the dialog has refreshed, but the dialog still speaks for what its reader saw.
  await expect(slow.getByText("Test admin chose Confirm, which is still running.")).toBeVisible();
  await expect(slow.getByText("Owned by Test admin")).toBeVisible();
  await stale.submit.click();
  await expect(stale.dialog.getByRole("alert")).toContainText(/Nothing was done.*Test admin chose Confirm \d+ \w+ ago/);
  await expect(stale.dialog.getByLabel("Reason")).toHaveValue("Nobody answers the phone");

  await desk.control.clearFaults(hang.id);
  await expect(verdict(quick)).toContainText("once.");
  expect(await (await quick.request.fetch(await sent)).text()).toContain('"replayed":true');
  expect([await desk.entries(order, "action"), await desk.entries(order, "refusal")]).toEqual([1, 1]);
  expect(await desk.control.requests({ operation: "release", reference: order.reference })).toEqual([]);
  expect(await desk.books(order)).toEqual(BOOKED_AND_CHARGED_ONCE);
});

test("support can answer a guest whose checkout crashed, and recovery continues the same order", async ({
  browser,
}) => {
  own = await createDesk({}, ["--role", "web"]);
  const [page, doomed] = await Promise.all([openAs(browser, own.server, own.accounts.support), own.stack.start()]);
  const key = randomUUID();
  await own.control.setFault({ operation: "book", kind: "hang_after" });
  await own.control.setFault({ operation: "find", kind: "error_before" });
  const order = await (await book(doomed, own.stack.partner.apiKey, { key, headers: { Prefer: "wait=0" } })).json();
  await own.control.waitForHeld({ operation: "book" });
  await doomed.kill();

  await search(page, order); // 1
  await expect(page.getByText(/worker that was handling this order is gone.*do not book it again/)).toBeVisible();
  await expect(page.getByText("Not charged")).toBeVisible();
  await page.getByRole("button", { name: "Check now" }).click(); // 2
  await expect(verdict(page)).toContainText("may or may not be booked");
  await expect(page.getByText("Do not book it again elsewhere")).toBeVisible();
  await escalate(page, "T-4821", true); // 3
  await expect(page.getByText(/Wanted in 1\d min/).first()).toBeVisible();

  await own.control.clearFaults();
  await own.stack.start({ args: ["--role", "worker"] });
  await expect(verdict(page)).toContainText("Booked and charged €184.00, once.");
  expect(await (await own.send({ key })).json()).toMatchObject({ id: order.id, state: "confirmed" });
  expect([await own.books(order), await openCauses(own, order)]).toEqual([BOOKED_AND_CHARGED_ONCE, []]);
});

test("a refund that failed is found by support, and replaced by operations", async ({ desk, as }) => {
  const order = await desk.confirmedOrder({ paymentMethod: "pm_sandbox_refundFails" });
  const ops = await as("ops", `/orders/${order.id}`);
  const first = await openDialog(ops, "Refund", "The room had no view");
  await first.dialog.getByLabel("Amount to refund").fill("120");
  await first.submit.click();
  await expect(region(ops, "Refunds")).toContainText("€120.00");
  const failed = await desk.control.failRefund(order.reference);
  await expect.poll(() => openCauses(desk, order)).toEqual(["refund_failed"]);

  const support = await as("support", "/");
  await search(support, order); // 1
  await expect(verdict(support)).toContainText("A refund failed, and €120.00 is still owed.");
  for (const text of ["Failed", failed.id, "€184.00 still refundable"])
    await expect(region(support, "Refunds")).toContainText(text);
  await escalate(support, "T-77"); // 2

  await ops.goto(`/queue?q=${order.reference}`);
  await openCase(ops, order); // 1, for operations
  await expect(region(ops, "Actions")).toContainText("Recommended: Refund €");
  const second = await openDialog(ops, "Refund", "The first one failed");
  await expect(second.submit).toHaveText("Refund €120.00");
  await second.submit.click(); // 2
  await expect(region(support, "Refunds")).toContainText(/Replaced by refund 2.*Replaces refund 1/);
  await expect.poll(() => openCauses(desk, order)).toEqual([]);

  const third = await openDialog(ops, "Refund", "More than is left");
  await third.dialog.getByLabel("Amount to refund").fill("64.01");
  await third.submit.click();
  await expect(third.dialog.getByRole("alert")).toContainText("At most €64.00 can be refunded.");
  expect(await moneyOf(desk, order)).toMatchObject({ captured: 18400, refunded: 12000 });
});

test("Cancel shows the fee first, and refunds exactly what is typed in a currency with no decimals", async ({
  desk,
  as,
}) => {
  const price = { amount: 60_000, currency: "JPY" };
  const order = await desk.confirmedOrder({
    price,
    rateId: rateId(
      HOTELS.find(({ city }) => city === "Tokyo") as Hotel,
      dateOf(Date.now() + 40 * DAY_MS),
      2,
      "non_refundable",
    ),
  });
  const page = await as("ops", `/orders/${order.id}`);
  const { dialog, submit } = await openDialog(page, "Cancel", "The guest is ill");
  await expect(dialog).toContainText(/Supplier's fee\s*JP¥49,600.*Still refundable\s*JP¥60,000/);
  await expect(submit).toHaveText("Cancel with no refund");
  await dialog.getByLabel("Amount to refund").fill("10.400");
  await submit.click();
  await expect(dialog.getByRole("alert")).toContainText("“Amount” must be in JPY with no decimals");

  await dialog.getByLabel("Amount to refund").fill("10,400");
  await submit.click();
  await expect(verdict(page)).toContainText(/Cancelled at the supplier.*JP¥10,400/);
  expect(await moneyOf(desk, order)).toEqual({ held: 0, captured: 60_000, refunded: 10_400, billed: 49_600 });
});

test("a refund made at Stripe and a dispute show on the order, and a lost dispute is accepted as a loss", async ({
  desk,
  as,
}) => {
  const order = await desk.confirmedOrder();
  await desk.control.refundInDashboard(order.reference, 2500);
  await desk.control.dispute(order.reference, 5000);
  const page = await as("ops", `/orders/${order.id}`);
  await page.getByRole("button", { name: "Check now" }).click();
  await expect(region(page, "Refunds")).toContainText(/€25.00.*Made in Stripe's dashboard/);
  await expect(verdict(page)).toContainText("The guest has disputed €50.00.");
  await expect(region(page, "Stripe")).toContainText(/€25.00.*Dispute.*€50.00/);
  await expect(page.getByRole("button", { name: "Refund", exact: true })).toBeHidden();
  await expect(region(page, "Refunds")).not.toContainText("still refundable");

  await page.getByRole("button", { name: "Add a note" }).click();
  await page.getByRole("dialog").getByLabel("Note").fill("Evidence sent to the bank");
  await page.getByRole("button", { name: "Save the note" }).click();
  await expect(region(page, "Notes")).toContainText("Evidence sent to the bank");

  await desk.control.closeDispute(order.reference, "lost");
  await page.getByRole("button", { name: "Check now" }).click();
  await expect.poll(() => openCauses(desk, order)).toEqual(["dispute_lost"]);
  await expect(region(page, "Actions")).toContainText("Recommended: Accept");
  const { submit } = await openDialog(page, "Accept", "We lost");
  await expect(submit).toHaveText("Accept the loss of €50.00");
  await submit.click();
  await expect.poll(() => openCauses(desk, order)).toEqual([]);
  await expect(region(page, "Timeline")).toContainText("Chose Accept");
  expect(await moneyOf(desk, order)).toMatchObject({ captured: 18400, refunded: 2500 });
});

test("a supplier's change stands beside what was agreed until a person accepts it", async ({ desk, as }) => {
  const order = await desk.confirmedOrder();
  await desk.control.alterCost(order.reference, 17_400);
  const page = await as("ops", `/orders/${order.id}`);
  await page.getByRole("button", { name: "Check now" }).click();
  await expect(verdict(page)).toContainText("Hotelbeds shows a cost of €174.00, and €152.00 was agreed.");
  await expect(region(page, "Hotelbeds").getByRole("img", { name: "Disagrees:" })).toHaveCount(1);

  const { dialog, submit } = await openDialog(page, "Accept", "A city tax that we forgot");
  await expect(dialog).toContainText("A higher cost is our loss");
  await submit.click();
  await expect(verdict(page)).toContainText("Booked and charged €184.00, once.");
  await expect(region(page, "Timeline")).toContainText("€22.00");
  expect([await openCauses(desk, order), await desk.books(order)]).toEqual([[], BOOKED_AND_CHARGED_ONCE]);
});

test("Void shows the fee for a non-refundable room first, and records it as a loss", async ({ desk, as }) => {
  await desk.control.setFault({ operation: "capture", kind: "refuse" });
  const order = await desk.stuckOrder({ rateId: "sandbox-non-refundable" });
  const page = await as("ops", `/orders/${order.id}`);
  const { dialog, submit } = await openDialog(page, "Void", "The guest cannot pay");
  await expect(dialog).toContainText(/Supplier's fee\s*€152.00/);
  await expect(submit).toHaveText(/for a fee of €152.00$/);
  await submit.click();
  await expect(verdict(page)).toContainText(/Voided.*€152.00/);
  expect(await moneyOf(desk, order)).toEqual({ held: 0, captured: 0, refunded: 0, billed: 15_200 });
});

test("an order that was placed twice has a case that leads to the earlier one", async ({ desk, as }) => {
  const guest = { firstName: "Rob", lastName: "Lee", email: `${randomUUID()}@example.org` };
  const first = await desk.confirmedOrder({ guest });
  const second = await desk.confirmedOrder({ guest: { ...guest, firstName: "Robert" } });
  const page = await as("ops", `/orders/${second.id}`);
  await expect(region(page, "Actions")).toContainText(`The earlier order ${first.reference} has the same email`);
  await expect(page.locator(`a[href="/orders/${first.id}"]`).first()).toBeVisible();
});
