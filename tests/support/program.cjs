import { runProgram } from "../../lib/cli/bootstrap/launch.js";

await runProgram(() => import("../../lib/cli/main"));
