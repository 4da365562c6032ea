import { expect, test } from "vitest";
import { approve, decline } from "../../../lib/features/approvals/actions";
import { captureBooked, checkAll, runPlan, steerBatch } from "../../../lib/features/batches/actions";
import { batch, batchExport, batches, batchesExport } from "../../../lib/features/batches/views";
import { findOpenCases } from "../../../lib/features/queue/queries";
import { queue } from "../../../lib/features/queue/views";
import { searchFor } from "../../../lib/features/search/search";
import { multiply } from "../../support/multiply";
import { BOOKED_AND_HELD, NOTHING, ONLY_HELD, OSCAR, PAID_ONCE, type Rig, SECOND } from "../../support/rig";
import { recountTallies } from "../../support/tallies";
import { readAs } from "../support/desk";
import { createDesk, finish, placeAbsent, preview, refusal, run, skip, submit, turn } from "./support";

const reason = "They lapse soon";

async function bookedUnpaid(rig: Rig) {
  await rig.control.setFault({ operation: "capture", kind: "refuse", times: 1 });
  return rig.place({ paymentMethod: "pm_sandbox_shortHold" });
}

test("a batch keeps its filter and its list, and skips with a reason what was settled elsewhere", async () => {
  const rig = await createDesk();
  const guest = { firstName: "Tour", lastName: "Kowalczyk", email: "tour@example.com" };
  const chosen = await placeAbsent(rig, 5, { guest });
  const others = await placeAbsent(rig, 2);
  const previewed = await preview(rig, { q: "Kowalczyk", cause: "booking_unknown" });
  expect(previewed).toMatchObject({ phase: "preview", orders: 5, groups: [{ group: "absent", orders: 5 }] });
  const keys = await rig.db.prisma.idempotencyKey.findMany({ where: { scope: "usr_ops" } });
  expect([previewed.title, ...keys.map(({ request }) => Buffer.from(request ?? []))].join()).not.toContain("Kowalczyk");

  const late = await placeAbsent(rig, 2, { guest });
  for (const order of chosen.slice(0, 3)) await rig.act(order, { action: "void" }, { staff: OSCAR });
  await run(rig, previewed);
  const { counts, rows } = await finish(rig, previewed.id);

  expect(counts).toEqual({ done: 2, skipped: 3 });
  for (const { message } of rows.filter(({ status }) => status === "skipped"))
    expect(message).toContain("Oscar chose Void");
  for (const order of chosen.slice(0, 3)) expect(await rig.books(order)).toEqual(NOTHING);
  for (const order of chosen.slice(3)) expect(await rig.books(order)).toEqual(PAID_ONCE);
  for (const order of [...others, ...late]) expect(await rig.books(order)).toEqual(ONLY_HELD);

  const sheet = await readAs(rig, "auditor", batchExport, { id: previewed.id, status: "skipped" });
  let csv = "";
  for await (const part of sheet("UTC")) csv += part;
  expect(csv.trim().split("\n")).toHaveLength(4);
  expect(csv).not.toContain("Kowalczyk");
});

test("absences that nobody accepted are not booked, and only accepted ones are overrides", async () => {
  const rig = await createDesk();
  const [absent] = await placeAbsent(rig, 1);
  const unpaid = await bookedUnpaid(rig);
  const first = await preview(rig);
  await run(rig, first, { groups: ["capture"] });
  expect((await finish(rig, first.id)).counts).toEqual({ done: 1, left: 1 });
  expect([await rig.books(absent), await rig.books(unpaid)]).toEqual([ONLY_HELD, PAID_ONCE]);

  const second = await preview(rig);
  await run(rig, second);
  await finish(rig, second.id);
  const overrides = await rig.db.prisma.historyEntry.findMany({ where: { kind: "override" } });
  expect(overrides.map(({ stream }) => stream)).toEqual([absent.id]);
});

test("each order is looked up again when it is reached", async () => {
  const rig = await createDesk();
  const [appeared, silent] = await placeAbsent(rig, 2);
  const previewed = await preview(rig);
  await rig.control.addBooking(appeared.reference, "sandbox-supplier-error");
  await rig.control.setFault({ operation: "find", kind: "down", reference: silent.reference });
  await run(rig, previewed);
  const { rows } = await finish(rig, previewed.id);
  expect([await rig.books(appeared), await rig.books(silent)]).toEqual([PAID_ONCE, ONLY_HELD]);
  expect(rows.find(({ order }) => order.id === silent.id)).toMatchObject({
    status: "skipped",
    message: expect.stringContaining("The look-up failed"),
  });
});

test("a batch captures nothing that is voided, cancelled by the hotel or never booked", async () => {
  const rig = await createDesk();
  const [voided, cancelled, sound] = [await bookedUnpaid(rig), await bookedUnpaid(rig), await bookedUnpaid(rig)];
  const [absent] = await placeAbsent(rig, 1);
  const { capturable } = await readAs(rig, "ops", queue, { tab: "expiring" });
  expect(capturable).toHaveLength(3);
  const { id } = await submit(rig, "ops", captureBooked, { reason, orders: [...capturable, absent] });
  await rig.act(voided, { action: "void" });
  await rig.control.cancelByHotel(cancelled.reference);

  expect((await finish(rig, id)).counts).toEqual({ done: 1, skipped: 3 });
  const books = await Promise.all([voided, cancelled, absent, sound].map(rig.books));
  expect(books).toEqual([NOTHING, ONLY_HELD, ONLY_HELD, PAID_ONCE]);
});

test("the provider sees one key for an unknown step, from the checkout, an operator and a batch", async () => {
  const rig = await createDesk();
  await rig.control.setFault({ operation: "capture", kind: "drop_request" });
  const order = await rig.place();
  await rig.act(order, { action: "retry" }, { staff: OSCAR });
  await skip(rig, 600 * SECOND);
  const previewed = await preview(rig);
  expect(await rig.books(order)).toEqual(BOOKED_AND_HELD);
  await rig.control.clearFaults();
  const sent = async () => (await rig.control.requests({ operation: "capture" })).map(({ key }) => key);
  const before = (await sent()).length;
  await run(rig, previewed, { groups: ["capture"] });
  await finish(rig, previewed.id);
  expect(before).toBeGreaterThanOrEqual(2);
  expect([(await sent()).length, new Set(await sent()).size]).toEqual([before + 1, 1]);
  expect(await rig.books(order)).toEqual(PAID_ONCE);
});

test("a batch keeps its rate whoever takes its turns, stops, and resumes under another name", async () => {
  const rig = await createDesk();
  const orders = await placeAbsent(rig, 6);
  const { id } = await preview(rig);
  await run(rig, { id }, { perSecond: 2 });
  const begun = () => rig.db.prisma.batchItem.count({ where: { status: { not: "waiting" } } });
  await Promise.all([turn(rig, id), turn(rig, id), turn(rig, id)]);
  expect(await begun()).toBe(2);

  await submit(rig, "ops", steerBatch, { id, command: "stop" });
  expect(await finish(rig, id)).toMatchObject({ stopped: true, counts: { done: 2, waiting: 4 } });
  await submit(rig, "admin", steerBatch, { id, command: "resume" });
  expect(await finish(rig, id)).toMatchObject({ phase: "done", counts: { done: 6 } });
  for (const order of orders) expect(await rig.books(order)).toEqual(PAID_ONCE);
  const actions = await rig.db.prisma.historyEntry.findMany({ where: { kind: "override" } });
  expect(actions.map(({ role }) => role).sort()).toEqual(["admin", "admin", "admin", "admin", "ops", "ops"]);
});

test("an order whose result was lost with its process is replayed, not repeated", async () => {
  const rig = await createDesk();
  const [order] = await placeAbsent(rig, 1);
  const { id } = await preview(rig);
  await run(rig, { id });
  await turn(rig, id);
  await rig.engine.idle();
  await rig.db.prisma.batchItem.updateMany({ data: { status: "started" } });
  expect((await finish(rig, id)).counts).toEqual({ done: 1 });
  expect((await rig.history(order)).filter(({ facts }) => facts.includes('"retry"')).map(({ kind }) => kind)).toEqual([
    "action",
    "override",
  ]);
  expect(await rig.books(order)).toEqual(PAID_ONCE);
});

test("a batch asks for approval above the threshold", async () => {
  const rig = await createDesk();
  const [order] = await placeAbsent(rig, 1);
  await rig.db.prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 100 } });
  const previewed = await preview(rig);
  await run(rig, previewed);
  expect((await finish(rig, previewed.id)).counts).toEqual({ approval: 1 });
  expect(await rig.books(order)).toEqual(ONLY_HELD);
  expect((await readAs(rig, "ops", queue, {})).rows).toMatchObject([{ awaitsApproval: true }]);
});

test("a batch's details say what has become of each request since, and of what it left open", async () => {
  const rig = await createDesk();
  const [approved, declined, lapsed, waiting] = await placeAbsent(rig, 4);
  const left = await rig.pass(await rig.place({ paymentMethod: "pm_sandbox_captureRefused" }), SECOND);
  await rig.db.prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 100 } });
  const previewed = await preview(rig);
  await run(rig, previewed);
  await finish(rig, previewed.id);
  const request = async ({ id: orderId }: { id: string }) => {
    const { id } = await rig.db.prisma.approval.findFirstOrThrow({ where: { orderId } });
    return { orderId, approvalId: id, reason: "Not this one" };
  };
  await submit(rig, "admin", approve, await request(approved));
  await submit(rig, "admin", decline, await request(declined));
  for (const order of [lapsed, left]) await rig.act(order, { action: "void" });

  const { rows } = await finish(rig, previewed.id);
  expect(Object.fromEntries(rows.map(({ order, message }) => [order.id, message]))).toEqual({
    [approved.id]: "Approved since. Booked and charged €184.00, once.",
    [declined.id]: expect.stringMatching(/^Declined since\./),
    [lapsed.id]: expect.stringMatching(/^The request lapsed.* Voided/),
    [waiting.id]: expect.stringContaining("Nothing is done until then"),
    [left.id]: expect.stringMatching(/^Settled since\. Voided/),
  });
  expect(await rig.books(approved)).toEqual(PAID_ONCE);
  expect((await readAs(rig, "ops", queue, {})).unmet).toMatchObject([{ orderId: declined.id, decliner: "admin" }]);
});

test("a batch stops when its person may no longer act, and can be ended", async () => {
  const rig = await createDesk();
  const [order] = await placeAbsent(rig, 1);
  const { id } = await preview(rig);
  await run(rig, { id });
  await rig.db.prisma.user.update({ where: { id: "usr_ops" }, data: { disabledAt: new Date() } });
  expect(await finish(rig, id)).toMatchObject({ stopped: true, counts: { waiting: 1 } });
  await submit(rig, "admin", steerBatch, { id, command: "end" });
  expect(await finish(rig, id)).toMatchObject({ phase: "done", counts: { left: 1 } });
  expect(await rig.books(order)).toEqual(ONLY_HELD);
});

test("a form sent twice makes one batch, a plan runs once, and only operations may do either", async () => {
  const rig = await createDesk();
  await placeAbsent(rig, 1);
  const form = { key: "twice", filter: {}, perSecond: 5 };
  const [{ id }, again] = await Promise.all([submit(rig, "ops", checkAll, form), submit(rig, "ops", checkAll, form)]);
  expect([again.id, await rig.db.prisma.batch.count()]).toEqual([id, 1]);
  const plan = { id, groups: ["absent"], reason, perSecond: 5 };
  expect(await refusal(rig, "ops", runPlan, plan)).toContain("not finished");
  await finish(rig, id);
  expect(await refusal(rig, "support", runPlan, plan)).toContain("may not");
  expect(await refusal(rig, "support", checkAll, form)).toContain("may not");
  expect(await refusal(rig, "ops", runPlan, { ...plan, groups: ["unanswered"] })).toContain("“Groups”");
  await run(rig, { id });
  expect(await refusal(rig, "admin", runPlan, plan)).toContain("already been run");
  expect((await readAs(rig, "auditor", batch, { id })).mayAct).toBe(false);
});

test("a wide search lists the most urgent case first, and its batch takes every match", async () => {
  const rig = await createDesk();
  const [order] = await placeAbsent(rig, 1);
  const open = await rig.db.prisma.case.findFirstOrThrow();
  const copies = await multiply(rig, order, 1000);
  await rig.db.prisma.case.createMany({ data: copies.map((orderId) => ({ ...open, id: orderId, orderId })) });
  await rig.db.prisma.case.update({ where: { id: copies[0] }, data: { deadline: new Date(0), needsPerson: true } });
  await rig.db.pool.query("UPDATE cases SET text = (SELECT text FROM order_search WHERE order_id = cases.order_id)");
  await recountTallies(rig.db);

  const search = await searchFor(rig.db, { q: "guest", byGuest: true });
  const [first] = await findOpenCases(rig.db, { userId: "usr_ops", now: rig.engine.now(), tab: "all", search });
  expect(first?.orderId).toBe(copies[0]);
  expect((await readAs(rig, "ops", queue, { q: "guest" })).matching).toMatchObject({ orders: 1000, more: true });
  const { id } = await submit(rig, "ops", checkAll, { filter: { q: "guest" }, perSecond: 5 });
  expect((await readAs(rig, "ops", batch, { id })).orders).toBe(1001);
});

test("every batch is on a page of the list, and in its export", async () => {
  const rig = await createDesk();
  await placeAbsent(rig, 1);
  for (let count = 0; count < 51; count++) await submit(rig, "ops", checkAll, { filter: {}, perSecond: 5 });
  const first = await readAs(rig, "auditor", batches, {});
  const second = await readAs(rig, "auditor", batches, { after: first.next });
  const ids = [...first.rows, ...second.rows].map(({ id }) => id);
  expect(new Set(ids).size).toBe(51);

  let csv = "";
  for await (const part of (await readAs(rig, "auditor", batchesExport, {}))("UTC")) csv += part;
  expect(csv.match(/^bat_\w+/gm)).toEqual(ids);
});
