import fc from "fast-check";
import { expect, test } from "vitest";
import { noProgress } from "../../../lib/model/new-order";
import type { Progress } from "../../../lib/model/order";
import { fromStoredProgress, toStoredProgress } from "../../../lib/store/stored-progress";

const savedAndLoaded = (progress: object) =>
  fromStoredProgress(JSON.parse(JSON.stringify(toStoredProgress(progress as Progress))));

test("progress loads as it was saved, whichever of its fields are filled", () => {
  const empty = noProgress();
  const filledLike = (value: unknown) => (Array.isArray(value) ? [0] : value === false ? true : { filled: 0 });
  fc.assert(
    fc.property(fc.subarray(Object.entries(empty)), (fields) => {
      const progress = { ...empty, ...Object.fromEntries(fields.map(([name, value]) => [name, filledLike(value)])) };
      expect(savedAndLoaded(progress)).toEqual(progress);
    }),
  );
});

test("a request is stored once while it is in flight, and a task keeps its own during a look-up", () => {
  const task = { step: "book", request: '{"rateId":"sea-view"}' };
  const booking = { ...noProgress(), task, flight: { step: "book", request: task.request } };
  const looking = { ...booking, flight: { step: "find_bookings", request: "{}" } };
  for (const progress of [booking, looking, { ...booking, flight: null }]) {
    expect(savedAndLoaded(progress)).toEqual(progress);
    expect(JSON.stringify(toStoredProgress(progress as Progress)).match(/sea-view/g)).toHaveLength(1);
  }
});
