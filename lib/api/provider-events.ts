import type { Hono } from "hono";
import { eventsPath, everyProvider } from "../connectors/contract";
import { Places } from "../engine/places";
import { createInbox } from "../features/webhooks/inbox";
import { ProblemError } from "../orders/problems";
import { BodyReader } from "./bodies";
import { type ApiEnv, type ApiOptions, headerOf } from "./context";
import { sendJson } from "./output";

const RECEIVED = JSON.stringify({ received: true });

export function addEventRoutes(app: Hono<ApiEnv>, { db, engine }: ApiOptions): void {
  const store = createInbox(db);
  // Only a verified event takes a place. Anyone could hold them all with bodies that never end.
  const places = new Places("events");
  // Apart from the partners', since these need no key.
  const bodies = new BodyReader();
  for (const { name: provider, events } of everyProvider(engine.providers)) {
    if (!events) continue;
    const { maxBytes, secretSetting, read, acknowledgement = RECEIVED } = events;
    const path = eventsPath({ name: provider });
    app.post(path, async (c) => {
      c.env.outgoing.route = path;
      // The provider retries for days, so events are not lost while someone sets it.
      if (!read) throw new ProblemError("unavailable", `${secretSetting} is not set, so no event can be verified.`);
      const found = await read(await bodies.read(c.env.incoming, maxBytes), (name) => headerOf(c, name));
      if ("problem" in found) throw new ProblemError("invalid_request", found.problem);
      const kept = found.map((event) => {
        const reference = event.reference?.startsWith(engine.installation.prefix) ? event.reference : null;
        return { ...event, provider, reference, at: engine.now() };
      });
      await places.during(provider, () => Promise.all(kept.map(store)));
      return sendJson(c.env.outgoing, acknowledgement);
    });
  }
}
