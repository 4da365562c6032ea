import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, Worker, workerData } from "node:worker_threads";
import { newCheckout } from "../checkout/load";

/** Bare sockets on a thread of their own. An HTTP client beside the sandbox would mostly time its own lag. */

interface Flood {
  origin: string;
  path: string;
  apiKey: string;
  waves: number;
  connectionsEach: number;
  everyMs: number;
}

export interface Received {
  /** The head and the body, or nothing if the connection failed. */
  text: string;
  /** From the moment at which its wave was due, so that a late wave counts against the answer. */
  tookMs: number;
}

/** One checkout on each of many new connections. `before` runs once the thread is ready. */
export async function flood(plan: Flood, before: () => Promise<void>): Promise<Received[]> {
  const thread = new Worker(new URL(import.meta.url), { workerData: plan });
  await once(thread, "message");
  await before();
  thread.postMessage("go");
  return (await once(thread, "message"))[0];
}

function newRequest({ origin, path, apiKey }: Flood) {
  const { key, body } = newCheckout();
  const head = [
    `POST ${path} HTTP/1.1`,
    `Host: ${new URL(origin).host}`,
    `Authorization: Bearer ${apiKey}`,
    `Idempotency-Key: ${key}`,
    `Content-Length: ${Buffer.byteLength(body)}`,
    "Connection: close",
  ];
  return Buffer.from(`${head.join("\r\n")}\r\n\r\n${body}`);
}

function send({ hostname, port }: URL, request: Buffer, dueAt: number) {
  return new Promise<Received>((resolve) => {
    let text = "";
    const end = () => resolve({ text, tookMs: performance.now() - dueAt });
    const socket = connect(Number(port), hostname).on("end", end).on("error", end);
    socket.on("data", (chunk) => (text += chunk)).write(request);
  });
}

if (parentPort) {
  const plan: Flood = workerData;
  const url = new URL(plan.origin);
  const waves = Array.from({ length: plan.waves }, () =>
    Array.from({ length: plan.connectionsEach }, () => newRequest(plan)),
  );
  parentPort.postMessage("ready");
  await once(parentPort, "message");
  const answers: Promise<Received>[] = [];
  let dueAt = performance.now();
  for (const wave of waves) {
    answers.push(...wave.map((request) => send(url, request, dueAt)));
    dueAt += plan.everyMs;
    await sleep(Math.max(0, dueAt - performance.now()));
  }
  parentPort.postMessage(await Promise.all(answers));
}
