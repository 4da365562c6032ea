import { formatMoney } from "../../../orders/money";
import type { Database } from "../../../platform/database/database";
import type { Lifetime } from "../../../platform/lifetime";
import { remainderJson, remainderLines } from "../../../platform/tables/reading/terminal";
import type { Context } from "../../context";
import { inBatches } from "../../export";
import type { ReportResult } from "../payment-report";
import type { Preview } from "../preview";
import { findItems, findRun, type Item, type Run } from "../queries";
import type { Watcher } from "../runs";
import { ASIDES, KINDS, NO_PERIOD, type Outcome, SKIP_REASONS, type Summary, unlistedText } from "../shared";
import type { StatementRemainder } from "../statement/read";

const MOST_LINES = 50;
const GIVE_PERIOD = `${NO_PERIOD} Give --from and --to to check that.`;
const CLEAR_LINE = "\r\x1b[K";

/** Progress goes to a terminal only, so that a script's standard error stays empty or one line. */
export function terminalWatcher(lifetime: Lifetime): Watcher {
  const stopping = new AbortController();
  void lifetime.stopRequested.then(() => stopping.abort());
  if (!process.stderr.isTTY) return { signal: stopping.signal };
  lifetime.onEnd(() => process.stderr.write(CLEAR_LINE));
  return {
    signal: stopping.signal,
    onProgress: ({ status, rowsRead }) =>
      process.stderr.write(`${CLEAR_LINE}${status}: ${rowsRead.toLocaleString("en-GB")} rows`),
  };
}

function write(text: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}

/** Written a batch at a time, since a misread file can have a finding for each of a million rows. */
async function printJson(
  { db }: Context,
  { id, status }: Run,
  { rows, matched, period, outcomes, caveat, unlisted }: Summary,
  remainder?: StatementRemainder,
): Promise<void> {
  const setAside = Object.fromEntries(ASIDES.map((reason) => [reason, outcomes[reason]]));
  const read = remainder && remainderJson(remainder);
  const head = { run: id, complete: status === "complete", period, rows, matched, setAside, unlisted, caveat, ...read };
  await write(`${JSON.stringify(head).slice(0, -1)},"findings":[`);
  let comma = "";
  for await (const items of inBatches((cursor) => findItems(db, id, { ...cursor, outcomes: KINDS }))) {
    const findings = items.map(({ outcome: kind, orderId, detail: { supplierReference } }) =>
      JSON.stringify({ kind, orderId, supplierReference }),
    );
    await write(comma + findings.join());
    comma = ",";
  }
  await write("]}\n");
}

function lineOf({ outcome, detail, text, state }: Item): string {
  const lines = detail.source === "statement" ? detail.rows.map(({ line }) => `line ${line}`) : [];
  const notes = [...lines, ...(state && state !== "open" ? [state] : [])].join(", ");
  return `${outcome.padEnd(20)}${(detail.reference ?? "").padEnd(22)}${text}${notes && ` (${notes})`}`;
}

async function listOf(db: Database, id: string, summary: Summary, outcomes: readonly Outcome[]): Promise<string[]> {
  const items = await findItems(db, id, { outcomes, size: MOST_LINES });
  const more = outcomes.reduce((sum, outcome) => sum + (summary.outcomes[outcome] ?? 0), 0) - items.length;
  return [...items.map(lineOf), ...(more > 0 ? [`And ${more} more.`] : [])];
}

async function printText(
  { db, settings }: Context,
  { id, upcoming }: Run,
  summary: Summary,
  remainder?: StatementRemainder,
): Promise<void> {
  const { rows, matched, differing, elsewhere, setAside, period, outcomes, totals } = summary;
  const billed = totals.map(({ currency, theirs }) => formatMoney({ amount: theirs, currency }));
  const lines = [
    ...(upcoming ? [`Upcoming stays, by ${period?.by === "checkIn" ? "check-in" : "booking date"}.`] : []),
    `Rows: ${rows}. Matched: ${matched}. Differing: ${differing}. Made elsewhere: ${elsewhere}. Set aside: ${setAside}.`,
    ...(summary.unlisted ? [unlistedText(summary.unlisted)] : []),
    ...(summary.caveat ? [summary.caveat] : []),
    ...(billed.length > 0 ? [`Their total: ${billed.join(", ")}.`] : []),
    period
      ? `Period: ${period.from} to ${period.to}. Orders left out, near its edge or on another statement: ${outcomes.near_edge ?? 0}.`
      : GIVE_PERIOD,
    ...(remainder ? remainderLines(remainder, SKIP_REASONS) : []),
    ...(await listOf(db, id, summary, KINDS)),
    ...(await listOf(db, id, summary, ASIDES)),
    `${settings.publicUrl}/reconciliation/${id}`,
  ];
  await write(`${lines.join("\n")}\n`);
}

/** Findings are a result. A source that could not be read to its end is a failure, once what it did show is printed. */
export async function printRun(
  context: Context,
  id: string,
  json: boolean,
  remainder?: StatementRemainder,
): Promise<void> {
  const run = await findRun(context.db, id);
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  if (!run?.summary) throw new Error("The comparison was stopped, and nothing was concluded.");
  await (json ? printJson : printText)(context, run, run.summary, remainder);
  if (run.note) throw new Error(`The comparison is incomplete, so no order counts as missing. ${run.note}`);
}

export async function printPreview(preview: Omit<Preview, "problem">, json: boolean): Promise<void> {
  const { rows, totals, forecast } = preview;
  const { period, outside, missing, gap } = forecast ?? {};
  const facts = { complete: !gap, period, rows, totals, outside, missing, ...remainderJson(preview) };
  const lines = [
    `Rows: ${rows}. Their total: ${totals.map(formatMoney).join(", ")}.`,
    period
      ? `Period: ${period.from} to ${period.to}, by ${period.by}. Rows outside it: ${outside}. Orders that would be missing: ${missing}.`
      : GIVE_PERIOD,
    ...(gap ? [`The comparison would be incomplete. ${gap}`] : []),
    ...remainderLines(preview, SKIP_REASONS),
    "Nothing was imported.",
  ];
  await write(`${json ? JSON.stringify(facts) : lines.join("\n")}\n`);
}

export async function printReport(result: ReportResult, json: boolean): Promise<void> {
  const { rows, matched, findings } = result;
  const ours = findings.filter(({ kind }) => kind !== "made_elsewhere");
  const lines = [
    `${rows} rows: ${matched} matched, ${findings.length - ours.length} made elsewhere, ${ours.length} that an order had not heard of.`,
    ...ours
      .slice(0, MOST_LINES)
      .map(
        ({ kind, orderId, supplierReference }) => `${kind.padEnd(20)}${supplierReference.padEnd(22)}${orderId ?? ""}`,
      ),
  ];
  await write(`${json ? JSON.stringify(result) : lines.join("\n")}\n`);
}
