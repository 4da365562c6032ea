import { figure } from "./report";
import { timed, withCluster } from "./site";

export type Parts<Options> = Record<string, () => Promise<{ run(options: Options): Promise<void> }>>;

/** Runs the parts that are named, or else all of them. */
export function runParts<Options>(parts: Parts<Options>, names: string[], options: Options) {
  const unknown = names.find((name) => !Object.hasOwn(parts, name));
  if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${Object.keys(parts).join(", ")}.`);
  return withCluster(async () => {
    for (const [name, load] of Object.entries(parts)) {
      if (names.length > 0 && !names.includes(name)) continue;
      console.log(`\n${name}`);
      console.error(`  (${figure((await timed(async () => (await load()).run(options))) / 1000)} s)`);
    }
  });
}
