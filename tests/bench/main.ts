import { Command, InvalidArgumentError, Option } from "commander";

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

program
  .command("faults")
  .description(
    "another checkout's orders, with planted faults and look-alikes: what is found, missed and wrongly found",
  )
  .option("--orders <count>", "orders for each seed", count, 100_000)
  .argument("<seeds...>", "whole numbers")
  .action(async (seeds, options) => (await import("./faults")).run(seeds.map(count), options));

program
  .command("orders")
  .description("import a shop's orders and match them with their records, beside a bare COPY and join of the same file")
  .option("--rows <count>", "orders in the file", count, 1_000_000)
  .action(async (options) => (await import("./orders")).run(options));

program
  .command("ledger")
  .description("the ledger's reads with many orders posted, and its posting beside a plain PostgreSQL ledger")
  .option("--orders <count>", "orders posted, over a year", count, 1_000_000)
  .option("--rounds <count>", "interleaved rounds of posting", count, 3)
  .option("--seconds <count>", "the length of a round", count, 4)
  .action(async (options) => (await import("./ledger")).run(options));

program
  .command("close")
  .description("a month matched to its payouts and the bank and then closed, and the finance pages with many orders")
  .option("--month <count>", "orders in the month", count, 100_000)
  .option("--orders <count>", "orders behind the pages, over a year", count, 1_000_000)
  .addOption(new Option("--only <part>", "one half of it").choices(["month", "pages"]))
  .action(async (options) => (await import("./close")).run(options));

program
  .command("checkout")
  .description("the same checkout through Onceover, DBOS, Restate and hand-written SQL")
  .option("--rounds <count>", "interleaved rounds of each case", count, 3)
  .option("--seconds <count>", "the length of a round", count, 6)
  .option("--json", "end with the 256-client case as one line of JSON", false)
  .action(async (options) => (await import("./checkout/index")).run(options));

program
  .command("peers")
  .description("each peer of the checkout benchmark at several settings, to find its best")
  .option("--rounds <count>", "interleaved rounds of each setting", count, 3)
  .option("--seconds <count>", "the length of a round", count, 4)
  .action(async (options) => (await import("./checkout/peer-settings")).run(options));

program
  .command("pages")
  .description("every page, view and list route on a large database, against 10,000 orders")
  .option("--orders <count>", "orders in the large database", count, 1_000_000)
  .option("--rounds <count>", "interleaved requests to each route", count, 9)
  .option("--only <pattern>", "only the routes that match a regular expression", "")
  .option("--browser", "also load each page in Chromium", false)
  .action(async (options) => (await import("./pages/index")).run(options));

program
  .command("wide")
  .description("everything else that a user waits for, on the real server with the sandbox's providers")
  .argument(
    "[parts...]",
    "checkout, actions, batch, stripe-events, deliveries, exports, audit, duplicates, start-up, overload",
  )
  .option("--orders <count>", "orders in the large database, for exports, audit and duplicates", count, 50_000)
  .option("--whole", "run the 10,000-order batch to its end, which takes seven minutes", false)
  .action(async (parts, options) => (await import("./wide/index")).run(parts, options));

program
  .command("pressure")
  .description("what a noisy partner or a troubled provider costs everybody else, on the real server")
  .argument("[parts...]", "all of them, unless some are named")
  .action(async (parts) => (await import("./pressure/index")).run(parts));

program
  .command("processes")
  .description("one, two and four servers on one database, under the same load")
  .option("--seconds <count>", "the length of each case", count, 8)
  .action(async (options) => (await import("./processes")).run(options));

program
  .command("stored")
  .description("checkouts with many orders stored, beside an empty database")
  .option("--orders <count>", "orders stored", count, 1_000_000)
  .option("--rounds <count>", "interleaved rounds", count, 5)
  .option("--seconds <count>", "the length of a round", count, 6)
  .action(async (options) => (await import("./checkout/stored")).run(options));

program
  .command("memory")
  .description("the whole server's memory under 256 clients, with an operator watching")
  .option("--minutes <count>", "how long to keep it up", count, 10)
  .action(async (options) => (await import("./checkout/memory")).run(options));

program
  .command("upgrade")
  .description("migrate a large database of 0.1.0, then do what workers have to catch up on")
  .option("--orders <count>", "orders in the database", count, 1_000_000)
  .action(async (options) => (await import("./upgrade")).run(options));

await program.parseAsync();
