import type { Client, SavedRequest } from "onceover/client";

/** For a page that asks again every few seconds. Asking never starts a second checkout. */
export async function messageFor(onceover: Client, saved: SavedRequest): Promise<string> {
  const result = await onceover.resume(saved, { waitSeconds: 2 });
  switch (result.outcome) {
    case "done":
      return `Booked. Your reference is ${result.booking.reference}.`;
    case "refused":
      return result.problem.code === "payment_declined" ? "Your card was declined." : "We could not book this room.";
    case "action_required":
    case "authentication_required":
      return "Please confirm the payment with your bank.";
    case "pending":
      return "We are confirming your room. Please do not book again.";
  }
}
