import { copyFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Plugin } from "vitest/config";
import { compile, generateClient, make, ROOT } from "../../lib/cli/bootstrap/build.js";

const THIS_FILE = "tests/support/compiled.ts";

/** The product, and the helpers that run millions of times. */
const FOLDERS = ["lib", "tests/faults/search"];
const MODULES = "dist/tests/modules";

/**
 * Gives tests these folders as plain modules, which Node loads itself. Vitest would transform each of them in every run,
 * and turn every use of an import into a call of a getter.
 */
export function compiledModules(): Plugin {
  return {
    name: "compiled-modules",
    enforce: "pre",
    config: () => ({ test: { server: { deps: { external: [new RegExp(`/${MODULES}/`)] } } } }),
    async buildStart() {
      await generateClient();
      const entryPoints = FOLDERS.map((folder) => `${folder}/**/*.ts`);
      await make(MODULES, [...FOLDERS, "tests/faults/support", THIS_FILE], () =>
        compile(entryPoints, join(ROOT, MODULES), { splitting: true }),
      );
    },
    async resolveId(source, importer) {
      const found = await this.resolve(source, importer);
      const path = relative(ROOT, found?.id ?? "");
      const isCompiled = path.endsWith(".ts") && FOLDERS.some((folder) => path.startsWith(`${folder}/`));
      return isCompiled ? join(ROOT, MODULES, path.replace(/ts$/, "js")) : found;
    },
  };
}

const PROGRAM = "dist/tests/program";
const LAUNCHER = "tests/support/program.cjs";
export const QUICK_PROGRAM = join(ROOT, PROGRAM, "program.cjs");

/** The command line as one script with its packages inside, since finding and reading their files is over a quarter of a start. */
export async function bundleQuickProgram(): Promise<void> {
  await generateClient();
  const entryPoint = "tests/support/bundle.ts";
  await make(PROGRAM, ["lib", entryPoint, LAUNCHER, THIS_FILE], async () => {
    await compile([entryPoint], join(ROOT, PROGRAM), {
      outExtension: { ".js": ".cjs" },
      format: "cjs",
      sourcemap: false,
      minifyWhitespace: true,
      lineLimit: 200,
      packages: "bundle",
      // These find their own files by path.
      external: ["next", "esbuild", "@node-rs/argon2", "@opentelemetry/*"],
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "ownUrl" },
      banner: { js: '"use strict"; const ownUrl = require("node:url").pathToFileURL(__filename).href;' },
    });
    copyFileSync(join(ROOT, LAUNCHER), QUICK_PROGRAM);
  });
}
