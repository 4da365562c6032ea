import type { MiddlewareHandler } from "hono";
import { Places } from "../engine/places";
import type { Partner } from "../features/partners/partners";
import { ProblemError, TurnedAway } from "../orders/problems";
import { BodyReader } from "./bodies";
import { type ApiContext, type ApiEnv, type ApiOptions, headerOf } from "./context";
import { RateLimit } from "./rate-limit";

const MAX_BODY_BYTES = 64 * 1024;

/** Finds the partner, applies its rate, reads the body, and holds a place until the answer is ready. */
export function createAdmission({ authenticate, rateLimit, db, engine }: ApiOptions): MiddlewareHandler<ApiEnv> {
  const arrivals = new Places("arrivals");
  const [changes, reads, repeats] = [new Places("changes"), new Places("reads"), new Places("repeats")];
  const bodies = new BodyReader();
  const rate = rateLimit > 0 ? new RateLimit(db, rateLimit, engine.now) : null;
  const overRate = new TurnedAway("rate_limited", `The limit is ${rateLimit} requests a second. Nothing was started.`);

  async function partnerOf(c: ApiContext): Promise<Partner> {
    const apiKey = /^Bearer +(\S+)$/i.exec(headerOf(c, "authorization") ?? "")?.[1];
    const partner = apiKey && (await arrivals.during(apiKey, () => authenticate(apiKey)));
    if (!partner) throw new ProblemError("unauthorised", "Send a valid API key as `Authorization: Bearer <apiKey>`.");
    return partner;
  }

  return async (c, next) => {
    const partner = await partnerOf(c);
    const { id } = partner;
    if (rate && !rate.admit(id)) throw overRate;
    c.set("partner", partner);
    const { incoming, outgoing } = c.env;
    if (incoming.method === "GET" || incoming.method === "HEAD") return reads.during(id, next);

    c.set("body", await bodies.read(incoming, MAX_BODY_BYTES));
    let places = changes;
    places.take(id);
    // A repeat does no work while it waits, so it gives its place to a request that does.
    c.set("stepAside", () => {
      if (repeats.refusalFor(id)) {
        outgoing.turnedAway = "capacity_repeats";
        return false;
      }
      places.release(id);
      places = repeats;
      places.take(id);
      return true;
    });
    try {
      await next();
    } finally {
      places.release(id);
    }
  };
}
