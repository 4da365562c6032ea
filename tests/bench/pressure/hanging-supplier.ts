import { STAND_INS } from "../../../lib/sandbox/stand-ins";
import type { Onceover } from "../../support/onceover";
import { rapidCheckout } from "../../support/rapid";
import type { Stack } from "../../support/stack";
import { newCheckout, quantile, type Sent } from "../checkout/load";
import { figure, latency, report } from "../wide/report";
import { timed, times, until, withStack } from "../wide/site";
import { type Answer, send, steadily, tally } from "./neighbour";

function checkoutAt(supplier: "hotelbeds" | "rapid"): Sent {
  const { key, body } = newCheckout();
  const usual = JSON.parse(body);
  const { guest, ...rapid } = rapidCheckout();
  const changes = supplier === "rapid" ? { ...rapid, guest: { ...guest, email: usual.guest.email } } : { supplier };
  return { key, body: JSON.stringify({ ...usual, ...changes }) };
}

function startWithBoth(stack: Stack, env = {}) {
  return stack.start({ env: { ...STAND_INS.rapid.variables(stack.sandbox.rapid), ...env } });
}

function compare(title: string, quiet: Answer[], pressed: Answer[]) {
  const [before, after] = [quiet, pressed].map((answers) => answers.map(({ tookMs }) => tookMs));
  const ratio = `${figure(quantile(after, 0.5) / quantile(before, 0.5))}× the usual median`;
  report(`${title}, Hotelbeds well`, ...tally(quiet), latency(before));
  report(`${title}, Hotelbeds hanging`, ...tally(pressed), latency(after), ratio);
}

/** One partner sells at both suppliers, and every booking at Hotelbeds hangs. */
function checkouts() {
  return withStack(async (stack) => {
    const { control } = stack.sandbox;
    const server = await startWithBoth(stack);
    const sendAt = (supplier: "hotelbeds" | "rapid") => send(server, stack.partner.apiKey, checkoutAt(supplier));
    const healthy = async (perSecond: number, seconds: number) =>
      Promise.all(await steadily(perSecond, seconds, () => sendAt("rapid")));
    await healthy(100, 2);
    const [sold, quiet] = await Promise.all([steadily(150, 5, () => sendAt("hotelbeds")), healthy(20, 5)]);
    await Promise.all(sold);
    await control.setFault({ provider: "hotelbeds", operation: "book", kind: "hang_before" });
    const [stuck, pressed] = await Promise.all([steadily(150, 20, () => sendAt("hotelbeds")), healthy(20, 20)]);
    compare("Rapid", quiet, pressed);
    await control.clearFaults();
    const backMs = await timed(() => until("it reopens", async () => (await sendAt("hotelbeds")).outcome === "201"));
    report("Hotelbeds, 150 a second", ...tally(await Promise.all(stuck)), `reopened in ${figure(backMs)} ms`);
  });
}

/** Each of these needs one retry, which a job makes. */
async function retried({ sandbox, partner }: Stack, server: Onceover) {
  const answers: Answer[] = [];
  for (const _ of times(12)) {
    await sandbox.control.setFault({ provider: "rapid", operation: "price", kind: "down", times: 1 });
    answers.push(await send(server, partner.apiKey, checkoutAt("rapid")));
  }
  return answers;
}

/** 600 orders keep retrying a price check that hangs. */
function jobs() {
  return withStack(async (stack) => {
    const server = await startWithBoth(stack, { HOTELBEDS_TIMEOUT_MS: "1000" });
    const quiet = await retried(stack, server);
    await stack.sandbox.control.setFault({ provider: "hotelbeds", kind: "hang_before" });
    await steadily(300, 2, () => send(server, stack.partner.apiKey, checkoutAt("hotelbeds")));
    compare("retry at Rapid", quiet, await retried(stack, server));
  });
}

export async function run() {
  await checkouts();
  await jobs();
}
