import type { Command, Option } from "commander";

export function addAuditCommands(program: Command, _json: Option): void {
  program.command("audit").description("verify history");
}
