import { expect, test, vi } from "vitest";
import { printRun } from "../../../lib/features/reconciliation/command/output";
import { linkRow } from "../../../lib/features/reconciliation/links";
import { MOST_LISTED } from "../../../lib/features/reconciliation/shared";
import { createRig } from "../../support/rig";
import { comparer, costOf, rowOf } from "../../support/statements";

test("a run lists only so many of other people's bookings, and its counts and totals cover them all", async () => {
  vi.spyOn(MOST_LISTED, "elsewhere", "get").mockReturnValue(3);
  const rig = await createRig();
  const { statement, result, byHand, context } = comparer(rig);
  const [fine, renamed] = [await rig.place(), await rig.place()];
  const others = Array.from({ length: 50 }, (_, n) => rowOf(fine, { id: `9-${n}`, reference: "", amount: 100 }));
  const run = await statement([rowOf(fine), ...others, rowOf(renamed, { id: "X-1", reference: "" })]);

  const ours = costOf(fine) + costOf(renamed);
  const totals = [{ theirs: ours + 5000, ours }];
  const outcomes = { made_elsewhere: 51, missing_at_supplier: 1 };
  expect(run.summary).toMatchObject({ rows: 52, matched: 1, elsewhere: 51, unlisted: 48, outcomes, totals });
  const listed = run.items.filter(({ outcome }) => outcome === "made_elsewhere");
  // The last has the missing order's amount, so a person may want to link it.
  expect(listed.map(({ detail }) => detail.supplierReference)).toEqual(["9-0", "9-1", "X-1"]);
  expect([await rig.db.prisma.reconciliationItem.count(), await rig.db.prisma.finding.count()]).toEqual([4, 4]);

  let printed = "";
  const write = vi.spyOn(process.stdout, "write").mockImplementation((text, done) => {
    printed += text;
    done();
    return true;
  });
  await printRun(context, run.id, true).finally(() => write.mockRestore());
  expect(JSON.parse(printed)).toMatchObject({ rows: 52, matched: 1, unlisted: 48, findings: Array(4).fill({}) });

  const link = { findingId: listed[2]?.findingId as string, orderId: renamed.id, reason: "Their own number" };
  await byHand((transaction, staff) => linkRow(transaction, staff, link));
  const after = { matched: 2, elsewhere: 50, unlisted: 48, outcomes: { made_elsewhere: 50 }, totals };
  expect((await result(run.id)).summary).toMatchObject(after);
});
