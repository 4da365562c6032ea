import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Answer, Failure, RefusalReason } from "../../orders/calls";
import { moneySchema } from "../../orders/money-schema";
import { parseNullAsAbsent } from "../../orders/null-as-absent";
import { accountFault, detailOf, throttled, unknown } from "../answers";
import type { CallContext } from "../contract";
import type { ModuleContext, Unsent } from "./types";

/** What supplier modules and payment modules share: how a function is found, called and read. */

const TIMEOUT_MS = 60_000;
/** After its signal aborts, a module has a moment to say more exactly how far the call came. */
const LAST_WORD_MS = 100;
const LATE = Symbol("late");

export const UNSTARTED: Unsent = { unsent: "try_later", detail: "The module was too busy to begin the call." };

/** What a module threw in its own thread, as text. */
export class Thrown extends Error {
  override toString(): string {
    return this.message;
  }
}

/** The module's thread ended while the call was running. The message says why. */
export class ModuleStopped extends Error {}

export interface ModuleSettings {
  name: string;
  apiKey?: string;
  timeoutMs?: number;
}

/** By name or on the default export. Throws the end of a sentence that starts with the module's name. */
export function functionsOf(
  exported: Record<string, unknown>,
  required: readonly [string, ...string[]],
  optional: readonly string[],
): Record<string, unknown> {
  const functions = (exported[required[0]] ? exported : (exported.default ?? exported)) as Record<string, unknown>;
  const given = optional.filter((name) => functions[name] !== undefined);
  const wrong = [...required, ...given].find((name) => typeof functions[name] !== "function");
  if (wrong) throw new Error(`must export ${wrong} as a function`);
  return functions;
}

const detail = z.string().optional();
const currentCost = moneySchema.optional();
const unsentResult: z.ZodType<Unsent> = z.strictObject({
  unsent: z.enum(["try_later", "account_fault"]),
  detail,
});

interface Reading<Result, Value> {
  schema: z.ZodType<Result>;
  toValue(result: Result): Value;
  /** The reasons that it may refuse for. A look-up has none, and is not bound by the send-by time. */
  refusals?: readonly RefusalReason[];
  /** Kept out of the module's own words, as its key is. */
  secrets?: string[];
}

function answerOf<Result, Value>(name: string, result: unknown, reading: Reading<Result, Value>): Answer<Value> {
  const { schema, toValue, refusals } = reading;
  const unsent = parseNullAsAbsent(unsentResult, result).data;
  if (unsent?.unsent === "account_fault") return accountFault(unsent.detail ?? "The provider turns our account away.");
  // That is no word from the provider about its rate.
  if (result === UNSTARTED) return { outcome: "unsent", detail: String(UNSTARTED.detail) };
  if (unsent) return throttled(unsent.detail ?? "The call was not sent.");
  const refusalResult = refusals && z.strictObject({ refused: z.enum(refusals), detail, currentCost });
  const refusal = refusalResult && parseNullAsAbsent(refusalResult, result).data;
  if (refusal) {
    const { refused: reason, ...said } = refusal;
    return { ...said, outcome: "refused", reason, detail: said.detail ?? "The provider refused." };
  }
  const parsed = parseNullAsAbsent(schema, result);
  if (parsed.success) return { outcome: "succeeded", value: toValue(parsed.data) };
  const [issue] = parsed.error.issues;
  return unknown(`The result of ${name} is not valid at ${issue?.path.join(".") || "its top"}: ${issue?.message}`);
}

type ModuleFunction = (request: unknown, context: ModuleContext) => unknown;

export class ModuleRunner<Name extends string> {
  readonly timeoutMs: number;
  private readonly apiKey?: string;

  constructor(
    private readonly module: Partial<Record<Name, unknown>>,
    { timeoutMs = TIMEOUT_MS, apiKey }: ModuleSettings,
  ) {
    this.timeoutMs = timeoutMs;
    this.apiKey = apiKey;
  }

  /** Ends at the deadline, or when it is stopped, even if the module takes no notice of its signal. */
  async call<Result, Value>(
    name: Name,
    request: object,
    { key, signal: stopping, maySend, onReply }: CallContext,
    reading: Reading<Result, Value>,
  ): Promise<Answer<Value>> {
    if (stopping?.aborted || (reading.refusals && !maySend()))
      return { outcome: "unsent", detail: "The time to send it had passed." };
    const deadline = new AbortController();
    const { signal } = deadline;
    const abort = (): void => deadline.abort();
    const timer = setTimeout(abort, this.timeoutMs);
    stopping?.addEventListener("abort", abort);
    try {
      const late = once(signal, "abort").then(() => sleep(LAST_WORD_MS, LATE));
      const result = await Promise.race([
        // A copy, so that a module which alters its request cannot alter what its result is read against.
        (this.module[name] as ModuleFunction)(structuredClone(request), { key, signal, apiKey: this.apiKey }),
        late,
      ]);
      if (result === LATE) return unknown(`No answer within ${this.timeoutMs} ms.`);
      onReply?.({});
      const answer = answerOf(name, result, reading);
      return answer.outcome === "succeeded" ? answer : this.redacted(answer, reading.secrets);
    } catch (error) {
      if (error instanceof ModuleStopped)
        return { outcome: "unknown", detail: `The module was stopped, because ${error.message}.`, interrupted: true };
      return this.redacted(unknown(`The module's ${name} threw ${String(error)}`), reading.secrets);
    } finally {
      clearTimeout(timer);
      stopping?.removeEventListener("abort", abort);
    }
  }

  private redacted(failure: Failure, secrets: string[] = []): Failure {
    const hide = (text: string, secret?: string): string => (secret ? text.replaceAll(secret, "[redacted]") : text);
    return { ...failure, detail: detailOf([this.apiKey, ...secrets].reduce<string>(hide, failure.detail)) };
  }
}
