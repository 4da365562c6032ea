import { SECOND_MS } from "../../../orders/durations";
import { formatMoney, type Money } from "../../../orders/money";
import type { Context } from "../../context";
import {
  evidenceText,
  type Finding,
  inFindings,
  type OpenFault,
  type OpenQuestion,
  openFaults,
  openQuestions,
  withEvidence,
} from "../findings";
import { kindWords, type Report, reportOf } from "../report";
import type { Running } from "./run";
import type { Scan } from "./scans";

const WORST = 5;
const CLEAR_LINE = "\r\x1b[K";
/** Where lines cannot be written over, as in a log. */
const LINE_EVERY_MS = 5 * SECOND_MS;

export function write(text: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-GB")} ${noun}${count === 1 ? "" : "s"}`;
}

export function progressLine(): { show: NonNullable<Running["onProgress"]>; clear(): void } {
  const { stderr } = process;
  let last = { step: "", at: 0 };
  return {
    show({ step, share, rowsRead }): void {
      const line =
        rowsRead > 0 ? `${step}: ${counted(rowsRead, "record")} so far, ${Math.floor(share * 100)}% read` : step;
      const now = { step: step.replace(/ \(.*/, ""), at: performance.now() };
      if (!stderr.isTTY && now.step === last.step && now.at < last.at + LINE_EVERY_MS) return;
      stderr.write(stderr.isTTY ? CLEAR_LINE + line.slice(0, stderr.columns - 1) : `${line}\n`);
      last = now;
    },
    clear: () => void (stderr.isTTY && stderr.write(CLEAR_LINE)),
  };
}

/** The second column is of numbers. */
function table(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const padded = (cell: string, column: number): string =>
    column === 1 ? cell.padStart(widthOf(column)) : cell.padEnd(widthOf(column));
  return rows.map((row) => `  ${row.map(padded).join("  ")}`.trimEnd());
}

export function keyLines({ keys, sampled, gaps }: Scan): string[] {
  const rows = keys.map(({ key, payments, matching }) => [key, String(payments), String(matching)]);
  const found =
    keys.length > 0
      ? [
          `Metadata keys on ${counted(sampled, "recent payment")}:`,
          ...table([["Key", "Payments", "Matching a booking"], ...rows]),
        ]
      : [sampled > 0 ? `No metadata was found on ${counted(sampled, "recent payment")}.` : "No payments were found."];
  return [...found, ...gaps.map(({ text }) => text)];
}

/** Written a batch at a time, since there can be very many. */
async function writeFindings(db: Context["db"], all: (OpenFault & { settledBy?: string })[]): Promise<void> {
  let comma = "";
  for await (const findings of inFindings(db, all)) {
    const objects = findings.map(({ kind, orderNumber, atRisk, orderId, text, settledBy, evidence }) =>
      JSON.stringify({ kind, orderNumber, atRisk, orderId, text, settledBy, evidence }),
    );
    await write(comma + objects.join());
    comma = ",";
  }
}

export async function printJson({ db }: Context, { id, status, rowsRead, keys }: Scan): Promise<void> {
  const faults = await openFaults(db);
  const head = { complete: status === "complete", scan: id, rowsRead, keys, ...(await reportOf(db, faults, "UTC")) };
  await write(`${JSON.stringify(head).slice(0, -1)},"findings":[`);
  await writeFindings(db, faults);
  await write('],"questions":[');
  await writeFindings(db, await openQuestions(db));
  await write("]}\n");
}

function moneyText(amounts: Money[]): string {
  return amounts.map(formatMoney).join(" + ");
}

/** A number is another system's text, and must not steer the terminal. */
function orderName({ orderNumber }: Finding): string {
  return orderNumber === null ? "No order number" : `Order ${orderNumber.replace(/\p{Cc}/gu, " ")}`;
}

function questionLines(question: Finding<OpenQuestion>): string[] {
  return [`  ${orderName(question)}: ${question.text}`, `    ${question.settledBy}`];
}

function findingLines(finding: Finding): string[] {
  const { kind, atRisk, text } = finding;
  return [
    `  ${orderName(finding)}: ${kindWords(kind).label.toLowerCase()}, ${formatMoney(atRisk)}`,
    `    ${text}`,
    `    ${evidenceText(finding)}`,
  ];
}

function noteLines({
  unnumbered: { payments, bookings },
  suggestions,
  unlisted,
  waiting,
  failing,
  ordersBeforeLists,
}: Report): string[] {
  const strays = [payments > 0 && counted(payments, "payment"), bookings > 0 && counted(bookings, "booking")];
  return [
    payments + bookings > 0 && `With no order number: ${strays.filter(Boolean).join(" and ")}.`,
    ordersBeforeLists > 0 &&
      `Not checked, since older than the times that were read: ${counted(ordersBeforeLists, "order")}.`,
    waiting > 0 &&
      `Left to a later scan, since a payment, booking or refund may still show: ${counted(waiting, "order")}.`,
    suggestions > 0 && `Waiting for a person: ${counted(suggestions, "suggested link")}.`,
    unlisted > 0 && `Still to be listed by a running server: ${counted(unlisted, "order")} that look sound.`,
    failing && `The last ${failing.times} scheduled scans did not read everything. ${failing.reasons.join(" ")}`,
  ].filter((line) => typeof line === "string");
}

/** What a scan of one side cannot tell, so that "no faults" is not read as more than it is. */
function sideLines({ covered, notRead }: Report): string[] {
  const has = (list: string): boolean => covered.some((span) => span.list === list);
  if (notRead.length > 0 || has("payments") === has("bookings")) return [];
  return [
    `No ${has("payments") ? "supplier" : "payment provider"} was read, so no order is called unpaid or unbooked.`,
  ];
}

export async function printSummary({ db, settings, sandbox }: Context, { status }: Scan): Promise<void> {
  const faults = await openFaults(db);
  const [report, worst] = await Promise.all([reportOf(db, faults, "UTC"), withEvidence(db, faults.slice(0, WORST))]);
  const questions = await openQuestions(db);
  const asked = await withEvidence(db, questions.slice(0, WORST));
  const { ordersChecked, ordersAtFault, kinds, money, notRead } = report;
  const found =
    faults.length > 0
      ? `${counted(faults.length, "open fault")} in ${counted(ordersAtFault, "order")}`
      : `no fault${status === "complete" ? "" : " in what could be judged"}`;
  const sums = Object.values(money).filter(({ count }) => count > 0);
  const paragraphs = [
    [
      ...(sandbox ? ["This is the sandbox: its providers and their orders are made up."] : []),
      `Checked ${counted(ordersChecked, "order")}, and found ${found}.`,
    ],
    table(kinds.map(({ label, count, atRisk }) => [label, String(count), moneyText(atRisk)])),
    sums.map(({ label, atRisk }) => `${label}: ${moneyText(atRisk)}`),
    worst.length > 0 ? [faults.length > WORST ? "The largest:" : "In detail:", ...worst.flatMap(findingLines)] : [],
    asked.length > 0
      ? [
          `${counted(questions.length, "thing")} to check, not counted above${questions.length > WORST ? ". The largest" : ""}:`,
          ...asked.flatMap(questionLines),
        ]
      : [],
    notRead.length > 0 ? ["Not read or not judged:", ...notRead.map((text) => `  ${text}`)] : [],
    [...sideLines(report), ...noteLines(report)],
    [`While onceover start runs, the whole report is at ${settings.publicUrl}/watch. --json prints it here.`],
  ];
  const text = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  await write(`${text.join("\n\n")}\n`);
}
