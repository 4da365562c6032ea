import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { exclusively } from "../../lib/platform/lock.js";

const run = promisify(execFile);

const CACHE = join(homedir(), ".cache/onceover-promtool");

/** The machine's own promtool. If it has none, the distribution's is fetched. */
export async function ensurePromtool(): Promise<string> {
  const cached = join(CACHE, "promtool");
  const folders = [...(process.env.PATH ?? "").split(delimiter), CACHE];
  const found = folders.map((folder) => join(folder, "promtool")).find((path) => existsSync(path));
  if (found) return found;
  if (!existsSync("/etc/debian_version")) {
    throw new Error("The alert rules' tests need promtool on the PATH. It comes with Prometheus.");
  }
  await exclusively(join(CACHE, ".lock"), async () => {
    if (!existsSync(cached)) await unpackTo(cached);
  });
  return cached;
}

/**
 * Installing the package would start a Prometheus server, so it is only unpacked. With lists of its own, apt needs no
 * root, and does not wait for the one that may be installing Chromium.
 */
async function unpackTo(path: string) {
  const cwd = join(CACHE, "unpacking");
  await rm(cwd, { recursive: true, force: true });
  await mkdir(join(cwd, "lists/partial"), { recursive: true });
  console.error(`This machine has no promtool. Unpacking one in ${CACHE}…`);
  const own = ["-o", `Dir::State::Lists=${cwd}/lists`, "-o", `Dir::Cache=${cwd}`];
  const apt = (...args: string[]) => run("apt-get", [...own, "-q", ...args], { cwd });
  await apt("update");
  // From Debian 13 it has a package of its own.
  await apt("download", "promtool").catch(() => apt("download", "prometheus"));
  const archive = (await readdir(cwd)).find((name) => name.endsWith(".deb"));
  await run("dpkg-deb", ["--extract", `${archive}`, "files"], { cwd });
  await rename(join(cwd, "files/usr/bin/promtool"), path);
  await rm(cwd, { recursive: true });
}
