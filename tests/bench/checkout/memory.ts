import { atPlace, startContender } from "./contenders";
import { load, newCheckout } from "./load";

export function run({ minutes }: { minutes: number }) {
  return atPlace(async (place) => {
    const server = await startContender("onceover", place, 0);
    try {
      for (let minute = 1; minute <= minutes; minute++) {
        const samples: number[] = [];
        const sampling = setInterval(() => samples.push(server.residentMb()), 500);
        const { perSecond } = await load(server, 256, 60, newCheckout).finally(() => clearInterval(sampling));
        const [least, most] = [Math.min(...samples), Math.max(...samples)].map(Math.round);
        console.log(`Minute ${minute}: ${perSecond.toFixed(0)} checkouts a second, ${least} to ${most} MB resident`);
      }
    } finally {
      await server.stop();
    }
  });
}
