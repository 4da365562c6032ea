import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../../lib/cli/bootstrap/build.js";
import type { Welcome } from "../../lib/cli/welcome";
import { freePort } from "../../lib/platform/http/ports";
import { QUICK_PROGRAM } from "./compiled";
import { temporaryFolder } from "./folders";
import { ifAbandoned } from "./reaper";

const BIN = join(ROOT, "lib/cli/bootstrap/onceover.js");

export const SHORT_LIVED = [
  // V8's optimising compilers take a third of a test server's CPU time, and it ends before they have paid that back.
  "--no-opt",
  "--liftoff-only",
  "--wasm-lazy-validation",
  // Nearly all that a start allocates stays, so collecting during it finds little.
  "--min-semi-space-size=16",
  "--initial-old-space-size=128",
  "--no-memory-reducer",
  "--single-threaded-gc",
  "--no-flush-bytecode",
  // A dashboard sets this as it starts, and V8 refuses bytecode that was saved under other flags.
  "--heap-growing-percent=100",
];
/** The benchmarks start their servers here too, and must get them as users do. */
const isTest = "VITEST" in process.env || "TEST_WORKER_INDEX" in process.env;

export interface CommandOptions {
  /** The command's settings. None is inherited from the machine. */
  env?: Record<string, string>;
  /** Holds `.env` and the default data folder. A new, empty one unless given. */
  cwd?: string;
  /** Runs the package's own `bin`, which checks its build and loads each package from node_modules. */
  asShipped?: boolean;
  /** Another build, from `buildWith`. */
  program?: string;
}

export interface StartOptions extends CommandOptions {
  /** Serves the pages too, which needs a Next build and takes longer to start. */
  dashboard?: boolean;
  /** Lets a new sandbox fill itself with orders, which takes several seconds. */
  samples?: boolean;
  /** Lets the time of day start work, which could fall in the middle of any test. Only the benchmarks do by default. */
  schedule?: boolean;
  /** More arguments for `start`, such as `["--role", "worker"]` or `["--sandbox"]`. */
  args?: string[];
}

export interface Ended {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Onceover {
  url: string;
  pid: number;
  /** What it printed when ready, with the sandbox's sign-ins and API key. */
  welcome: Welcome;
  /** Its log so far. */
  stderr(): string;
  /** Like `kill -9`. */
  kill(): Promise<Ended>;
  stop(signal?: NodeJS.Signals): Promise<Ended>;
}

/** Runs a command of the real program to its end. */
export function runOnceover(args: string[], options: CommandOptions = {}): Promise<Ended> {
  return spawnOnceover(args, options).ended;
}

/** A real `onceover start`, ready to serve. It is killed if the test's process ends first. */
export async function startOnceover({
  dashboard,
  samples,
  schedule = !isTest,
  args = [],
  ...options
}: StartOptions = {}): Promise<Onceover> {
  const env = { PORT: String(await freePort()), ...options.env };
  const without = Object.entries({ dashboard, samples, schedule }).flatMap(([name, on]) => (on ? [] : `--no-${name}`));
  const flags = ["--json", ...without, ...args];
  const { child, output, ended } = spawnOnceover(["start", ...flags], { ...options, env });
  const first = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  if (!Array.isArray(first)) {
    // Something else can take the port between our choosing it and the server's listening.
    if (!options.env?.PORT && first.stderr.includes("already in use"))
      return startOnceover({ dashboard, samples, schedule, args, ...options });
    throw new Error(`onceover start ended with ${first.code}: ${first.stderr}`);
  }
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    child.kill("SIGCONT");
    return ended;
  };
  return {
    url: `http://127.0.0.1:${env.PORT}`,
    pid: child.pid as number,
    welcome: JSON.parse(first[0]),
    stderr: () => output.stderr,
    kill: () => stop("SIGKILL"),
    stop,
  };
}

export function spawnOnceover(
  args: string[],
  { env, cwd = temporaryFolder(), asShipped = !isTest, program = asShipped ? BIN : QUICK_PROGRAM }: CommandOptions,
) {
  const { PATH, HOME } = process.env;
  const child = spawn(process.execPath, [...(isTest ? SHORT_LIVED : []), program, ...args], {
    cwd,
    env: { PATH, HOME, ...env } as never,
  });
  child.once("exit", ifAbandoned('kill -KILL "$1"', String(child.pid)));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const ended: Promise<Ended> = once(child, "close").then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}
