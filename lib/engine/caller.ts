import type { Logger } from "pino";
import { type Operation, type Providers, providerNamed } from "../connectors/contract";
import type { Answer, Step } from "../orders/calls";
import type { PendingCall } from "../orders/order";
import { storable } from "../orders/storable";
import type { Clock } from "./clock";

type Intent = Omit<PendingCall, "seq" | "at" | "deadline">;

/** Makes one provider call. It always gives an answer, and the adapter keeps to the call's deadline. */
export class Caller {
  /** Cleared while the process stops, so that it starts nothing it could not finish. */
  sending = true;

  constructor(
    private readonly providers: Providers,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  async call({ step, provider: name, key, request, sendBy }: Intent, browserData?: string): Promise<Answer<unknown>> {
    const provider = providerNamed(this.providers, name);
    if (!provider) return { outcome: "unsent", detail: `No provider named ${name} is set up.` };
    const operation = (provider.operations as Partial<Record<Step, Operation<Step>>>)[step];
    if (!operation) return { outcome: "refused", reason: "rejected", detail: "The supplier does not offer this." };
    const maySend = (): boolean => this.clock.isSure && this.clock.now() <= sendBy;
    if (!this.sending) return { outcome: "unsent", detail: "The process was stopping." };
    if (!maySend()) return { outcome: "unsent", detail: "The time to send it had passed." };

    try {
      // An answer that cannot be recorded would be lost.
      return storable(await operation(JSON.parse(request), { key, maySend, browserData }));
    } catch (error) {
      // Only the error's name is logged, because its message can quote the request.
      this.log.error({ provider: name, step, key, error: (error as Error)?.name }, "an adapter threw");
      return storable({ outcome: "unknown", detail: `The adapter failed: ${String(error).slice(0, 500)}` });
    }
  }
}
