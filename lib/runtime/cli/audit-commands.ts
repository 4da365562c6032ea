import type { Command, Option } from "commander";
import { withLifetime } from "../lifetime";

export function addAuditCommands(program: Command, json: Option): void {
  const audit = program.command("audit").description("sign and verify history");
  audit
    .command("verify")
    .description("verify the database's history, or an audit pack offline")
    .argument("[pack]", "a pack's ZIP file or folder, which needs no database and no settings")
    .option("--checkpoint <file>", "a checkpoint that you kept, which history must still agree with")
    .addOption(json)
    .action((pack, options) =>
      withLifetime(async (lifetime) => (await import("./audit")).verify({ pack, ...options }, lifetime)),
    );
  audit
    .command("checkpoint")
    .description("sign all history so far, and print the checkpoint as one line of JSON")
    .addOption(json)
    .action(() => withLifetime(async (lifetime) => (await import("./audit")).checkpoint(lifetime)));
}
