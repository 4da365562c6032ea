import type { CommandLine } from "../command";
import { addLedgerCommands } from "./ledger/commands";

export function addFinanceCommands(commandLine: CommandLine): void {
  addLedgerCommands(commandLine);
}
