import type { Logger } from "pino";
import { type Observer, statusOf } from "./observer";

/** What goes well is logged only at `debug`, since a line costs more than a step of a checkout. */
export function logObserver(log: Logger): Observer {
  const logsAll = log.isLevelEnabled("debug");
  return {
    ended(exchange): void {
      const status = statusOf(exchange);
      const level = status >= 499 && exchange.route !== "probe" ? "warn" : "debug";
      if (level === "debug" && !logsAll) return;
      const { requestId, orderId, route, startedAt, req: request } = exchange;
      const ms = Math.round(performance.now() - startedAt);
      log[level]({ requestId, orderId, method: request.method, route, status, ms }, "a request ended");
    },

    committed({ order, ended, cases, entries }): void {
      const orderId = order.id;
      const isUnanswered = ended?.answer.outcome === "unknown" || ended?.answer.outcome === "unsent";
      if (ended && (isUnanswered || logsAll)) {
        const { flight, answer, endedAt, late } = ended;
        const call = { provider: flight.provider, step: flight.step, outcome: answer.outcome, late };
        // The answer's own words can quote the request. They are on the order's page.
        const wire = { status: answer.evidence?.status, ms: Math.round(endedAt - flight.at) };
        log[isUnanswered ? "warn" : "debug"]({ orderId, ...call, ...wire }, "a call ended");
      }
      if (logsAll) for (const { from, to } of entries) if (to) log.debug({ orderId, from, to }, "an order moved");
      for (const { id: caseId, cause, needsPerson, closedAt } of cases) {
        log.info({ orderId, caseId, cause, needsPerson }, closedAt === null ? "a case is open" : "a case closed");
      }
    },
  };
}
