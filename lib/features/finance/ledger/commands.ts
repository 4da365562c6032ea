import type { CommandLine } from "../../command";

export function addLedgerCommands({ program }: CommandLine): void {
  program.command("ledger").description("read, export and verify the ledger");
}
