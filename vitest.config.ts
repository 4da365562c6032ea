import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { compiledModules } from "./tests/support/compiled.ts";

const FILES_BY_MODE: Record<string, string[]> = {
  // The crashes wait for real servers and their leases.
  quick: ["tests/unit/**/*.test.{ts,tsx}", "tests/integration/{api,engine}/!(crashes).test.ts"],
  "check-specs": ["tests/specs/*.check.ts"],
  "save-database": ["tests/integration/saved/save.ts"],
};

const V8_FLAGS = [
  // Most objects die young, and a larger young generation is collected less often. No core is free to help.
  "--min-semi-space-size=32",
  "--max-semi-space-size=64",
  "--initial-old-space-size=512",
  "--single-threaded-gc",
  // A worker runs much code a little. Optimising all of it, and thoroughly, costs more than it saves.
  "--interrupt-budget=500000",
  "--max-inlined-bytecode-size=100",
  "--max-inlined-bytecode-size-cumulative=300",
  "--liftoff-only",
  "--wasm-lazy-validation",
];

/** In a fresh clone Vitest knows only the files' sizes, and would leave these short, slow ones to run alone at the end. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number =>
      Number(/\/tests\/(faults|integration\/server)\/|workbooks/.test(moduleId));
    return (await super.sort(files)).sort((left, right) => isSlow(right) - isSlow(left));
  }
}

export default defineConfig(({ mode }) => ({
  plugins: [compiledModules()],
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // Tests often wait for a lease or a time limit, so a core has time for two. All share one PostgreSQL's connections.
    maxWorkers: Math.min(4, 2 * availableParallelism()),
    execArgv: V8_FLAGS,
    // Loading the modules afresh for each file would take longer than most files' tests.
    isolate: false,
    sequence: { sequencer: SlowestFirst },
    restoreMocks: true,
    unstubEnvs: true,
    // The limits only catch a hang. They are wide so that a loaded machine fails nothing.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    // One project, since each would start workers of its own and load the modules again.
    include: FILES_BY_MODE[mode] ?? ["tests/{unit,integration,faults}/**/*.test.{ts,tsx}"],
    globalSetup: "tests/support/global-setup.ts",
  },
}));
