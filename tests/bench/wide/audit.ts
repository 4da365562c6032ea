import { bareCopyMs } from "./exports";
import type { Options } from "./index";
import { against, figure, report } from "./report";
import { forEachSize, timed } from "./site";
import { command } from "./start-up";

/** The whole command, start-up included. It reads every entry and every call, and so does the floor. */
export function run(options: Options) {
  return forEachSize(options, async (populated, orders) => {
    let entries = 0;
    const tookMs = await timed(async () => {
      ({ entries } = JSON.parse(await command(populated.command.env, "audit", "verify", "--json")));
    });
    const floorMs = (await bareCopyMs(populated, "history")) + (await bareCopyMs(populated, "calls"));
    report(
      `audit verify, ${orders} orders`,
      `${entries} entries in ${figure(tookMs / 1000)} s`,
      `${figure((entries * 1000) / tookMs)} a second`,
      against("a bare COPY", tookMs, floorMs, "ms"),
    );
  });
}
