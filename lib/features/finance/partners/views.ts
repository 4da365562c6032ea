import { z } from "zod";
import type { Money } from "../../../orders/money";
import { may } from "../../../orders/roles";
import { amountColumn, dayColumn, textColumn } from "../../../platform/calls/csv";
import { id, text } from "../../../platform/calls/inputs";
import { RequestError } from "../../../platform/calls/outcome";
import type { Database } from "../../../platform/database/database";
import type { PartnerStatement } from "../../../platform/database/generated/client";
import { byNewest, type Cursor, type Page, toPage } from "../../../platform/database/paging";
import type { EngineContext } from "../../context";
import { inBatches, sheet } from "../../export";
import type { Export, Handler, Sheet } from "../../feature";
import { type Balance, balanceOf } from "../../partners/index";
import { dayAt } from "../bank/expected";
import { requireCaughtUp } from "../ledger/catch-up";
import { type AgedAccount, readAgeing } from "./ageing";
import { type AccountEntry, type AccountKey, findEntries } from "./entries";
import { bankLinesOf } from "./expected";
import { ACCOUNT_LISTS, type AccountList, AGES, type Age, statementNumber } from "./shared";
import { closingOf, selectionOf } from "./statements";

/** One partner's account in one currency. It owes what is unbilled and unpaid, less what is ahead. */
export interface AccountRow extends Balance, AccountKey {
  id: string;
  name: string;
  unbilled: Money;
  unpaid: Record<Age, Money>;
  ahead: Money;
}

function accountRow({ account, statements, unbilled, ahead }: AgedAccount, name: string): AccountRow {
  const { partnerId, currency } = account;
  const money = (amount: number): Money => ({ amount, currency });
  const unpaidAt = (age: Age): number => statements.reduce((sum, one) => sum + (one.age === age ? one.unpaid : 0), 0);
  const unpaid = Object.fromEntries(AGES.map(({ id }) => [id, money(unpaidAt(id))])) as AccountRow["unpaid"];
  const figures = { ...balanceOf(account), unbilled: money(unbilled), unpaid, ahead: money(ahead) };
  return { id: `${partnerId} ${currency}`, partnerId, currency, name, ...figures };
}

export interface Receivables {
  accounts: AccountRow[];
  /** Those that may book on account, and have neither done so nor got a limit. */
  unused: { id: string; name: string }[];
}

async function readReceivables({ db, engine }: EngineContext): Promise<Receivables> {
  await requireCaughtUp(db);
  const partners = await db.prisma.partner.findMany({ orderBy: { name: "asc" } });
  const ids = partners.map(({ id }) => id);
  const aged = await readAgeing(db.prisma, ids, dayAt(engine.now()));
  const accountsOf = (id: string): AgedAccount[] => aged.filter(({ account }) => account.partnerId === id);
  return {
    accounts: partners.flatMap(({ id, name }) => accountsOf(id).map((one) => accountRow(one, name))),
    unused: partners.flatMap(({ id, name, mayUseAccount }) =>
      mayUseAccount && !accountsOf(id)[0] ? { id, name } : [],
    ),
  };
}

export const receivables: Handler<object, Receivables> = {
  permission: "read_books",
  input: z.object({}),
  handle: readReceivables,
};

export const ageingExport: Export<object> = {
  permission: "read_books",
  input: z.object({}),
  handle: async (context) =>
    sheet<AccountRow>(
      [
        textColumn("Partner", (row) => row.name),
        textColumn("Id", (row) => row.partnerId),
        textColumn("Currency", (row) => row.currency),
        amountColumn("Balance", (row) => row.owed),
        amountColumn("Not yet billed", (row) => row.unbilled),
        ...AGES.map(({ id, label }) => amountColumn<AccountRow>(label, (row) => row.unpaid[id])),
        amountColumn("Paid ahead", (row) => row.ahead),
        amountColumn("Reserved", (row) => row.reserved),
        amountColumn("Credit limit", (row) => row.limit),
      ],
      [(await readReceivables(context)).accounts],
    ),
};

export interface StatementRow
  extends Pick<PartnerStatement, "partnerId" | "partnerName" | "firstDay" | "lastDay" | "dueDay" | "note" | "lines">,
    Record<"opening" | "charged" | "refunded" | "paid" | "closing", Money> {
  id: string;
  issuedDay: string;
}

function statementRow(statement: PartnerStatement): StatementRow {
  const { partnerId, partnerName, currency, firstDay, lastDay, dueDay, note, lines } = statement;
  const money = (amount: bigint | number): Money => ({ amount: Number(amount), currency });
  return {
    ...{ partnerId, partnerName, firstDay, lastDay, dueDay, note, lines },
    id: statementNumber(statement.number),
    issuedDay: dayAt(statement.issuedAt),
    opening: money(statement.opening),
    charged: money(statement.charged),
    refunded: money(statement.refunded),
    paid: money(statement.paid),
    closing: money(closingOf(statement)),
  };
}

export type AgedRow = StatementRow & { unpaid: Money; age: Age };

export interface RecordedRow {
  id: string;
  day: string;
  amount: Money;
  reference: string;
  isWithdrawn: boolean;
  /** What the bank has shown of it. */
  banked: Money | null;
}

export interface ReservedRow {
  /** The order's. */
  id: string;
  amount: Money;
}

type Listed =
  | { list: "statements"; page: Page<AgedRow> }
  | { list: "unbilled" | "entries" | "paid"; page: Page<AccountEntry> }
  | { list: "recorded"; page: Page<RecordedRow> }
  | { list: "reserved"; page: Page<ReservedRow> };

export interface AccountPage {
  id: string;
  name: string;
  today: string;
  currencies: string[];
  /** In every currency. */
  limits: Money[];
  /** Null if it has no account in any currency. */
  shown: (Listed & { account: AccountRow; latest: StatementRow | null }) | null;
  mayKeep: boolean;
}

const accountInput = z.object({
  id,
  currency: text(10).optional(),
  list: z.enum(Object.keys(ACCOUNT_LISTS) as AccountList[]).default("statements"),
  age: z.enum(AGES.map((one) => one.id)).optional(),
  before: id.optional(),
  after: id.optional(),
});
type AccountInput = z.output<typeof accountInput>;

async function findRecorded({ prisma }: Database, key: AccountKey, cursor: Cursor): Promise<RecordedRow[]> {
  const { id, ...paging } = byNewest(cursor);
  const payments = await prisma.partnerPayment.findMany({ where: { ...key, id }, ...paging });
  const banked = await bankLinesOf(prisma, payments);
  return payments.map(({ id, day, amount, currency, reference, withdrawnAt }) => ({
    ...{ id, day, reference, amount: { amount: Number(amount), currency } },
    isWithdrawn: withdrawnAt !== null,
    banked: banked.has(id) ? { amount: banked.get(id) ?? 0, currency } : null,
  }));
}

async function findReserved({ prisma }: Database, key: AccountKey, cursor: Cursor): Promise<ReservedRow[]> {
  const { id: orderId, orderBy, take } = byNewest(cursor);
  const rows = await prisma.reservation.findMany({
    where: { ...key, orderId },
    orderBy: { orderId: orderBy.id },
    take,
  });
  return rows.map(({ orderId, amount, currency }) => ({ id: orderId, amount: { amount: Number(amount), currency } }));
}

async function readList(db: Database, { account, statements }: AgedAccount, input: AccountInput): Promise<Listed> {
  const { list, age, before, after } = input;
  const { partnerId, currency } = account;
  const [key, cursor] = [
    { partnerId, currency },
    { before, after },
  ];
  if (list === "recorded") return { list, page: toPage(await findRecorded(db, key, cursor), cursor) };
  if (list === "reserved") return { list, page: toPage(await findReserved(db, key, cursor), cursor) };
  if (list === "statements") {
    const rows = statements
      .filter((one) => !age || (one.age === age && one.unpaid > 0))
      .map(({ statement, unpaid, age }) => ({ ...statementRow(statement), unpaid: { amount: unpaid, currency }, age }));
    return { list, page: { rows, previous: null, next: null } };
  }
  if (!/^\d{0,15}$/.test(before ?? after ?? "")) throw new RequestError("invalid", "There is no such page of entries.");
  const narrowed = {
    entries: {},
    unbilled: { since: statements[0]?.statement, only: "orders" },
    paid: { only: "payments" },
  } as const;
  return { list, page: toPage(await findEntries(db.prisma, { ...key, ...narrowed[list] }, cursor), cursor) };
}

export const partnerAccount: Handler<AccountInput, AccountPage> = {
  permission: "read_books",
  input: accountInput,
  async handle({ db, engine }, { role }, input): Promise<AccountPage> {
    const partner = await db.prisma.partner.findUnique({ where: { id: input.id } });
    if (!partner) throw new RequestError("not_found", "There is no such partner.");
    const { id, name } = partner;
    await requireCaughtUp(db);
    const today = dayAt(engine.now());
    const all = await readAgeing(db.prisma, [id], today);
    const limits = await db.prisma.creditLimit.findMany({ where: { partnerId: id }, orderBy: { currency: "asc" } });
    const aged = all.find(({ account }) => account.currency === input.currency) ?? all[0];
    const latest = aged?.statements[0] ? statementRow(aged.statements[0].statement) : null;
    return {
      ...{ id, name, today, mayKeep: may(role, "keep_books") },
      currencies: all.map(({ account }) => account.currency),
      limits: limits.map(({ amount, currency }) => ({ amount: Number(amount), currency })),
      shown: aged ? { ...(await readList(db, aged, input)), account: accountRow(aged, name), latest } : null,
    };
  },
};

const MOST_PRINTED = 1000;

async function findStatement({ prisma }: Database, given: string): Promise<PartnerStatement> {
  const number = Number(/^ST-(\d{6,9})$/.exec(given)?.[1] ?? 0);
  const statement = await prisma.partnerStatement.findUnique({ where: { number } });
  if (!statement) throw new RequestError("not_found", "There is no such statement.");
  return statement;
}

export const partnerStatement: Handler<{ id: string }, StatementRow & { entries: AccountEntry[] }> = {
  permission: "read_books",
  input: z.object({ id }),
  async handle({ db }, _staff, { id }): Promise<StatementRow & { entries: AccountEntry[] }> {
    const statement = await findStatement(db, id);
    const selection = await selectionOf(db.prisma, statement);
    const entries = await findEntries(db.prisma, selection, { size: MOST_PRINTED }, "oldest");
    return { ...statementRow(statement), entries };
  },
};

type StatementLine = Pick<AccountEntry, "day" | "label" | "amount"> & Partial<AccountEntry>;

/** Its amounts, with the balance brought forward, add up to the closing balance. */
export const partnerStatementExport: Export<{ id: string }> = {
  permission: "read_books",
  input: z.object({ id }),
  async handle({ db }, _staff, { id }): Promise<Sheet> {
    const statement = await findStatement(db, id);
    const selection = await selectionOf(db.prisma, statement);
    const { id: number, partnerName, firstDay, dueDay, opening } = statementRow(statement);
    async function* lines(): AsyncGenerator<StatementLine[]> {
      yield [{ day: firstDay, label: "Brought forward", amount: opening }];
      yield* inBatches((cursor) => findEntries(db.prisma, selection, cursor, "oldest"));
    }
    return sheet<StatementLine>(
      [
        textColumn("Statement", () => number),
        textColumn("Partner", () => partnerName),
        dayColumn("Due", () => dueDay),
        dayColumn("Date", (line) => line.day),
        textColumn("Entry", (line) => line.label),
        textColumn("Order", (line) => line.orderId),
        textColumn("Reference", (line) => line.reference),
        textColumn("Client reference", (line) => line.clientReference),
        textColumn("Currency", (line) => line.amount.currency),
        amountColumn("Amount", (line) => line.amount),
      ],
      lines(),
    );
  },
};
