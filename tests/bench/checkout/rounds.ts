import type { Contender } from "./contenders";
import { load, quantile, type Sent } from "./load";

export interface Rounds {
  rounds: number;
  seconds: number;
}

export type Result = Awaited<ReturnType<typeof load>>;
export type Requests = (contender: Contender) => () => Sent;

export const WARM_UP_SECONDS = 5;

/** Each contender's figures, as the medians of rounds that they take in turn. */
export async function interleave(
  contenders: Contender[],
  clients: number,
  { rounds, seconds }: Rounds,
  next: Requests,
) {
  const results = contenders.map((): Result[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries())
      results[index]?.push(await load(contender, clients, seconds, next(contender)));
  }
  return results.map((all) => {
    const figures = Object.keys(all[0] ?? {}) as (keyof Result)[];
    const valuesOf = (figure: keyof Result) => all.map((one) => one[figure]);
    return Object.fromEntries(figures.map((figure) => [figure, quantile(valuesOf(figure), 0.5)])) as Result;
  });
}
