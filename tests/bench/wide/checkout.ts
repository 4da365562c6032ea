import { load, newCheckout } from "../checkout/load";
import { cpu, figure, rate, report } from "./report";
import { checkBooks, contenderOf, withStack } from "./site";

const WARM_UP_SECONDS = 5;
const CASES = [
  { clients: 1, seconds: 3 },
  { clients: 256, seconds: 8 },
];

/** Five provider calls an order, through the Stripe and Hotelbeds adapters. The sandbox runs in this process. */
export function run() {
  return withStack(async (stack) => {
    const contender = contenderOf(stack, await stack.start());
    let orders = 0;
    const next = () => {
      orders++;
      return newCheckout();
    };
    await load(contender, 64, WARM_UP_SECONDS, next);
    for (const { clients, seconds } of CASES) {
      const result = await load(contender, clients, seconds, next);
      const latency = `median ${figure(result.medianMs)} ms, p99 ${figure(result.p99Ms)} ms`;
      report(clients === 1 ? "one client" : `${clients} clients`, rate(result), latency, cpu(result));
    }
    await checkBooks(stack, orders);
  });
}
