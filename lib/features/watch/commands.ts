import { repeatable } from "../../platform/tables/reading/choices";
import type { CommandLine } from "../command";
import { addImportCommand } from "./import/commands";

export function addWatchCommands(commandLine: CommandLine): void {
  const { program, json, run } = commandLine;
  program
    .command("scan")
    .description("read the providers' lists, and report what is wrong with orders that another checkout ran")
    .option("--days <count>", "how far back to look (default: 30)")
    .option("--order-field <name>", "the payment metadata key that holds the order number; it is saved")
    .option(
      "--provider <name>",
      "one that the shop uses; repeat for each, and they are saved (default: all that are set up)",
      repeatable,
    )
    .option(
      "--file <provider=file>",
      "a report or statement, for a provider that has no list; repeat for each",
      repeatable,
    )
    .option(
      "--files-complete",
      "the files leave out nothing from their first day to their last, so what they lack is missing",
      false,
    )
    .option("--sandbox", "scan the built-in providers' other shop, whatever the settings say", false)
    .addOption(json)
    .action((options) => run(async (terminal) => (await import("./scan/command")).scan(options, terminal)));

  addImportCommand(commandLine);
  program.commands
    .find((command) => command.name() === "orders")
    ?.command("uncover")
    .description("take back the time that imports covered, after one that should have been --partial")
    .option("--sandbox", "use the built-in providers, as a server started this way does", false)
    .action((options) => run(async (terminal) => (await import("./uncover")).uncoverCommand(options, terminal)));
}
