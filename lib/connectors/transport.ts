import { gunzipSync } from "node:zlib";
import type { Dispatcher } from "undici";
import type { ClientCertificate } from "./client-certificate";
import { agentWith, connectorWith, isCertificateRefusal } from "./connections";
import type { CallContext } from "./contract";

const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
const TOO_LARGE = "The answer is larger than 4 MiB";

const agent = agentWith(connectorWith());

/** One operation, which may take several requests. */
export interface Call extends CallContext {
  /** On the clock of `performance.now()`. */
  deadline: number;
}

export function startCall(context: CallContext, timeoutMs: number): Call {
  const { key, signal, maySend, browserData, takeTurn, onReply } = context;
  return { key, signal, maySend, browserData, takeTurn, onReply, deadline: performance.now() + timeoutMs };
}

interface HttpRequest {
  baseUrl: string;
  certificate?: ClientCertificate;
  method: string;
  /** With its query, already encoded. */
  path: string;
  /** They may include `Accept-Encoding: gzip`, since such an answer is unpacked. */
  headers: Record<string, string>;
  body?: string;
  /** Whether it can change anything at the provider, and so is bound by the send-by time. */
  changes: boolean;
}

export interface HttpResponse {
  kind: "response";
  target: string;
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** No whole response arrived. It is `unsent` only if no byte of the request was written, or the handshake was refused. */
interface NoResponse {
  kind: "unsent" | "unknown";
  target: string;
  detail: string;
  /** The provider wants a client certificate, and did not accept ours or the lack of one. */
  accountFault?: true;
}

export type Exchange = HttpResponse | NoResponse;

function describe(error: Error): string {
  return `The connection failed: ${error.message || (error as NodeJS.ErrnoException).code}`;
}

function describeRefusal({ certificate }: HttpRequest): string {
  return certificate
    ? `The provider did not accept the client certificate in ${certificate.setting}`
    : "The provider wants a client certificate, and none is set";
}

function textOf(body: Buffer, { headers }: Pick<HttpResponse, "headers">): string {
  const isPacked = body.length > 0 && /^(x-)?gzip$/i.test(String(headers["content-encoding"]));
  return (isPacked ? gunzipSync(body, { maxOutputLength: MAX_RESPONSE_BYTES }) : body).toString();
}

/** Makes exactly one attempt, follows no redirect and never rejects. */
export function exchange(request: HttpRequest, call: Call): Promise<Exchange> {
  const turn = call.takeTurn?.(call.deadline - performance.now());
  // A change is counted but not held up, since its send-by time would pass.
  return turn && !request.changes ? turn.then(() => dispatch(request, call)) : dispatch(request, call);
}

function dispatch(request: HttpRequest, call: Call): Promise<Exchange> {
  const { method, headers, body } = request;
  const { origin, pathname } = new URL(request.baseUrl);
  const path = pathname.replace(/\/$/, "") + request.path;
  const target = `${method} ${path}`;

  return new Promise((resolve) => {
    let writing: Dispatcher.DispatchController | undefined;
    let settled = false;
    let head: Pick<HttpResponse, "status" | "headers"> = { status: 0, headers: {} };
    let size = 0;
    const chunks: Buffer[] = [];

    function settle(result: Exchange): void {
      settled = true;
      clearTimeout(timer);
      call.signal?.removeEventListener("abort", timeOut);
      resolve(result);
    }
    function fail(detail: string): void {
      if (settled) return;
      settle({ kind: writing ? "unknown" : "unsent", target, detail });
      writing?.abort(new Error(detail));
    }
    function timeOut(): void {
      fail(writing ? "No answer came in time" : "Time ran out before the request was sent");
    }
    const overdue = (): boolean => call.signal?.aborted || performance.now() >= call.deadline;

    const timer = setTimeout(timeOut, Math.max(0, Math.ceil(call.deadline - performance.now())));
    call.signal?.addEventListener("abort", timeOut);
    if (overdue()) return timeOut();

    (request.certificate?.agent ?? agent).dispatch(
      { origin, path, method, headers, body, idempotent: false },
      {
        // undici calls this on a connected socket, and writes the request in the same turn of the event loop.
        onRequestStart(controller) {
          if (overdue()) timeOut();
          else if (request.changes && !call.maySend()) fail("Its send-by time passed before it could be sent");
          if (settled) controller.abort(new Error("Not sent"));
          else writing = controller;
        },
        onResponseStart(_controller, status, responseHeaders) {
          head = { status, headers: responseHeaders };
        },
        onResponseData(_controller, chunk) {
          size += chunk.length;
          if (size > MAX_RESPONSE_BYTES) fail(TOO_LARGE);
          else chunks.push(chunk);
        },
        onResponseEnd() {
          call.onReply?.(head.headers);
          try {
            settle({ kind: "response", target, ...head, body: textOf(Buffer.concat(chunks), head) });
          } catch (error) {
            fail(error instanceof RangeError ? TOO_LARGE : "The answer could not be unpacked");
          }
        },
        onResponseError(_controller, error) {
          if (head.status !== 0 || !isCertificateRefusal(error)) fail(describe(error));
          else settle({ kind: "unsent", target, detail: describeRefusal(request), accountFault: true });
        },
      },
    );
  });
}
