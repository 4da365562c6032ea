import { execFile } from "node:child_process";
import { cpSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../../../lib/runtime/bootstrap/build.js";
import { temporaryFolder } from "../../support/folders";

test("first runs that overlap both succeed, and later ones rebuild only what has changed", async () => {
  const checkout = temporaryFolder();
  for (const path of ["lib", "prisma", "package.json", "tsconfig.json"]) {
    cpSync(join(ROOT, path), join(checkout, path), { recursive: true, filter: (from) => !from.endsWith("generated") });
  }
  symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
  const bin = join(checkout, "lib/runtime/bootstrap/onceover.js");
  const help = async () => (await promisify(execFile)(process.execPath, [bin, "--help"])).stdout;
  const builtAt = () => ({
    client: statSync(join(checkout, "lib/store/generated/client.ts")).mtimeMs,
    bundle: statSync(join(checkout, "dist/cli/main.js")).mtimeMs,
  });

  for (const text of await Promise.all([help(), help()])) expect(text).toContain("Usage: onceover");
  const first = builtAt();
  await help();
  expect(builtAt()).toEqual(first);

  const main = join(checkout, "lib/runtime/cli/main.ts");
  const source = readFileSync(main, "utf8");
  writeFileSync(main, `${source} }`);
  await expect(help()).rejects.toThrow("main.ts");
  writeFileSync(main, source.replace('Command("onceover")', 'Command("changed")'));
  expect(await help()).toContain("Usage: changed");
  expect(builtAt().client).toBe(first.client);
});
