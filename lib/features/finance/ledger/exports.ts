import { z } from "zod";
import { JOURNAL_LABELS, type Line, type PostedJournal } from "../../../orders/accounts";
import type { Money } from "../../../orders/money";
import { amountColumn, type Column, dayColumn, textColumn, timeColumn } from "../../../platform/calls/csv";
import { day, periodInput, periodOf, Refused } from "../../../platform/calls/inputs";
import type { Database } from "../../../platform/database/database";
import { sheet } from "../../export";
import type { Export, Sheet } from "../../feature";
import { loadAccountMap, type MappedAccount } from "./account-map";
import { requireCaughtUp } from "./catch-up";
import { everyJournal } from "./queries";
import { EXPORT_FORMATS, type ExportFormat } from "./shared";
import { type DayTotal, readDayTotals } from "./totals";

/** The journals as files. */

export const currencyCode = z
  .string()
  .toUpperCase()
  .regex(/^[A-Z]{3}$/, "must be a currency code such as EUR");

export const exportInput = z
  .object({
    from: day.optional(),
    to: day.optional(),
    format: z.enum(EXPORT_FORMATS, `must be one of ${EXPORT_FORMATS.join(", ")}`).default("csv"),
    currency: currencyCode.optional(),
    /** One journal for each day and currency. */
    daily: z.union([z.boolean(), z.stringbool()]).default(false),
  })
  .refine(({ from, to }) => !from || !to || from <= to, { path: ["to"], error: "must not be before the first day" });

export type ExportInput = z.output<typeof exportInput>;

interface ExportLine extends Line, Money {
  day: string;
  number: string;
  label: string;
  orderId: string | null;
  reference: string | null;
}

function journalNumber({ id }: { id: string }): string {
  return `J${id}`;
}

function linesOf(journal: PostedJournal): (ExportLine & { journal: PostedJournal })[] {
  const { at, kind, currency, orderId, reference, lines } = journal;
  const [day, number] = [new Date(at).toISOString().slice(0, 10), journalNumber(journal)];
  const label = JOURNAL_LABELS[kind];
  return lines.map(({ account, amount }) => ({
    account,
    amount,
    currency,
    day,
    number,
    label,
    orderId,
    reference,
    journal,
  }));
}

function lineOfDay(total: DayTotal): ExportLine {
  const number = `D${total.day.replaceAll("-", "")}${total.currency}`;
  return { ...total, number, label: "Daily total", orderId: null, reference: null };
}

const debit = (line: ExportLine): Money | null => (line.amount > 0 ? line : null);
const credit = ({ amount, currency }: ExportLine): Money | null => (amount < 0 ? { amount: -amount, currency } : null);
const description = ({ label, account, orderId, reference }: ExportLine): string =>
  [`${label} (${account})`, orderId ?? reference].filter(Boolean).join(" ");

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** For what an import must find exactly, and what was checked as it was typed. */
function exactColumn(heading: string, cell: (line: ExportLine) => string): Column<ExportLine> {
  return { heading, cell };
}

const LAYOUTS: Record<ExportFormat, (mapped: (account: string) => MappedAccount) => Column<ExportLine>[]> = {
  csv: () => [
    dayColumn("Date", (line) => line.day),
    textColumn("Journal", (line) => line.number),
    textColumn("Account", (line) => line.account),
    textColumn("Currency", (line) => line.currency),
    amountColumn("Debit", debit),
    amountColumn("Credit", credit),
    textColumn("Order", (line) => line.orderId),
  ],
  // Lines with one narration and date make one journal, and debits are positive.
  xero: (mapped) => [
    textColumn("*Narration", ({ number, label, currency }) => `Onceover ${number} ${label} ${currency}`),
    exactColumn("*Date", ({ day }) => `${day.slice(8)} ${MONTHS[Number(day.slice(5, 7)) - 1]} ${day.slice(0, 4)}`),
    textColumn("Description", description),
    exactColumn("*AccountCode", ({ account }) => mapped(account).code),
    exactColumn("*TaxRate", ({ account }) => mapped(account).taxRate),
    amountColumn("*Amount", (line) => line),
    ...["TrackingName1", "TrackingOption1", "TrackingName2", "TrackingOption2"].map((name) =>
      exactColumn(name, () => ""),
    ),
  ],
  quickbooks: (mapped) => [
    textColumn("Journal No.", (line) => line.number),
    exactColumn("Journal Date", ({ day }) => `${day.slice(5, 7)}/${day.slice(8)}/${day.slice(0, 4)}`),
    exactColumn("Account Name", ({ account }) => mapped(account).name),
    textColumn("Description", description),
    amountColumn("Debits", debit),
    amountColumn("Credits", credit),
    textColumn("Currency", (line) => line.currency),
  ],
};

async function* exportLines(db: Database, { from, to, currency, daily }: ExportInput): AsyncGenerator<ExportLine[]> {
  if (daily) {
    const totals = await readDayTotals(db, from, to);
    yield totals.filter((one) => one.amount !== 0 && one.currency === (currency ?? one.currency)).map(lineOfDay);
    return;
  }
  await requireCaughtUp(db);
  for await (const journals of everyJournal(db, { currency, ...periodOf({ from, to, zone: "UTC" }) }))
    yield journals.flatMap(linesOf);
}

/** It is for an import, which could take a byte order mark for a part of the first heading. */
export async function journalsSheet(db: Database, input: ExportInput): Promise<Sheet> {
  const marked = sheet(LAYOUTS[input.format](await loadAccountMap(db)), exportLines(db, input));
  return async function* (zone) {
    for await (const text of marked(zone)) yield text.replace(/^\uFEFF/, "");
  };
}

/** An accounting system could read every amount as its own currency, so its files have one each. The busiest is first. */
export async function currenciesToSplit(db: Database, { from, to, format, currency }: ExportInput): Promise<string[]> {
  if (format === "csv" || currency) return [];
  const counts = new Map<string, number>();
  for (const total of await readDayTotals(db, from, to))
    counts.set(total.currency, (counts.get(total.currency) ?? 0) + 1);
  return counts.size > 1 ? [...counts].sort((left, right) => right[1] - left[1]).map(([code]) => code) : [];
}

export const journalsExport: Export<ExportInput> = {
  permission: "read_books",
  input: exportInput,
  async handle({ db }, _staff, input): Promise<Sheet> {
    const currencies = await currenciesToSplit(db, input);
    if (currencies.length > 0) throw new Refused(`Choose one currency for this file: ${currencies.join(", ")}.`);
    return journalsSheet(db, input);
  },
};

/** Where money is held or paid, as against what it was for. */
const HOLDS_MONEY = /^(provider:|partner:|bank$)/;

const movementsInput = z.object({ ...periodInput, currency: currencyCode.optional() });

export const movementsExport: Export<z.output<typeof movementsInput>> = {
  permission: "read_books",
  input: movementsInput,
  async handle({ db }, _staff, { currency, ...period }): Promise<Sheet> {
    await requireCaughtUp(db);
    async function* movements(): AsyncGenerator<ReturnType<typeof linesOf>> {
      for await (const journals of everyJournal(db, { currency, ...periodOf(period) }))
        yield journals.flatMap(linesOf).filter(({ account }) => HOLDS_MONEY.test(account));
    }
    return sheet<ReturnType<typeof linesOf>[number]>(
      [
        timeColumn("Happened", ({ journal }) => journal.happenedAt),
        dayColumn("Posted (UTC)", (line) => line.day),
        textColumn("Journal", (line) => line.number),
        textColumn("Kind", (line) => line.label),
        textColumn("Account", (line) => line.account),
        textColumn("Currency", (line) => line.currency),
        amountColumn("Amount", (line) => line),
        textColumn("Order", (line) => line.orderId),
        textColumn("Reference", (line) => line.reference),
        textColumn("Rate", ({ journal }) => journal.rate),
      ],
      movements(),
    );
  },
};
