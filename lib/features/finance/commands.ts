import type { CommandLine } from "../command";
import { addBankCommands } from "./bank/commands";
import { addLedgerCommands } from "./ledger/commands";
import { addLimitCommand } from "./partners/commands";

export function addFinanceCommands(commandLine: CommandLine): void {
  addBankCommands(commandLine);
  addLedgerCommands(commandLine);
  addLimitCommand(commandLine);
}
