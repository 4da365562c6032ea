import { expect, test } from "vitest";
import { createRig } from "../../support/rig";

test("a storefront's test answers for the hotel, once", async () => {
  const rig = await createRig();
  for (const confirms of [true, false]) {
    const order = await rig.place({ rateId: "sandbox-on-request-unanswered" });
    const answer = () => rig.request("POST", `/v1/sandbox/bookings/${order.id}/hotel-answer`, { body: { confirms } });
    expect([(await answer()).status, (await answer()).status]).toEqual([200, 422]);
    const booking = { status: confirms ? "confirmed" : "cancelled", cost: { amount: confirms ? 15_200 : 0 } };
    expect((await rig.control.books(order.reference)).bookings).toMatchObject([booking]);
  }
});
