import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { BLOATED } from "../../../lib/engine/store/under-way";
import { createRig } from "../../support/rig";

test("checkouts keep out of a bloated table of orders under way, and a key still books once", async () => {
  const rig = await createRig();
  const bytes = async () =>
    (await rig.db.pool.query("SELECT pg_relation_size('orders_under_way')::int AS n")).rows[0].n;
  await rig.place();
  expect(await bytes()).toBeGreaterThan(0);

  vi.spyOn(BLOATED, "bytes", "get").mockReturnValue(-1);
  await rig.db.pool.query("TRUNCATE orders_under_way");
  await rig.engine.runner.checkBloat();
  const key = randomUUID();
  const [order, repeat] = await Promise.all([rig.place({}, key), rig.place({}, key)]);

  expect([await bytes(), order.state, repeat.id]).toEqual([0, "confirmed", order.id]);
  expect(await rig.books(order)).toMatchObject({ liveBookings: 1, captures: 1 });
});
