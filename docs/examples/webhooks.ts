import type { Booking, Client, WebhookBody } from "onceover/client";
import { Webhook } from "standardwebhooks";

/** `save` must be safe to repeat. If it throws, answer 500, and the event is sent again. */
export function webhookHandler(onceover: Client, secret: string, save: (booking: Booking) => Promise<void>) {
  const webhook = new Webhook(secret);
  return async (request: Request): Promise<Response> => {
    let event: WebhookBody;
    try {
      // The signature covers the exact bytes, so nothing may parse the body first.
      event = webhook.verify(await request.text(), Object.fromEntries(request.headers)) as WebhookBody;
    } catch {
      return new Response(null, { status: 400 });
    }
    // Events can come twice and out of order, so save the booking as it is now.
    await save(await onceover.get(event.data.id));
    return new Response(null, { status: 204 });
  };
}
