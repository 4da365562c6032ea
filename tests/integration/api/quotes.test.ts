import { expect, test } from "vitest";
import { createClient } from "@/lib/client/index";
import { createModuleSupplier } from "@/lib/connectors/module/supplier";
import { dateOf } from "@/lib/sandbox/catalogue";
import { rapidCheckout } from "../../support/rapid";
import { createRig, type Rig } from "../../support/rig";
import { DAY, eur } from "../connectors/support";
import { STAY } from "../suppliers/support";

const clientOf = ({ url, partner }: Rig) => createClient({ baseUrl: url, apiKey: partner.apiKey, retryForMs: 0 });
const codeOf = (asking: Promise<unknown>) => asking.catch(({ problem }) => `${problem.status} ${problem.code}`);

test("a rate is quoted with or without a key, and nothing is booked or stored", async () => {
  const rig = await createRig();
  const { quote } = clientOf(rig);
  const given = await quote({ rooms: [{ rateId: "sandbox-ok|2~2~0" }] });
  expect(given).toMatchObject({ supplier: "hotelbeds", cost: eur(30_400), roomCount: 2, payAtHotel: false });
  expect(given.penalties).toMatchObject([{ from: given.freeCancellationUntil, amount: eur(15_200) }]);
  expect(Date.parse(given.checkIn) - Date.parse(given.freeCancellationUntil)).toBe(2 * DAY);
  const keyed = await rig.request("POST", "/v1/hotels/quotes", { body: { rateId: "sandbox-pay-at-hotel" } });
  expect(await keyed.json()).toMatchObject({ payAtHotel: true });

  await rig.control.setFault({ provider: "rapid", kind: "down" });
  const { supplier, rateId } = rapidCheckout();
  const asked = [{ rateId: "sandbox-sold-out" }, {}, { supplier: "nobody", rateId }, { supplier, rateId }];
  expect(await Promise.all(asked.map((body) => codeOf(quote(body))))).toEqual([
    "422 rate_unavailable",
    "400 invalid_request",
    "400 invalid_request",
    "503 unavailable",
  ]);
  expect([await rig.db.prisma.order.count(), (await rig.control.books()).totals.bookings]).toEqual([0, 0]);
});

test("a module that obeys maxCost gives a quote, and one that only offers it gives none", async () => {
  const price = ({ rooms, maxCost }) => {
    if (rooms[0].rateId === "echo") return { cost: maxCost, stay: STAY };
    return maxCost.amount < 500 ? { refused: "price_changed" } : { cost: { ...maxCost, amount: 500 }, stay: STAY };
  };
  const rig = await createRig({ supplier: () => createModuleSupplier({ price, book: () => null }, { name: "inn" }) });
  const { quote } = clientOf(rig);
  expect(await quote({ rateId: "any", currency: "USD" })).toMatchObject({ cost: { amount: 500, currency: "USD" } });
  expect(await codeOf(quote({ rateId: "echo" }))).toBe("422 not_possible");
});

test("a change is quoted with its difference, and the booking stays as it is", async () => {
  const rig = await createRig();
  const { quoteModification } = clientOf(rig);
  const order = await rig.place();
  for (const nights of [1, -1]) {
    const checkOut = dateOf(Date.parse(order.agreed.booking.stay.checkOut) + nights * DAY);
    const difference = eur(nights * 7600);
    expect(await quoteModification(order.id, { checkOut })).toEqual({ cost: eur(15_200 + nights * 7600), difference });
  }
  expect((await rig.control.books()).bookings).toMatchObject([{ modifications: 0, cost: eur(15_200) }]);
  const others = [await rig.place(rapidCheckout()), await rig.place({ rateId: "sandbox-sold-out" }), { id: "ord_x" }];
  expect(await Promise.all(others.map(({ id }) => codeOf(quoteModification(id, { remark: "Late" }))))).toEqual([
    "422 not_possible",
    "422 invalid_state",
    "404 not_found",
  ]);
});
