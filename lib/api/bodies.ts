import type { IncomingMessage } from "node:http";
import { ProblemError, TurnedAway } from "../orders/problems";

/** For the bodies that are still arriving. */
export const BODY_LIMITS = { count: 4096, bytes: 64 * 1024 * 1024, ms: 10_000 };
const SWEEP_EVERY_MS = 1000;

// Not 408, which a plain client would take as final.
const STALLED = new TurnedAway(
  "capacity_bodies",
  "The body did not arrive in time. This request changed nothing: send it again.",
);
const CUT_OFF = new ProblemError("unavailable", "The connection closed before the body had arrived.");

interface Arriving {
  since: number;
  bytes: number;
  reject(error: Error): void;
}

/**
 * Reads bodies before their requests are given a place, so one that stalls holds up no work. When room runs out, the
 * one that has been arriving for longest gives way, and never the newcomer.
 */
export class BodyReader {
  /** Oldest first. */
  private readonly arriving = new Set<Arriving>();
  private bytes = 0;
  /** One for all, since a timer for each request would cost more than reading its body. */
  private sweeper?: NodeJS.Timeout;

  read(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      if (Number(incoming.headers["content-length"]) > maxBytes) return reject(tooLarge(maxBytes));
      if (incoming.destroyed) return reject(CUT_OFF);
      const chunks: Buffer[] = [];
      const body: Arriving = {
        since: performance.now(),
        bytes: 0,
        reject(error): void {
          chunks.length = 0;
          reject(error);
        },
      };
      this.arriving.add(body);
      this.makeRoom();
      this.sweeper ??= setTimeout(() => this.sweep(), SWEEP_EVERY_MS).unref();
      incoming
        .on("data", (chunk: Buffer) => {
          if (!this.arriving.has(body)) return;
          chunks.push(chunk);
          body.bytes += chunk.length;
          this.bytes += chunk.length;
          if (body.bytes > maxBytes) this.refuse(body, tooLarge(maxBytes));
          else this.makeRoom();
        })
        .on("end", () => this.forget(body) && resolve(Buffer.concat(chunks.splice(0))))
        .on("close", () => this.refuse(body, CUT_OFF));
    });
  }

  /** False if it has already ended. */
  private forget(body: Arriving): boolean {
    if (!this.arriving.delete(body)) return false;
    this.bytes -= body.bytes;
    return true;
  }

  private refuse(body: Arriving, error: Error): void {
    if (this.forget(body)) body.reject(error);
  }

  private makeRoom(): void {
    while (this.arriving.size > BODY_LIMITS.count || this.bytes > BODY_LIMITS.bytes)
      this.refuse(this.arriving.values().next().value as Arriving, STALLED);
  }

  private sweep(): void {
    const oldest = performance.now() - BODY_LIMITS.ms;
    for (const body of this.arriving) if (body.since <= oldest) this.refuse(body, STALLED);
    if (this.arriving.size > 0) this.sweeper?.refresh();
    else this.sweeper = undefined;
  }
}

function tooLarge(maxBytes: number): ProblemError {
  return new ProblemError("body_too_large", `The body must be at most ${maxBytes} bytes.`);
}
