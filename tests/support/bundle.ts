import { runProgram } from "../../lib/cli/bootstrap/launch.js";

// The command line without the check of its build, for `program.cjs` to run.
void runProgram(() => import("../../lib/cli/main"));
