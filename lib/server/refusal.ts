import type { RequestListener } from "node:http";
import type { Clock } from "../engine/clock";
import { ProblemError } from "../orders/problems";

/** These say that the process is alive, and what is wrong with it. */
const ALWAYS_SERVED = /^\/(?:healthz|metrics)(?:\?|$)/;

const RETRY_AFTER_SECONDS = 5;

/** With a wrong clock, a process would misjudge events' signatures and sign-ins, and misdate history. */
export function whileClockIsRight(clock: Clock, next: RequestListener): RequestListener {
  return (request, response) => {
    const wrong = clock.problem;
    if (!wrong || ALWAYS_SERVED.test(request.url ?? "")) return next(request, response);
    const { problem } = new ProblemError("unavailable", `${wrong} This request changed nothing: send it again.`);
    const headers = { "content-type": "application/problem+json", "retry-after": String(RETRY_AFTER_SECONDS) };
    response.writeHead(problem.status, { ...headers, "cache-control": "no-store" }).end(JSON.stringify(problem));
  };
}
