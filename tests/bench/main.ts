import { Command, InvalidArgumentError } from "commander";

// Each benchmark is a file of its own, loaded only when it runs.

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const program = new Command("npm run bench --").description("Benchmarks, each on a PostgreSQL of its own.");

program
  .command("statement")
  .description("import a statement against as many orders, beside a bare COPY and join of the same file")
  .option("--rows <count>", "rows in the file, and orders in the database", count, 1_000_000)
  .action(async (options) => (await import("./statement")).run(options));

await program.parseAsync();
