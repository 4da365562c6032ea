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
  process.on("uncaughtException", failUncaught);
  process.on("unhandledRejection", failUncaught);
  await program().catch(fail);
}

/**
 * Node would print the error whole, and its message or fields can hold a guest's details.
 * @param {unknown} error
 * @returns {never}
 */
function failUncaught(error) {
  const { name, stack } = error instanceof Error ? error : { name: "error", stack: "" };
  fail(`An unexpected ${name} was not caught. ${(String(stack).match(/^ {4}at .+:\d+:\d+\)?$/gm) ?? []).join("\n")}`);
}
