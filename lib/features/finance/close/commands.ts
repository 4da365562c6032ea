import type { CommandLine } from "../../command";

export function addCloseCommand({ program, json, run }: CommandLine): void {
  program
    .command("close")
    .description("close a month in the ledger, or list what stands in the way")
    .argument("<month>", "a month that has ended in UTC, such as 2027-01")
    .option("--sandbox", "use the built-in providers, as a server started this way does", false)
    .addOption(json)
    .action((month, options) => run(async (terminal) => (await import("./command")).close(month, options, terminal)));
}
