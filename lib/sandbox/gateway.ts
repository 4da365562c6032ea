import { setTimeout as sleep } from "node:timers/promises";
import type { ActiveFault, FaultKind, LoggedRequest } from "./commands";
import { Faults } from "./faults";
import { type Action, LOST, orRejection, type Protocol, type Reply, type WireRequest } from "./protocol";
import type { World } from "./world";

const LOG_LIMIT = 10_000;
const GARBAGE: Reply = { status: 200, body: "<html><h1>Please wait", headers: { "content-type": "text/html" } };

type Suffered = ReadonlyMap<FaultKind, ActiveFault>;

function turnedAway(protocol: Protocol, action: Action, faults: Suffered): Reply | undefined {
  if (faults.has("drop_request")) return LOST;
  if (faults.has("dead_key")) return protocol.accountFault("dead_key", action.operation);
  if (faults.has("quota")) return { ...protocol.failure(429), status: 403 };
  if (faults.has("down")) return protocol.failure(503);
  if (faults.has("throttle") || faults.has("rate_limit")) {
    const seconds = Math.ceil((faults.get("throttle")?.ms ?? 1000) / 1000);
    return { ...protocol.failure(429), headers: { "retry-after": String(seconds) } };
  }
  return faults.has("error_before") ? protocol.failure(500) : undefined;
}

function execute(protocol: Protocol, action: Action, faults: Suffered): Reply {
  const disabled = faults.has("account_disabled") && protocol.accountFault("account_disabled", action.operation);
  if (disabled) return disabled;
  if (faults.has("refuse")) return action.refuse ? orRejection(action.refuse) : protocol.refusal(action.operation);
  if (faults.has("stored_error_before")) return protocol.failure(500);
  if (faults.has("unfamiliar_error_before")) return protocol.unfamiliarError();
  if (faults.has("ignore") && action.ignore) return orRejection(action.ignore);
  const reply = orRejection(() => action.run(faults.get("late")?.ms ?? 0));
  if (faults.has("unfamiliar_error_after")) return protocol.unfamiliarError();
  return faults.has("stored_error_after") ? protocol.failure(500) : reply;
}

function spoiled(protocol: Protocol, faults: Suffered): Reply | undefined {
  if (faults.has("drop_response")) return LOST;
  if (faults.has("garbage")) return GARBAGE;
  return faults.has("error_after") ? protocol.failure(500) : undefined;
}

/** Takes each provider request through its faults, its idempotency key and its effect, and logs it. */
export class Gateway {
  readonly faults = new Faults();
  private readonly log: LoggedRequest[] = [];
  private closed = false;

  constructor(private readonly world: World) {}

  requests(): LoggedRequest[] {
    return this.log.slice(-LOG_LIMIT);
  }

  async serve(protocol: Protocol, request: WireRequest): Promise<Reply> {
    const action = protocol.route(request);
    const subject = { provider: protocol.provider, operation: action.operation, reference: action.reference };
    const faults = this.faults.take(subject, this.world.now());
    const logged: LoggedRequest = {
      ...subject,
      at: this.world.now(),
      method: request.method,
      path: request.url.pathname + request.url.search,
      key: request.headers["idempotency-key"]?.toString() ?? null,
      body: request.body,
      faults: [...faults.keys()],
      status: null,
      replayed: false,
    };
    if (this.log.push(logged) >= 2 * LOG_LIMIT) this.log.splice(0, LOG_LIMIT);

    const early = turnedAway(protocol, action, faults);
    const claim = early ? undefined : protocol.claim?.(request);
    const goesOn = (await this.delay(faults.get("delay"))) && (await this.hang(faults.get("hang_before"), logged));
    const result = goesOn ? (early ?? claim?.reply ?? execute(protocol, action, faults)) : null;
    claim?.finish(result);
    this.world.journal.commit();
    if (!result || !(await this.hang(faults.get("hang_after"), logged))) return LOST;

    const reply = spoiled(protocol, faults) ?? result;
    logged.replayed = claim?.replayed ?? false;
    logged.status = reply.lost ? null : reply.status;
    return reply;
  }

  /** Drops whatever is delayed or held, so that nothing takes effect after the books are closed. */
  close(): void {
    this.closed = true;
    this.faults.release({}, false);
  }

  private async delay(fault: ActiveFault | undefined): Promise<boolean> {
    if (fault) await sleep(fault.ms, undefined, { ref: false });
    return !this.closed;
  }

  private async hang(fault: ActiveFault | undefined, request: LoggedRequest): Promise<boolean> {
    return fault ? this.faults.hold(request, fault.id) : true;
  }
}
