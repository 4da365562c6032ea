import { Option } from "commander";
import type { CommandLine } from "../../command";

export function addPayoutCommands({ program, json, run }: CommandLine): void {
  const sandbox = new Option("--sandbox", "use the built-in providers, as a server started this way does").default(
    false,
  );
  const payouts = program.command("payouts").description("tie a payment provider's payouts to the orders");
  payouts
    .command("reconcile")
    .description("read recent payouts and their rows from the provider")
    .requiredOption("--provider <name>", "a payment provider that lists its payouts")
    .option("--days <count>", "how far back to read", "45")
    .addOption(sandbox)
    .addOption(json)
    .action((options) => run(async (terminal) => (await import("./command-runs")).reconcile(options, terminal)));
  payouts
    .command("import")
    .description("read payouts from the provider's own report")
    .argument("<file>")
    .requiredOption("--provider <name>", "whose report it is")
    .addOption(sandbox)
    .addOption(json)
    .action((file, options) =>
      run(async (terminal) => (await import("./command-runs")).importReport(file, options, terminal)),
    );
}
