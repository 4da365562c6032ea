import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../../../lib/runtime/bootstrap/build.js";
import { temporaryFolder } from "../../support/folders";

test("the packed client runs with no other package, and the examples compile against its types", async () => {
  const cwd = temporaryFolder();
  const run = (file: string, ...args: string[]) => promisify(execFile)(file, args, { cwd });
  const node = async (code: string) => (await run(process.execPath, "--input-type=module", "-e", code)).stdout;
  const home = join(cwd, "node_modules/onceover");
  mkdirSync(home, { recursive: true });
  await run("npm", "pack", ROOT, "--offline", "--silent");
  const tarball = readdirSync(cwd).find((name) => name.endsWith(".tgz")) as string;
  await run("tar", "-xzf", tarball, "-C", home, "--strip-components=1");

  expect(await node('console.log(Object.keys(await import("onceover/client")).join())')).toBe(
    "OnceoverError,createClient\n",
  );

  for (const name of ["zod", "standardwebhooks", "@types"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  }
  expect(await node('console.log(Object.keys(await import("onceover/supplier")).join())')).toBe(
    "checkModule,checkSupplier\n",
  );

  cpSync(join(home, "docs/examples"), cwd, { recursive: true });
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  writeFileSync(
    join(cwd, "wrong.ts"),
    'import type { Booking } from "onceover/client"; export const state: Booking["state"] = "done";',
  );
  const compilerOptions = { strict: true, module: "nodenext", noEmit: true, checkJs: true, types: ["node"] };
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  const { stdout } = await run(process.execPath, join(ROOT, "node_modules/typescript/bin/tsc")).catch((error) => error);
  expect(stdout).toMatch(/^wrong\.ts.*'"done"' is not assignable.*\n$/);
});
