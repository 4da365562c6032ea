import { report } from "../wide/report";
import { besideHealthyPartner, send, steadily, stuckCheckout } from "./neighbour";

/** Each repeat waits for 25 seconds, so by then as many are waiting as ever will. */
export function run() {
  return besideHealthyPartner(async ({ db, partner }, server, measure) => {
    const stuck = stuckCheckout();
    const repeatFor = (seconds: number) => steadily(150, seconds, () => send(server, partner.apiKey, stuck));
    await repeatFor(25);
    await Promise.all([repeatFor(5), measure()]);
    const { _count, _sum } = await db.prisma.keyAttempt.aggregate({ _count: true, _sum: { times: true } });
    report("one stuck key, 150 a second", `${_sum.times} repeats counted in ${_count} rows`);
  });
}
