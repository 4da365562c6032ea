import { type Command, Option } from "commander";

// Apart from answers.ts, so that `onceover --help` loads no zod.

export const DECIMAL_MARKS = ["point", "comma"] as const;
export const DATE_ORDERS = ["day-first", "month-first"] as const;
export const TREATMENTS = ["read", "skip"] as const;

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The options that answer what any file can leave unclear. */
export function withReadingOptions(
  command: Command,
  fields: readonly string[],
  file = "a CSV, TSV, xlsx or xls file",
): Command {
  return command
    .argument("<file>", file)
    .option(
      "--column <field=heading>",
      `name a column, or none with an empty heading; repeat for each of: ${fields.join(", ")}`,
      repeatable,
    )
    .addOption(new Option("--decimal <mark>", "the decimal mark").choices(DECIMAL_MARKS))
    .addOption(new Option("--dates <order>", "how to read 03/04/2027").choices(DATE_ORDERS))
    .option("--currency <code>", "for amounts that name none")
    .option("--sheet <name>", "the workbook's sheet")
    .option("--read-line <numbers>", "read these lines as rows, such as 7,12", repeatable)
    .option("--skip-line <numbers>", "leave these lines out", repeatable)
    .addOption(new Option("--hidden-rows <what>", "what to do with a workbook's hidden rows").choices(TREATMENTS));
}
