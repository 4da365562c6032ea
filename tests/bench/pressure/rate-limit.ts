import { setTimeout as sleep } from "node:timers/promises";
import type { Onceover } from "../../support/onceover";
import { book, type Stack } from "../../support/stack";
import { figure, report } from "../wide/report";
import { checkBooks, times, withStack } from "../wide/site";

const CHECKOUTS = 200;
const PER_SECOND = 5;

/** As a storefront would: the same key again after a 503, when it is told to. */
async function bookUntilDone({ partner }: Stack, server: Onceover, key: string) {
  for (;;) {
    const response = await book(server, partner.apiKey, { key });
    await response.text();
    if (response.status !== 503) return;
    await sleep(1000 * Number(response.headers.get("retry-after")));
  }
}

/** All the checkouts come at once, to the first `busy` of three servers, and Stripe takes five a second at each endpoint. */
export function saleAtLimit(title: string, busy: number, env: Record<string, string>) {
  return withStack(async (stack) => {
    const { control } = stack.sandbox;
    const servers = await Promise.all(times(3).map(() => stack.start({ env })));
    // The first checkout at a new server takes a second.
    for (const server of servers) await bookUntilDone(stack, server, `first-${server.pid}`);
    await sleep(1100);
    const before = (await control.requests()).length;
    await control.setFault({ provider: "stripe", kind: "rate_limit", limit: PER_SECOND });
    const startedAt = performance.now();
    await Promise.all(times(CHECKOUTS).map((index) => bookUntilDone(stack, servers[index % busy], `sale-${index}`)));
    const seconds = (performance.now() - startedAt) / 1000;
    await checkBooks(stack, CHECKOUTS + servers.length);
    const all = (await control.requests()).slice(before);
    const calls = all.filter(({ provider }) => provider === "stripe");
    const throttled = calls.filter(({ status }) => status === 429).length;
    report(
      title,
      `${figure(seconds)} s, ${figure(seconds / (CHECKOUTS / PER_SECOND))}× the least`,
      `${throttled} of ${calls.length} calls throttled`,
      `${all.length - calls.length} supplier calls`,
      `${await stack.db.prisma.case.count()} cases`,
    );
  });
}

export async function run() {
  const env = { STRIPE_RATE_LIMIT: String(PER_SECOND) };
  await saleAtLimit("limit set, three busy servers", 3, env);
  await saleAtLimit("limit set, one busy of three", 1, env);
}
