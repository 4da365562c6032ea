import { expect, it } from "vitest";
import { readAccounts } from "../../../lib/engine/store/accounts";
import { catchUp } from "../../../lib/features/finance/ledger/catch-up";
import { createRig } from "../../support/rig";

it("keeps one balance for each currency through charges, refunds and failures, and after folding", async () => {
  const rig = await createRig();
  await rig.db.prisma.partner.updateMany({ data: { mayUseAccount: true, trustedMaxCost: true } });
  const place = (amount: number, currency: string, more = {}) =>
    rig.place({
      settlement: "partner",
      paymentMethod: undefined,
      price: { amount, currency },
      maxCost: { amount: 20_000, currency: "EUR" },
      ...more,
    });
  const [partly, cancelled] = await Promise.all([
    place(20_000, "EUR"),
    place(30_000, "EUR"),
    place(61_005, "KWD"),
    rig.place(),
  ]);
  await rig.act(partly, { action: "refund", amount: { amount: 1500, currency: "EUR" } });
  await rig.request("POST", `/v1/hotels/bookings/${cancelled.id}/cancel`);
  await rig.control.setFault({ operation: "book", kind: "refuse", times: 1 });
  expect((await place(40_000, "EUR")).state).toBe("voided");
  await place(31_000, "JPY", { rateId: "sandbox-supplier-error" });

  const expected = [
    { currency: "EUR", reserved: 0, charged: 50_000, refunded: 31_500 },
    { currency: "JPY", reserved: 31_000, charged: 0, refunded: 0 },
    { currency: "KWD", reserved: 0, charged: 61_005, refunded: 0 },
  ];
  expect(await readAccounts(rig.db.pool, [rig.partner.id])).toMatchObject(expected);
  await Promise.all([catchUp(rig.db), catchUp(rig.db)]);
  expect(await readAccounts(rig.db.pool, [rig.partner.id])).toMatchObject(expected);
  expect(await rig.db.prisma.reservation.count()).toBe(1);
});
