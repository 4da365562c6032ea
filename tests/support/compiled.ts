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
export const QUICK_PROGRAM = join(ROOT, PROGRAM, "program.js");

/** The command line with its packages inside, since finding and reading their files is over a quarter of a start. */
export async function bundleQuickProgram(): Promise<void> {
  await generateClient();
  const entryPoint = "tests/support/program.ts";
  await make(PROGRAM, ["lib", entryPoint, THIS_FILE], () =>
    compile([entryPoint], join(ROOT, PROGRAM), {
      splitting: true,
      sourcemap: false,
      packages: "bundle",
      // The first three find their own files by path. The others are CommonJS, whose exports a bundled `import()` loses.
      external: ["next", "esbuild", "@node-rs/argon2", "@opentelemetry/*", "jschardet"],
      banner: {
        js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
      },
    }),
  );
}
