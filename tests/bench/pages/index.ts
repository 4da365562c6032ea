import { median } from "../support/median";
import { loadPages } from "./browser";
import { openSite, type Site } from "./site";

const SMALL = 10_000;
const [MUST_RATIO, AIM_RATIO, AIM_MS] = [2, 1.2, 100];

interface Options {
  orders: number;
  rounds: number;
  only: string;
  browser: boolean;
}

/** Each request goes to one size and then to the other, so that both meet the same noise. A first round warms up. */
async function timeRoutes(sites: Site[], { rounds, only }: Options) {
  const routes = (sites[0] as Site).routes.flatMap(({ name }, index) =>
    new RegExp(only).test(name) ? { name, index, times: sites.map((): number[] => []) } : [],
  );
  for (let round = 0; round <= rounds; round++) {
    for (const { index, times } of routes) {
      for (const site of round % 2 ? sites : sites.toReversed()) {
        const ms = await site.time(site.routes[index] as Site["routes"][number]);
        if (round > 0) times[sites.indexOf(site)]?.push(ms);
      }
    }
  }
  return routes.map(({ name, times }) => {
    const [small, large] = times.map(median) as [number, number];
    return { name, small, large, ratio: large / small };
  });
}

function print(results: Awaited<ReturnType<typeof timeRoutes>>, orders: number) {
  const line = (cells: unknown[], name: string) => `${cells.map((cell) => `${cell}`.padStart(9)).join("")}  ${name}`;
  console.log(line([SMALL, orders, "ratio"], "median ms, worst first"));
  for (const { name, small, large, ratio } of results.toSorted((left, right) => right.ratio - left.ratio)) {
    console.log(line([small.toFixed(1), large.toFixed(1), ratio.toFixed(2)], name));
  }
  const within = (most: number) => results.filter(({ ratio }) => ratio <= most).length;
  console.log(`
${results.length} routes, with a median ratio of ${median(results.map(({ ratio }) => ratio)).toFixed(2)}.
${within(MUST_RATIO)} are within ${MUST_RATIO} times, and ${within(AIM_RATIO)} within ${AIM_RATIO}.
${results.filter(({ large }) => large < AIM_MS).length} take under ${AIM_MS} ms.`);
}

export async function run(options: Options) {
  const sites: Site[] = [];
  try {
    for (const orders of [SMALL, options.orders]) sites.push(await openSite(orders));
    print(await timeRoutes(sites, options), options.orders);
    if (options.browser) await loadPages(sites[1] as Site);
  } finally {
    await Promise.all(sites.map((site) => site.close()));
  }
}
