import type { CommandLine } from "../command";

export function addRestoreCommands({ program, json, run }: CommandLine): void {
  program
    .command("restored")
    .description("say that the database was restored: orders look up first, and an incident lists what was lost")
    .requiredOption("--since <time>", "when the backup was made, or earlier, such as 2027-01-31T18:05:00Z")
    .addOption(json)
    .action((options) => run(async (terminal) => (await import("./declare")).declare(options, terminal)));
}
