import type { Logger } from "pino";
import type { Change } from "../../orders/change";
import type { Exchange, Watcher } from "../http/server";

/** Hears of this process's requests and commits. It runs inside every checkout, so it does little and never throws. */
export interface Observer extends Watcher {
  committed(change: Change): void;
}

/** What nginx logs for a client that hung up before its answer. */
const HUNG_UP = 499;

export function statusOf({ headersSent, statusCode }: Exchange): number {
  return headersSent ? statusCode : HUNG_UP;
}

/** An overloaded server refuses thousands of requests a second, and must not spend itself on saying so. */
const REQUEST_WARNINGS_A_SECOND = 20;

/** Probes fail by design, and a browser hangs up whenever its user moves on. */
function isTrouble(route: string, status: number): boolean {
  return route !== "probe" && (status >= 500 || (status === HUNG_UP && route !== "dashboard"));
}

/** What goes well is logged only at `debug`, since a line costs more than a step of a checkout. */
export function logObserver(log: Logger): Observer {
  const logsAll = log.isLevelEnabled("debug");
  let [second, warnings] = [0, 0];
  function mayWarn(): boolean {
    const now = Math.floor(performance.now() / 1000);
    if (now !== second) [second, warnings] = [now, 0];
    return ++warnings <= REQUEST_WARNINGS_A_SECOND;
  }

  return {
    ended(exchange): void {
      const status = statusOf(exchange);
      const level = isTrouble(exchange.route, status) && mayWarn() ? "warn" : "debug";
      if (level === "debug" && !logsAll) return;
      const { requestId, orderId, route, startedAt, req: request } = exchange;
      const ms = Math.round(performance.now() - startedAt);
      log[level]({ requestId, orderId, method: request.method, route, status, ms }, "a request ended");
    },

    committed({ order, ended, cases, entries }): void {
      const orderId = order.id;
      const isUnanswered =
        ended?.answer.outcome === "unknown" || (ended?.answer.outcome === "unsent" && ended.answer.throttled !== "us");
      // Once the order has a case, its further retries are not worth a warning.
      const isNews = isUnanswered && (cases.length > 0 || order.progress.cases.length === 0);
      if (ended && (isNews || logsAll)) {
        const { pendingCall, answer, endedAt, late } = ended;
        const call = { provider: pendingCall.provider, step: pendingCall.step, outcome: answer.outcome, late };
        // The answer's own words can quote the request. They are on the order's page.
        const wire = { status: answer.evidence?.status, ms: Math.round(endedAt - pendingCall.at) };
        log[isNews ? "warn" : "debug"]({ orderId, ...call, ...wire }, "a call ended");
      }
      if (logsAll) for (const { from, to } of entries) if (to) log.debug({ orderId, from, to }, "an order moved");
      for (const { id: caseId, cause, needsPerson, closedAt } of cases) {
        log.info({ orderId, caseId, cause, needsPerson }, closedAt === null ? "a case is open" : "a case closed");
      }
    },
  };
}
