import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ROOT } from "../../lib/cli/bootstrap/build.js";
import { QUICK_PROGRAM } from "./compiled";
import { temporaryFolder } from "./folders";

/** Installs this build in a folder of its own with more migrations, as a later release would be. Gives its program. */
export function buildWith(migrations: string[]): string {
  const root = temporaryFolder();
  const program = relative(ROOT, QUICK_PROGRAM);
  const filter = (path: string) => !/\.(snapshot|cache)/.test(basename(path));
  for (const part of ["package.json", "prisma/migrations", dirname(program)])
    cpSync(join(ROOT, part), join(root, part), { recursive: true, filter });
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
  for (const [index, sql] of migrations.entries()) {
    const folder = join(root, "prisma/migrations", `${99990101000000 + index}_later`);
    mkdirSync(folder);
    writeFileSync(join(folder, "migration.sql"), sql);
  }
  return join(root, program);
}
