import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { ProblemError, TurnedAway } from "../orders/problems";
import { type ApiEnv, type ApiOptions, headerOf } from "./context";

export const MAX_BODY_BYTES = 64 * 1024;

export function partnerGuard({ authenticate, rateLimit }: ApiOptions): MiddlewareHandler<ApiEnv> {
  // In memory, since a shared counter would add a database write to every request that it is there to spare.
  const limiter = rateLimit > 0 ? new RateLimiterMemory({ points: rateLimit, duration: 1 }) : null;
  return async (c, next) => {
    const apiKey = /^Bearer +(\S+)$/i.exec(headerOf(c, "authorization") ?? "")?.[1];
    const partner = apiKey ? await authenticate(apiKey) : null;
    if (!partner) throw new ProblemError("unauthorised", "Send a valid API key as `Authorization: Bearer <apiKey>`.");
    await limiter?.consume(partner.id).catch(() => {
      throw new TurnedAway("rate_limited", `The limit is ${rateLimit} requests a second. Nothing was started.`);
    });
    c.set("partner", partner);
    await next();
  };
}

export function sizeGuard(maxBytes: number): MiddlewareHandler<ApiEnv> {
  const tooLarge = (): never => {
    throw new ProblemError("body_too_large", `The body must be at most ${maxBytes} bytes.`);
  };
  const limitStream = bodyLimit({ maxSize: maxBytes, onError: tooLarge });
  // Hono's limit builds a web stream for every request, which only a body of unknown length needs.
  return (c, next) => {
    if (headerOf(c, "transfer-encoding")) return limitStream(c, next);
    return Number(headerOf(c, "content-length") ?? 0) > maxBytes ? tooLarge() : next();
  };
}
