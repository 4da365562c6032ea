import { z } from "zod";
import { loadOrderJournals } from "../../../engine/store/journals";
import { loadOrder } from "../../../engine/store/orders";
import { GENERAL_ACCOUNTS, JOURNAL_LABELS, marginOf, type PostedJournal, sumsIn } from "../../../orders/accounts";
import type { Money } from "../../../orders/money";
import { may } from "../../../orders/roles";
import { recordsOf } from "../../../orders/watch/postings";
import { day, id, periodOf } from "../../../platform/calls/inputs";
import type { Database } from "../../../platform/database/database";
import { type Page, toPage } from "../../../platform/database/paging";
import type { Handler } from "../../feature";
import { listPartners } from "../../staff/index";
import { loadAccountMap, type MappedAccount } from "./account-map";
import { requireCaughtUp } from "./catch-up";
import { currencyCode } from "./exports";
import { findJournals } from "./queries";
import { type Balance, readBalances } from "./totals";
import { loadRecordJournals } from "./watched-records";

/** By id, for the names of their accounts. */
export type PartnerNames = Record<string, string>;

export async function partnerNames(db: Database): Promise<PartnerNames> {
  return Object.fromEntries((await listPartners(db)).map(({ id, name }) => [id, name]));
}

export const ledger: Handler<{ at?: string }, { balances: Balance[]; partners: PartnerNames }> = {
  permission: "read_books",
  input: z.object({ at: day.optional() }),
  handle: async ({ db }, _staff, { at }) => ({
    balances: await readBalances(db, at),
    partners: await partnerNames(db),
  }),
};

const journalId = z.string().regex(/^[1-9]\d{0,15}$/, "must be a journal's number");

const rowsInput = z.object({
  account: id.optional(),
  currency: currencyCode.optional(),
  kind: z.enum(Object.keys(JOURNAL_LABELS)).optional(),
  supplier: id.optional(),
  partner: id.optional(),
  from: day.optional(),
  to: day.optional(),
  before: journalId.optional(),
  after: journalId.optional(),
});

export interface LedgerRows extends Page<PostedJournal> {
  balances: Balance[];
  partners: PartnerNames;
}

export const ledgerRows: Handler<z.output<typeof rowsInput>, LedgerRows> = {
  permission: "read_books",
  input: rowsInput,
  async handle({ db }, _staff, { from, to, ...filter }): Promise<LedgerRows> {
    const balances = await readBalances(db, to);
    const rows = await findJournals(db, { ...filter, ...periodOf({ from, to, zone: "UTC" }) });
    return { ...toPage(rows, filter), balances, partners: await partnerNames(db) };
  },
};

export interface AccountMap {
  accounts: MappedAccount[];
  partners: PartnerNames;
  mayEdit: boolean;
}

export const accountMap: Handler<object, AccountMap> = {
  permission: "read_books",
  input: z.object({}),
  async handle({ db }, staff): Promise<AccountMap> {
    const used = (await readBalances(db)).map(({ account }) => account);
    const accounts = [...new Set([...GENERAL_ACCOUNTS, ...used])].sort().map(await loadAccountMap(db));
    return { accounts, partners: await partnerNames(db), mayEdit: may(staff.role, "keep_books") };
  },
};

export interface OrderPostings {
  journals: PostedJournal[];
  margin: Money[];
  fees: Money[];
  partners: PartnerNames;
}

/** Every order's page asks, and a reader who may not see the books is given none. */
export const orderPostings: Handler<{ orderId: string }, OrderPostings | null> = {
  permission: "read",
  input: z.object({ orderId: id }),
  async handle({ db }, staff, { orderId }): Promise<OrderPostings | null> {
    const order = may(staff.role, "read_books") && (await loadOrder(db, orderId));
    if (!order) return null;
    await requireCaughtUp(db);
    const ofRecords = order.watch ? await loadRecordJournals(db.prisma, recordsOf(order.watch)) : [];
    const journals = [...(await loadOrderJournals(db, [orderId])), ...ofRecords.flat()];
    journals.sort((left, right) => left.at - right.at);
    const own = journals.filter(({ source }) => source === null).concat(...ofRecords);
    const partners = order.terms.card || order.watch ? {} : await partnerNames(db);
    return { journals, margin: marginOf(own), fees: sumsIn(journals, "fees"), partners };
  },
};
