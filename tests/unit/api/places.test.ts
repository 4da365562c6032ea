import { expect, test } from "vitest";
import { Places } from "../../../lib/engine/places";

/** Takes all that it can, and says how many that was. */
function grab(places: Places, holder: string) {
  let taken = 0;
  for (; !places.refusalFor(holder); taken++) places.take(holder);
  return taken;
}

test("a partner alone gets nearly every place, and the rest are there for the next", () => {
  const places = new Places("changes");
  expect(grab(places, "noisy")).toBe(1920);
  expect(places.refusalFor("noisy")?.reason).toBe("partner_share");
  expect([grab(places, "second"), grab(places, "third"), grab(places, "fourth")]).toEqual([120, 8, 0]);
  expect(places.refusalFor("fourth")?.reason).toBe("capacity_changes");
});

test("two partners that both want everything end up level, whoever came first, and leave room for a third", () => {
  const places = new Places("changes");
  const held = { first: grab(places, "first"), second: grab(places, "second") };
  for (let turn = 0; turn < 2000; turn++) {
    for (const ending of ["first", "second"] as const) {
      places.release(ending);
      held[ending]--;
      for (const holder of ["first", "second"] as const) held[holder] += grab(places, holder);
    }
  }
  expect(Math.abs(held.first - held.second)).toBeLessThan(32);
  expect(grab(places, "third")).toBeGreaterThan(60);
});
