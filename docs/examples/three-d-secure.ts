import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Result, SavedRequest } from "onceover/client";

/** For the page at `returnUrl`. Onceover hears of the outcome from Stripe, which can take a moment. */
export async function afterAuthentication(onceover: Client, saved: SavedRequest): Promise<Result> {
  for (let seconds = 0; ; seconds++) {
    const result = await onceover.resume(saved);
    if (result.outcome !== "action_required" || seconds === 20) return result;
    await sleep(1000);
  }
}
