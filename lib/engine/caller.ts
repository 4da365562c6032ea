import type { Logger } from "pino";
import { type CallContext, type Operation, type Providers, providerNamed } from "../connectors/contract";
import type { Answer, Step } from "../orders/calls";
import type { PendingCall } from "../orders/order";
import { storable } from "../orders/storable";
import type { Clock } from "./clock";
import { purposeOf } from "./traffic/endpoints";
import type { Traffic } from "./traffic/traffic";

/** The end of the time to send is left for a turn that has been given to come, and for opening a connection. */
const CONNECT_WITHIN_MS = 1200;

type Intent = Omit<PendingCall, "seq" | "at" | "deadline">;

/** Makes one provider call, in its turn. It always gives an answer, and the adapter keeps to the call's deadline. */
export class Caller {
  /** Cleared while the process stops, so that it starts nothing it could not finish. */
  sending = true;

  constructor(
    private readonly providers: Providers,
    private readonly traffic: Traffic,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  call(intent: Intent, browserData?: string, purpose = purposeOf(intent.step)): Promise<Answer<unknown>> {
    const { step, provider: name, key, sendBy } = intent;
    const provider = providerNamed(this.providers, name);
    if (!provider) return Promise.resolve({ outcome: "unsent", detail: `No provider named ${name} is set up.` });
    const operation = (provider.operations as Partial<Record<Step, Operation<Step>>>)[step];
    if (!operation)
      return Promise.resolve({ outcome: "refused", reason: "rejected", detail: "The supplier does not offer this." });
    // The wait for a turn comes out of the time to send, so it moves no deadline.
    const patienceMs = sendBy - CONNECT_WITHIN_MS - this.clock.now();
    return this.traffic
      .gateOf(name)
      .pass({ step, purpose, key, patienceMs }, (takeTurn) => this.send(operation, intent, browserData, takeTurn));
  }

  private async send(
    operation: Operation<Step>,
    { step, provider, key, request, sendBy }: Intent,
    browserData: string | undefined,
    takeTurn: CallContext["takeTurn"],
  ): Promise<Answer<unknown>> {
    const maySend = (): boolean => this.clock.isSure && this.clock.now() <= sendBy;
    if (!this.sending) return { outcome: "unsent", detail: "The process was stopping." };
    if (!maySend()) return { outcome: "unsent", detail: "The time to send it had passed." };

    try {
      // An answer that cannot be recorded would be lost.
      return storable(await operation(JSON.parse(request), { key, maySend, browserData, takeTurn }));
    } catch (error) {
      // Only the error's name is logged, because its message can quote the request.
      this.log.error({ provider, step, key, error: (error as Error)?.name }, "an adapter threw");
      return storable({ outcome: "unknown", detail: `The adapter failed: ${String(error).slice(0, 500)}` });
    }
  }
}
