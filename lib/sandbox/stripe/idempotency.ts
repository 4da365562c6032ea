import { createHash } from "node:crypto";
import { DAY_MS } from "../catalogue";
import type { IdempotencyClaim, Reply, WireRequest } from "../protocol";
import type { StoredResponse, World } from "../world";
import { stripeError } from "./wire";

const MAX_KEY_LENGTH = 255;

function fingerprintOf({ url, body }: WireRequest): string {
  const parameters = new URLSearchParams(body);
  parameters.sort();
  return createHash("sha256").update(`${url.pathname}?${parameters}`).digest("base64url");
}

function decided(reply: Reply): IdempotencyClaim {
  return { reply, finish: () => undefined };
}

/** Stripe's keys: whatever a request's execution answered is replayed for 24 hours, errors too. */
export class IdempotencyKeys {
  private readonly inFlight = new Set<string>();

  constructor(private readonly world: World) {}

  claim(request: WireRequest): IdempotencyClaim | undefined {
    const key = request.headers["idempotency-key"];
    if (request.method !== "POST" || typeof key !== "string") return undefined;
    if (key.length > MAX_KEY_LENGTH) return decided(stripeError(400, "invalid_request_error", "The key is too long."));
    if (this.inFlight.has(key)) {
      const code = "idempotency_key_in_use";
      return decided(stripeError(409, "invalid_request_error", "A request with this key is still running.", { code }));
    }
    const fingerprint = fingerprintOf(request);
    const stored = this.world.responses.get(key);
    if (!stored || this.expired(stored)) return this.begin(key, fingerprint);
    if (stored.fingerprint !== fingerprint) {
      return decided(stripeError(400, "idempotency_error", "This key was first used for a different request."));
    }
    const headers = { "idempotent-replayed": "true", "stripe-should-retry": "false" };
    return decided({ status: stored.status, body: stored.body, headers });
  }

  prune(): void {
    const { rows } = this.world.responses;
    for (const stored of rows.values()) if (this.expired(stored)) rows.delete(stored.id);
  }

  private begin(key: string, fingerprint: string): IdempotencyClaim {
    this.inFlight.add(key);
    return {
      finish: (result) => {
        this.inFlight.delete(key);
        if (!result) return;
        const { status, body } = result;
        this.world.responses.put({ id: key, fingerprint, status, body, createdAt: this.world.now() });
      },
    };
  }

  private expired(stored: StoredResponse): boolean {
    return this.world.now() - stored.createdAt >= DAY_MS;
  }
}
