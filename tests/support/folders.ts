import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ifAbandoned } from "./reaper";

const STOP_CLUSTERS_AND_REMOVE = `
  for lock in $(find "$1" -name postmaster.pid); do kill -QUIT "$(head -n 1 "$lock")" && sleep 1; done
  rm -rf "$1"`;

/** A folder for the whole run. It and any PostgreSQL running from inside it go when this process does. */
export function createRunFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "onceover-test-"));
  ifAbandoned(STOP_CLUSTERS_AND_REMOVE, folder);
  return folder;
}

/** A new, empty folder that is removed with the run's. */
export function temporaryFolder(): string {
  return mkdtempSync(join(fromGlobalSetup("TEST_RUN_FOLDER"), "folder-"));
}

export function fromGlobalSetup(name: "TEST_RUN_FOLDER" | "TEST_CLUSTER_URL"): string {
  const value = process.env[name];
  if (!value) throw new Error("This helper needs the global set-up of tests/integration or tests/e2e");
  return value;
}
