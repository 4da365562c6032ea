import { expect, test } from "vitest";
import { matchAll } from "../../../lib/features/watch/match";
import { saveImported, saveScanned } from "../../support/foreign-orders";
import { score } from "../../support/foreign-score";
import { createRig } from "../../support/rig";

test("among generated orders, every fault that their records can show is found, and no other", async () => {
  const rig = await createRig();
  const month = { count: 1500, seed: 1, now: rig.engine.now(), unusual: 0.7 };

  for (const [save, hasOrders] of [
    [saveScanned, false],
    [saveImported, true],
  ] as const) {
    await save(rig, month);
    // Only the orders that could be at fault, so that one which is taken for sound shows as missed.
    await matchAll(rig, { listAtOnce: 0 });
    const { kinds, missed, asked, falseAlarms, unhedged, suggestions } = await score(rig.db, month, hasOrders);
    expect([missed.clear, missed.unlinked, asked.clear, falseAlarms.clear, unhedged]).toEqual([{}, {}, {}, {}, {}]);
    expect(Object.values(kinds).filter(({ found }) => found > 0)).toHaveLength(hasOrders ? 8 : 6);
    expect(suggestions.right).toBeGreaterThanOrEqual(0.9 * Math.max(suggestions.made, suggestions.possible));
  }
  expect(await rig.control.requests()).toEqual([]);
});
