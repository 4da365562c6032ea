import type { Onceover } from "../../support/onceover";
import { newCheckout } from "../checkout/load";
import { figure, report } from "../wide/report";
import { withStack } from "../wide/site";
import { send, steadily } from "./neighbour";

const LIMIT = 100;
const SECONDS = 5;

/** Replays one finished checkout, to each of three processes in turn. */
export function run() {
  return withStack(async (stack) => {
    const servers = await Promise.all([1, 2, 3].map(() => stack.start({ env: { ONCEOVER_RATE_LIMIT: `${LIMIT}` } })));
    const checkout = newCheckout();
    const replay = (turn: number) => send(servers[turn % servers.length] as Onceover, stack.partner.apiKey, checkout);
    await replay(0);
    for (const perSecond of [0.95 * LIMIT, 4 * LIMIT]) {
      const answers = await Promise.all(await steadily(perSecond, SECONDS, replay));
      const allowed = (some: typeof answers) => some.filter(({ outcome }) => outcome === "201").length;
      const later = `${figure(allowed(answers.slice(perSecond * 2)) / (SECONDS - 2))} a second after the first two`;
      report(`${perSecond} a second, limit ${LIMIT}`, `${allowed(answers)} of ${answers.length} let in`, later);
    }
  });
}
