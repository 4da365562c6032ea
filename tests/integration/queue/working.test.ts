import { expect, test } from "vitest";
import { checkOrders } from "../../../lib/features/batches/actions";
import { nextCase } from "../../../lib/features/queue/next-case";
import { snoozeCase, takeCase } from "../../../lib/features/queue/ownership";
import { findOpenCases } from "../../../lib/features/queue/queries";
import { snoozeCases, takeCases } from "../../../lib/features/queue/selection";
import { queue } from "../../../lib/features/queue/views";
import { SECOND } from "../../support/rig";
import { readAs } from "../support/desk";
import { createDesk, finish, placeAbsent, refusal, skip, submit } from "./support";

test("each sort pages both ways, and Next case follows it past what has closed or moved", async () => {
  const rig = await createDesk();
  const rows = [
    { id: "a", amount: 900, currency: "EUR", openedAt: 3, deadline: 2, needsPerson: true },
    { id: "b", amount: 1000, currency: "KWD", openedAt: 1, deadline: null, needsPerson: true },
    { id: "c", amount: 50, currency: "JPY", openedAt: 2, deadline: 1, needsPerson: false },
    { id: "d", amount: 900, currency: "EUR", openedAt: 4, deadline: 3, needsPerson: true },
  ];
  const data = rows.map(({ openedAt, deadline, ...row }) => ({
    ...row,
    ...{ orderId: `ord_${row.id}`, cause: "disputed", provider: "stripe", openedAt: new Date(openedAt) },
    deadline: deadline === null ? null : new Date(deadline),
  }));
  await rig.db.prisma.case.createMany({ data });
  const orders = { deadline: "cadb", largest: "cadb", smallest: "badc", oldest: "bcad", newest: "dacb" };
  for (const [sort, ids] of Object.entries(orders)) {
    const find = async (cursor: object) =>
      (await findOpenCases(rig.db, { tab: "all", userId: "", now: 0, ...{ sort, ...cursor } } as never)).map(
        ({ id }) => id,
      );
    const found = [await find({}), await find({ after: ids[1] }), (await find({ before: ids[2] })).reverse()];
    expect([sort, ...found.map((one) => one.join(""))]).toEqual([sort, ids, ids.slice(2), ids.slice(0, 2)]);
  }

  const next = (input: object) => readAs(rig, "support", nextCase, { tab: "all", sort: "oldest", ...input });
  expect(await next({ orderId: "ord_b" })).toEqual({ orderId: "ord_c", onward: { from: "a" } });
  await rig.db.prisma.case.update({ where: { id: "b" }, data: { openedAt: new Date(9) } });
  await rig.db.prisma.case.update({ where: { id: "c" }, data: { closedAt: new Date() } });
  expect(await next({ orderId: "ord_b", from: "c" })).toEqual({ orderId: "ord_a", onward: { from: "d" } });
  expect(await next({ orderId: "ord_d", from: "b" })).toEqual({ orderId: "ord_b", onward: { after: "b" } });
  expect(await next({ orderId: "ord_b", after: "b" })).toBeNull();
  expect(await next({ tab: "mine" })).toBeNull();
});

test("a selection is claimed, snoozed and checked, with the reason for each order that was not", async () => {
  const rig = await createDesk();
  const [free, taken, settled] = await placeAbsent(rig, 3);
  const [soon] = await placeAbsent(rig, 1, { paymentMethod: "pm_sandbox_shortHold" });
  await submit(rig, "admin", takeCase, { orderId: taken.id, seenOwnerId: null });
  await rig.control.addBooking(settled.reference, "sandbox-ok");
  await rig.pass(settled, 3600 * SECOND);
  const ids = [free.id, taken.id, settled.id];

  const claim = { key: "claim", orders: [...ids, free.id].map((orderId) => ({ orderId, seenOwnerId: null })) };
  const claimed = await submit(rig, "ops", takeCases, claim);
  expect(claimed.map(({ result, message }) => [result, message])).toEqual([
    ["done", null],
    ["refused", "admin has just taken this case. Nothing was changed."],
    ["refused", "This order has no open case any more."],
  ]);
  expect(await submit(rig, "ops", takeCases, claim)).toEqual(claimed);
  expect((await rig.history(free)).filter(({ kind }) => kind === "claimed")).toHaveLength(1);
  expect(await refusal(rig, "support", takeCases, claim)).toContain("may not");

  const { rows } = await readAs(rig, "ops", queue, { sort: "oldest" });
  const orders = rows.map(({ order, version }) => ({
    orderId: order.id,
    seenVersion: version - Number(order.id === taken.id),
  }));
  const snoozed = await submit(rig, "ops", snoozeCases, { orders, minutes: 1440, reason: "They call back" });
  expect(Object.fromEntries(snoozed.map(({ orderId, result, message }) => [orderId, [result, message]]))).toEqual({
    [free.id]: ["done", null],
    [taken.id]: ["refused", expect.stringContaining("has changed")],
    [soon.id]: ["done", expect.stringContaining("sooner")],
  });
  expect((await readAs(rig, "ops", queue, {})).counts).toMatchObject({ person: 1, snoozed: 2 });

  await rig.control.addBooking(free.reference, "sandbox-ok");
  await rig.control.addBooking(taken.reference, "sandbox-ok");
  await skip(rig, SECOND);
  const batch = await submit(rig, "ops", checkOrders, { orderIds: [settled.id, free.id], perSecond: 25 });
  expect((await finish(rig, batch.id)).rows).toMatchObject([
    { order: { id: free.id }, status: "done" },
    { order: { id: settled.id }, status: "skipped", message: "It had no open case any more." },
  ]);
  const captures = async ({ reference }: typeof free) => (await rig.control.books(reference)).totals.captures;
  expect([await captures(free), await captures(taken)]).toEqual([1, 0]);
});

test("a tab's number is its listed cases and its own share of the incidents", async () => {
  const rig = await createDesk();
  const [asleep] = await placeAbsent(rig, 5);
  await rig.place({ paymentMethod: "pm_sandbox_captureRefused" });
  const { version: seenVersion } = await rig.order(asleep.id);
  await submit(rig, "ops", snoozeCase, { orderId: asleep.id, seenVersion, minutes: 30, reason: "They call back" });
  expect(await readAs(rig, "ops", queue, {})).toMatchObject({
    counts: { person: 5 },
    incidents: [{ cases: 5 }],
    matching: { cases: 1, inIncidents: 4 },
  });
  expect((await readAs(rig, "ops", queue, { tab: "all" })).matching).toMatchObject({ cases: 6, inIncidents: 0 });
});
