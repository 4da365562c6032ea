import { z } from "zod";
import { fold, textOf } from "../../../../platform/tables/cells";
import type { Grid } from "../../../../platform/tables/grid";
import { answersSchema, nameSchema } from "../../../../platform/tables/reading/answers";
import {
  type Columns,
  CURRENCY_HEADING,
  checkWholeUnits,
  Vocabulary,
} from "../../../../platform/tables/reading/headings";
import { type Layout, layoutOf } from "../../../../platform/tables/reading/layout";
import { ReadingError } from "../../../../platform/tables/reading/questions";
import type { SourceFile } from "../../../../platform/tables/table";
import { BANK_FIELDS, type BankField } from "./choices";

/** What a person can say about a bank's file, on the page or the command line. */
export const bankMapping = answersSchema.extend({
  columns: z.partialRecord(z.enum(BANK_FIELDS), nameSchema).default({}),
  /** For a file that names none. */
  account: nameSchema.optional(),
  /** Takes the lines of a statement that does not add up, and none of its balances. */
  ignoreBalances: z.boolean().optional(),
});

export type BankMapping = z.output<typeof bankMapping>;

const HEADINGS: Readonly<Record<BankField, string[]>> = {
  date: [
    "(booking|booked|posting|posted|post|entry|completed)date|datecompleted|buchung(stag|sdatum)?|boekdatum|datecomptable",
    "(transaction)?date|datum|fecha(operacion)?|data|date(de?l?)?operation|transactiedatum",
    "valuedate|valuta(datum)?|wertstellung|datedevaleur|fechavalor",
  ],
  amount: ["(transaction)?amount|betrag|umsatz|montant|importe|importo|bedrag", "value|net(amount)?"],
  debit: ["debits?(amount)?|(paid|money|amount)?out|withdrawals?(amount)?|soll|belastung|ausgang|cargos?|debe|uscite"],
  credit: [
    "credits?(amount)?|(paid|money|amount)?in|deposits?(amount)?|haben|gutschrift|eingang|abonos?|haber|entrate",
  ],
  direction: ["(debitcredit|creditdebit|drcr|crdr|dc|cd)(indicator)?|direction|afbij|sollhaben(kennzeichen)?|sh|sens"],
  currency: [CURRENCY_HEADING, "munt"],
  balance: ["(running|account|closing|ledger|booked)?bal(ance)?|saldo(nachbuchung|namutatie|natrn)?|kontostand|solde"],
  reference: [
    "(payment)?ref(erence)?|referenz|referencia|referentie",
    "endtoend(id|reference)?|(customer|your|kunden)referen(ce|z)",
    "(bank|transaction)ref(erence)?",
  ],
  description: [
    "(transaction)?description|verwendungszweck|libelle|concepto|descrizione|(naam)?omschrijving|beschreibung",
    "narrative|(transaction)?details|particulars|memo|buchungstext|text",
    "payee|name|counterparty(name)?",
  ],
  account: ["account(number|no|id)|auftragskonto|ibanauftragskonto|rekening", "account"],
  status: ["status|state"],
};

const NAMES: Readonly<Record<BankField, string>> = {
  date: "the date",
  amount: "the amount",
  debit: "money out",
  credit: "money in",
  direction: "whether money came in or went out",
  currency: "the currency",
  balance: "the balance",
  reference: "the reference",
  description: "the description",
  account: "the account",
  status: "the status",
};

export const VOCABULARY = new Vocabulary(HEADINGS, NAMES);

const IN = /^(c|cr|crdt|credit|h|haben|bij|in|incoming|moneyin|deposit)$/;
const OUT = /^(d|dr|db|dbit|debit|s|soll|af|out|outgoing|moneyout|withdrawal)$/;

/** 1 for a word that means money in, -1 for money out, and otherwise 0. */
export function directionIn(text: string): number {
  if (text === "+" || text === "-") return Number(`${text}1`);
  const word = text.length > 12 ? "" : fold(text);
  return IN.test(word) ? 1 : OUT.test(word) ? -1 : 0;
}

function findColumns(columns: Columns<BankField>, grid: Grid, mapping: BankMapping): void {
  const rows = grid.table.head.filter(({ line }) => line > grid.headingLines[1]);
  const valuesOf = (index: number): string[] => rows.flatMap(({ cells }) => textOf(cells[index]) || []);
  const holdsDirections = (index: number): boolean => {
    const values = valuesOf(index).filter((text) => text !== grid.headings[index]);
    // A single letter under some other heading could be anything.
    return values.some((text) => text.length > 1) && values.every(directionIn);
  };
  VOCABULARY.assign(columns, grid, mapping, (field, choices, free) => {
    // "Valuta" is the currency in some languages, and the value date in others.
    if (field === "currency")
      return choices.map((found) => found.filter((index) => !/\d/.test(valuesOf(index)[0] ?? "")));
    if (field === "direction") return columns.amount === undefined ? [] : [...choices, free.filter(holdsDirections)];
    if (field === "debit" || field === "credit") return columns.amount === undefined ? choices : [];
    // Every text is searched for references, so it matters little which is shown.
    return field === "description" || field === "reference" ? choices.map((found) => found.slice(0, 1)) : choices;
  });
  const { date, amount, debit, credit, balance } = columns;
  if (date === undefined) throw new ReadingError("No column is recognised as the date.", "columns");
  if (amount !== undefined && (debit ?? credit) !== undefined)
    throw new ReadingError("Use the amount, or money in and money out, but not both.", "columns");
  const lacks = (field: "debit" | "credit"): boolean => columns[field] === undefined && mapping.columns[field] !== "";
  if (amount === undefined && ((debit ?? credit) === undefined || lacks("debit") || lacks("credit")))
    throw new ReadingError("No column is recognised as the amount, and no two as money in and money out.", "columns");
  for (const index of [amount, debit, credit, balance]) checkWholeUnits(grid.headings[index ?? -1] ?? "");
}

export function findBankLayout(file: SourceFile, mapping: BankMapping): Promise<Layout<BankField>> {
  return layoutOf<BankField>(file, mapping, {
    noun: "bank statement",
    fewestHeadings: 2,
    score: (headings) => VOCABULARY.score(headings, mapping),
    findColumns: (columns, grid) => findColumns(columns, grid, mapping),
  });
}
