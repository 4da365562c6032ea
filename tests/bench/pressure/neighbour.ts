import { setTimeout as sleep } from "node:timers/promises";
import { Agent, request } from "undici";
import { addPartner } from "../../../lib/features/partners/partners";
import type { Onceover } from "../../support/onceover";
import type { Stack } from "../../support/stack";
import { newCheckout, quantile, type Sent } from "../checkout/load";
import { residentMb } from "../support/usage";
import { figure, latency, report } from "../wide/report";
import { metered, withStack } from "../wide/site";

const HEALTHY_A_SECOND = 20;
const MEASURED_SECONDS = 5;

const dispatcher = new Agent();

export interface Answer {
  /** The problem's code, or else the status. */
  outcome: string;
  tookMs: number;
}

export async function send({ url }: Onceover, apiKey: string, { key, body }: Sent): Promise<Answer> {
  const startedAt = performance.now();
  const headers = { "content-type": "application/json", "idempotency-key": key, authorization: `Bearer ${apiKey}` };
  const outcome = await request(`${url}/v1/hotels/bookings`, { method: "POST", headers, body, dispatcher })
    .then(async ({ statusCode, body }) => ((await body.json()) as { code?: string }).code ?? String(statusCode))
    .catch(() => "no answer");
  return { outcome, tookMs: performance.now() - startedAt };
}

/** Starts `work` at a steady rate, however long each takes. It resolves once the last has started. */
export async function steadily<Result>(perSecond: number, seconds: number, work: (turn: number) => Result) {
  const results: Result[] = [];
  const startedAt = performance.now();
  for (let turn = 0; turn < perSecond * seconds; turn++) {
    const waitMs = startedAt + (turn * 1000) / perSecond - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    results.push(work(turn));
  }
  return results;
}

export function tally(answers: Answer[]) {
  const outcomes = answers.map(({ outcome }) => outcome);
  return [...new Set(outcomes)].map((one) => `${outcomes.filter((other) => other === one).length} × ${one}`);
}

/** A checkout that waits for a hotel which never answers. */
export function stuckCheckout(): Sent {
  const { key, body } = newCheckout();
  return { key, body: JSON.stringify({ ...JSON.parse(body), rateId: "sandbox-on-request-unanswered" }) };
}

/** Measures a healthy partner on a quiet server, and again when `press` calls `measure`. */
export function besideHealthyPartner(
  press: (stack: Stack, server: Onceover, measure: () => Promise<void>) => Promise<void>,
  { rateLimit = 200, role = "all" } = {},
) {
  return withStack(async (stack) => {
    const server = await stack.start({ args: ["--role", role], env: { ONCEOVER_RATE_LIMIT: String(rateLimit) } });
    const { apiKey } = await addPartner(stack.db, { name: "Healthy storefront" });
    async function checkouts(perSecond = HEALTHY_A_SECOND, seconds = MEASURED_SECONDS) {
      const answers = await Promise.all(await steadily(perSecond, seconds, () => send(server, apiKey, newCheckout())));
      return { answers, timesMs: answers.map(({ tookMs }) => tookMs) };
    }
    // Warms the server up.
    await checkouts(100, 2);
    const quiet = await checkouts();
    report("healthy partner, quiet server", ...tally(quiet.answers), latency(quiet.timesMs));
    await press(stack, server, async () => {
      const own = process.cpuUsage();
      const measuring = checkouts();
      const { serverCpuMs, databaseCpuMs, tookMs } = await metered([server], () => measuring.then(() => 1));
      const { user, system } = process.cpuUsage(own);
      const cores = (ms: number) => figure(ms / tookMs);
      const used = `cores: ${cores(serverCpuMs)} server, ${cores(databaseCpuMs)} PostgreSQL, ${cores((user + system) / 1000)} clients`;
      const { answers, timesMs } = await measuring;
      const ratio = `${figure(quantile(timesMs, 0.5) / quantile(quiet.timesMs, 0.5))}× the usual median`;
      report("healthy partner, under pressure", ...tally(answers), latency(timesMs), ratio);
      report("meanwhile", used, `peak memory ${figure(residentMb(server.pid, "VmHWM"))} MB`);
    });
  });
}
