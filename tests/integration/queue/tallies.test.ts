import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { foldTallies } from "../../../lib/engine/store/tallies";
import { countByHour, countByState, sumAtRisk, sumHeld, sumHeldIn } from "../../../lib/features/orders/totals";
import { countOpenCases, countOrdersMatching } from "../../../lib/features/queue/case-counts";
import { countHoldings } from "../../../lib/features/queue/handover";
import { type CaseFilter, findIncidents, findOpenCases, oldestOpenCase } from "../../../lib/features/queue/queries";
import { EXPIRING_MS, QUEUE_TABS } from "../../../lib/features/queue/shared";
import { isResting, STATES } from "../../../lib/orders/states";
import type { Database } from "../../../lib/platform/database/database";
import type { Case } from "../../../lib/platform/database/generated/client";
import { createDatabase } from "../../support/database";
import { multiply } from "../../support/multiply";
import { overwrite } from "../../support/overwrite";
import { createRig, HOUR } from "../../support/rig";

const now = Date.now();
const viewpoint = { userId: "usr_ops", now };
const DEADLINES = [-900 * HOUR, -2 * HOUR, HOUR, EXPIRING_MS - 1, EXPIRING_MS, 900 * HOUR];

const UNKNOWN = { cause: "booking_unknown", provider: "hotelbeds" } as const;

const anyCase = fc.record({
  number: fc.nat(24),
  needsPerson: fc.boolean(),
  amount: fc.nat(3),
  provider: fc.constantFrom("stripe", "hotelbeds"),
  deadline: fc.constantFrom(null, ...DEADLINES.map((ms) => new Date(now + ms))),
  ownerId: fc.constantFrom(null, "usr_ops", "usr_admin"),
  closedAt: fc.constantFrom(null, null, null, new Date(now)),
});

const least = (times: (Date | null)[]) => Math.min(...times.map((time) => time?.getTime() ?? Infinity));
const ordersIn = (cases: { orderId: string }[]) => [...new Set(cases.map(({ orderId }) => orderId))];

async function expectCountsOf(db: Database, open: Case[]) {
  const tabs = {
    person: open.filter((one) => one.needsPerson),
    check: open.filter((one) => !one.needsPerson),
    expiring: open.filter((one) => one.cause === "booked_unpaid" || least([one.deadline]) < now + EXPIRING_MS),
    mine: open.filter((one) => one.ownerId === viewpoint.userId),
    snoozed: [],
    all: open,
  };
  const [counts, incidents] = [await countOpenCases(db, viewpoint), await findIncidents(db)];
  const from = (origin: { cause: string; provider: string }) => (one: Case) =>
    one.cause === origin.cause && one.provider === origin.provider;
  const narrowings: [Partial<CaseFilter>, (one: Case) => boolean][] = [
    [{}, () => true],
    [{ provider: "stripe" }, (one) => one.provider === "stripe"],
    [{ except: incidents }, (one) => open.filter(from(one)).length < 5],
  ];
  for (const tab of QUEUE_TABS) {
    expect(counts[tab], tab).toBe(tabs[tab].length);
    for (const [narrowing, keeps] of narrowings) {
      const [filter, wanted] = [{ ...viewpoint, tab, ...narrowing }, tabs[tab].filter(keeps)];
      const inIncidents = "except" in narrowing ? counts[tab] - wanted.length : 0;
      expect(await countOrdersMatching(db, filter), tab).toEqual({
        cases: wanted.length,
        inIncidents,
        orders: ordersIn(wanted).length,
        more: false,
      });
      const inOrder = (await findOpenCases(db, { ...viewpoint, tab })).map(({ id }) => id);
      const listed = (await findOpenCases(db, filter)).map(({ id }) => id);
      expect(listed).toEqual(inOrder.filter((id) => wanted.some((one) => one.id === id)));
    }
  }
  for (const incident of incidents) {
    const own = open.filter(from(incident));
    expect([incident.cases, incident.startedAt, incident.deadline?.at ?? Infinity]).toEqual([
      own.length,
      least(own.map((one) => one.openedAt)),
      least(own.map((one) => one.deadline)),
    ]);
  }
  const largest = ordersIn(open).map((id) =>
    Math.max(...open.map((one) => (one.orderId === id ? Number(one.amount) : 0))),
  );
  const amount = largest.reduce((sum, one) => sum + one, 0);
  expect(await sumAtRisk(db)).toEqual([{ currency: "EUR", amount, orders: largest.length }]);
  expect((await oldestOpenCase(db))?.openedAt.getTime()).toBe(least(open.map((one) => one.openedAt)));
  const unowned = (await countHoldings(db)).find(({ ownerId }) => ownerId === null);
  expect(unowned?.cases ?? 0).toBe(tabs.person.filter(({ ownerId }) => ownerId === null).length);
}

test("the queue's counts equal its cases as they open, change and close, before and after folding", async () => {
  const rig = await createRig();
  const { db } = rig;
  const orderIds = await multiply(rig, await rig.place(), 9);
  for (const changes of fc.sample(fc.array(anyCase, { minLength: 40, maxLength: 40 }), { numRuns: 2, seed: 1 })) {
    for (const { number, amount, deadline, closedAt, ownerId, ...rest } of changes) {
      const one = {
        ...rest,
        id: `case_${number}`,
        cause: number % 4 ? "disputed" : "booked_unpaid",
        finding: "",
        atRisk: { amount, currency: "EUR" },
        deadline: deadline && { at: +deadline, kind: "urgent" },
        openedAt: number,
        closedAt: closedAt && +closedAt,
      } as const;
      await overwrite(db, orderIds[number % 9] as string, { cases: [one] });
      await db.prisma.case.update({ where: { id: one.id }, data: { ownerId } });
    }
    const open = await db.prisma.case.findMany({ where: { closedAt: null } });
    await expectCountsOf(db, open);
    await foldTallies(db);
    await expectCountsOf(db, open);
  }
});

test("an order that is not at rest counts once, in whichever state, with its hold", async () => {
  const rig = await createRig();
  const { id, terms } = await rig.place({ rateId: "sandbox-lookup-down" });
  for (const state of STATES.filter((one) => !isResting(one))) {
    for (const held of [true, false]) {
      await overwrite(rig.db, id, { state, held });
      if (held) await foldTallies(rig.db);
      expect(Object.entries(await countByState(rig.db)).filter(([, orders]) => orders)).toEqual([[state, 1]]);
      const hourly = await countByHour(rig.db, new Date(now - HOUR));
      expect(hourly.filter(({ orders }) => orders)).toMatchObject([{ state, orders: 1 }]);
      const holds = held ? [{ ...terms.price, orders: 1 }] : [];
      expect([await sumHeld(rig.db), await sumHeldIn(rig.db, UNKNOWN)]).toEqual([holds, holds]);
    }
  }
});

test("a hold moves with its order from one incident to the next, and leaves when it is released", async () => {
  const rig = await createRig();
  const order = await rig.place({ rateId: "sandbox-lookup-down" });
  const holds = [{ ...order.terms.price, orders: 1 }];
  expect(await sumHeldIn(rig.db, UNKNOWN)).toEqual(holds);

  await rig.control.heal(order.reference);
  await rig.control.setFault({ operation: "capture", kind: "refuse" });
  const [next] = (await rig.pass(order, HOUR)).progress.cases;
  const heldIn = () => Promise.all([UNKNOWN, next ?? UNKNOWN].map((origin) => sumHeldIn(rig.db, origin)));
  expect(await heldIn()).toEqual([[], holds]);
  await rig.act(order, { action: "void" });
  expect(await heldIn()).toEqual([[], []]);
});

test("hours beyond the longest chart fold into one row, and later ones stay apart", async () => {
  const db = await createDatabase();
  onTestFinished(db.drop);
  const data = [1, 30, 40, 400].map((days) => ({ hour: new Date(now - days * 24 * HOUR), state: "voided", orders: 2 }));
  await db.prisma.tally.createMany({ data });
  await foldTallies(db);
  expect([await db.prisma.tally.count(), (await countByState(db)).voided]).toEqual([3, 8]);
  expect(await countByHour(db, new Date(now - 31 * 24 * HOUR))).toHaveLength(2);
});
