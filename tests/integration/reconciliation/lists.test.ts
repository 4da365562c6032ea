import { expect, test } from "vitest";
import type { Supplier } from "../../../lib/connectors/contract";
import { queueListRun } from "../../../lib/features/reconciliation/jobs";
import { compareWithList } from "../../../lib/features/reconciliation/lists";
import { countOrderlessFindings } from "../../../lib/features/reconciliation/queries";
import { createRun } from "../../../lib/features/reconciliation/runs";
import { decideFindings, stopRun } from "../../../lib/features/reconciliation/settle";
import { applyEvents } from "../../../lib/features/webhooks/apply";
import { createRig, MINUTE, PAID_ONCE, type RigOptions } from "../../support/rig";
import { comparer, costOf, rowOf } from "../../support/statements";

const HOTELBEDS = { provider: "hotelbeds", source: "bookings", actor: { type: "system" } } as const;

async function setUp(options: RigOptions = {}) {
  const rig = await createRig({ visibilityMs: MINUTE, ...options });
  return { rig, ...comparer(rig) };
}

/** A supplier whose list and look-up leave out these references, and whose last page can be made to fail. */
function forgetful(state: { hidden: string[]; broken: boolean }) {
  return (hotelbeds: Supplier): Supplier => ({
    ...hotelbeds,
    operations: {
      ...hotelbeds.operations,
      find: async (request, context) =>
        state.hidden.includes(request.reference)
          ? { outcome: "succeeded", value: [] }
          : (hotelbeds.operations.find?.(request, context) as never),
    },
    list: (period) => async (context) => {
      const page = await hotelbeds.list?.(period)(context);
      if (page?.outcome !== "succeeded") throw new Error("The sandbox did not list");
      const rows = page.value.rows.filter(({ reference }) => !state.hidden.includes(reference));
      const next = state.broken
        ? async () => ({ outcome: "unsent", detail: "Come back tomorrow", retryAfterMs: 86_400_000 }) as const
        : null;
      return { outcome: "succeeded", value: { rows, next } };
    },
  });
}

test("every page of the supplier's list is read, through throttling, and a duplicate can then be cancelled", async () => {
  const { rig, list } = await setUp();
  for (let count = 0; count < 30; count++) await rig.control.addBooking(`ELSEWHERE${count}`, "sandbox-ok");
  const [twice, dear, cancelled, ended] = [
    await rig.place(),
    await rig.place(),
    await rig.place(),
    await rig.place({ rateId: "sandbox-sold-out-at-booking" }),
  ];
  const second = await rig.control.addBooking(twice.reference);
  await rig.control.alterCost(dear.reference, costOf(dear) + 500);
  await rig.control.cancelByHotel(cancelled.reference);
  await rig.control.addBooking(ended.reference, "sandbox-ok");
  await rig.control.addBooking(`${rig.engine.installation.prefix}0000000000000000`, "sandbox-ok");
  await rig.control.setFault({ operation: "find", kind: "throttle", times: 1 });

  const run = await list("hotelbeds");

  expect(run).toMatchObject({ status: "complete", summary: { rows: 36, matched: 1, elsewhere: 30 } });
  expect(run.found.filter(([kind]) => kind !== "made_elsewhere")).toEqual([
    ["amount_differs", dear.id],
    ["status_differs", cancelled.id],
    ["duplicate_booking", twice.id],
    ["status_differs", ended.id],
    ["unknown_to_us", null],
  ]);
  expect(await countOrderlessFindings(rig.db)).toBe(1);
  expect(await rig.openCases(ended)).toEqual([{ cause: "booked_after_void", needsPerson: true }]);
  expect((await list("hotelbeds")).found).toEqual(run.found);

  await rig.act(twice, { action: "cancel_extra", supplierReference: second.id });
  await rig.control.alterCost(dear.reference, costOf(dear));
  await rig.control.cancelByHotel(`${rig.engine.installation.prefix}0000000000000000`);
  expect((await list("hotelbeds")).summary?.outcomes).toEqual({ made_elsewhere: 30, status_differs: 2, ended: 1 });
  expect(await rig.books(twice)).toEqual(PAID_ONCE);
  expect([await rig.openCases(twice), await rig.openCases(dear), await countOrderlessFindings(rig.db)]).toEqual([
    [],
    [],
    0,
  ]);
});

test("an order is missing only from a whole list, and only once it has had time to appear", async () => {
  const state = { hidden: [] as string[], broken: false };
  const { rig, list } = await setUp({ supplier: forgetful(state) });
  const order = await rig.place();
  state.hidden = [order.reference];

  expect((await list("hotelbeds")).summary?.outcomes).toEqual({ near_edge: 1 });
  await rig.pass(order, 2 * MINUTE);
  state.broken = true;
  expect(await list("hotelbeds")).toMatchObject({
    status: "incomplete",
    items: [],
    note: expect.stringContaining("tomorrow"),
  });
  state.broken = false;
  expect((await list("hotelbeds")).found).toEqual([["missing_at_supplier", order.id]]);

  Object.assign(state, { hidden: [], broken: true });
  await list("hotelbeds");
  expect(await rig.openCases(order)).toHaveLength(1);
  state.broken = false;
  await list("hotelbeds");
  expect(await rig.openCases(order)).toEqual([]);
});

test("a list that agrees does not close what a statement billed wrongly", async () => {
  const { rig, list, statement } = await setUp();
  const order = await rig.place();
  await statement([rowOf(order, { amount: 1 })]);
  await list("hotelbeds");
  expect(await rig.openCases(order)).toEqual([{ cause: "amount_differs", needsPerson: true }]);
});

test("Stripe's payments and refunds are compared both ways", async () => {
  const { rig, list } = await setUp();
  const [, refunded, behindOurBack, twice] = [
    await rig.place(),
    await rig.place(),
    await rig.place(),
    await rig.place(),
  ];
  await rig.place({ paymentMethod: "pm_card_visa_chargeDeclined" });
  await rig.act(refunded, { action: "cancel" });
  await rig.control.refundInDashboard(behindOurBack.reference, 500);
  const { operations } = rig.engine.providers.payments.get("stripe");
  const call = () => ({ key: crypto.randomUUID(), maySend: () => true, signal: new AbortController().signal });
  for (const reference of [twice.reference, `${rig.engine.installation.prefix}0000000000000000`, "another shop"]) {
    const made = await operations.create_payment({ reference, amount: twice.terms.price }, call());
    await operations.authorise(
      { paymentId: made.outcome === "succeeded" ? made.value.id : "", paymentMethod: "pm_card_visa" },
      call(),
    );
  }
  await rig.pass(twice, 2 * MINUTE);

  const run = await list("stripe");

  expect(run.summary).toMatchObject({ rows: 10, matched: 6 });
  expect(run.found).toEqual([
    ["made_elsewhere", null],
    ["unknown_to_us", null],
    ["duplicate_booking", twice.id],
    ["status_differs", behindOurBack.id],
  ]);
  expect(await rig.openCases(twice)).toEqual([{ cause: "payment_differs", needsPerson: true }]);

  await rig.act(behindOurBack, { action: "check" });
  await list("stripe");
  expect(await rig.openCases(behindOurBack)).toEqual([]);
});

test("a dispute whose event never came gets its case, however old the payment, and is asked about once", async () => {
  const { rig, list } = await setUp();
  const old = await rig.place();
  await rig.pass(old, 9 * 24 * 60 * MINUTE);
  const [recent, sound] = [await rig.place(), await rig.place()];
  await rig.control.dispute(old.reference, 500);
  await rig.control.dispute(recent.reference);

  const run = await list("stripe");

  expect(run).toMatchObject({ status: "complete", found: [] });
  expect(run.summary?.caveat).toBeUndefined();
  const disputed = [{ cause: "disputed", needsPerson: true }];
  expect(await Promise.all([old, recent, sound].map(rig.openCases))).toEqual([disputed, disputed, []]);
  const { seen } = await rig.order(old.id);
  expect(seen.payment?.disputes).toMatchObject([{ status: "open", amount: { amount: 500 } }]);

  await rig.control.closeDispute(recent.reference, "won");
  await rig.pass(sound, MINUTE);
  await list("stripe");
  expect((await rig.order(old.id)).seen).toEqual(seen);
  expect(await rig.openCases(recent)).toEqual([]);
});

test("a key that may not read disputes leaves the run complete, and the run says so", async () => {
  const { rig, list } = await setUp();
  const order = await rig.place();
  await rig.control.dispute(order.reference);
  await rig.control.setFault({ operation: "find_disputes", kind: "refuse", times: 1 });

  expect(await list("stripe")).toMatchObject({
    status: "complete",
    note: null,
    summary: {
      matched: 1,
      caveat: "Disputes were not read, so one may have no case. The Stripe key needs read access to Disputes.",
    },
  });

  await list("stripe");
  expect(await rig.openCases(order)).toEqual([{ cause: "disputed", needsPerson: true }]);
});

/** An order, and a second hold under its reference. */
async function withStrayHold(options: RigOptions = {}) {
  const desk = await setUp(options);
  const { rig } = desk;
  const order = await rig.place();
  const { operations } = rig.engine.providers.payments.get("stripe");
  const call = () => ({ key: crypto.randomUUID(), maySend: () => true, signal: new AbortController().signal });
  const made = await operations.create_payment({ reference: order.reference, amount: order.terms.price }, call());
  const paymentId = made.outcome === "succeeded" ? made.value.id : "";
  await operations.authorise({ paymentId, paymentMethod: "pm_card_visa" }, call());
  return {
    ...desk,
    order,
    paymentId,
    capture: () => operations.capture({ paymentId, amount: order.terms.price }, call()),
    flags: async () => (await rig.order(order.id)).progress.flags.map(({ finding }) => finding),
    /** Lets Stripe's events in, and applies the stray payment's of one type. */
    async hear(type: string) {
      await rig.control.sendEventsTo(rig.url);
      const events = () =>
        rig.db.prisma.providerEvent.findMany({ where: { paymentId, type: `payment_intent.${type}` } });
      await expect.poll(events).toHaveLength(1);
      await applyEvents(
        rig.db,
        rig.engine,
        (await events()).map(({ id }) => id),
      );
    },
  };
}

test.each(["hold", "charge"])("a stray %s that a person has accepted is flagged by no later event", async (kind) => {
  const { rig, list, byHand, order, capture, hear } = await withStrayHold();
  if (kind === "charge") await capture();
  const about = { runId: (await list("stripe")).id, kind: "duplicate_booking" } as const;
  await byHand((transaction, staff) =>
    decideFindings(transaction, staff, { about, state: "accepted", reason: "Ours" }),
  );

  await hear("amount_capturable_updated");
  expect(await rig.openCases(order)).toEqual([]);
  if (kind === "charge") await hear("succeeded");
  expect(await rig.db.prisma.case.findMany()).toMatchObject([{ closedAt: expect.any(Date) }]);
});

test("a stray hold that a list has shown is not cleared by the late event of its creation", async () => {
  const { list, paymentId, flags, hear } = await withStrayHold();
  await list("stripe");
  await hear("created");
  expect(await flags()).toEqual([`held:${paymentId}`]);
});

test("a stray hold that an event has reported is resolved once, and its capture is a new case", async () => {
  const { rig, list, order, paymentId, capture, flags } = await withStrayHold({ webhooks: true });
  await expect.poll(flags).toEqual([`held:${paymentId}`]);

  await list("stripe");
  await rig.act(order, { action: "resolve", cause: "payment_differs", resolution: "handled_elsewhere" });
  expect((await list("stripe")).items).toMatchObject([{ state: "settled" }]);
  expect(await rig.openCases(order)).toEqual([]);

  await capture();
  expect((await list("stripe")).items).toMatchObject([{ state: "open" }]);
  expect(await flags()).toEqual([`captured:${paymentId}`]);
});

test("more than one page of payments is read", async () => {
  const { rig, list } = await setUp();
  await Promise.all(Array.from({ length: 105 }, () => rig.place()));
  expect((await list("stripe")).summary).toMatchObject({ rows: 105, matched: 105 });
});

test("runs asked for together become one job", async () => {
  const { rig } = await setUp();
  const ask = () => rig.db.prisma.$transaction((transaction) => queueListRun(transaction, Date.now(), HOTELBEDS));
  expect(new Set(await Promise.all([ask(), ask(), ask()])).size).toBe(1);
  expect(
    (await rig.db.pool.query("SELECT FROM graphile_worker.jobs WHERE task_identifier = 'compare_with_list'")).rowCount,
  ).toBe(1);
});

test("a run waits for another of the same provider, and one that is stopped concludes nothing", async () => {
  const { rig, context, result, list, byHand } = await setUp();
  const order = await rig.place();
  await rig.control.alterCost(order.reference, 1);
  await rig.control.setFault({ operation: "find", kind: "hang_before", times: 1 });
  const first = await createRun(rig.db.prisma, Date.now(), HOTELBEDS);
  const hanging = compareWithList(context, first, 7);
  await rig.control.waitForHeld();
  const second = list("hotelbeds");
  const beaten = "SELECT FROM reconciliation_runs WHERE status = 'queued' AND beat_at > started_at + '1 second'";
  await expect.poll(async () => (await rig.db.pool.query(beaten)).rowCount).toBe(1);

  await byHand((transaction, staff) => stopRun(transaction, staff, first.id));
  await hanging;

  expect(await result(first.id)).toMatchObject({ status: "stopped", summary: null, items: [] });
  expect((await second).found).toEqual([["amount_differs", order.id]]);
});
