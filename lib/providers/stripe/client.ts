import Stripe from "stripe";
import { type Call, type Exchange, exchange } from "../transport";

/** The SDK gives its HTTP client no context, so each request names its call in a header that is never sent. */
const CALL_HEADER = "Onceover-Call";

export type SdkRequest = (stripe: Stripe, options: Stripe.RequestOptions) => Promise<unknown>;
export type Send = (call: Call, request: SdkRequest) => Promise<Exchange>;

/** The SDK builds each request and our transport carries it. The result is what crossed the wire, not the SDK's view. */
export function stripeSender(secretKey: string, baseUrl: string): Send {
  const pending = new Map<string, { call: Call; result?: Exchange }>();
  let sequence = 0;

  const httpClient: Stripe.HttpClient = {
    getClientName: () => "onceover",
    async makeRequest(
      _host,
      _port,
      path,
      method,
      { [CALL_HEADER]: id, ...sdkHeaders },
      body,
    ): Promise<Stripe.HttpClientResponse> {
      const slot = pending.get(String(id));
      if (!slot) throw new Error("A Stripe request was made outside a call");
      const headers = Object.fromEntries(Object.entries(sdkHeaders).map(([name, value]) => [name, String(value)]));
      const changes = method !== "GET";
      const result = await exchange({ baseUrl, method, path, headers, body: body || undefined, changes }, slot.call);
      slot.result = result;
      // The SDK repeats a request whose error has the code ECONNRESET or EPIPE, even with retries off. This has no code.
      if (result.kind !== "response") throw new Error(result.detail);
      return {
        getStatusCode: () => result.status,
        getHeaders: () => result.headers as Record<string, string>,
        getRawResponse: () => result,
        toStream: () => undefined,
        // What the SDK makes of the body is never used.
        toJSON: async () => ({}),
      };
    },
  };
  const stripe = new Stripe(secretKey, { httpClient, maxNetworkRetries: 0, telemetry: false });

  return async (call, request) => {
    sequence += 1;
    const id = String(sequence);
    const slot: { call: Call; result?: Exchange } = { call };
    pending.set(id, slot);
    try {
      await request(stripe, { headers: { [CALL_HEADER]: id } });
    } catch (error) {
      slot.result ??= { kind: "unsent", target: "Stripe", detail: `The request could not be built: ${error}` };
    } finally {
      pending.delete(id);
    }
    return slot.result ?? { kind: "unknown", target: "Stripe", detail: "The SDK bypassed the transport" };
  };
}
