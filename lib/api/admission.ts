import type { MiddlewareHandler } from "hono";
import { ProblemError } from "../model/problems";
import type { ApiEnv, ApiOptions } from "./context";

/**
 * How many of each one process works on at once. They are counted apart, so that checkouts that wait for a slow
 * supplier shut out neither reads nor Stripe's events.
 */
export const MOST_AT_ONCE = { changes: 2048, reads: 1024, events: 1024 };

export type Admit = <Result>(work: () => Promise<Result>) => Promise<Result>;

/**
 * Work holds its place until it ends, even if its client has hung up, so no queue behind this can outgrow `most`.
 * `goingOn` counts what such work has started, which may outlast it and is held to the same limit.
 */
export function createAdmission(most: number, goingOn = (): number => 0): Admit {
  const detail = "This server is at capacity. This request changed nothing: send it again.";
  const refusal = new ProblemError("unavailable", detail, {}, 1);
  let underWay = 0;
  return async (work) => {
    if (underWay >= most || goingOn() >= most) throw refusal;
    underWay++;
    try {
      return await work();
    } finally {
      underWay--;
    }
  };
}

/** Comes first, so that a refusal reads no body and asks the database nothing. */
export function capacityGuard({ engine }: ApiOptions): MiddlewareHandler<ApiEnv> {
  const change = createAdmission(MOST_AT_ONCE.changes, () => engine.running);
  const read = createAdmission(MOST_AT_ONCE.reads);
  return (c, next) => (c.req.method === "GET" ? read : change)(next);
}
