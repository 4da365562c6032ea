import { createWriteStream } from "node:fs";
import { parse } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import type { Journal } from "../../../engine/store/journals";
import { formatMoney, toDecimal } from "../../../orders/money";
import { day, flags } from "../../../platform/calls/inputs";
import type { Database } from "../../../platform/database/database";
import type { Terminal } from "../../command";
import { catchUp } from "./catch-up";
import { currenciesToSplit, type ExportInput, exportInput, journalsSheet } from "./exports";
import { readBalances } from "./totals";
import { rebuildLedger, verifyLedger } from "./verify";

const XERO_MOST_LINES = 300;
const SYSTEM = { type: "system" } as const;

interface Options {
  json: boolean;
}

async function openLedger(terminal: Terminal): Promise<Database> {
  const { db } = await terminal.openDatabase();
  if (!(await catchUp(db, { withinMs: 3000 }))) {
    console.error("Posting earlier orders first. This is done once.");
    await catchUp(db);
  }
  return db;
}

export async function balances(options: Options, terminal: Terminal): Promise<void> {
  const { at } = flags(z.object({ at: day.optional() }), options);
  const found = await readBalances(await openLedger(terminal), at);
  const width = Math.max(...found.map(({ account }) => account.length));
  const lines = found.map((one) => `${one.account.padEnd(width)} ${toDecimal(one).padStart(16)} ${one.currency}`);
  console.log(options.json ? JSON.stringify({ balances: found }) : lines.join("\n") || "Nothing has been posted.");
}

/** Gives the number of lines below the headings. */
async function writeJournals(db: Database, input: ExportInput, file: string): Promise<number> {
  const text = (await journalsSheet(db, input))("UTC");
  let lines = -1;
  await pipeline(async function* () {
    for await (const part of text) {
      lines += part.split("\r\n").length - 1;
      yield part;
    }
  }, createWriteStream(file));
  return lines;
}

export async function exportJournals(options: Options & { out: string }, terminal: Terminal): Promise<void> {
  const input = flags(exportInput, options);
  const db = await openLedger(terminal);
  const [first = input.currency, ...others] = await currenciesToSplit(db, input);
  const { ext } = parse(options.out);
  const stem = options.out.slice(0, options.out.length - ext.length);
  const files = [
    { file: options.out, currency: first, lines: 0 },
    ...others.map((currency) => ({ file: `${stem}.${currency}${ext}`, currency, lines: 0 })),
  ];
  for (const one of files) one.lines = await writeJournals(db, { ...input, currency: one.currency }, one.file);
  await appendSystemEntry(db.prisma, { kind: "export", actor: SYSTEM, facts: { list: "journals" } });
  const told = files.map(
    ({ file, currency, lines }) => `Wrote ${lines} lines${currency ? ` in ${currency}` : ""} to ${file}.`,
  );
  console.log(options.json ? JSON.stringify({ files }) : told.join("\n"));
  if (input.format === "xero" && files.some(({ lines }) => lines > XERO_MOST_LINES))
    console.error(
      `Xero takes ${XERO_MOST_LINES} lines a file. Export fewer days${input.daily ? "" : ", or add --daily"}.`,
    );
}

function lackText({ orderId, reference, currency, lines }: Journal): string {
  const amounts = lines.map(({ account, amount }) => `${formatMoney({ amount, currency })} in ${account}`);
  return `${orderId ?? reference} lacks ${amounts.join(" and ")}.`;
}

export async function verify({ json }: Options, terminal: Terminal): Promise<void> {
  const report = await verifyLedger(await openLedger(terminal));
  const { ok, orders, records, missing, differences, unreadable, orphans, unbalanced, wrongTotals } = report;
  const lines = [
    ...differences.map(lackText),
    ...unreadable.map((id) => `${id} cannot be read, so it was not checked.`),
    ok && `The ledger agrees with ${orders} orders and ${records} watched records.`,
    missing > 0 && `Missing journals: ${missing}. \`onceover ledger rebuild\` posts them.`,
    wrongTotals > 0 && `Wrong totals: ${wrongTotals}. \`onceover ledger rebuild\` sums them afresh.`,
    orphans > 0 && `Journals of an order that is not there: ${orphans}.`,
    unbalanced > 0 && `Journals that do not balance: ${unbalanced}.`,
  ];
  console.log(json ? JSON.stringify(report) : lines.filter(Boolean).join("\n"));
  if (!ok) throw new Error("The ledger does not verify.");
}

export async function rebuild({ json }: Options, terminal: Terminal): Promise<void> {
  const db = await openLedger(terminal);
  const posted = await rebuildLedger(db);
  await appendSystemEntry(db.prisma, { kind: "ledger_rebuilt", actor: SYSTEM, facts: { posted } });
  console.log(json ? JSON.stringify({ posted }) : `Posted ${posted} missing journals, and summed the totals afresh.`);
}
