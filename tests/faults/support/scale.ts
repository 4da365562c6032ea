/** `npm run faults` sets this. `npm test` runs the same tests at a size that takes seconds. */
export const LONG = process.env.FAULTS === "long";
export const TIME_LIMIT_MS = LONG ? 4 * 3_600_000 : 600_000;

export function report(line: string) {
  if (LONG) process.stdout.write(`${line}\n`);
}
