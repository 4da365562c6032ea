import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./folders";

export const NAMED = "Ada Lovelace";

/** Settings under which SIGUSR2 makes a process leave three errors uncaught, each of which names a guest. */
export function withUncaughtErrors() {
  const file = join(temporaryFolder(), "uncaught.cjs");
  writeFileSync(
    file,
    `process.on("SIGUSR2", () => {
      Promise.reject("${NAMED}");
      Promise.reject(Object.assign(new RangeError("No room for ${NAMED}"), { guest: "${NAMED}" }));
      setTimeout(() => { throw new TypeError("No room for ${NAMED}"); });
    });`,
  );
  return { NODE_OPTIONS: `--require ${file}` };
}

/** The kinds of error that the log says were not caught. It throws for a line that is not the log's. */
export function uncaughtIn(stderr: string): string[] {
  const lines = stderr.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  return lines.filter(({ msg }) => msg === "an error was not caught").map(({ type }) => type);
}
