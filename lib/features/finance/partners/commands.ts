import type { CommandLine } from "../../command";

/** It goes under the command that the partners feature has added. */
export function addLimitCommand({ program, json, run }: CommandLine): void {
  program.commands
    .find((command) => command.name() === "partner")
    ?.command("limit")
    .description("set or remove a partner's credit limit in one currency")
    .argument("<partner>", "its name or id")
    .argument("<currency>", "such as EUR")
    .argument("<amount>", "such as 5000.00, or none to remove the limit")
    .option("--reason <text>", "why, for history")
    .addOption(json)
    .action((name: string, currency: string, amount: string, options: { reason?: string; json: boolean }) =>
      run(async ({ openDatabase }) => {
        const [{ limitByCommand, limitsText }, { db }] = [await import("./limits"), await openDatabase()];
        const result = await limitByCommand(db, { name, currency, amount, reason: options.reason });
        console.log(options.json ? JSON.stringify(result) : limitsText(result.limits));
      }),
    );
}
