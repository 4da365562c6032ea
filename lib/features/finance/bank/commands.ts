import { withReadingOptions } from "../../../platform/tables/reading/choices";
import type { CommandLine } from "../../command";
import { BANK_FIELDS } from "./read/choices";

export function addBankCommands({ program, json, run }: CommandLine): void {
  const bank = program.command("bank").description("work with the bank's statements");
  withReadingOptions(bank.command("import"), BANK_FIELDS, "a CSV, xlsx or camt.053 file, or a zip of them")
    .description("take in a bank statement, and match its lines with payouts and payments")
    .option("--account <name>", "the bank account, for a file that names none")
    .option("--ignore-balances", "take the lines of a statement that does not add up")
    .addOption(json)
    .action((file, options) =>
      run(async (terminal) => (await import("./command")).bankImport(file, options, terminal)),
    );
}
