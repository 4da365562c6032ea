import { pathToFileURL } from "node:url";
import { buildDashboard, buildLibrary, bundle, generateClient, installDependencies } from "./build.js";
import { fail } from "./run.js";

// The part of each package.json script that has to run before there are any dependencies.
const script = process.argv[2];

try {
  await installDependencies({ forDevelopment: script !== "build" && script !== "library" });
  await generateClient();
  if (script === "migration") await import(pathToFileURL(await bundle("migration")).href);
  if (script === "library" || script === "build") await buildLibrary();
  if (script === "build") {
    await bundle("cli");
    await buildDashboard();
  }
} catch (error) {
  fail(error);
}
