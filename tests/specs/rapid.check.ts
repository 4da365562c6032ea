import { expect, test } from "vitest";
import { namedRapidRate, RAPID_RATES } from "../../lib/sandbox/rapid/rates";
import { roomsAt, WHEREABOUTS } from "../../lib/sandbox/samples/guests";
import { MINUTE } from "../support/rig";
import { coveredBy, describedBy, type Exchange, faultsIn, recordedRig, spoiled } from "./traffic";

const guest = { firstName: "Zoë", lastName: "Ortiz", email: "zoe+trips@example.com", ...WHEREABOUTS };

test("all that passes between the connector and the sandbox's Rapid fits Rapid's description", async () => {
  const rapid = describedBy("expedia-rapid/rapid-v3.openapi.json", "/v3");
  const { rig, exchanges, events, reaches, refusedEvents } = await recordedRig("rapid", "/v3");
  const { control } = rig;
  const place = (rateId = namedRapidRate("ok"), rooms = 1) =>
    rig.place({
      supplier: "rapid",
      guest,
      remark: "A quiet room, please.",
      price: { amount: 18_400 * rooms, currency: "EUR" },
      rateId: undefined,
      ...roomsAt(rateId, rooms, guest),
    });

  await rig.engine.providers.suppliers.get("rapid")?.check?.();
  for (const { id, rooms } of RAPID_RATES) {
    const order = await rig.pass(await place(id, rooms), MINUTE);
    if (order.state !== "confirmed") continue;
    const path = `/v1/hotels/bookings/${order.id}`;
    await rig.request("GET", `${path}/cancellation`);
    await rig.request("POST", `${path}/cancel`, { body: {}, headers: { prefer: "wait=1" } });
  }

  const order = await place();
  await reaches(order, "confirmed");
  await control.alterBooking(order.reference, { status: "pending" });
  await control.cancelByHotel(order.reference);
  await control.addBooking(order.reference);
  await rig.pass(order, MINUTE);

  // The same request again, as after a timeout.
  const booked = exchanges.findLast(({ reply }) => reply.status === 201) as Exchange;
  const { url, headers, body } = booked.request;
  const { host: _, connection: __, ...own } = headers as Record<string, string>;
  await fetch(rig.sandbox.url + url.pathname + url.search, { method: "POST", headers: own, body });

  for (const kind of ["down", "throttle", "account_disabled", "dead_key"] as const) {
    await control.setFault({ provider: "rapid", kind, times: 1 });
    await rig.engine.providers.suppliers.get("rapid")?.check?.();
  }

  expect.soft(faultsIn(rapid, exchanges)).toEqual([]);
  expect.soft(events.flatMap(({ body }) => rapid.schemaFaults("Notification", body))).toEqual([]);
  expect.soft(await refusedEvents()).toEqual([]);
  expect.soft(coveredBy(rapid, exchanges)).toEqual(
    expect.arrayContaining(
      Object.entries({
        "GET /properties/{property_id}/rooms/{room_id}/rates/{rate_id}": [200],
        "POST /itineraries": [201, 400, 409, 410, 500],
        "GET /itineraries": [200, 206, 401, 403, 429, 500, 503],
        "GET /itineraries/{itinerary_id}": [200, 206],
        "DELETE /itineraries/{itinerary_id}/rooms/{room_id}": [202, 204, 400],
      }).flatMap(([operation, statuses]) => statuses.map((status) => `${operation} ${status}`)),
    ),
  );
  expect
    .soft(new Set(events.map(({ type }) => type)))
    .toEqual(new Set(["agent.change", "supplier.cancel", "agent.create"].map((kind) => `itinerary.${kind}`)));
  console.log(`Rapid: checked ${exchanges.length} requests with their replies, and ${events.length} events.`);

  // The check can fail.
  const { request, reply } = booked;
  expect(rapid.requestFaults(spoiled(request, { reference: "R" }))).toEqual(["body has the unknown field reference"]);
  expect(rapid.requestFaults({ ...request, headers: { ...headers, "customer-ip": undefined } })).toEqual([
    "the header lacks Customer-Ip",
  ]);
  expect(rapid.requestFaults({ ...request, url: new URL(`${url}&hold=true`) })).toEqual([
    "the query has the unknown parameter hold",
  ]);
  expect(rapid.replyFaults(request, spoiled(reply, { itinerary_id: 7 }))).toEqual(["body/itinerary_id must be string"]);
  expect(rapid.replyFaults(request, { ...reply, status: 200 })).toEqual(["the status 200 is not described"]);
});
