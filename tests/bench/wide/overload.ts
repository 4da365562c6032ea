import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "undici";
import { openSession } from "../../../lib/store/database";
import type { Onceover } from "../../support/onceover";
import type { Stack } from "../../support/stack";
import { load, newCheckout } from "../checkout/load";
import { residentMb } from "../support/usage";
import { figure, latency, report } from "./report";
import { checkBooks, contenderOf, times, until, withStack } from "./site";

const CONNECTIONS = 5000;
const WAVES = 20;
const WAVE_EVERY_MS = 100;
const STALL_MS = 8000;

interface Answer {
  kind: "confirmed" | "told to come back" | "refused" | "no answer";
  tookMs: number;
}

/** One checkout on a new connection. */
async function send({ partner }: Stack, server: Onceover): Promise<Answer> {
  const { key, body } = newCheckout();
  const headers = { "idempotency-key": key, authorization: `Bearer ${partner.apiKey}` };
  const connection = new Client(server.url, { connectTimeout: 120_000 });
  const sentAt = performance.now();
  const response = await connection
    .request({ method: "POST", path: "/v1/hotels/bookings", headers, body })
    .catch(() => null);
  const tookMs = performance.now() - sentAt;
  const answer = (await response?.body.json()) as { state?: string; code?: string } | undefined;
  await connection.close();
  if (!answer) return { kind: "no answer", tookMs };
  if (answer.state === "confirmed") return { kind: "confirmed", tookMs };
  if (response?.statusCode !== 503 || !response.headers["retry-after"])
    throw new Error(`A checkout got ${response?.statusCode}: ${JSON.stringify(answer)}`);
  return { kind: answer.code === "booking_in_progress" ? "told to come back" : "refused", tookMs };
}

async function flood(stack: Stack, server: Onceover) {
  const answers: Promise<Answer>[] = [];
  for (const _ of times(WAVES)) {
    answers.push(...times(CONNECTIONS / WAVES).map(() => send(stack, server)));
    await sleep(WAVE_EVERY_MS);
  }
  return Promise.all(answers);
}

/** Every look-up of a key waits, as it would for a disk that has stopped. */
async function stall({ db }: Stack) {
  const session = await openSession(db.url);
  await session.query("BEGIN; LOCK idempotency_keys");
  return { over: sleep(STALL_MS).then(() => session.end()) };
}

function overload(title: string, stalled: boolean) {
  return withStack(async (stack) => {
    const server = await stack.start();
    await load(contenderOf(stack, server), 64, 2, newCheckout);
    const { order } = stack.db.prisma;
    const before = await order.count();
    const { over } = stalled ? await stall(stack) : { over: null };
    const [answers] = await Promise.all([flood(stack, server), over]);
    await until(
      "every order is confirmed",
      async () => !(await order.count({ where: { state: { not: "confirmed" } } })),
      500,
    );
    const of = (kind: Answer["kind"]) => answers.filter((answer) => answer.kind === kind).map(({ tookMs }) => tookMs);
    report(title, `peak memory ${figure(residentMb(server.pid, "VmHWM"))} MB`);
    for (const kind of new Set(answers.map(({ kind }) => kind)))
      report(`  ${kind}`, String(of(kind).length), latency(of(kind)));
    await checkBooks(stack, before + of("confirmed").length + of("told to come back").length);
  });
}

export async function run() {
  await overload(`${CONNECTIONS} connections in ${(WAVES * WAVE_EVERY_MS) / 1000} s`, false);
  await overload(`the same, database stalled ${STALL_MS / 1000} s`, true);
}
