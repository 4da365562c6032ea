import { expect, test } from "vitest";
import { callsInFlight } from "../../../lib/engine/lease";
import { countUnfinishedHolds } from "../../../lib/features/orders/totals";
import { raiseHangingAlerts } from "../../../lib/features/queue/alerts";
import { findHanging } from "../../../lib/features/queue/hanging";
import { createRig, MINUTE, SECOND } from "../../support/rig";

test("cards that are held on hanging calls are counted, and a person is told once, long before the time limit", async () => {
  const rig = await createRig({ timeoutMs: 2 * MINUTE });
  const { db, control } = rig;
  await rig.place();
  await control.setFault({ operation: "book", kind: "hang_before" });
  const send = async () => (await rig.book({ headers: { prefer: "respond-async" } })).json();
  const [order] = await Promise.all(Array.from({ length: 5 }, send));
  const messages = async () => {
    await raiseHangingAlerts(rig as never, "http://127.0.0.1");
    const { rows } = await db.pool.query("SELECT payload FROM graphile_worker._private_jobs");
    return rows.flatMap(({ payload }) => payload.text ?? []);
  };

  await expect.poll(async () => (await control.books()).totals.liveHolds).toBe(5);
  await expect.poll(() => countUnfinishedHolds(db)).toBe(5);
  await expect.poll(() => callsInFlight(db)).toMatchObject([{ provider: "hotelbeds", calls: 5, cards: 0 }]);
  expect(await messages()).toEqual([]);

  await rig.pass(order, 15 * SECOND);
  const words = "5 orders with a card held or being authorised have waited over 15 seconds for Hotelbeds to answer.";
  await expect.poll(() => findHanging(db)).toEqual([{ provider: "hotelbeds", words }]);
  expect((await callsInFlight(db))[0]?.oldestMs).toBeGreaterThanOrEqual(15 * SECOND);
  await messages();
  expect(await messages()).toEqual([expect.stringContaining(words)]);

  await control.releaseHeld();
  await expect.poll(async () => [await callsInFlight(db), await countUnfinishedHolds(db)]).toEqual([[], 0]);
});
