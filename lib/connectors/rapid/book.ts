import { z } from "zod";
import type { Answer, RequestOf, RoomGuest, SupplierBooking } from "../../orders/calls";
import { refused } from "../answers";
import { bookingOf } from "./booking";
import { phoneParts } from "./checkout-problem";
import type { Ask } from "./client";
import { withCurrentCost } from "./errors";
import { identifier } from "./itinerary";
import { bookLink, retrieveLink, splitRateId } from "./links";
import { retrieve } from "./look-ups";
import { namesFor } from "./rooms";

const created = z.object({
  itinerary_id: identifier,
  links: z.object({ retrieve: retrieveLink }).nullable().catch(null),
});

function nameOf({ firstName, lastName }: RoomGuest): object {
  return { given_name: firstName, family_name: lastName };
}

export async function book(ask: Ask, request: RequestOf<"book">): Promise<Answer<SupplierBooking>> {
  const { reference, guest, rooms, remark } = request;
  const { email, ip, country } = guest;
  const { path, occupancies } = splitRateId(rooms[0]?.rateId ?? "");
  const phone = phoneParts(guest.phone);
  if (!bookLink.safeParse({ href: `/v3${path}` }).success) return refused("rejected", "The rate has not been priced");
  if (!ip || !country || !phone) return refused("rejected", "Rapid needs the guest's IP address, country and phone");
  const address = {
    country_code: country,
    postal_code: guest.postalCode?.trim(),
    state_province_code: guest.state?.trim().toUpperCase(),
  };
  const body = {
    affiliate_reference_id: reference,
    hold: false,
    email,
    phone,
    rooms: namesFor(occupancies, rooms[0]?.guests ?? [], guest).map((name) => ({
      ...nameOf(name),
      special_request: remark || undefined,
    })),
    payments: [{ type: "affiliate_collect", billing_contact: { ...nameOf(guest), address } }],
  };
  const made = await ask({ method: "POST", path, effect: "books", ip, body }, created);
  if (made.outcome !== "succeeded") return withCurrentCost(made, request.cost);

  // The answer has no cost or status. Whatever becomes of the retrieve, the itinerary exists and is not sent again.
  const { itinerary_id: id, links } = made.value;
  const found = await retrieve(ask, { supplierReference: id, email, ip }, links?.retrieve);
  const booking = found.outcome === "succeeded" ? bookingOf(found.value, reference) : null;
  if (booking?.reference === reference.toUpperCase()) {
    return { outcome: "succeeded", value: booking, evidence: found.evidence };
  }
  const why = found.outcome === "succeeded" ? "It bears another reference" : found.detail;
  const detail = `Rapid made itinerary ${id}, and has not shown its cost and status. ${why}`;
  return { outcome: "unknown", detail, evidence: made.evidence, claimed: true };
}
