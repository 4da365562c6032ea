import type { CommandLine } from "../command";
import { addBankCommands } from "./bank/commands";
import { addCloseCommand } from "./close/commands";
import { addLedgerCommands } from "./ledger/commands";
import { addLimitCommand } from "./partners/commands";
import { addPayoutCommands } from "./payouts/commands";

export function addFinanceCommands(commandLine: CommandLine): void {
  addPayoutCommands(commandLine);
  addBankCommands(commandLine);
  addLedgerCommands(commandLine);
  addCloseCommand(commandLine);
  addLimitCommand(commandLine);
}
