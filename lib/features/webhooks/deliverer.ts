import type { Logger } from "pino";
import type { WebhookBody } from "../../orders/events";
import type { Database } from "../../platform/database/database";
import { type Claimed, claim, createRecorder, type Recorder } from "./outbox";
import { post } from "./post";
import { afterAttempt, isOverloaded } from "./schedule";
import { signedHeaders } from "./secrets";

/** The most requests that one process has open to one endpoint. */
export const LANE_WIDTH = 16;

export interface DelivererOptions {
  db: Database;
  secret: string;
  /** Only for the sandbox. */
  allowLocal: boolean;
  now(): number;
  log: Logger;
}

interface Lane {
  sending: number;
  /** How many may be open. It falls to one when the endpoint is overloaded, and grows by one with each success. */
  width: number;
  /** Claims take turns, so a wake-up that finds the lane full is always followed by another. */
  claiming: Promise<unknown>;
  /** A claim that has not begun, and so serves every wake-up until it does. */
  next?: Promise<void>;
}

/** Each endpoint has its own lane, and no job or database connection waits for its answer. */
export class Deliverer {
  private readonly lanes = new Map<string, Lane>();
  private readonly record: Recorder;

  constructor(private readonly options: DelivererOptions) {
    this.record = createRecorder(options.db);
  }

  /** Resolves once what is due has been started, as far as the lane has room. */
  wake(endpointId: string): Promise<void> {
    const lane = this.lanes.get(endpointId) ?? { sending: 0, width: LANE_WIDTH, claiming: Promise.resolve() };
    this.lanes.set(endpointId, lane);
    lane.next ??= lane.claiming.then(() => this.fill(endpointId, lane));
    lane.claiming = lane.next.catch(() => {});
    return lane.next;
  }

  private async fill(endpointId: string, lane: Lane): Promise<void> {
    const { db, now, log } = this.options;
    lane.next = undefined;
    if (lane.sending >= lane.width) return;
    for (const delivery of await claim(db, endpointId, lane.width - lane.sending, now())) {
      lane.sending += 1;
      void this.attempt(delivery, lane)
        .finally(() => {
          lane.sending -= 1;
        })
        .then(() => this.wake(endpointId))
        .catch((error: Error) => log.warn({ endpointId, reason: error.message }, "left webhooks to a later job"));
    }
  }

  private async attempt(delivery: Claimed, lane: Lane): Promise<void> {
    const { secret, allowLocal, now } = this.options;
    const { id, type, createdAt, data, clientReference, endpoint, started, resent } = delivery;
    const own = { clientReference, idempotencyKey: delivery.idempotencyKey ?? undefined };
    const event: WebhookBody = { type, timestamp: createdAt.toISOString(), data: { ...data, ...own } };
    const body = JSON.stringify(event);
    const at = Math.round(now());
    const posted = await post(endpoint.url, signedHeaders(secret, endpoint, { id, body }, at), body, allowLocal);
    const error = posted.status === null ? posted.error : undefined;
    const attempt = { at, tookMs: Math.round(now() - at), status: posted.status, error };
    const next = afterAttempt(posted, started - resent, Math.round(now()), Math.random());
    if (isOverloaded(posted)) lane.width = 1;
    else if (next.status === "delivered") lane.width = Math.min(lane.width + 1, LANE_WIDTH);
    await this.record(delivery, attempt, next);
  }
}
