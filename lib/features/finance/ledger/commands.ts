import { Option } from "commander";
import type { CommandLine } from "../../command";
import { EXPORT_FORMATS } from "./shared";

export function addLedgerCommands({ program, json, run }: CommandLine): void {
  const ledger = program.command("ledger").description("read, export and verify the ledger");
  ledger
    .command("balances")
    .description("print each account's balance in each currency, with debits positive")
    .option("--at <date>", "at the end of this day in UTC, such as 2027-01-31")
    .addOption(json)
    .action((options) => run(async (terminal) => (await import("./command-runs")).balances(options, terminal)));
  ledger
    .command("export")
    .description("write the journals of some days to a file")
    .requiredOption("--from <date>", "the first day, in UTC")
    .requiredOption("--to <date>", "the last day")
    .addOption(new Option("--format <format>", "the file's layout").choices(EXPORT_FORMATS).default("csv"))
    .requiredOption("--out <file>", "where to write it")
    .option("--currency <code>", "only this currency")
    .option("--daily", "one journal for each day and currency", false)
    .addOption(json)
    .action((options) => run(async (terminal) => (await import("./command-runs")).exportJournals(options, terminal)));
  ledger
    .command("verify")
    .description("hold the journals against every order, and the totals against the journals")
    .addOption(json)
    .action((options) => run(async (terminal) => (await import("./command-runs")).verify(options, terminal)));
  ledger
    .command("rebuild")
    .description("post whatever the orders show and the journals lack, then sum the totals afresh")
    .addOption(json)
    .action((options) => run(async (terminal) => (await import("./command-runs")).rebuild(options, terminal)));
}
