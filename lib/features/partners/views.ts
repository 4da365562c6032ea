import { z } from "zod";
import { everyProvider, type Providers } from "../../connectors/contract";
import { readAccounts } from "../../engine/store/accounts";
import { appendSystemEntry } from "../../engine/store/history";
import { may } from "../../orders/roles";
import { amountColumn, textColumn } from "../../platform/calls/csv";
import { id, listInput, requiredText } from "../../platform/calls/inputs";
import { RequestError } from "../../platform/calls/outcome";
import type { Database } from "../../platform/database/database";
import { byNewest, type Cursor, type Page, toPage } from "../../platform/database/paging";
import { inBatches, sheet } from "../export";
import { defineAction, type Export, type Handler, type Sheet } from "../feature";
import { keyedForm, transactOnce } from "../keyed-forms";
import {
  type Backlog,
  countUndelivered,
  type DeliveryRow,
  deliveriesInput,
  type EventTotals,
  findDeliveries,
  listEndpoints,
  MOST_COUNTED,
  shownUrl,
  sumEvents,
} from "../webhooks/index";
import { type Balance, balanceOf } from "./balance";
import type { Partner } from "./partners";
import { PARTNER_PERMISSIONS } from "./shared";

export interface EndpointRow {
  id: string;
  url: string;
  events: string[];
  enabled: boolean;
  pausedUntil: number | null;
  createdAt: number;
}

export interface PartnerRow extends Partner {
  /** One for each currency. */
  balances: Balance[];
  endpoints: EndpointRow[];
  undelivered: Backlog & { countedTo: number };
}

async function partnerRows(db: Database, partners: Partner[]): Promise<PartnerRow[]> {
  const ids = partners.map(({ id }) => id);
  const [accounts, endpoints, undelivered] = await Promise.all([
    readAccounts(db.pool, ids),
    listEndpoints(db.prisma, ...ids),
    countUndelivered(db, ids),
  ]);
  return partners.map(({ id, name, mayUseAccount, trustedMaxCost, mayRefund }) => ({
    ...{ id, name, mayUseAccount, trustedMaxCost, mayRefund },
    balances: accounts.filter(({ partnerId }) => partnerId === id).map(balanceOf),
    endpoints: endpoints
      .filter(({ partnerId }) => partnerId === id)
      .map(({ id, url, events, status, pausedUntil, createdAt }) => ({
        ...{ id, events, url: shownUrl(url), enabled: status === "enabled" },
        pausedUntil: pausedUntil?.getTime() ?? null,
        createdAt: createdAt.getTime(),
      })),
    undelivered: { pending: 0, failed: 0, ...undelivered.get(id), countedTo: MOST_COUNTED },
  }));
}

async function findPartners(db: Database, q: string | undefined, cursor: Cursor): Promise<PartnerRow[]> {
  const { id, ...paging } = byNewest(cursor);
  const name = { contains: q?.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" } as const;
  return partnerRows(db, await db.prisma.partner.findMany({ where: { id, name }, ...paging }));
}

export interface PartnerList extends Page<PartnerRow> {
  /** From each payment provider that sends any. `totals` is null while `secretSetting` is not set. */
  events: { provider: string; secretSetting: string; totals: EventTotals | null }[];
}

function receivedEvents(db: Database, providers: Providers): Promise<PartnerList["events"]> {
  const senders = everyProvider(providers).flatMap(({ name: provider, events }) =>
    events ? [{ provider, ...events }] : [],
  );
  return Promise.all(
    senders.map(async ({ provider, secretSetting, read }) => ({
      provider,
      secretSetting,
      totals: read && (await sumEvents(db, provider)),
    })),
  );
}

export const partners: Handler<z.output<typeof listInput>, PartnerList> = {
  permission: "read",
  input: listInput,
  async handle({ db, providers }, _staff, { q, ...cursor }): Promise<PartnerList> {
    const [rows, events] = await Promise.all([findPartners(db, q, cursor), receivedEvents(db, providers)]);
    return { ...toPage(rows, cursor), events };
  },
};

type BalanceLine = { partner: PartnerRow; balance?: Balance };

/** One line for each partner and currency. */
export const partnersExport: Export<z.output<typeof listInput>> = {
  permission: "read",
  input: listInput,
  async handle({ db }, _staff, { q }): Promise<Sheet> {
    async function* lines(): AsyncGenerator<BalanceLine[]> {
      for await (const batch of inBatches((cursor) => findPartners(db, q, cursor))) {
        yield batch.flatMap((partner): BalanceLine[] =>
          partner.balances.length > 0 ? partner.balances.map((balance) => ({ partner, balance })) : [{ partner }],
        );
      }
    }
    return sheet<BalanceLine>(
      [
        textColumn("Partner", ({ partner }) => partner.name),
        textColumn("Id", ({ partner }) => partner.id),
        textColumn("Currency", ({ balance }) => balance?.owed.currency),
        amountColumn("Balance", ({ balance }) => balance?.owed),
        amountColumn("Charged", ({ balance }) => balance?.charged),
        amountColumn("Refunded", ({ balance }) => balance?.refunded),
        amountColumn("Reserved", ({ balance }) => balance?.reserved),
        textColumn("May book on account", ({ partner }) => (partner.mayUseAccount ? "yes" : "no")),
        textColumn("May set maxCost in another currency", ({ partner }) => (partner.trustedMaxCost ? "yes" : "no")),
        textColumn("May refund above the default", ({ partner }) => (partner.mayRefund ? "yes" : "no")),
        amountColumn("Paid", ({ balance }) => balance?.paid),
        amountColumn("Credit limit", ({ balance }) => balance?.limit),
      ],
      lines(),
    );
  },
};

export interface PartnerPage extends PartnerRow {
  deliveries: Page<DeliveryRow>;
  mayResend: boolean;
  mayAdminister: boolean;
  mayReadBooks: boolean;
}

function noSuchPartner(): RequestError {
  return new RequestError("not_found", "There is no such partner.");
}

export const partner: Handler<z.output<typeof deliveriesInput>, PartnerPage> = {
  permission: "read",
  input: deliveriesInput,
  async handle({ db }, { role }, { id, status, ...cursor }): Promise<PartnerPage> {
    const [row] = await partnerRows(db, await db.prisma.partner.findMany({ where: { id } }));
    if (!row) throw noSuchPartner();
    const deliveries = toPage(await findDeliveries(db, { partnerId: id, status }, cursor), cursor);
    const [mayResend, mayAdminister, mayReadBooks] = [
      may(role, "act"),
      may(role, "administer"),
      may(role, "read_books"),
    ];
    return { ...row, deliveries, mayResend, mayAdminister, mayReadBooks };
  },
};

const permissionInput = z.object({
  key: requiredText(255),
  id,
  permission: z.enum(Object.values(PARTNER_PERMISSIONS)),
  allowed: z.boolean(),
  reason: requiredText(2000),
});

export const setPartnerPermission = defineAction({
  permission: "administer",
  input: permissionInput,
  handle: ({ engine }, staff, form) =>
    transactOnce(engine, keyedForm(staff, "POST /partners/permission", form), async (transaction) => {
      const { id, permission, allowed, reason } = form;
      const { count } = await transaction.partner.updateMany({ where: { id }, data: { [permission]: allowed } });
      if (count === 0) throw noSuchPartner();
      const kind = allowed ? "partner_permission_given" : "partner_permission_withdrawn";
      await appendSystemEntry(transaction, { kind, actor: staff, facts: { partnerId: id, permission }, text: reason });
      return null;
    }),
});
