import type { Onceover } from "../support/onceover";
import type { Stack } from "../support/stack";
import { load, newCheckout, type Sent } from "./checkout/load";
import { cpu, figure, rate, report } from "./wide/report";
import { checkBooks, contenderOf, metered, timeEach, withCluster, withStack } from "./wide/site";

const PROCESSES = [1, 2, 4];
const WARM_UP_SECONDS_EACH = 4;
const KEYS_REPEATED = 200;
const CASES = [
  { clients: 256, delayMs: 0 },
  { clients: 64, delayMs: 50 },
];

/** The clients are shared out evenly, as a load balancer would. */
async function loadAll(stack: Stack, servers: Onceover[], clients: number, seconds: number) {
  const sent: Sent[] = [];
  const next = () => sent[sent.push(newCheckout()) - 1] as Sent;
  let medians: number[] = [];
  const result = await metered(servers, async () => {
    const loads = servers.map((server) => load(contenderOf(stack, server), clients / servers.length, seconds, next));
    medians = (await Promise.all(loads)).map(({ medianMs }) => medianMs);
    return sent.length;
  });
  return { ...result, sent, medianMs: Math.max(...medians) };
}

/** Sends keys to every process at once. All must answer with the same bytes, and only one of them as the first. */
async function repeatEverywhere({ partner }: Stack, servers: Onceover[], requests: Sent[], firsts: number) {
  await timeEach(requests, 8, async ({ key, body }) => {
    const headers = { authorization: `Bearer ${partner.apiKey}`, "idempotency-key": key };
    const responses = await Promise.all(
      servers.map(({ url }) => fetch(`${url}/v1/hotels/bookings`, { method: "POST", headers, body })),
    );
    const answers = new Set(await Promise.all(responses.map(async (one) => `${one.status} ${await one.text()}`)));
    const fresh = responses.filter((one) => !one.headers.has("idempotent-replayed"));
    if (answers.size > 1 || fresh.length !== firsts) throw new Error(`The processes disagree about the key ${key}`);
  });
}

/** Each process has its own port and its own empty folder. */
async function measure(stack: Stack, processes: number, seconds: number) {
  const servers: Onceover[] = [];
  while (servers.length < processes) servers.push(await stack.start());
  const { sent: earlier } = await loadAll(stack, servers, 128, WARM_UP_SECONDS_EACH * processes);
  let orders = earlier.length;
  for (const { clients, delayMs } of CASES) {
    if (delayMs > 0) await stack.sandbox.control.setFault({ kind: "delay", ms: delayMs });
    const result = await loadAll(stack, servers, clients, seconds);
    await stack.sandbox.control.clearFaults();
    orders += result.sent.length;
    const label = `${clients} clients${delayMs > 0 ? `, ${delayMs} ms provider calls` : ""}`;
    report(label, rate(result), `median ${figure(result.medianMs)} ms`, cpu(result));
  }
  await repeatEverywhere(stack, servers, earlier.slice(-KEYS_REPEATED), 0);
  await repeatEverywhere(stack, servers, Array.from({ length: KEYS_REPEATED }, newCheckout), 1);
  await checkBooks(stack, orders + KEYS_REPEATED);
  report(
    `${KEYS_REPEATED} old and ${KEYS_REPEATED} new keys to each`,
    "the same answers, one booking and one capture a key",
  );
}

export function run({ seconds }: { seconds: number }) {
  return withCluster(async () => {
    for (const processes of PROCESSES) {
      console.log(`\n${processes === 1 ? "One process" : `${processes} processes`}`);
      await withStack((stack) => measure(stack, processes, seconds));
    }
  });
}
