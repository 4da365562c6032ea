/** `npm run faults` sets this. `npm test` runs the same tests at a size that takes seconds. */
export const LONG = process.env.FAULTS === "long";
export const TIME_LIMIT_MS = LONG ? 4 * 3_600_000 : 600_000;

export function report(line: string) {
  if (LONG) process.stdout.write(`${line}\n`);
}

const [, part = "1", parts = "1"] = /^(\d+)\/(\d+)$/.exec(process.env.PART ?? "") ?? [];
if (process.env.PART && !(LONG && `${part}/${parts}` === process.env.PART && +part >= 1 && +part <= +parts))
  throw new Error("PART splits a long form, and is written like 3/20.");

/** `PART=3/20` runs the third of twenty parts of the search, the restores, the random stories and the simulation. */
export const [PART, PARTS] = [Number(part), Number(parts)];

export function isInPart(index: number) {
  return index % PARTS === PART - 1;
}
