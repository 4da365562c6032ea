import { setTimeout as sleep } from "node:timers/promises";
import type { Stack } from "../../support/stack";
import { residentMb } from "../support/usage";
import { type Operator, signInOperator } from "../wide/operator";
import { checkBooks, contenderOf, withCluster, withStack } from "../wide/site";
import { load, newCheckout } from "./load";

/** As often as a screen refreshes itself. */
const POLL_EVERY_MS = 2000;
const POLLED = ["pulse", "overview", "orders", "queue", "keys"].map((view) => `/data/${view}`);
const PAGES = ["/", "/orders", "/queue", "/keys", "/orders?q=garcia", "/audit", "/reconciliation"];

/** Keeps four screens open, and loads another page with each refresh. Gives how many answers it read. */
async function watch({ get }: Operator, seconds: number) {
  let answers = 0;
  for (let round = 0, until = performance.now() + seconds * 1000; performance.now() < until; round++) {
    const paths = [...POLLED, PAGES[round % PAGES.length] as string];
    await Promise.all([sleep(POLL_EVERY_MS), ...paths.map(async (path) => (await get(path)).text())]);
    answers += paths.length;
  }
  return answers;
}

async function keepBusy(stack: Stack, minutes: number) {
  const server = await stack.start({ dashboard: true });
  const operator = await signInOperator(stack.db, server);
  let orders = 0;
  const next = () => {
    orders++;
    return newCheckout();
  };
  console.log(`Before the load: ${Math.round(residentMb(server.pid))} MB resident`);
  for (let minute = 1; minute <= minutes; minute++) {
    const samples: number[] = [];
    const sampling = setInterval(() => samples.push(residentMb(server.pid)), 500);
    const [{ perSecond }, answers] = await Promise.all([
      load(contenderOf(stack, server), 256, 60, next),
      watch(operator, 60),
    ]).finally(() => clearInterval(sampling));
    const [least, most] = [Math.min(...samples), Math.max(...samples)].map(Math.round);
    const work = `${perSecond.toFixed(0)} checkouts a second, ${answers} pages and views`;
    console.log(`Minute ${minute}: ${work}, ${least} to ${most} MB resident`);
  }
  console.log(`Peak: ${Math.round(residentMb(server.pid, "VmHWM"))} MB, in ${orders} checkouts`);
  await checkBooks(stack, orders);
}

/** The whole of `onceover start`: dashboard, worker and real adapters. The sandbox runs in this process. */
export function run({ minutes }: { minutes: number }) {
  return withCluster(() => withStack((stack) => keepBusy(stack, minutes)));
}
