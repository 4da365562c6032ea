import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { temporaryFolder } from "../../support/folders";
import type { Stack } from "../../support/stack";
import { newCheckout } from "../checkout/load";
import { timedCommand } from "../support/commands";
import { figure, report } from "../wide/report";
import { withStack } from "../wide/site";
import { send, steadily, tally } from "./neighbour";

const ROWS = 200_000;

async function megabytesIn({ db }: Stack, ...tables: string[]) {
  const sql = "SELECT sum(pg_total_relation_size(name))::float8 / 1e6 AS size FROM unnest($1::regclass[]) name";
  return `${figure((await db.pool.query(sql, [tables])).rows[0].size)} MB stored`;
}

async function refusedBodies(stack: Stack) {
  const server = await stack.start();
  const { key, body } = newCheckout();
  await send(server, stack.partner.apiKey, { key, body });
  // Random text, so that PostgreSQL cannot compress it.
  const other = () =>
    JSON.stringify({ remark: Buffer.from(crypto.getRandomValues(new Uint8Array(45_000))).toString("base64") });
  const answers = await Promise.all(
    await steadily(500, 2, () => send(server, stack.partner.apiKey, { key, body: other() })),
  );
  report("60 kB bodies on one key", ...tally(answers), await megabytesIn(stack, "key_attempts"));
  await server.stop();
}

async function foreignStatement(stack: Stack) {
  const path = join(temporaryFolder(), "statement.csv");
  function* lines() {
    yield "Booking no,Client reference,Check-in,Check-out,Amount,Currency\n";
    for (let row = 0; row < ROWS; row++)
      yield `9-${row},Desk ${row},2030-06-01,2030-06-03,${100 + (row % 900)}.00,EUR\n`;
  }
  await pipeline(lines(), createWriteStream(path));
  const { ended, seconds } = await timedCommand(
    ["statement", "import", path, "--supplier", "hotelbeds", "--json"],
    stack.env,
  );
  const { rows, findings, unlisted } = JSON.parse(ended.stdout);
  if (rows !== ROWS || findings.length + unlisted !== ROWS) throw new Error(`The import lost rows: ${ended.stderr}`);
  const stored = await megabytesIn(stack, "reconciliation_items", "findings");
  report(
    `${ROWS} bookings made elsewhere`,
    `${figure(statSync(path).size / 1e6)} MB file`,
    `${figure(seconds)} s`,
    stored,
  );
}

export function run() {
  return withStack(async (stack) => {
    await refusedBodies(stack);
    await foreignStatement(stack);
  });
}
