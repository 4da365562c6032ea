import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { exclusively } from "../../platform/lock.js";
import { run } from "./run.js";

const { resolve } = createRequire(import.meta.url);

/** The package's folder, whether this code runs from its source or from the bundle. */
export const ROOT = dirname(resolve("onceover/package.json"));
const LOCK = join(ROOT, "dist/.lock");
const MANIFESTS = ["package.json", "package-lock.json", "tsconfig.json"];

const PROGRAMS = {
  cli: "lib/cli/main.ts",
  conformance: "lib/cli/conformance/main.ts",
  migration: "lib/cli/migration/main.ts",
};
/** @typedef {keyof typeof PROGRAMS} Program */

/** What other programs import, and the folders that it is made from. */
export const LIBRARY = {
  entryPoints: ["lib/client/index.ts", "lib/connectors/conformance/index.ts"],
  inputs: ["lib/client", "lib/orders", "lib/connectors", "lib/platform"],
};

/** An installed package holds the finished build and none of its sources, so nothing is ever written into it. */
const IS_INSTALLED = !existsSync(join(ROOT, "prisma/schema"));

/**
 * Brings a checkout's node_modules into line with its lock file.
 * @returns {Promise<void>}
 */
export async function installDependencies() {
  const isDone = () => {
    const installed = lockedPackages("node_modules/.package-lock.json");
    return Object.entries(lockedPackages("package-lock.json")).every(
      ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
    );
  };
  await unless(isDone, async () => {
    console.error("Installing dependencies…");
    // No dependency needs its install script, and Prisma's would download an engine that is never used.
    const flags = ["--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
    await run("Installing dependencies", "npm", ["install", ...flags], { cwd: ROOT });
  });
}

/** @returns {Promise<void>} */
export function generateClient() {
  return make("lib/platform/database/generated", ["prisma/schema"], () =>
    // Prisma downloads its schema engine unless given one, though generating never runs it.
    runTool("Generating the database client", "prisma/build/index.js", ["generate", "--schema", "prisma/schema"], {
      CHECKPOINT_DISABLE: "1",
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
    }),
  );
}

/**
 * Bundles a program of PROGRAMS as dist/NAME/main.js.
 * @param {Program} name
 * @returns {Promise<string>} The bundle's path.
 */
export async function bundle(name) {
  if (!IS_INSTALLED) await generateClient();
  const outdir = join(ROOT, "dist", name);
  await make(`dist/${name}`, ["lib"], () => compile([PROGRAMS[name]], outdir, { splitting: true }));
  return join(outdir, "main.js");
}

/**
 * Builds what other programs import: `onceover/client` and `onceover/supplier`, with their types.
 * @returns {Promise<void>}
 */
export function buildLibrary() {
  const outdir = join(ROOT, "dist/library");
  return make("dist/library", LIBRARY.inputs, async () => {
    await compile(LIBRARY.entryPoints, outdir, { splitting: false });
    const tsc = join(dirname(resolve("typescript/package.json")), "bin/tsc");
    await runTool("Writing the types", tsc, ["--project", "lib/cli/bootstrap/library.tsconfig.json"], {});
    // Node's own resolution, which a user's project may follow, needs the extensions that our imports leave out.
    for (const name of readdirSync(outdir, { recursive: true, encoding: "utf8" })) {
      const file = join(outdir, name);
      if (name.endsWith(".d.ts"))
        writeFileSync(file, readFileSync(file, "utf8").replace(/"(\.\.?\/[^"]+)"/g, '"$1.js"'));
    }
  });
}

/**
 * @param {string[]} entryPoints
 * @param {string} outdir
 * @param {import("esbuild").BuildOptions} options
 * @returns {Promise<void>}
 */
export async function compile(entryPoints, outdir, options) {
  const { build } = await import("esbuild");
  rmSync(outdir, { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir,
    bundle: true,
    sourcemap: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    ...options,
  });
}

/** @returns {Promise<void>} */
export function buildDashboard() {
  const features = IS_INSTALLED ? [] : readdirSync(join(ROOT, "lib/features"), { withFileTypes: true });
  // Pages import only types from the rest of lib.
  const shared = features.filter((one) => one.isDirectory()).map(({ name }) => `lib/features/${name}/shared.ts`);
  const configuration = ["next.config.ts", "postcss.config.mjs"];
  return make(".next", ["app", "components", "public", "lib/orders", ...shared, ...configuration], async () => {
    console.error("Building the dashboard…");
    // Next reads its configuration at every start. It prefers this copy, for which it need not load a compiler.
    const { build } = await import("esbuild");
    await build({ absWorkingDir: ROOT, entryPoints: ["next.config.ts"], outfile: "next.config.js", format: "esm" });
    await runTool("Building the dashboard", "next/dist/bin/next", ["build"], {
      NEXT_TELEMETRY_DISABLED: "1",
      NODE_ENV: "production",
    });
  });
}

/**
 * Remakes a folder unless it was last made from the same inputs.
 * @param {string} output
 * @param {string[]} inputs
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function make(output, inputs, work) {
  const stamp = join(ROOT, output, ".inputs");
  if (IS_INSTALLED) {
    if (existsSync(stamp)) return;
    throw new Error(`This copy was packed without its ${output}. Pack or install it again without --ignore-scripts.`);
  }
  const wanted = fingerprint([...MANIFESTS, ...inputs]);
  return unless(
    () => existsSync(stamp) && readFileSync(stamp, "utf8") === wanted,
    async () => {
      rmSync(stamp, { force: true });
      await work();
      writeFileSync(stamp, wanted);
    },
  );
}

/**
 * Asks before taking the lock too, so that a finished build can run from a read-only folder.
 * @param {() => boolean} isDone
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
async function unless(isDone, work) {
  if (!isDone()) await exclusively(LOCK, async () => (isDone() ? undefined : work()));
}

/**
 * @param {string[]} paths Files and folders, which need not exist.
 * @returns {string}
 */
function fingerprint(paths) {
  const hash = createHash("sha256");
  /** @param {string} path */
  const add = (path) => {
    const full = join(ROOT, path);
    const found = statSync(full, { throwIfNoEntry: false });
    if (found?.isDirectory()) for (const name of readdirSync(full).sort()) add(join(path, name));
    else if (found) hash.update(`${path}\0${found.size}\0`).update(readFileSync(full));
  };
  for (const path of paths) add(path);
  return hash.digest("hex");
}

/**
 * @param {string} file
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function lockedPackages(file) {
  const path = join(ROOT, file);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/**
 * @param {string} purpose
 * @param {string} script
 * @param {string[]} args
 * @param {Partial<NodeJS.ProcessEnv>} env
 * @returns {Promise<void>}
 */
function runTool(purpose, script, args, env) {
  return run(purpose, process.execPath, [resolve(script), ...args], { cwd: ROOT, env: { ...process.env, ...env } });
}
