import { Worker } from "node:worker_threads";
import type { Logger } from "pino";
import { ModuleStopped, Thrown, UNSTARTED } from "./runner";
import type { ModuleContext } from "./types";

/**
 * A module runs in a thread of its own, so that its stray errors, busy loops and leaks fail its calls and nothing else.
 * `thread.js` is the other end.
 */

/** A call that the thread has not begun by then is not begun, since its intent may have gone stale. */
const START_WITHIN_MS = 1000;

const PING_EVERY_MS = 1000;
/** These are counted and not timed, so that a pause of the whole process is not taken for a busy loop. */
const MOST_MISSED_PINGS = { loading: 60, loaded: 5 };

export interface ThreadData {
  url: string;
  /** The exports to look for. */
  members: readonly string[];
  startWithinMs: number;
}

export interface Members {
  functions: string[];
  values: Record<string, unknown>;
}

/** What was thrown. `text` and `stack` can quote the request. */
export interface Slip {
  text: string;
  name: string;
  stack: string;
}

export interface ThreadCall extends Omit<ModuleContext, "signal"> {
  id: number;
  name: string;
  onDefault: boolean;
  request: unknown;
  sentAt: number;
  /** Shared, and 0 until the thread begins the call or the host withdraws it. */
  claim: Int32Array;
}

export type ToThread = ({ type: "call" } & ThreadCall) | { type: "abort"; id: number } | { type: "ping" };

type Loaded = { type: "loaded"; named: Members; onDefault: Members | null };

export type FromThread =
  | Loaded
  | { type: "unloadable" | "stray"; error: Slip }
  | { type: "returned"; id: number; result: unknown }
  | { type: "threw"; id: number; error: Slip }
  | { type: "unstarted"; id: number }
  | { type: "pong" };

interface HostOptions extends Pick<ThreadData, "url" | "members"> {
  /** The path of `thread.js`. */
  threadFile: string;
  log: Logger;
  pingEveryMs?: number;
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: Error): void;
  /** True if the thread had not begun the call, and now never will. */
  withdraw(): boolean;
}

/** One run of the module, from its loading until it is stopped. */
class Thread {
  readonly loaded: Promise<Loaded>;
  hasEnded = false;
  private readonly worker: Worker;
  private readonly waiting = new Map<number, Waiting>();
  private readonly watchdog: NodeJS.Timeout;
  private readonly log: Logger;
  private loading: { resolve(loaded: Loaded): void; reject(error: Error): void } | null = null;
  private missedPings = 0;
  private calls = 0;

  constructor({ threadFile, url, members, log, pingEveryMs = PING_EVERY_MS }: HostOptions) {
    this.log = log;
    this.loaded = new Promise((resolve, reject) => {
      this.loading = { resolve, reject };
    });
    // Only the first loading is awaited. A later one that fails is logged, and its calls are never begun.
    this.loaded.catch(() => {});
    const workerData: ThreadData = { url, members, startWithinMs: START_WITHIN_MS };
    this.worker = new Worker(threadFile, { workerData })
      .on("message", (message: FromThread) => this.hear(message))
      .on("error", (error: NodeJS.ErrnoException) => this.end(`it failed with ${error?.code ?? "an error"}`))
      .on("exit", () => this.end("its thread ended"));
    this.watchdog = setInterval(() => this.ping(), pingEveryMs).unref();
  }

  call(name: string, onDefault: boolean, request: unknown, { signal, ...given }: ModuleContext): Promise<unknown> {
    const id = ++this.calls;
    const claim = new Int32Array(new SharedArrayBuffer(4));
    const withdraw = (): boolean => Atomics.exchange(claim, 0, 1) === 0;
    return new Promise((resolve, reject) => {
      this.post({ type: "call", id, name, onDefault, request, ...given, sentAt: Date.now(), claim });
      this.waiting.set(id, { resolve, reject, withdraw });
      signal.addEventListener("abort", () => {
        if (withdraw()) this.take(id)?.resolve(UNSTARTED);
        else this.post({ type: "abort", id });
        // A module that ignores its signal may never answer.
        setTimeout(() => this.waiting.delete(id), START_WITHIN_MS).unref();
      });
    });
  }

  private post(message: ToThread): void {
    this.worker.postMessage(message);
  }

  private take(id: number): Waiting | undefined {
    const call = this.waiting.get(id);
    this.waiting.delete(id);
    return call;
  }

  private hear(message: FromThread): void {
    this.missedPings = 0;
    if (message.type === "returned") this.take(message.id)?.resolve(message.result);
    else if (message.type === "threw") this.take(message.id)?.reject(new Thrown(message.error.text));
    else if (message.type === "unstarted") this.take(message.id)?.resolve(UNSTARTED);
    else if (message.type === "stray") {
      const { name, stack } = message.error;
      this.log.error({ type: name, stack }, "a module left an error uncaught");
    } else if (message.type === "unloadable") {
      this.end("it could not be loaded", message.error.text);
    } else if (message.type === "loaded") {
      this.loading?.resolve(message);
      this.loading = null;
      // A call's own timer keeps the process alive while it waits.
      this.worker.unref();
    }
  }

  private ping(): void {
    if (this.missedPings++ < MOST_MISSED_PINGS[this.loading ? "loading" : "loaded"]) this.post({ type: "ping" });
    else this.end("it kept its thread busy");
  }

  private end(why: string, detail = why): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    clearInterval(this.watchdog);
    this.loading?.reject(new Thrown(detail));
    // At the first loading, the error is the command's own.
    if (!this.loading || this.calls > 0)
      this.log.error({ reason: why, calls: this.waiting.size }, "a module was stopped, and is loaded at its next call");
    void this.worker.terminate();
    for (const call of this.waiting.values()) {
      if (call.withdraw()) call.resolve(UNSTARTED);
      else call.reject(new ModuleStopped(why));
    }
    this.waiting.clear();
  }
}

/** Stands in for the module's exports. It rejects if the module cannot be loaded. */
export async function hostModule(options: HostOptions): Promise<Record<string, unknown>> {
  let thread = new Thread(options);
  const { named, onDefault } = await thread.loaded;
  const standIn = ({ functions, values }: Members, isDefault: boolean): Record<string, unknown> => {
    const calls = functions.map((name) => [
      name,
      (request: unknown, context: ModuleContext): Promise<unknown> => {
        if (thread.hasEnded) thread = new Thread(options);
        return thread.call(name, isDefault, request, context);
      },
    ]);
    return { ...values, ...Object.fromEntries(calls) };
  };
  return { ...standIn(named, false), default: onDefault && standIn(onDefault, true) };
}
