import { Command, Option } from "commander";
import { addAuditCommands } from "../features/audit/commands";
import type { CommandLine } from "../features/command";
import { addFinanceCommands } from "../features/finance/commands";
import { addPartnerCommands } from "../features/partners/commands";
import { addReconciliationCommands } from "../features/reconciliation/commands";
import { addRestoreCommands } from "../features/restores/commands";
import { addStaffCommands } from "../features/staff/commands";
import { addWatchCommands } from "../features/watch/commands";
import { withLifetime } from "../platform/lifetime";
import { fail } from "./bootstrap/run.js";

// Each command's code is loaded only when it runs, so that none waits for another's dependencies.

const program = new Command("onceover")
  .description("Hotel checkouts that never book or charge twice. Settings come from the environment and .env.")
  .showSuggestionAfterError(false)
  .configureOutput({ outputError: (message, write) => write(message.replace(/^error:/, "onceover:")) });

const json = new Option("--json", "print the result as one line of JSON").default(false);

const commandLine: CommandLine = {
  program,
  json,
  run: (work) => withLifetime(async (lifetime) => work((await import("./terminal")).openTerminal(lifetime))),
};

program
  .command("start")
  .description("migrate the database, then serve until SIGINT or SIGTERM")
  .option("--sandbox", "use the built-in providers, whatever the settings say", false)
  .addOption(new Option("--role <role>", "what this process does").choices(["all", "web", "worker"]).default("all"))
  .option("--no-dashboard", "serve only the partner API")
  .option("--no-schedule", "leave scheduled work, such as comparisons and alerts, for another process to start")
  .option("--no-samples", "leave a new sandbox empty")
  .addOption(json)
  .action((options) => withLifetime(async (lifetime) => (await import("./start")).start(options, lifetime)));

addPartnerCommands(commandLine);
addStaffCommands(commandLine);

program
  .command("doctor")
  .description("check the settings, database, workers and provider credentials, changing nothing")
  .option("--sandbox", "for an installation that is started with --sandbox", false)
  .addOption(json)
  .action(async (options) => (await import("./doctor/doctor")).doctor(options));

program
  .command("certify")
  .description("try what Onceover assumes of a provider on its test system, then clean up")
  .requiredOption("--provider <name>", "a supplier or payment provider, as in the settings")
  .option("--sandbox", "try the built-in imitation, whatever the settings say", false)
  .option("--rate <id>", "for a supplier: a rate from its own search that is free to cancel")
  .option("--max-cost <amount>", "for a supplier: at least what the rate costs", "1000")
  .option("--card <card>", "a test card, as a stored card's id or in JSON (default: the provider's own)")
  .option("--declined-card <card>", "the same for one that is declined")
  .option("--customer <id>", "whose the stored cards are")
  .option("--amount <amount>", "what each test payment is for", "100")
  .option("--currency <code>", "of the rate, or of the payments", "EUR")
  .option("--wait <seconds>", "for each result that comes by event", "180")
  .addOption(json)
  .action((flags) =>
    withLifetime(async (lifetime) => (await import("./conformance/certify")).certify(flags, lifetime)),
  );

addWatchCommands(commandLine);
addReconciliationCommands(commandLine);
addRestoreCommands(commandLine);
addFinanceCommands(commandLine);
addAuditCommands(commandLine);

// Next leaves timers running. The write waits until earlier output has gone down any pipe.
program.parseAsync().then(() => process.stdout.write("", () => process.exit(0)), fail);
