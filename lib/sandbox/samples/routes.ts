import { z } from "zod";
import { ownOrder } from "../../api/bookings";
import type { PostRoute } from "../../api/context";
import { bodyOf, parseBody } from "../../api/input";
import { json } from "../../api/output";
import { ProblemError } from "../../orders/problems";
import type { SandboxControl } from "../control";
import { faceTheBank } from "./guest-at-bank";

const outcomeSchema = z.strictObject({ passes: z.boolean() });
const answerSchema = z.strictObject({ confirms: z.boolean() });

/** What a storefront's tests can ask of a sandbox installation, with their API key. */
export function sandboxRoutes(control: SandboxControl): PostRoute[] {
  const authenticate: PostRoute["handle"] = async (c, options) => {
    const { passes } = parseBody(outcomeSchema, bodyOf(c));
    const { id, reference } = await ownOrder(c, options.db);
    const waiting = (await control.books(reference)).payments.findLast(({ status }) => status === "requires_action");
    if (!waiting) {
      throw new ProblemError("invalid_state", "No payment of this booking waits for 3-D Secure.", { bookingId: id });
    }
    await faceTheBank(options, control, waiting, passes);
    return json({ paymentId: waiting.id, passes });
  };
  const answerRequest: PostRoute["handle"] = async (c, { db, engine }) => {
    const { confirms } = parseBody(answerSchema, bodyOf(c));
    const { id, reference } = await ownOrder(c, db);
    const waiting = (await control.books(reference)).bookings.findLast(({ status }) => status === "pending");
    if (!waiting)
      throw new ProblemError("invalid_state", "This booking does not wait for the hotel.", { bookingId: id });
    await (confirms ? control.alterBooking(waiting.id, { status: "confirmed" }) : control.cancelByHotel(waiting.id));
    // A test should not have to wait for the order's next look-up.
    await (await engine.tell(id, { type: "hint", about: "booking" }))?.parked;
    return json({ supplierReference: waiting.id, confirms });
  };
  return [
    { path: "/v1/sandbox/bookings/{id}/3ds", handle: authenticate },
    { path: "/v1/sandbox/bookings/{id}/hotel-answer", handle: answerRequest },
  ];
}
