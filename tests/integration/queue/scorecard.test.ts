import { expect, test } from "vitest";
import { checkOrders } from "../../../lib/features/batches/actions";
import { countScores } from "../../../lib/features/overview/counting";
import { overview } from "../../../lib/features/overview/views";
import { createRig, MINUTE, type Rig } from "../../support/rig";
import { readAs } from "../support/desk";
import { createDesk, finish, placeAbsent, submit } from "./support";

async function scorecardOf(rig: Rig, input: object = {}) {
  await Promise.all([countScores(rig), countScores(rig)]);
  return (await readAs(rig, "support", overview, input)).scorecard;
}

test("the scorecard follows orders as they settle, and counts the same from history alone", async () => {
  const rig = await createDesk();
  await rig.place();
  await rig.control.setFault({ operation: "book", kind: "error_after", times: 1 });
  const unseen = await rig.place();
  expect((await rig.control.books(unseen.reference)).totals).toMatchObject({ bookings: 1, captures: 1 });
  await rig.place({ paymentMethod: "pm_sandbox_captureRefused" });
  const [checked, doubled] = await placeAbsent(rig, 2);
  expect((await scorecardOf(rig)).total).toMatchObject({ placed: 5, stuck: 4, alone: 1, open: 3, prevented: 1 });

  await rig.control.addBooking(checked.reference, "sandbox-ok");
  await finish(rig, (await submit(rig, "ops", checkOrders, { orderIds: [checked.id], perSecond: 1 })).id);
  await rig.control.addBooking(doubled.reference, "sandbox-ok");
  await rig.control.addBooking(doubled.reference);
  await rig.pass(doubled, MINUTE);

  const scorecard = await scorecardOf(rig);
  const settled = { alone: 1, helped: 1, prevented: 2, found: 1 };
  expect(scorecard.total).toMatchObject({ ...settled, placed: 5, stuck: 4, open: 2, half: 0, most: 6 });
  expect(scorecard.providers).toMatchObject([
    { name: "hotelbeds", placed: 5, stuck: 3, ...settled },
    { name: "stripe", placed: 5, stuck: 1, open: 1, half: null, prevented: 0, found: 0 },
  ]);
  for (const period of ["24h", "7d", "30d"]) {
    const { total, bars } = await scorecardOf(rig, { period, provider: "hotelbeds" });
    expect([total.stuck, bars.reduce((sum, { stuck }) => sum + stuck, 0)]).toEqual([3, 3]);
  }

  await rig.db.pool.query(
    "DELETE FROM scorecard_tallies; DELETE FROM scorecard_orders; DELETE FROM scorecard_progress",
  );
  expect(await scorecardOf(rig)).toEqual(scorecard);
});

test("no double is prevented at a supplier that would have turned a second booking away", async () => {
  const rig = await createRig({ supplier: (hotelbeds) => ({ ...hotelbeds, refusesRepeats: true }) });
  await rig.control.setFault({ operation: "book", kind: "error_after", times: 1 });
  await rig.place();
  expect((await scorecardOf(rig)).total).toMatchObject({ alone: 1, prevented: 0 });
});
