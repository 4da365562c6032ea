import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/**
 * Runs a shell script if this process ends, even by `kill -9`, before the returned function is called.
 * The shell waits on a pipe that only this process holds open.
 */
export function ifAbandoned(script: string, ...args: string[]): () => void {
  const shell = spawn("sh", ["-c", `read released || { ${script}; }`, "sh", ...args], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  shell.unref();
  (shell.stdin as Socket).unref();
  return () => void shell.stdin.end("\n");
}
