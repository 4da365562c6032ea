import { pathToFileURL } from "node:url";
import { bundle, installDependencies } from "./build.js";
import { fail } from "./run.js";

/**
 * Sets up, then runs the program.
 * @param {import("./build.js").Program} name
 * @returns {Promise<void>}
 */
export function launch(name) {
  return runProgram(async () => {
    await installDependencies();
    await import(pathToFileURL(await bundle(name)).href);
  });
}

/**
 * @param {() => Promise<unknown>} program
 * @returns {Promise<void>}
 */
export async function runProgram(program) {
  // Exiting, unlike dying of the signal, stops any tool that is running. The server replaces these handlers.
  process.on("SIGINT", () => process.exit(130));
  process.on("SIGTERM", () => process.exit(143));
  await program().catch(fail);
}
